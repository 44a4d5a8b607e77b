"""An optional list of the class, which supplies names and shows who handed nothing in."""

from pathlib import Path

from .downloads import tidy
from .gradebook import Course
from .tables import read_rows


def enrol(course: Course, path: Path) -> None:
    rows = [(tidy(row["id"]), tidy(row["name"])) for row in read_rows(path, ["id", "name"])]
    ids, names = [id for id, _ in rows], [name for _, name in rows]
    if "" in ids or len(set(ids)) < len(ids):
        raise ValueError(f"{path}: every student needs an id of their own")
    for id, name in rows:
        if not course.find(id) and names.count(name) == 1 and (known := course.find(name)):
            known.lms_user_id = id  # until now they were known only by name, as Moodle gives them
        student = course.student(id)
        student.first_name = name or student.first_name
    course.book.db.commit()
