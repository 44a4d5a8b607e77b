"""Run what is new in a download, and enter the results in the gradebook."""

import hashlib
from concurrent.futures import as_completed
from html import escape
from typing import Any

from ..execution import workers
from ..labs import Lab
from . import sandbox
from .downloads import Student, tidy
from .gradebook import Course, typed
from .notebooks import Work, is_blank, sort_notebooks, written_answers
from .pages import as_html, student_cells


def grade(
    course: Course,
    students: list[Student],
    labs: dict[str, Lab],
    only: str | None,
    seconds: int,
    isolated: bool,
) -> list[str]:
    """Return what needs a person and belongs to no one lab, such as a file that cannot be read."""
    troubles, jobs = [], []
    for student in students:
        entry = _identify(course, student)
        found, unread = sort_notebooks(student, labs)
        troubles += [f"{entry.lms_user_id}: {note}" for note in student.notes + unread]
        for name, works in found.items():
            if only in (None, name):
                jobs.append((student, entry, labs[name], works))
    for lab in {lab for _, _, lab, _ in jobs if lab.name not in course.labs()}:
        course.sync(lab)

    with workers() as pool:
        running = {}
        for student, entry, lab, works in jobs:
            submission = course.submission(lab, entry)
            record = course.page(submission)[0]
            files = sorted(
                (str(u.path), u.content) for u in student.uploads if ".ipynb" not in u.path.name
            )
            version = {
                "attempt": works[0].upload.attempt,
                "work": hashlib.sha256(repr([work.cells for work in works]).encode()).hexdigest(),
                "setting": hashlib.sha256(repr([files, lab.digest, seconds]).encode()).hexdigest(),
            }
            earlier = record.get("version", {})
            attempt, marked = version["attempt"], earlier.get("attempt", "")
            if len(attempt) == len(marked) and attempt < marked:
                print(f"{lab.name}, {entry.lms_user_id}: kept a later attempt")
            elif earlier and not record.get("blank") and is_blank(works[0], lab):
                troubles.append(
                    f"{entry.lms_user_id}: sent a blank {lab.name}; the earlier work keeps its marks"
                )
            elif version != earlier or record.get("unfinished"):
                task = pool.submit(_best, works, student, lab, seconds, isolated)
                running[task] = submission, lab, works, version
        for done, task in enumerate(as_completed(running), 1):
            submission, lab, works, version = running[task]
            _enter(course, submission, lab, works, version, *task.result())
            print(
                f"[{done}/{len(running)}] {lab.name}, {submission.student.lms_user_id}", flush=True
            )
    return troubles


def _identify(course: Course, student: Student) -> Any:
    """Moodle gives only a name, which a roster may have tied to an id."""
    if student.id == student.name and not course.find(student.id):
        named = [
            s
            for s in course.book.students
            if (s.first_name or "").casefold() == student.name.casefold()
        ]
        if len(named) == 1:
            return named[0]
        if named or any(s.lms_user_id.startswith(f"{student.id} #") for s in course.book.students):
            student.notes.append("shares a name with another student; match the two by hand")
    return course.student(student.id, student.name)


def _best(
    works: list[Work], student: Student, lab: Lab, seconds: int, isolated: bool
) -> tuple[Work, sandbox.Run]:
    runs = [
        (work, sandbox.run(work, student.uploads, lab, seconds, isolated)) for work in works[:5]
    ]

    def merit(pair: tuple[Work, sandbox.Run]) -> tuple[float, int]:
        work, run = pair
        return sum(p.points for p in lab.parts if p.key and run.verdicts[p.name].right), len(
            written_answers(work, lab)
        )

    return max(runs, key=merit)


def _enter(
    course: Course,
    submission: Any,
    lab: Lab,
    works: list[Work],
    version: dict[str, str],
    work: Work,
    run: sandbox.Run,
) -> None:
    old, blank = course.page(submission)[0], is_blank(work, lab)
    notes = ["the notebook is blank"] * blank + ["the code crashed, or could not be stopped"] * (
        not run.finished
    )
    if len(works) > 1:
        names = ", ".join(tidy(str(other.upload.path)) for other in works)
        notes.append(
            f"handed in several versions ({names}); {tidy(str(work.upload.path))} did best"
        )
    if work.upload.late:
        notes.append("handed in late")
    shown = {
        name: f"<pre>{escape(verdict.message)}</pre>" for name, verdict in run.verdicts.items()
    }
    answers = written_answers(work, lab)
    for part in lab.parts:
        if not part.key:
            shown[part.name] = (
                "".join(map(as_html, answers[part.name]))
                or "<p><i>No answer was found in the usual place.</i></p>"
            )
    record = {key: old[key] for key in ("again", "private") if key in old} | {
        "notes": notes,
        "shown": shown,
        "doubtful": [name for name, verdict in run.verdicts.items() if verdict.doubtful],
        "version": version,
        "blank": blank,
        "unfinished": not run.finished,
    }
    if typed(submission) and old.get("version", version)["work"] != version["work"]:
        course.ask_again(submission, record, "resubmitted after you marked it")
    points = {part.name: part.points for part in lab.parts}
    for grade in submission.grades:
        verdict = run.verdicts.get(grade.name)
        grade.auto_score = points[grade.name] * verdict.right if verdict else None
    course.save(lab, submission, record, student_cells(work.cells, run.outputs))
