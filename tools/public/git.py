"""Run git, and turn its failure into a message."""

import subprocess
from pathlib import Path


def git(folder: Path, *arguments: str) -> str:
    command = ["git", "--literal-pathspecs", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(command, capture_output=True, encoding="utf-8")
    except FileNotFoundError:
        raise SystemExit("make public needs git, which is not installed") from None
    if done.returncode:
        raise SystemExit(f"{folder}: git failed. {done.stderr.strip() or done.stdout.strip()}")
    return done.stdout


def git_paths(folder: Path, command: str, *arguments: str) -> list[str]:
    """The paths that a command lists, whatever characters they have."""
    return [path for path in git(folder, command, "-z", *arguments).split("\0") if path]
