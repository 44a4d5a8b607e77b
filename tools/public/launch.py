"""One click to run: a notebook's addresses on Binder and Colab, and what it needs on Colab."""

import json
import shlex
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote, urlsplit

from .record import BRANCH

BINDER, COLAB = "https://mybinder.org", "https://colab.research.google.com"

# Colab folds a cell whose metadata says that it is a form, and shows only this first line.
INSTALL_TITLE = "# @title On Colab, choose Runtime > Run all; this cell installs the library"
FOLDED_TITLE = "# @title Run this cell; its code is folded"

INSTALL = """
import sys

if "google.colab" in sys.modules:  # anywhere else, nothing happens
    # Colab has all that the library needs, and --no-deps leaves its versions alone.
    %pip install --quiet --no-deps git+{repository}@{branch}"""

FETCH = """
    # Colab opens a notebook without the files beside it. Fetch those that are not here yet.
    !test -d ~/course || git clone --quiet --depth 1 --branch {branch} {repository} ~/course
    !tar -c -C ~/course/{folder} -- {names} | tar -x --skip-old-files"""

FIRST_WITH_CELL_IDS = 5  # the minor version of the notebook format


def addresses(repository: str, path: PurePosixPath) -> dict[str, str]:
    """Where to open one of a public repository's notebooks, by the name of the service."""
    name, file = urlsplit(repository).path.strip("/"), quote(str(path))
    return {
        "Binder": f"{BINDER}/v2/gh/{name}/{BRANCH}?urlpath=lab/tree/{file}",
        "Colab": f"{COLAB}/github/{name}/blob/{BRANCH}/{file}",
    }


def for_colab(content: bytes, path: PurePosixPath, beside: list[str], repository: str) -> bytes:
    """A notebook with a cell that installs what it needs, and with its folded code still folded.

    This edits the JSON itself, since nbformat may invent ids that would differ at each update.
    """
    notebook = json.loads(content)
    cells = notebook["cells"]
    code = [i for i, cell in enumerate(cells) if cell["cell_type"] == "code"]
    for i in code:
        _fold_on_colab(cells[i])
    if code:
        source = (INSTALL_TITLE + INSTALL + (FETCH if beside else "")).format(
            repository=repository,
            branch=BRANCH,
            folder=shlex.quote(str(path.parent)),
            names=shlex.join(beside),
        )
        install: dict[str, Any] = {
            "cell_type": "code",
            "execution_count": None,
            "metadata": {
                "cellView": "form",
                "jupyter": {"source_hidden": True},
                "tags": ["notebook-only"],
            },
            "outputs": [],
            "source": source.splitlines(keepends=True),
        }
        if notebook["nbformat_minor"] >= FIRST_WITH_CELL_IDS:
            install["id"] = "install-on-colab"
        cells.insert(code[0], install)
    return (json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()


def _fold_on_colab(cell: dict[str, Any]) -> None:
    """Colab ignores Jupyter's way to fold code, and would show each question's right answer."""
    source = "".join(cell["source"])
    is_folded = cell["metadata"].get("jupyter", {}).get("source_hidden")
    if is_folded and not source.startswith(("# @title", "%%")):  # these must be the first line
        cell["source"] = f"{FOLDED_TITLE}\n{source}".splitlines(keepends=True)
        cell["metadata"]["cellView"] = "form"
