"""Re-execute notebooks and store their text outputs, which nbval then compares.

Usage: python -m tools.refresh [NOTEBOOK ...]
"""

import sys
from pathlib import Path

import nbformat

from .contents import listed_notebooks
from .execution import ROOT, code_cells, in_parallel, run


def refresh(path: Path) -> None:
    notebook = run(path, static=False)
    for cell in code_cells(notebook):
        for output in cell.outputs:
            if "data" in output:
                output.data, output.metadata = {"text/plain": output.data.get("text/plain", "")}, {}
    notebook.metadata.pop("widgets", None)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    nbformat.write(notebook, path)
    print("refreshed", path.name, flush=True)


if __name__ == "__main__":
    every = [*listed_notebooks(), *ROOT.glob("labs/source/*/*.ipynb")]
    in_parallel(refresh, [Path(name) for name in sys.argv[1:]] or sorted(every))
