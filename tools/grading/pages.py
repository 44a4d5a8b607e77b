"""The notebook that the marker sees. Whatever a student wrote is text, or a picture, and no more."""

import re
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from ..labs import Lab
from .notebooks import Cell

OVERALL = "overall"
PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=\s]+")


def _image(_renderer: Any, tokens: Any, index: int, _options: Any, pictures: dict[str, str]) -> str:
    """Show an attached picture. Any other address would be fetched from the marker's browser."""
    source = tokens[index].attrs["src"]
    data = pictures.get(MARKDOWN.normalizeLinkText(source).removeprefix("attachment:"), source)
    if not PICTURE.fullmatch(data):
        return f"[a picture that was not attached: {escape(source[:100])}]"
    return f'<img src="{data}" alt="The student\'s picture" style="max-width: 100%">'


MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
MARKDOWN.use(dollarmath_plugin, allow_labels=False, renderer=lambda tex, _: f"${escape(tex)}$")
MARKDOWN.add_render_rule("image", _image)


def as_html(cell: Cell) -> str:
    if cell.code:
        return f"<pre>{escape(cell.text)}</pre>"
    return MARKDOWN.render(cell.text, cell.pictures)


def _block(html: str, **metadata: Any) -> NotebookNode:
    """A Markdown cell that nbconvert can only pass through: one line of finished HTML."""
    inert = re.sub(r"[\r\n$\\]", lambda match: f"&#{ord(match[0])};", html)
    return new_markdown_cell(f"<div>{inert}</div>", metadata=metadata)


def student_cells(
    cells: list[Cell], outputs: dict[int, tuple[str, list[str]]]
) -> list[NotebookNode]:
    shown, index = [], 0
    for cell in cells:
        if not cell.code:
            shown.append(_block(as_html(cell)))
            continue
        (text, pictures), index = outputs.get(index, ("", [])), index + 1
        results = [new_output("stream", name="stdout", text=text)] if text.strip() else []
        results += [
            new_output("display_data", {"image/png": picture})
            for picture in pictures
            if PICTURE.fullmatch(f"data:image/png;base64,{picture}")
        ]
        if "labs.load(" not in cell.text[:100]:
            shown.append(new_code_cell(cell.text, outputs=results))
    return shown


def marking_page(lab: Lab, own: list[NotebookNode], record: dict[str, Any]) -> NotebookNode:
    """The student's `own` cells, then a box for each part. `record` rides in the metadata."""
    notes = "".join(
        f"<li>{escape(note)}</li>" for note in record["notes"] + record.get("private", [])
    )
    cells = [_block(f'<ul class="alert alert-warning">{notes}</ul>' if notes else ""), *own]
    cells.append(_block("<h1>Marks</h1>"))
    for part in lab.parts:
        body = f"<h4>{escape(part.name)}</h4>{record['shown'].get(part.name, '')}"
        if not part.key:
            rubric = as_html(
                Cell(lab.source.cells[part.position].cell_type == "code", part.rubric, {})
            )
            body += f'<div class="alert alert-info"><b>Rubric</b>{rubric}</div>'
        cells.append(_block(body, nbgrader=_role(part.name, grade=True, points=part.points)))
    cells.append(
        _block("<h4>A comment on the whole lab</h4>", nbgrader=_role(OVERALL, grade=False))
    )
    language = {"name": "python", "pygments_lexer": "ipython3"}
    return new_notebook(
        cells=cells, metadata={"language_info": language, "record": record, "own": len(own)}
    )


def _role(name: str, **more: Any) -> dict[str, Any]:
    return {
        "grade_id": name,
        "solution": True,
        "locked": False,
        "task": False,
        "schema_version": 3,
    } | more
