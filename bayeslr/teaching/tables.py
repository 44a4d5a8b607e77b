"""Read named columns from a reader's own CSV file or Excel workbook."""

import csv
import os
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

HEAD = 100  # the column names must be within this many rows of the top
MAX_CATEGORIES = 100
SPACES = r"\s+"
WORKBOOKS = {".xlsx", ".xlsm"}
OTHER_SPREADSHEETS = {".xls", ".xlsb", ".ods", ".numbers"}
PACKED = {".gz", ".bz2", ".xz", ".zip", ".zst", ".tar"}
MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]
TOTALS = {"total", "totals", "subtotal", "grand total", "summe", "gesamt", "合計", "小計"}
SUMMARIES = {"sum", "mean", "average", "mittelwert", "平均"}  # these could be categories too
# Other ways to type a digit, a sign, a space or an apostrophe. NFKC would also turn 10² into 102.
PLAIN = {code: code - 0xFEE0 for code in range(0xFF0B, 0xFF1A)} | {
    0x2212: ord("-"),
    0x2019: ord("'"),
    **dict.fromkeys([0xA0, 0x2009, 0x202F], ord(" ")),
}


class TableError(ValueError):
    """The file cannot be read as asked. The message gives the cause and the fix."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback: the fault is in the file, not the code.
        return [f"TableError: {self}"]


def read_columns(
    path: str | os.PathLike[str],
    columns: Sequence[str],
    *,
    categorical: Sequence[str] = (),
    drop_missing: bool = False,
    sep: str | None = None,
    decimal: str | None = None,
    thousands: str | None = None,
    skiprows: int = 0,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    totals: bool | None = None,
    max_megabytes: float = 50,
) -> pd.DataFrame:
    """Return the named columns of a CSV or .xlsx file, or say what stands in the way.

    The header is the row, of the top 100, that holds the names. Letter case does not matter,
    and an underscore matches a space. Titles above the header, repeats of it and empty rows are
    skipped. Any other row that is left out is counted in a printed line. Nothing ambiguous is
    guessed: a `ValueError` names the row, the value and the option that settles it.

    Parameters
    ----------
    path : path-like
        A text table or an Excel workbook. A compressed file or an open stream is not searched
        for its header or separator, so it may need `sep` and `skiprows`.
    columns : sequence of str
        The result has these names, in this order. They hold floats unless `categorical`.
    categorical : sequence of str
        Those of `columns` that hold labels, with at most 100 different ones in each.
    drop_missing : bool, default False
        Leave out rows in which one of `columns` is empty, or says NA or the like.
    sep : str, optional
        By default, whichever of comma, semicolon, tab, bar and spaces separates the names.
    decimal, thousands : str, optional
        The marks within numbers. The decimal mark is a point unless ``thousands="."``.
    skiprows, encoding
        As for ``pandas.read_csv``.
    sheet : str or int, optional
        A workbook's sheet, by name or counting from 0. By default, the one with these columns.
    totals : bool, optional
        What to do with rows that look like totals: True leaves them out, and False keeps them.
    max_megabytes : float, default 50
        A larger file is refused unread. A workbook counts at its unpacked size.
    """
    names, labels = _listed(columns), _listed(categorical)
    try:
        _check_request(names, labels)
        marks = _Marks.of(decimal, thousands)
        file = Path(path).expanduser() if isinstance(path, str | os.PathLike) else None
        suffix = file.suffix.lower() if file else ""
        if suffix in OTHER_SPREADSHEETS:
            raise TableError(f"{suffix} files are not read; save it as .xlsx or CSV UTF-8")
        if file and file.is_file():
            _check_size(file.stat().st_size, max_megabytes)
        if file and suffix in WORKBOOKS:
            grid, sep = _read_workbook(file, names, sheet, skiprows, max_megabytes), None
        else:
            if file and file.is_file() and suffix not in PACKED:
                sep, skiprows = _layout(file, names, sep, marks.decimal, skiprows, encoding)
            sep = sep or ","
            grid = _read_text(path, sep, skiprows, encoding)
        return _extract(grid, names, labels, marks, sep, drop_missing, totals)
    except UnicodeError:
        problem = (
            f"this is not {encoding} text. Save it as CSV UTF-8 or .xlsx, or pass encoding= with "
            "the name of its encoding, such as 'shift_jis', 'utf-16' or 'cp1252'"
        )
    except FileNotFoundError:
        problem = f"there is no such file; check the name, or put the file in {Path.cwd()}"
    except OSError as error:
        problem = f"cannot open it ({error.strerror or error}); close it in any other program"
    except TableError as error:
        problem = str(error)
    raise TableError(f"{path}: {problem}")


def _listed(names: Sequence[str]) -> list[str]:
    return [str(name) for name in ([names] if isinstance(names, str) else names)]


def _check_request(names: list[str], labels: list[str]) -> None:
    if not names:
        raise TableError("name at least one column")
    for name in names:
        if names.count(name) > 1:
            raise TableError(f"column {name!r} was asked for twice")
    for name in labels:
        if name not in names:
            raise TableError(f"{name!r} is categorical, so add it to the columns {names}")


def _check_size(size: int, limit: float) -> None:
    if size > limit * 1e6:
        raise TableError(
            f"it holds {size / 1e6:.1f} MB, and the limit is {limit:g} MB; "
            "keep fewer rows or columns, or raise max_megabytes="
        )


def _key(name: object) -> str:
    """A name without its accidents of typing."""
    plain = unicodedata.normalize("NFKC", str(name)).casefold()
    return " ".join(re.sub("[\ufeff\u200b]", "", plain).replace("_", " ").split())


def _best_row(rows: Iterable[Iterable[object]], names: list[str]) -> tuple[int, int]:
    """The most names that any row holds, and the first row that holds so many and is no title."""
    keys = [[key for key in map(_key, row) if key] for row in rows] or [[]]
    found = [sum(_key(name) in row for name in names) for row in keys]
    # A title fills one cell. With no name to go by, look for a row that is full or nearly so.
    enough = 2 if max(found) else max(2, max(map(len, keys)) - 1)
    ranks = [(count, min(len(row), enough)) for count, row in zip(found, keys, strict=True)]
    return max(found), ranks.index(max(ranks))


def _layout(
    file: Path, names: list[str], sep: str | None, decimal: str, skiprows: int, encoding: str
) -> tuple[str, int]:
    """The separator, and the number of rows above the header, from the top of a text file."""
    try:
        with file.open(encoding=encoding) as stream:
            head = "".join(islice(stream, skiprows + HEAD)).removeprefix("\ufeff")
    except LookupError:
        raise TableError(f"there is no encoding called {encoding!r}; check encoding=") from None
    if "\0" in head:
        raise UnicodeError

    def search(mark: str) -> tuple[int, int]:
        rows: Iterable[list[str]]
        if len(mark) > 1 and mark != SPACES:
            rows = (re.split(mark, line) for line in head.split("\n"))
        else:
            text = head.replace("\t", " ") if mark == SPACES else head
            delimiter = " " if mark == SPACES else mark
            rows = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            return _best_row(islice(rows, skiprows, None), names)
        except csv.Error:  # an enormous field, so this is not the separator
            return 0, 0

    marks = [sep] if sep else sorted(",;\t|", key=lambda m: (m == decimal, -head.count(m)))
    found = {mark: search(mark) for mark in marks}
    best = max(found, key=lambda mark: found[mark][0])
    # A title may well mention the names, so spaces are the last resort.
    if not sep and found[best][0] == 0 and (spaced := search(SPACES))[0] == len(names):
        below = head.split("\n")[skiprows + spaced[1] + 1 :]
        if not any(mark in line for line in below for mark in marks if mark != decimal):
            return SPACES, skiprows + spaced[1]
    if not sep and found[best][0] == 1 == len(names):
        header = head.split("\n")[skiprows + found[best][1]]
        if not any(mark in header for mark in marks):  # one column: a comma is part of a number
            best = "\t"
    return best, skiprows + found[best][1]


def _read_text(
    path: str | os.PathLike[str], sep: str, skiprows: int, encoding: str
) -> pd.DataFrame:
    """Every cell as text, indexed by its row number in the file."""
    try:
        grid = pd.read_csv(
            path,
            sep=sep,
            skiprows=skiprows,
            encoding=encoding,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=sep != " ",
            engine="c" if len(sep) == 1 or sep == SPACES else "python",
        )
    except pd.errors.EmptyDataError:
        raise TableError("there are no rows of data") from None
    except pd.errors.ParserError as error:
        cause = str(error).strip().rpartition("error: ")[2]
        fix = (
            "Close the quotation mark there"
            if "EOF" in cause
            else f"Each row needs one cell for each name on line {skiprows + 1}. Put quotes round "
            f"any value that contains {sep!r}, check sep= and skiprows=, or save it as .xlsx"
        )
        raise TableError(f"{cause}. {fix}") from None
    grid = grid.set_axis(grid.index + skiprows + 1).fillna("")
    for _, cells in grid.iloc[1:].items():
        if "\n" in "".join(cells) and grid.shape[1] > 1:
            for row, cell in cells.items():
                if any(line.count(sep) == grid.shape[1] - 1 for line in cell.split("\n")[1:]):
                    raise TableError(
                        f"row {row}: a quotation mark takes in the rows below; close or delete it"
                    )
    return grid


def _read_workbook(
    file: Path, names: list[str], sheet: str | int | None, skiprows: int, limit: float
) -> pd.DataFrame:
    """Every cell of the sheet that has the names, indexed by its row number."""
    try:
        with zipfile.ZipFile(file) as archive:
            _check_size(sum(part.file_size for part in archive.infolist()), limit)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles
            sheets = pd.read_excel(
                file, sheet_name=None, header=None, dtype=object, na_filter=False, engine="openpyxl"
            )
    except ImportError:
        raise TableError("reading a workbook needs openpyxl: pip install openpyxl") from None
    except (zipfile.BadZipFile, KeyError, SyntaxError):
        raise TableError(
            "this is not an .xlsx workbook, or it has a password; save it again as .xlsx without one"
        ) from None
    titles = list(sheets)
    if sheet is None:
        tops = {
            title: sheets[title].iloc[skiprows : skiprows + HEAD].to_numpy() for title in titles
        }
        found = {title: _best_row(top, names)[0] for title, top in tops.items()}
        whole = [title for title in titles if found[title] == len(names)]
        if len(whole) > 1:
            raise TableError(f"the sheets {_some(whole)} all have these columns; pass sheet=")
        sheet = max(titles, key=lambda title: (found[title], not sheets[title].empty))
    elif isinstance(sheet, int) and 0 <= sheet < len(titles):
        sheet = titles[sheet]
    if sheet not in titles:
        raise TableError(f"there is no sheet {sheet!r}; pass sheet= with one of {_some(titles)}")
    grid = sheets[sheet].iloc[skiprows:]
    return grid.set_axis(grid.index + 1).mask(lambda cells: cells.isna(), "#N/A")


def _some(names: Iterable[object]) -> str:
    """A list short enough for a message."""
    shown = [str(name)[:40] for name in names]
    return str(shown[:12]) + (f" and {len(shown) - 12} more" if len(shown) > 12 else "")


def _positions(header: list[str], names: list[str]) -> dict[str, int]:
    """Where each name is in the header. An exact match beats one in another letter case."""
    positions: dict[str, int] = {}
    for name in names:
        exact = [i for i, cell in enumerate(header) if cell == name]
        matches = exact or [i for i, cell in enumerate(header) if _key(cell) == _key(name)]
        if not matches:
            raise TableError(
                f"there is no column {name!r}. Its columns are {_some(filter(None, header))}; "
                "if those look wrong, check sep=, skiprows= and encoding="
            )
        if len(matches) > 1:
            raise TableError(f"there are {len(matches)} columns named {name!r}; rename one")
        if matches[0] in positions.values():
            raise TableError(f"column {header[matches[0]]!r} was asked for twice")
        positions[name] = matches[0]
    return positions


@dataclass(frozen=True)
class _Marks:
    """How numbers are written, and whether the reader said so."""

    decimal: str
    thousands: str | None
    stated: bool

    @classmethod
    def of(cls, decimal: str | None, thousands: str | None) -> "_Marks":
        point = decimal or ("," if thousands == "." else ".")
        group = thousands.translate(PLAIN) if thousands else None
        if point == group or len(point) != 1 or len(group or " ") != 1:
            raise TableError("decimal= and thousands= must be two different characters")
        return cls(point, group, bool(decimal or thousands))

    def parse(self, text: pd.Series) -> pd.Series:
        """Floats, with NaN for whatever is not a finite number written in this way."""
        point, whole = re.escape(self.decimal), "[0-9]+"
        if self.thousands:
            whole += f"|[1-9][0-9]{{0,2}}(?:{re.escape(self.thousands)}[0-9]{{3}})+"
        number = re.compile(
            f"[+-]?(?:(?:{whole})(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]+)?"
        )
        marks = str.maketrans(self.decimal, ".", self.thousands or "")
        plain = (cell.translate(PLAIN) for cell in text)
        values = np.array(
            [float(c.translate(marks)) if number.fullmatch(c) else np.nan for c in plain]
        )
        return pd.Series(np.where(np.isfinite(values), values, np.nan), index=text.index)


def _extract(
    grid: pd.DataFrame,
    names: list[str],
    labels: list[str],
    marks: _Marks,
    sep: str | None,
    drop_missing: bool,
    totals: bool | None,
) -> pd.DataFrame:
    """The named columns of a grid of cells; `sep` is None if it came from a workbook."""
    if grid.empty:
        raise TableError("there are no rows of data")
    text = grid.map(lambda cell: str(cell).strip()).astype(object)
    top = _best_row(text.iloc[:HEAD].to_numpy(), names)[1]
    header, body = text.iloc[top].tolist(), text.iloc[top + 1 :]
    positions = _positions(header, names)
    body = body[(body != "").any(axis=1) & (body != header).any(axis=1)]
    body = _without_footnotes(body, sum(map(bool, header)))
    if sep == SPACES and header[-1] and (short := body.iloc[:, -1] == "").any():
        raise TableError(
            f"row {short.idxmax()} lacks a cell, and spaces do not show which; write NA there"
        )
    body = _without_totals(body, _labelled_totals(body), totals)

    cells = pd.DataFrame({name: body.iloc[:, i] for name, i in positions.items()})
    missing, frame = cells.isin(MISSING), cells.copy()
    for name, i in positions.items():
        present = cells[name][~missing[name]]
        if name in labels:
            _check_labels(name, present)
            continue
        # A workbook's true numbers have no marks to interpret.
        stored = grid.iloc[:, i].loc[present.index]
        typed = stored.map(lambda cell: type(cell) in (int, float)).astype(bool)
        written = present[~typed]
        values = marks.parse(written)
        if values.isna().any():
            raise TableError(_not_a_number(name, written[values.isna()], len(present)))
        if not marks.stated:
            _check_points(name, written, body, sep)
        frame[name] = values.reindex(cells.index).fillna(stored[typed].astype(float))

    numeric = [name for name in names if name not in labels]
    frame = _without_totals(frame, _bare_total(frame[numeric], body), totals)
    frame = _without_missing(frame, cells, missing.loc[frame.index], drop_missing)
    if frame.empty:
        raise TableError("there are no rows of data")
    return frame.astype(dict.fromkeys(labels, "category")).reset_index(drop=True)


def _without_footnotes(body: pd.DataFrame, width: int) -> pd.DataFrame:
    """Leave out the last rows if each is only a remark in its first cell."""
    end = len(body)
    while width > 1 and end > 1:
        first, *rest = body.iloc[end - 1]
        if any(rest) or not re.match(r"\D.*[\s:]\S", first):
            break
        end -= 1
    if end < len(body):
        print(f"Left out {len(body) - end} row(s) of notes, from row {body.index[end]} on.")
    return body.iloc[:end]


def _labelled_totals(body: pd.DataFrame) -> list[int]:
    """The rows that call themselves a total, or a closing summary."""
    rows: set[int] = set()
    for _, cells in body.items():
        words = cells.map(lambda cell: cell.casefold().rstrip(":"))
        rows.update(words.index[words.isin(TOTALS)])
        last = words.iloc[-3:]
        rows.update(r for r, w in last.items() if w in SUMMARIES and (words == w).sum() == 1)
    return sorted(rows)


def _bare_total(numbers: pd.DataFrame, body: pd.DataFrame) -> list[int]:
    """The last row, if it is the sum of the others and chance is a poor explanation."""
    if len(numbers) < 5 or numbers.empty:
        return []
    last, above = numbers.iloc[-1], numbers.iloc[:-1].fillna(0)
    if not (last.all() and np.allclose(last, above.sum(), rtol=1e-4, atol=0)):
        return []
    # 0, 1, 2, 4, 7 adds up by accident, and so does any multiple of it.
    unnamed = ((body.iloc[-1] == "") & (body.iloc[:-1] != "").all()).any()
    telling = unnamed or len(above) >= 8 or np.linalg.matrix_rank(above / last) > 1
    return [numbers.index[-1]] if telling else []


def _without_totals(table: pd.DataFrame, rows: list[int], totals: bool | None) -> pd.DataFrame:
    if not rows or totals is False:
        return table
    if totals is None:
        raise TableError(
            f"row {rows[0]} looks like a total or summary of the others; "
            "pass totals=True to leave such rows out, or totals=False if they are data"
        )
    print(f"Left out {len(rows)} row(s) of totals.")
    return table.drop(index=rows)


def _without_missing(
    frame: pd.DataFrame, cells: pd.DataFrame, missing: pd.DataFrame, drop: bool
) -> pd.DataFrame:
    gaps = missing.any(axis=1)
    if not gaps.any():
        return frame
    if not drop:
        row = gaps.idxmax()
        name = missing.loc[row].idxmax()
        cell = cells.loc[row, name]
        cause = f"{cell!r} marks a missing value" if cell else "the cell is empty"
        raise TableError(
            f"row {row}, column {name!r}: {cause}. Fill it in, or pass drop_missing=True "
            f"to leave out such rows ({gaps.sum()} of {len(gaps)})"
        )
    print(f"Left out {gaps.sum()} of {len(gaps)} rows, which have missing values.")
    return frame[~gaps]


def _check_labels(name: str, text: pd.Series) -> None:
    firsts = text.drop_duplicates()
    if len(firsts) > MAX_CATEGORIES:
        raise TableError(
            f"column {name!r} has {len(firsts)} categories, and the limit is {MAX_CATEGORIES}; "
            "group them, or leave the column out"
        )
    seen: dict[str, str] = {}
    for row, label in firsts.items():
        if (other := seen.setdefault(_key(label), label)) != label:
            raise TableError(
                f"row {row}, column {name!r}: is {label!r} the same category as {other!r}? "
                "Spell them alike if so, and rename one if not"
            )


def _not_a_number(name: str, bad: pd.Series, count: int) -> str:
    """Describe the first bad cell, with the options under which all the bad ones would read."""
    readings = {
        'decimal=","': _Marks(",", None, True),
        'decimal="."': _Marks(".", None, True),
        'thousands=","': _Marks(".", ",", True),
        'thousands="."': _Marks(",", ".", True),
        'thousands=" "': _Marks(".", " ", True),
        'thousands=" ", decimal=","': _Marks(",", " ", True),
        'thousands="\'"': _Marks(".", "'", True),
    }
    sample, fixes = bad.iloc[:1000], dict[float, str]()
    for option, marks in readings.items():
        if (values := marks.parse(sample)).notna().all():
            fixes.setdefault(values.iloc[0], option)
    if fixes:
        fix = "Pass " + ", or ".join(f"{o} if it means {v:.12g}" for v, o in fixes.items())
    elif len(bad) == count and not re.search(r"\d", bad.iloc[0]):
        fix = f"If the column holds labels, pass categorical=[{name!r}]"
    elif len(bad) == 1 and not re.search(r"\d", bad.iloc[0]):
        fix = "Correct it, delete the row if it holds units or notes, or write NA for no value"
    else:
        fix = (
            "Write a plain number, with no unit or date, or empty the cell and pass "
            "drop_missing=True; a column of labels belongs in categorical="
        )
    return (
        f"row {bad.index[0]}, column {name!r}: {bad.iloc[0][:40]!r} is not a finite number "
        f"({len(bad)} such in this column). {fix}"
    )


def _check_points(name: str, text: pd.Series, body: pd.DataFrame, sep: str | None) -> None:
    """Refuse a column in which every point could just as well separate thousands."""
    grouped = re.compile(r"[+-]?(0|[1-9]\d{0,2}(\.\d{3})?)")
    text = text.map(lambda cell: cell.translate(PLAIN))
    if text.empty or not all(map(grouped.fullmatch, text)):
        return
    dotted = text.map(lambda cell: "." in cell)
    if not dotted.any():
        return
    sizes = text.astype(float).abs()
    jump = sizes[~dotted].max() > max(sizes[dotted].max(), 99)  # 950 beside 1.277
    # Commas between cells, or a number such as 39.1 elsewhere, show that points are decimal.
    decimal = re.compile(r"[+-]?(0\.\d+|\d+\.(\d{1,2}|\d{4,}))")
    shown = sep == "," or (sep and any(map(decimal.fullmatch, body.iloc[:1000].to_numpy().flat)))
    if jump or not shown:
        row = dotted.idxmax()
        raise TableError(
            f'row {row}, column {name!r}: {text[row]!r} is ambiguous. Pass thousands="." if it '
            f'means {text[row].replace(".", "")}, or decimal="." if the point is a decimal point'
        )
