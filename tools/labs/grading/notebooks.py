"""Read a student's notebook: whether it is this lab, and which words in it are their own.

Editors drop ids and metadata, so the text alone has to be enough.
"""

import difflib
import json
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import PurePosixPath

from ...public.launch import INSTALL_TITLE
from ..source import Lab, Part
from .archives import Files

MAX_BYTES = 20_000_000
NOTEBOOK = re.compile(rb'\s*{\s*"(cells|nbformat)"')  # under whatever name
PLACEHOLDERS = "YOUR ANSWER HERE", "# YOUR CODE HERE"

LIGHT_EDIT = 0.9
"""A line of prose that is this much like one of the handout's is that line, after a small edit."""

PHRASE = 12
"""Fewer characters than this can match by chance, or be all that an edit changed."""


@dataclass(frozen=True)
class Cell:
    code: bool
    text: str
    pictures: dict[str, str]  # attachments, as data URLs


@dataclass(frozen=True)
class Notebook:
    path: PurePosixPath
    cells: list[Cell]
    ids: list[str | None]  # of the cells, where the editor kept them


def read_notebook(path: PurePosixPath, content: bytes) -> Notebook:
    if len(content) > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB")
    try:
        stored = json.loads(content)["cells"]
        cells = [
            Cell(
                cell["cell_type"] == "code",
                "".join(cell["source"]).encode("utf-8", "replace").decode(),
                {
                    name: f"data:{kind};base64,{''.join(data)}"
                    for name, forms in cell.get("attachments", {}).items()
                    for kind, data in forms.items()
                },
            )
            for cell in stored
        ]
        return Notebook(path, cells, [cell.get("id") and str(cell["id"]) for cell in stored])
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise ValueError("it is damaged, or is not a notebook") from None


def versions_of(lab: Lab, files: Files, labs: list[Lab]) -> tuple[list[Notebook], list[str]]:
    """Return the different notebooks among `files` that are this lab, and what else there was.

    A blank handout is among them only if there is nothing better.
    """
    found, troubles = {}, []
    for path, content in files.items():
        if ".ipynb" in path.name.lower() or NOTEBOOK.match(content):
            try:
                notebook = read_notebook(path, content)
            except ValueError as error:
                troubles.append(f"could not read {path.name}: {error}")
                continue
            if is_lab(notebook, lab, labs):
                found[repr(notebook.cells)] = notebook
            else:
                troubles.append(f"{path.name} is not {lab.name}, and was not marked")
    if not found and not troubles:
        names = ", ".join(path.name for path in list(files)[:5])
        troubles.append("handed in no notebook" + (f", only {names}" if names else ""))
    worked = [notebook for notebook in found.values() if not is_blank(notebook, lab)]
    return worked or list(found.values())[:1], troubles


def is_lab(notebook: Notebook, lab: Lab, labs: list[Lab]) -> bool:
    """Whether it has most of the lab's landmarks, and no larger share of another lab's.

    The landmarks are the title, and each function that is asked for.
    """
    text = "\n".join(cell.text for cell in notebook.cells)
    functions = set(re.findall(r"""(?:def |labs\.check\(["'])(\w+)""", text))

    def share(lab: Lab) -> float:
        title = lab.handout.cells[0].source.partition("\n")[0]
        found = [title in text, *(key.name in functions for key in lab.keys)]
        return sum(found) / len(found)

    return share(lab) > 1 / 2 and share(lab) >= max(map(share, labs))


def is_blank(notebook: Notebook, lab: Lab) -> bool:
    own_code = any(_own_text(cell, lab) for cell in notebook.cells if cell.code)
    return not (own_code or written_answers(notebook, lab))


def written_answers(notebook: Notebook, lab: Lab) -> dict[str, list[Cell]]:
    """The student's own words and code for each part that is marked by hand."""
    by_id = {cell.id: position for position, cell in enumerate(lab.handout.cells)}
    answers, position = defaultdict(list), 0  # the last of the handout's cells that was passed
    for cell, id in zip(notebook.cells, notebook.ids, strict=True):
        given = (_split(line, cell.code, lab)[0] for line in cell.text.splitlines())
        landmarks = [_openings(lab)[line] for line in given if line in _openings(lab)]
        position = by_id.get(id, max(landmarks, default=position))
        part = _part_at(position, cell.code, lab)
        if part and not part.key and (own := _own_text(cell, lab)):
            answers[part.name].append(Cell(cell.code, own, cell.pictures))
    return answers


def _part_at(position: int, code: bool, lab: Lab) -> Part | None:
    """The part that something written at or after this cell of the handout belongs to.

    A part begins at its prompt, which is the cell before it. The prompt may have been deleted, so
    prose that comes after one part is over belongs to the next.
    """
    begun = [part for part in lab.parts if part.position - 1 <= position]
    over = not begun or begun[-1].position < position
    if over and not code and len(begun) < len(lab.parts):
        return lab.parts[len(begun)]
    return begun[-1] if begun else None


def _own_text(cell: Cell, lab: Lab) -> str:
    """A cell without the handout's lines, and with its paragraphs still apart."""
    if cell.code and ("labs.load(" in cell.text[:100] or cell.text.startswith(INSTALL_TITLE)):
        return ""  # we added these cells, so they are not in the lab's source
    own = (_split(line, cell.code, lab)[1] for line in cell.text.splitlines())
    runs = groupby(own, key=lambda line: bool(line.strip()))
    return "\n\n".join("\n".join(lines) for written, lines in runs if written)


def _split(line: str, code: bool, lab: Lab) -> tuple[str, str]:
    """Return the handout's line that this is or starts with, if any, and what the student added."""
    plain = " ".join(line.split())
    if not plain or plain in _given(lab, code=True) | _given(lab, code=False):
        return plain, ""
    if not code:
        prose = _given(lab, code=False)
        if start := max((given for given in prose if plain.startswith(given)), key=len, default=""):
            return start, plain.removeprefix(start).strip()
        for close in difflib.get_close_matches(plain[:2000], prose, 1, LIGHT_EDIT):
            shared = difflib.SequenceMatcher(None, plain, close, False).get_matching_blocks()
            end = max((block.a + block.size for block in shared if block.size >= PHRASE), default=0)
            return close, plain[end:].strip() if len(plain) - end >= PHRASE else ""
    return "", line


def _lines(text: str) -> list[str]:
    return [" ".join(words) for line in text.splitlines() if (words := line.split())]


@cache
def _given(lab: Lab, code: bool) -> frozenset[str]:
    cells = (cell for cell in lab.handout.cells if (cell.cell_type == "code") == code)
    return frozenset(line for cell in cells for line in _lines(cell.source))


@cache
def _openings(lab: Lab) -> dict[str, int]:
    """The position of each of the handout's cells, by its first line."""
    firsts = ((_lines(cell.source)[:1], i) for i, cell in enumerate(lab.handout.cells))
    return {first[0]: i for first, i in firsts if first and first[0] not in PLACEHOLDERS}
