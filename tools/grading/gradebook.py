"""The one store of marks: nbgrader's gradebook, and the page that goes with each submission.

Nothing here writes a typed mark, extra credit or comment; only a person and `old_sheets` do.
"""

import hashlib
import os
import re
import sysconfig
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import api

from ..execution import read
from ..labs import Lab
from .pages import OVERALL, marking_page

Record = dict[str, Any]
"""About one submission: "notes" for a person, what is "shown" for each part, and what was run."""


class Course:
    def __init__(self, folder: Path) -> None:
        # nbgrader runs `alembic` by name, which fails unless the environment has been activated.
        os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.resolve()
        self.book = api.Gradebook(f"sqlite:///{self.folder / 'gradebook.db'}")

    def find(self, id: str) -> Any:
        return self.book.db.query(api.Student).filter_by(lms_user_id=id).one_or_none()

    def student(self, id: str, name: str = "") -> Any:
        """Find or add a student. nbgrader's own id goes into paths and pages, so it is a safe one."""
        if not (found := self.find(id)):
            safe = re.sub(r"[^\w-]+", "-", id)[:60]
            if safe != id or any(s.id.casefold() == safe.casefold() for s in self.book.students):
                safe += "-" + hashlib.sha256(id.encode()).hexdigest()[:6]
            found = self.book.add_student(safe, lms_user_id=id)
        found.first_name = (
            found.first_name or name or None
        )  # the whole name; pages print it as text
        return found

    def labs(self) -> list[str]:
        return sorted(assignment.name for assignment in self.book.assignments)

    def submissions(self, lab: str) -> list[Any]:
        return self.book.notebook_submissions(lab, lab)

    def submission(self, lab: Lab, student: Any) -> Any:
        try:
            return self.book.find_submission_notebook(lab.name, lab.name, student.id)
        except api.MissingEntry:
            with self.book.db.no_autoflush:
                return self.book.add_submission(lab.name, student.id).notebooks[0]

    def sync(self, lab: Lab) -> None:
        """Bring the gradebook into line with the lab's source, which may have been edited."""
        book, name = self.book, lab.name
        book.update_or_create_assignment(name)
        page = book.update_or_create_notebook(name, name)
        before = {cell.name: cell.max_score for cell in page.grade_cells}
        for part in lab.parts:
            kind = "code" if part.key else "markdown"
            book.update_or_create_grade_cell(
                part.name, name, name, max_score=part.points, cell_type=kind
            )
        for part_name in *(part.name for part in lab.parts), OVERALL:
            book.update_or_create_solution_cell(part_name, name, name)
        for submission in self.submissions(name):
            for cell in set(page.grade_cells) - {grade.cell for grade in submission.grades}:
                book.db.add(api.Grade(cell=cell, notebook=submission))
            for cell in set(page.solution_cells) - {
                comment.cell for comment in submission.comments
            }:
                book.db.add(api.Comment(cell=cell, notebook=submission))
            record, own = self.page(submission)
            for part in lab.parts:
                if (old := before.get(part.name)) and old != part.points:
                    grade = next(grade for grade in submission.grades if grade.name == part.name)
                    grade.auto_score = grade.auto_score and grade.auto_score * part.points / old
                    if grade.manual_score is not None:
                        self.ask_again(
                            submission, record, f"{part.name} was out of {old:g} when you marked it"
                        )
            self.save(lab, submission, record, own)

    def ask_again(self, submission: Any, record: Record, why: str) -> None:
        """Keep `why` on the list for a person, until they change a mark or a comment here."""
        record["again"] = {
            "why": [*self.to_look_at_again(submission, record), why],
            "typed": typed(submission),
        }

    def to_look_at_again(self, submission: Any, record: Record) -> list[str]:
        again = record.get("again")
        return list(again["why"]) if again and again["typed"] == typed(submission) else []

    def _path(self, submission: Any) -> Path:
        return (
            self.folder
            / "autograded"
            / submission.student.id
            / submission.name
            / f"{submission.name}.ipynb"
        )

    def page(self, submission: Any) -> tuple[Record, list[NotebookNode]]:
        """What was recorded for a submission, and the student's cells as the marker sees them."""
        if not self._path(submission).exists():
            return {"notes": [], "shown": {}}, []
        notebook = read(self._path(submission))
        return notebook.metadata.record, notebook.cells[1 : 1 + notebook.metadata.own]

    def save(self, lab: Lab, submission: Any, record: Record, own: list[NotebookNode]) -> None:
        for grade in submission.grades:
            grade.needs_manual_grade = grade.manual_score is None and (
                grade.auto_score is None or grade.name in record.get("doubtful", [])
            )
        self.book.db.commit()
        path = self._path(submission)
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(marking_page(lab, own, record), path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)


def typed(submission: Any) -> str:
    """All that a person has entered for a submission; empty if nothing."""
    entries = [
        (g.name, g.manual_score, g.extra_credit)
        for g in submission.grades
        if g.manual_score is not None or g.extra_credit
    ]
    entries += [(c.name, c.manual_comment, None) for c in submission.comments if c.manual_comment]
    return repr(sorted(entries, key=repr)) if entries else ""
