"""Mark a class's labs. docs/instructors.md describes the steps."""

import argparse
import math
from pathlib import Path

from ..labs import SOURCE, read_labs
from .downloads import read_download, tidy
from .export import export
from .gradebook import Course
from .grading import grade
from .old_sheets import import_sheets
from .roster import enrol
from .sandbox import require_sandbox

DEFAULT_SUBMISSIONS = Path("labs/submitted")


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tools.grading", description=__doc__)
    parser.add_argument(
        "--grades", type=Path, default=Path("labs/grades"), help="the gradebook's folder"
    )
    parser.add_argument("--source", type=Path, default=SOURCE, help="the folder of labs")
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser("grades", help="import a download, run it, and export")
    run.add_argument(
        "submissions", type=Path, nargs="?", default=DEFAULT_SUBMISSIONS, help="a folder or a zip"
    )
    run.add_argument("--lab", help="default: every lab that anyone handed in")
    run.add_argument("--roster", type=Path, help="a CSV with the columns id and name")
    run.add_argument("--timeout", type=int, default=20, help="seconds that one cell may run")
    run.add_argument(
        "--no-sandbox", action="store_true", help="run student code with your own rights"
    )
    mark = commands.add_parser("mark", help="open the marking pages, and export afterwards")
    mark.add_argument("--port", type=int, default=8890)
    mark.add_argument("--no-browser", action="store_true")
    adjust = commands.add_parser("adjust", help="set one student's penalty or bonus for a lab")
    adjust.add_argument("lab")
    adjust.add_argument("student")
    adjust.add_argument("points", type=float)
    return parser.parse_args()


def main(options: argparse.Namespace) -> None:
    labs, students = read_labs(options.source), []
    if getattr(options, "lab", None) not in (None, *labs):
        raise ValueError(f"there is no lab {options.lab!r}; choose from {', '.join(labs)}")
    started = options.grades.is_dir() and any(options.grades.iterdir())
    if options.command == "grades":
        if options.grades.resolve().is_relative_to(options.submissions.resolve()):
            raise ValueError("the folder of grades must lie outside the folder of submissions")
        if options.timeout < 1:
            raise ValueError("the timeout must be at least 1 second")
        if options.submissions.exists():
            students = read_download(options.submissions, labs)
        if not students and not (started and options.submissions == DEFAULT_SUBMISSIONS):
            raise ValueError(f"there are no submissions in {options.submissions}")
        if students and not options.no_sandbox:
            require_sandbox()
    elif not started:
        raise ValueError(f"there are no marks in {options.grades} yet; run `make grades` first")

    course = Course(options.grades)
    troubles = import_sheets(course, labs)
    for name in set(course.labs()) & set(labs):
        course.sync(labs[name])
    unread = course.folder / ".unread"  # what the last download left for a person
    if options.command == "grades":
        if options.roster:
            enrol(course, options.roster)
        if students:
            found = grade(
                course, students, labs, options.lab, options.timeout, not options.no_sandbox
            )
            unread.write_text("\n".join(found), encoding="utf-8")
    elif options.command == "adjust":
        if not (student := course.find(tidy(options.student))) or not math.isfinite(options.points):
            raise ValueError(
                f"give a number of points, and an id from marks.csv; there is no {options.student!r}"
            )
        if (lab := labs[options.lab]).name not in course.labs():
            course.sync(lab)
        submission = course.submission(lab, student)
        submission.late_submission_penalty = -options.points
        course.save(lab, submission, *course.page(submission))
    else:
        from .server import serve  # slow to import

        course.book.db.commit()
        serve(course.folder, course.labs(), options.port, not options.no_browser)
    course.book.db.commit()  # and so read afresh what the marking pages wrote

    troubles += unread.read_text(encoding="utf-8").splitlines() if unread.exists() else []
    to_do = export(course, labs, troubles)
    print(f"wrote marks.csv and feedback in {course.folder}")
    print(*(["These need a person:", *to_do] if to_do else ["Nothing needs a person."]), sep="\n  ")


if __name__ == "__main__":
    try:
        main(parse())
    except ValueError as error:
        raise SystemExit(f"error: {error}") from None
