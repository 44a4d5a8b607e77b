"""Read a lab's source: its questions, their keys, and the handout that students get."""

import contextlib
import copy
import hashlib
import io
import linecache
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from bayeslr.teaching.labs import checking
from bayeslr.teaching.labs.questions import Key

from ..execution import ROOT, code_cells, files_under, named, read

SOURCE = ROOT / "labs" / "source"
HIDDEN_PROBLEMS = 8
MARKERS = r"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)"  # nbgrader's, around what is secret


@dataclass(frozen=True)
class Part:
    """Something that earns marks. Without a `key` it is marked by hand, against its `rubric`."""

    name: str
    points: float
    position: int  # of its cell in the handout
    key: Key | None
    rubric: str
    rubric_is_code: bool
    model: str  # the solution cells since the part before, which define the model answer


class Lab:
    def __init__(self, path: Path) -> None:
        self.name, self.folder, self.source = path.stem, path.parent, read(path)
        self.files = [file for file in files_under(self.folder) if file.suffix != ".ipynb"]
        text = [(cell.source, cell.metadata.get("nbgrader")) for cell in self.source.cells]
        self.digest = digest_of([text, [(file.name, file.read_bytes()) for file in self.files]])
        self._named = named(path)
        questions = self._run_definitions()
        functions = [question.answer.__name__ for question in questions.values()]
        self.handout = copy.deepcopy(self.source)
        self.parts: list[Part] = []
        # Marking uses other problems too. They depend on the code, so a private edit changes them.
        first = int(digest_of([cell.source for cell in code_cells(self.source)])[:8], 16)
        seeds = [*checking.PUBLIC_SEEDS, *range(first, first + HIDDEN_PROBLEMS)]
        model: list[str] = []
        for position, cell in enumerate(self.handout.cells):
            role, is_code = cell.metadata.get("nbgrader", {}), cell.cell_type == "code"
            if is_code and (role.get("solution") or "BEGIN SOLUTION" in cell.source):
                model.append(cell.source)
            if role.get("grade") or role.get("task"):
                self._check_metadata(position, role)
                found = questions.get(position)
                key, rubric = (found.key(seeds), "") if found else (None, cell.source)
                name, points = role["grade_id"], role["points"]
                self.parts.append(
                    Part(name, points, position, key, rubric, is_code, "\n".join(model))
                )
                model = []
            _strip(cell)
            self._check_stripped(position, functions)
        self.handout.metadata.pop("widgets", None)  # JupyterLab saves their pictures there
        self._packed = checking.pack(checking.KEYS[key.name] for key in self.keys)

    @property
    def keys(self) -> list[Key]:
        return [part.key for part in self.parts if part.key]

    @property
    def setup(self) -> str:
        """The handout's first code cell, which imports what the questions need."""
        return next(cell.source for cell in self.handout.cells if cell.cell_type == "code")

    def copy_files(self, folder: Path) -> None:
        """Put in `folder` what lies beside the source, such as data; never a notebook."""
        folder.mkdir(parents=True, exist_ok=True)
        for file in self.files:
            target = folder / file.relative_to(self.folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target)

    def model_notebook(self) -> list[str]:
        """The code of a perfect submission, as far as its last question."""
        last = max((part.position for part in self.parts if part.key), default=0)
        cells = self.source.cells[: last + 1]
        hidden = r"(?s)### BEGIN HIDDEN TESTS.*?### END HIDDEN TESTS"
        return [re.sub(hidden, "", cell.source) for cell in cells if cell.cell_type == "code"]

    def for_students(self) -> NotebookNode:
        notebook = copy.deepcopy(self.handout)
        text = f'# @title The problems for the checks: run this cell\nlabs.load("{self._packed}")'
        folded = {"jupyter": {"source_hidden": True}, "cellView": "form", "editable": False}
        after = 1 + next(i for i, cell in enumerate(notebook.cells) if cell.cell_type == "code")
        notebook.cells.insert(after, new_code_cell(text, id="problems", metadata=folded))
        return notebook

    def _check_metadata(self, position: int, role: dict[str, Any]) -> None:
        """A cell that earns marks needs points, and a name that no part before it has."""
        if "grade_id" not in role or not isinstance(role.get("points"), int | float):
            cause = "its nbgrader metadata needs grade_id and points, a number without quotes"
            raise self._mistake(position, cause)
        if role["grade_id"] in [part.name for part in self.parts]:
            raise self._mistake(position, f"another cell has the grade_id {role['grade_id']}")

    def _check_stripped(self, position: int, functions: list[str]) -> None:
        """A handout's cell must have lost its markers, and the bodies of the model `functions`."""
        cell, source = self.handout.cells[position], self.source.cells[position].source
        is_whole_code = cell.cell_type == "code" and cell.source == source.strip()
        for name in functions:
            if is_whole_code and f"def {name}(" in cell.source:
                cause = f"{name} would reach the students; put the solution markers around its body"
                raise self._mistake(position, cause)
        if left := re.search(rf"{MARKERS}|labs\.question\(", cell.source):
            cause = f"{left[0]!r} would reach the students; check the markers around it"
            raise self._mistake(position, cause)

    def _mistake(self, position: int, cause: str) -> SystemExit:
        return SystemExit(f"{self._named}, cell {position + 1}: {' '.join(cause.split())}")

    def _run_definitions(self) -> dict[int, Any]:
        """Run the source as far as its last question; return each question by its cell's position."""
        cells = list(enumerate(self.source.cells))
        last = max((i for i, cell in cells if "labs.question(" in cell.source), default=-1)
        variables: dict[str, Any] = {"__name__": "__main__"}
        found = {}
        for position, cell in cells[: last + 1]:
            if cell.cell_type == "code":
                label = f"<{self.name}, cell {position + 1}>"
                linecache.cache[label] = 0, None, cell.source.splitlines(keepends=True), label
                checking.QUESTIONS.clear()
                try:
                    with contextlib.redirect_stdout(io.StringIO()):
                        exec(compile(cell.source, label, "exec"), variables)
                except Exception as error:
                    raise self._mistake(position, f"{type(error).__name__}: {error}") from None
                if checking.QUESTIONS:
                    has_points = cell.metadata.get("nbgrader", {}).get("grade")
                    if len(checking.QUESTIONS) > 1 or not has_points:
                        raise self._mistake(position, "a question needs a cell with its own points")
                    (found[position],) = checking.QUESTIONS.values()
        return found


