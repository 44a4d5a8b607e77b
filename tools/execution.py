"""Run notebooks, and remember the results for as long as they cannot have changed."""

import hashlib
import importlib.metadata
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / "_build" / "executed"
GENERATED = "_build", "__pycache__", "node_modules"
CELL_SECONDS = 600  # a cell that takes longer is taken to be stuck
Result = TypeVar("Result")


def named(path: Path) -> Path:
    """A file as a message names it: from the project's root, if it is inside."""
    path = path.resolve()
    return path.relative_to(ROOT) if path.is_relative_to(ROOT) else path


def files_under(folder: Path) -> Iterator[Path]:
    """Every file but those that are hidden, or that a build or an install made."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in GENERATED:
            continue
        yield from files_under(path) if path.is_dir() else [path]


def read(path: Path) -> NotebookNode:
    try:
        return nbformat.read(path, as_version=4)
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        cause = str(error).partition("\n")[0]
        raise SystemExit(f"{named(path)}: cannot be read as a notebook. {cause}") from None


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def run(path: Path, static: bool) -> NotebookNode:
    """Execute a notebook in its own folder; `static` makes explorers precompute their frames."""
    begun: list[int] = []
    client = NotebookClient(
        read(path),
        kernel_name="python3",  # the author's computer may have had another name for it
        on_cell_start=lambda cell, cell_index: begun.append(cell_index + 1),
        timeout=CELL_SECONDS,
        record_timing=False,
        coalesce_streams=True,
        store_widget_state=False,
        extra_arguments=["--log-level=ERROR"],
        resources={"metadata": {"path": path.parent}},
    )
    settings = {"BAYESLR_STATIC": "1" if static else "", "OMP_NUM_THREADS": "1"}
    try:
        return client.execute(env=os.environ | settings)
    except CellExecutionError as error:
        cause = " ".join(f"{error.ename}: {error.evalue}".split())
    except CellTimeoutError:
        cause = f"it was still running after {CELL_SECONDS} seconds"
    except DeadKernelError:
        cause = "Python crashed, or ran out of memory"
    raise SystemExit(f"{named(path)}, cell {begun[-1]}: {cause}")


def workers() -> ThreadPoolExecutor:
    """A pool for jobs that each keep one kernel busy."""
    return ThreadPoolExecutor(min(os.cpu_count() or 1, 4))


def in_parallel(task: Callable[[Path], Result], paths: Iterable[Path]) -> list[Result]:
    with workers() as pool:
        return list(pool.map(task, paths))


def executed(path: Path) -> NotebookNode:
    """The notebook as it now stands, with outputs from the cache or from a new run."""
    notebook = read(path)
    stored = CACHE / path.relative_to(ROOT) / f"{fingerprint(path)}.ipynb"
    if not stored.exists():
        print(f"executing {path.name}\n", end="", flush=True)  # whole, among other threads' lines
        result = run(path, static=True)
        stored.parent.mkdir(parents=True, exist_ok=True)
        for old in stored.parent.iterdir():
            old.unlink()
        nbformat.write(result, stored.with_suffix(".part"))
        stored.with_suffix(".part").replace(stored)
    for cell, done in zip(code_cells(notebook), code_cells(read(stored)), strict=True):
        cell.outputs, cell.execution_count = done.outputs, done.execution_count
    return notebook


def fingerprint(path: Path, library: Path = ROOT / "bayeslr") -> str:
    """A digest of all that outputs depend on: code, library, data files and package versions."""
    digest = hashlib.sha256(_versions().encode())
    # A tag can skip a cell, or allow it to raise an error.
    cells = [(cell.source, cell.metadata.get("tags")) for cell in code_cells(read(path))]
    digest.update(repr(cells).encode())
    beside = (p for p in files_under(path.parent) if p.suffix not in (".ipynb", ".md"))
    for file in [*files_under(library), *beside]:
        digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()[:16]


@cache
def _versions() -> str:
    packages = "numpy", "scipy", "matplotlib", "pandas", "scikit-learn", "pillow"
    return repr([importlib.metadata.version(name) for name in packages])
