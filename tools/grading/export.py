"""Write out the gradebook: marks.csv, each student's feedback, and what needs a person."""

import csv
import hashlib
import io
from datetime import datetime
from pathlib import Path
from typing import Any

from jinja2 import Template

from ..execution import ROOT
from ..labs import Lab
from .gradebook import Course, Record, typed
from .pages import OVERALL


def export(course: Course, labs: dict[str, Lab], troubles: list[str]) -> list[str]:
    """Write everything, and return the list for a person, which starts with `troubles`."""
    template = Template(
        (ROOT / "tools/templates/feedback.html").read_text("utf-8"), autoescape=True
    )
    students = sorted(course.book.students, key=lambda student: student.lms_user_id)
    rows = {s: {"id": _text(s.lms_user_id), "name": _text(s.first_name or "")} for s in students}
    to_do = list(troubles)
    for name in course.labs():
        folder, waiting = course.folder / "feedback" / name, 0
        folder.mkdir(parents=True, exist_ok=True)
        for submission in sorted(course.submissions(name), key=lambda s: s.student.lms_user_id):
            student, record = submission.student, course.page(submission)[0]
            by_name = {grade.name: grade for grade in submission.grades}
            grades = (
                [by_name[part.name] for part in labs[name].parts]
                if name in labs
                else list(by_name.values())
            )
            adjustment = -(submission.late_submission_penalty or 0)
            total = sum(map(_score, grades)) + adjustment
            rows[student][name] = f"{total:g}"
            comments = {comment.name: comment.manual_comment for comment in submission.comments}
            page = template.render(
                lab=name,
                student=student.first_name or student.lms_user_id,
                grades=grades,
                score=_score,
                total=total,
                adjustment=adjustment,
                shown=record["shown"],
                comments=comments,
                overall=comments.get(OVERALL),
            )
            (folder / f"{student.id}.html").write_text(page, encoding="utf-8")
            waiting += any(
                g.needs_manual_grade and g.name not in record.get("doubtful", []) for g in grades
            )
            to_do += [
                f"{name}, {student.lms_user_id}: {why}"
                for why in _reasons(course, submission, record, grades)
            ]
        if waiting:
            to_do.append(f"{name}: {waiting} with an answer still to mark")
        if missing := [student.lms_user_id for student in students if name not in rows[student]]:
            to_do.append(f"{name}: nothing from {', '.join(missing)}")

    text = io.StringIO()
    writer = csv.DictWriter(text, ["id", "name", *course.labs()])
    writer.writeheader()
    writer.writerows(rows.values())
    to_do += _replace(course.folder / "marks.csv", text.getvalue().encode("utf-8-sig"))
    (course.folder / "needs_a_person.txt").write_text(
        "".join(f"{line}\n" for line in to_do), "utf-8"
    )
    return to_do


def _score(grade: Any) -> float:
    mark = grade.auto_score if grade.manual_score is None else grade.manual_score
    return (mark or 0) + (grade.extra_credit or 0)


def _reasons(course: Course, submission: Any, record: Record, grades: list[Any]) -> list[str]:
    reasons = course.to_look_at_again(submission, record)
    if not (
        typed(submission) or submission.late_submission_penalty
    ):  # until someone has been there
        reasons += record["notes"]
    for grade in submission.grades:
        if grade not in grades:
            if grade.manual_score:
                reasons.append(
                    f"{grade.name} has left the lab; its {grade.manual_score:g} is not counted"
                )
        elif grade.needs_manual_grade and grade.name in record.get("doubtful", []):
            reasons.append(f"{grade.name} has 0 for now, but may deserve more")
        elif (grade.manual_score or 0) > grade.cell.max_score:
            reasons.append(
                f"{grade.name} has {grade.manual_score:g} out of {grade.cell.max_score:g}"
            )
    return reasons


def _text(value: str) -> str:
    """Keep a spreadsheet from taking a name for a formula."""
    return f"'{value}" if value.startswith(("=", "+", "-", "@")) else value


def _replace(path: Path, content: bytes) -> list[str]:
    """Write an export. If someone has edited the last one, set it aside and say so."""
    receipt, said = path.with_name(f".{path.name}.sha256"), []
    written = receipt.read_text() if receipt.exists() else ""
    if (
        path.exists()
        and (old := path.read_bytes()) != content
        and hashlib.sha256(old).hexdigest() != written
    ):
        aside = path.rename(path.with_stem(f"{path.stem}-edited-{datetime.now():%Y%m%d-%H%M%S-%f}"))
        said = [
            f"{path.name} had been edited, and is kept as {aside.name}; "
            "edits to it are not marks, so type them with `make mark`"
        ]
    path.write_bytes(content)
    receipt.write_text(hashlib.sha256(content).hexdigest())
    return said