def digest_of(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


def _strip(cell: NotebookNode) -> None:
    """Take the answers out of one cell, by nbgrader's conventions."""

    def replace(region: str, by: str, text: str) -> tuple[str, int]:
        return re.subn(rf"^( *).*BEGIN {region}.*\n(?s:.*?)END {region}.*\n?", by, text, flags=re.M)

    code, role = cell.cell_type == "code", cell.metadata.get("nbgrader", {})
    stub = "\\1# YOUR CODE HERE\n\\1raise NotImplementedError()\n" if code else "YOUR ANSWER HERE\n"
    text = replace("MARK SCHEME", "", replace("HIDDEN TESTS", "", cell.source)[0])[0]
    text, solutions = replace("SOLUTION", stub, text)
    if role.get("solution") and not solutions and not re.search(MARKERS, text):
        text = stub.replace("\\1", "")
    cell.source = text.strip()
    if "attachments" in cell:  # a picture that was pasted into an answer goes with it
        shown = unquote(cell.source)
        cell.attachments = {k: v for k, v in cell.attachments.items() if f"attachment:{k}" in shown}
    if role.get("locked"):
        cell.metadata.update(editable=False, deletable=False)
    if code:
        cell.outputs, cell.execution_count = [], None


def lab_sources(folder: Path = SOURCE) -> list[Path]:
    """One notebook for each lab, named as its folder is."""
    paths = sorted(folder.glob("[!.]*/*.ipynb"))
    if strays := [path for path in paths if path.stem != path.parent.name]:
        raise SystemExit(
            f"{named(strays[0])}: name a lab's notebook as its folder, or move it away"
        )
    if not paths:
        raise SystemExit(
            f"There are no labs in {folder}. A public copy of the book leaves them out, because "
            "they hold the solutions; run this in the full copy."
        )
    return paths


def read_labs(folder: Path = SOURCE) -> dict[str, Lab]:
    return {path.stem: Lab(path) for path in lab_sources(folder)}
