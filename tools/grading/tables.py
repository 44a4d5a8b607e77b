"""Read a table that a person has saved: a roster, or a mark sheet of the first release."""

import csv
from pathlib import Path

import pandas as pd

from .downloads import tidy


def read_rows(path: Path, needed: list[str]) -> list[dict[str, str]]:
    """Return the rows that are not empty, as text, under their column names in lower case."""
    try:
        table = pd.read_csv(
            path,
            sep=None,
            engine="python",
            header=None,
            dtype=str,
            na_filter=False,
            encoding="utf-8-sig",
        )
    except (OSError, ValueError, csv.Error) as error:
        raise ValueError(
            f"{path} could not be read as a table ({error}). Save it as CSV UTF-8, names first"
        ) from None
    rows = [[cell.strip() for cell in row] for row in table.fillna("").to_numpy() if any(row)]
    while rows and not set(needed) <= {tidy(cell).lower() for cell in rows[0]}:
        rows.pop(0)  # a title above the names
    if not rows:
        raise ValueError(f"{path} needs a row of column names that includes {' and '.join(needed)}")
    return [
        dict(zip((tidy(cell).lower() for cell in rows[0]), row, strict=True))
        for row in rows[1:]
        if any(row)
    ]
