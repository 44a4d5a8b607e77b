"""Take a formula, a picture or a printout from a chapter, as HTML for a slide."""

import base64
import io
import itertools
import re
from collections.abc import Iterable
from functools import cache
from html import escape
from pathlib import Path

import numpy as np
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook
from PIL import Image
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from .. import ours
from ..contents import listed_notebooks
from ..execution import code_cells, executed, read

TALL = 0.46  # a figure with more height than this, for its width, has its text beside it


class Excerpts:
    """Each public method is an instruction that a deck may give."""

    def __init__(self, chapter: Path) -> None:
        if chapter.suffix == ".ipynb":
            notebook = executed(chapter)
        else:
            notebook = new_notebook(cells=[new_markdown_cell(chapter.read_text(encoding="utf-8"))])
        self._cells = notebook.cells
        self._code = code_cells(notebook)
        self._formulas = _formulas(notebook)

    def equation(self, tag: str) -> str:
        tagged = [
            tex for tex in self._formulas + _formulas_of_the_book() if rf"\tag{{{tag}}}" in tex
        ]
        return _displayed(_only("formula has that tag", tagged[:1]))  # the chapter's own first

    def formula(self, text: str) -> str:
        return _displayed(_only("formula of this chapter has that", _having(text, self._formulas)))

    def output(self, text: str) -> str:
        printed = ("".join(o.get("text", "") for o in cell.outputs) for cell in self._code)
        return f"<pre>{escape(_only('cell prints that', _having(text, printed)))}</pre>"

    def code(self, text: str) -> str:
        source = _only("cell has that code", _having(text, (cell.source for cell in self._code)))
        return highlight(source, PythonLexer(), HtmlFormatter(noclasses=True, nobackground=True))

    def question(self, text: str) -> str:
        outputs = (output for cell in self._code for output in cell.outputs)
        shown = (output.get("data", {}).get("text/html", "") for output in outputs)
        questions = (html for html in shown if html.startswith("<bayeslr-question"))
        return _only("question has those words", _having(text, questions))

    def explorer(self, label: str) -> str:
        return self._interactive(f"Explorer {label}")

    def playground(self, label: str) -> str:
        return self._interactive(f"Playground {label}")

    def figure(self, words: str) -> str:
        if not (asked := re.fullmatch(r"(\w+)(?: row ([1-9]) of ([1-9]))?", words)):
            raise LookupError('write a label, as in "4a" or "4a row 2 of 4"')
        data, alt = self._above(f"Figure {asked[1]}", "image/png")
        picture: Image.Image = Image.open(io.BytesIO(base64.b64decode(data)))
        if asked[2]:
            picture = _row(picture, int(asked[2]), int(asked[3]))
            picture.save(stream := io.BytesIO(), "png")
            data = base64.b64encode(stream.getvalue()).decode()
        shape = "beside" if picture.height > TALL * picture.width else "above"
        return (
            f'<img class="picture {shape}" data-label="Figure {asked[1]}" alt="{escape(alt)}" '
            f'src="data:image/png;base64,{data}">'
        )

    def _interactive(self, label: str) -> str:
        html = self._above(label, "text/html")[0]
        return f'<div class="picture beside" data-label="{label}">{html}</div>'

    def _above(self, label: str, kind: str) -> tuple[str, str]:
        """The output above a caption, and its description."""
        found = [
            (output.data[kind], cell.metadata.get("mystnb", {}).get("image", {}).get("alt", ""))
            for cell, caption in itertools.pairwise(self._cells)
            if caption.source.startswith(f"**{label}.")
            for output in cell.get("outputs", [])
            if kind in output.get("data", {})
        ]
        if not found:
            raise LookupError(f'no picture in this chapter has the caption "{label}"')
        return found[0]


def _formulas(notebook: NotebookNode) -> list[str]:
    prose = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    unquoted = (re.sub(r"^> ?", "", text, flags=re.M) for text in prose)
    return [tex for text in unquoted for tex in re.findall(r"\$\$(.*?)\$\$", text, flags=re.S)]


@cache
def _formulas_of_the_book() -> list[str]:
    paths = dict.fromkeys(ours.CHAPTERS + listed_notebooks())  # each once, and ours first
    return [tex for path in paths if path.exists() for tex in _formulas(read(path))]


def _having(text: str, among: Iterable[str]) -> list[str]:
    return [item for item in among if "".join(text.split()) in "".join(item.split())]


def _only(claim: str, found: list[str]) -> str:
    if len(found) != 1:
        raise LookupError(f"{'more than one' if found else 'no'} {claim}")
    return found[0]


def _displayed(tex: str) -> str:
    tex = re.sub(
        r"(?<![\\])(?<!\\right)[,.;](?=\s*(\\end\{aligned\}\s*)?(\\tag\{.*\}\s*)?\Z)", "", tex
    )  # the sentence's
    rows = " rows" if r"\begin{aligned}" in tex else ""
    return rf'<div class="math{rows}">\[{escape(tex)}\]</div>'


def _row(picture: Image.Image, row: int, rows: int) -> Image.Image:
    """One row of panels, cut at the widest blank bands near where equal rows would meet."""
    if row > rows:
        raise LookupError(f"there is no row {row} of {rows}")
    inked = np.flatnonzero(np.asarray(picture.convert("L")).min(axis=1) < 250)
    gaps, middles = np.diff(inked), (inked[1:] + inked[:-1]) // 2
    cuts = [0]
    for near in np.arange(1, rows) * picture.height / rows:
        nearby = gaps * (np.abs(middles - near) < picture.height / rows / 3)
        if nearby.max() < 2:
            raise LookupError(f"this figure does not come apart into {rows} rows")
        cuts.append(int(middles[nearby.argmax()]))
    cuts.append(picture.height)
    return picture.crop((0, cuts[row - 1], picture.width, cuts[row]))
