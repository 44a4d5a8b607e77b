"""Run git, and turn its failure into a message."""

import os
import subprocess
from pathlib import Path

# Our commits bear this name, which tells them from a person's and needs no setting up.
AUTHOR = "make public"
IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", AUTHOR), ("EMAIL", "make-public@bayeslr.invalid"))
}


def git(folder: Path, *arguments: str) -> str:
    command = ["git", "--literal-pathspecs", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", env=os.environ | IDENTITY
        )
    except FileNotFoundError:
        raise SystemExit("make public needs git, which is not installed") from None
    if done.returncode:
        raise SystemExit(f"{folder}: git failed. {done.stderr.strip() or done.stdout.strip()}")
    return done.stdout


def git_paths(folder: Path, command: str, *arguments: str) -> list[str]:
    """The paths that a command lists, whatever characters they have."""
    return [path for path in git(folder, command, "-z", *arguments).split("\0") if path]
