"""Recognise a student's notebooks by what they say, since editors drop ids and metadata."""

import difflib
import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache

from ..labs import Lab
from .downloads import Student, Upload, tidy

MAX_BYTES = 20_000_000
NOTEBOOK = re.compile(rb'\s*{\s*"(cells|nbformat)"')  # under whatever name


@dataclass(frozen=True)
class Cell:
    code: bool
    text: str
    pictures: dict[str, str]  # attachments, as data URLs


@dataclass(frozen=True)
class Work:
    """One notebook that a student handed in for one lab."""

    upload: Upload
    cells: list[Cell]


def sort_notebooks(
    student: Student, labs: dict[str, Lab]
) -> tuple[dict[str, list[Work]], list[str]]:
    """Return the versions to consider for each lab, and what could not be read."""
    found, troubles = defaultdict(list), []
    for upload in student.uploads:
        if ".ipynb" in upload.path.name.lower() or NOTEBOOK.match(upload.content):
            try:
                cells = _cells(upload.content)
                found[_lab_of(cells, labs)].append(Work(upload, cells))
            except ValueError as error:
                troubles.append(f"could not read {tidy(upload.path.name)}: {error}")
    if not found and not troubles:
        names = ", ".join(tidy(upload.path.name) for upload in student.uploads[:5])
        troubles.append(f"handed in no notebook{f', only {names}' if names else ''}")
    return {name: _latest(works, labs[name]) for name, works in found.items()}, troubles


def _cells(content: bytes) -> list[Cell]:
    if len(content) > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB")
    try:
        return [
            Cell(
                cell["cell_type"] == "code",
                "".join(cell["source"]).encode("utf-8", "replace").decode(),
                {
                    name: f"data:{kind};base64,{''.join(data)}"
                    for name, forms in cell.get("attachments", {}).items()
                    for kind, data in forms.items()
                },
            )
            for cell in json.loads(content)["cells"]
        ]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise ValueError("it is damaged, or is not a notebook") from None


def _lines(text: str) -> list[str]:
    return [" ".join(words) for line in text.splitlines() if (words := line.split())]


@cache
def _given(lab: Lab) -> frozenset[str]:
    return frozenset(line for cell in lab.handout.cells for line in _lines(cell.source))


def _lab_of(cells: list[Cell], labs: dict[str, Lab]) -> str:
    """The lab with the most lines here that no other lab has."""
    lines = {line for cell in cells for line in _lines(cell.text)}
    defined = set(re.findall(r"def (\w+)\(", "\n".join(lines)))

    marks = {
        name: (lines & _given(lab)) | (defined & {key.name for key in lab.keys})
        for name, lab in labs.items()
    }
    sharing = Counter(mark for found in marks.values() for mark in found)
    own = {name: sum(sharing[mark] == 1 for mark in found) for name, found in marks.items()}
    best = max(own, key=own.__getitem__)
    if not own[best] or list(own.values()).count(own[best]) > 1:
        raise ValueError("it does not look like any one of the labs")
    return best


def _latest(works: list[Work], lab: Lab) -> list[Work]:
    """The last attempt's notebooks, without blank handouts or exact copies."""
    worked = [work for work in works if not is_blank(work, lab)] or works[:1]
    last = max(work.upload.attempt for work in worked)
    return list({repr(w.cells): w for w in worked if w.upload.attempt == last}.values())


def _own_lines(cell: Cell, lab: Lab) -> list[str]:
    """The lines of a cell that are not the handout's, nor a light edit of a line of its prose."""
    return [
        line
        for line in cell.text.splitlines()
        if (plain := " ".join(line.split())) not in _given(lab)
        and plain
        and not plain.startswith(("labs.load(", "# @title"))
        and (cell.code or not difflib.get_close_matches(plain[:2000], _given(lab), 1, 0.95))
    ]


def is_blank(work: Work, lab: Lab) -> bool:
    own_code = any(_own_lines(cell, lab) for cell in work.cells if cell.code)
    return not (own_code or written_answers(work, lab))


def written_answers(work: Work, lab: Lab) -> dict[str, list[Cell]]:
    """The student's own words and code after each hand-marked part's prompt, until the next part."""
    places = {
        lines[0]: i for i, cell in enumerate(lab.handout.cells) if (lines := _lines(cell.source))
    }
    places.pop("YOUR ANSWER HERE", None)
    places.pop("# YOUR CODE HERE", None)
    answers, position = defaultdict(list), 0
    for cell in work.cells:
        position = max(
            (places[line] for line in _lines(cell.text) if line in places), default=position
        )
        begun = [part for part in lab.parts if part.position - 1 <= position]
        if begun and not begun[-1].key and (own := _own_lines(cell, lab)):
            answers[begun[-1].name].append(Cell(cell.code, "\n".join(own), cell.pictures))
    return answers
