"""Make or update the students' copy.

Usage: python -m tools.public --to FOLDER [--repository ADDRESS] [--chapters ...] [--labs ...]
"""

import argparse
import re
import shlex
from pathlib import Path

from ..contents import parse_selection
from .files import public_files, remarks
from .git import git
from .record import BRANCH, Record, read_record
from .update import check_folder, update

GITHUB = re.compile(r"(?:https://github\.com/|git@github\.com:)([\w.-]+/[\w.-]+?)(?:\.git)?/?")
EXAMPLE = "make public TO=../course REPOSITORY=https://github.com/OWNER/NAME"


def public_address(given: str) -> str:
    """The address for students. One with a password in it does not match, so is never published."""
    if not (match := GITHUB.fullmatch(given)):
        raise SystemExit(f"REPOSITORY must be on GitHub, for Colab to open it, as in: {EXAMPLE}")
    return f"https://github.com/{match[1]}"


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in "to", "repository", "chapters", "labs", "discard":
        parser.add_argument(f"--{name}", default="")
    options = parser.parse_args()
    if not options.to:
        raise SystemExit(f"Name the folder for the students' copy, as in: {EXAMPLE}")
    folder = Path(options.to).expanduser().resolve()

    # What is not given stays as it was, so that forgetting LABS cannot hand out next week's.
    last = read_record(folder)
    if not (options.repository or last.repository):
        raise SystemExit(
            f"{folder}: there is no students' copy here. If you have published one, git clone it "
            "to this folder. To start one, add REPOSITORY=https://github.com/OWNER/NAME"
        )
    today = Record(
        public_address(options.repository or last.repository),
        options.chapters or last.chapters,
        options.labs or last.labs,
    )
    parse_selection(today.chapters)
    check_folder(folder, last)
    files = public_files(today)
    outcome = update(folder, files, last, today, options.discard == "yes")
    if today.repository != last.repository:  # as it was given, since that may be for SSH
        git(folder, "config", "remote.origin.url", options.repository)
        git(folder, "config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*")

    for remark in remarks(files):
        print(remark)
    for name in sorted(files.keys() - last.files.keys()) if last.files else ():
        print(f"new to the students: {name}")
    for name in outcome.kept:
        print(f"kept the edit to {name}; it goes out once it is committed there")
    print(f"{folder} has chapters: {today.chapters}; labs: {today.labs}.")
    if outcome.changed:
        print(f"Files committed: {len(outcome.changed)}. To publish them:")
        print(f"    git -C {shlex.quote(str(folder))} push -u origin {BRANCH}")
    else:
        print("It was up to date.")


main()
