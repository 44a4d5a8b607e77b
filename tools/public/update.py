"""Bring the students' copy up to date, without losing anything that was done there.

Each file has three versions: as it was last published, as it is now, and as it would be published
today. It is replaced only if the first two are the same.
"""

import hashlib
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from ..execution import ROOT
from .files import CHECKS, PRIVATE, Files
from .git import AUTHOR, git, git_paths
from .record import BRANCH, RECORD, Record

MESSAGE = "Update the course"


@dataclass(frozen=True)
class Outcome:
    changed: list[str]
    kept: list[str]  # edited in the copy, and not changed here since


def check_folder(folder: Path, last: Record) -> None:
    """Refuse a folder where a copy would leak answers, or be mixed up with other work."""
    if folder.is_relative_to(ROOT) or ROOT.is_relative_to(folder):
        raise SystemExit(f"{folder}: the copy must be apart from this one, as in TO=../course")
    has_files = folder.is_file() or any(path.name != ".git" for path in folder.glob("*"))
    if has_files and not last.repository:
        raise SystemExit(f"{folder}: make public did not make this; name a new or empty folder")
    if (folder / ".git").exists():
        if git(folder, "log", "--all", "--full-history", "--oneline", "-1", "--", *PRIVATE):
            raise SystemExit(
                f"{folder}: its history holds private files (labs/source or tests). Do not push "
                "it; make a copy in a new folder, for a new repository"
            )
        if (branch := git(folder, "branch", "--show-current").strip()) != BRANCH and has_files:
            raise SystemExit(f"{folder}: is on {branch or 'no branch'}; run git switch {BRANCH}")


def update(folder: Path, files: Files, last: Record, today: Record, discard: bool) -> Outcome:
    digests = {name: _digest(content) for name, content in files.items()}
    changed, kept, clashes = [], [], []
    for name in sorted({*last.files, *files}):
        path, published, new = folder / name, last.files.get(name), digests.get(name)
        now = _digest(path.read_bytes()) if path.is_file() else None
        if now == new:
            continue
        if now == published:
            changed.append(name)
        elif new == published:
            kept.append(name)
        else:
            clashes.append(name)
    if clashes and not discard:
        raise SystemExit(
            f"Nothing was changed. These were edited in {folder}, and have changed here too:\n"
            + "".join(f"    {name}\n" for name in clashes)
            + "Make those edits here if you want them. Then add DISCARD=yes, to replace these files."
        )

    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--quiet")  # harmless if it is a repository already
    git(folder, "symbolic-ref", "HEAD", f"refs/heads/{BRANCH}")
    for name in changed + clashes:
        _write(folder / name, files.get(name))
    _write(folder / RECORD, replace(today, files=digests).as_json())
    if CHECKS in changed + clashes:
        (folder / CHECKS).chmod(0o755)
    published_files = [name for name in {*last.files, *files, RECORD} if name not in kept]
    committed = _commit(folder, published_files)
    # A mistake that is mended before a push must not go out in the history. But a copy that git
    # has never seen pushed may have been shared in another way, where rewriting it would break the
    # students' pulls; there, only a withdrawn file is reason enough.
    if git(folder, "for-each-ref", "refs/remotes") or last.files.keys() - files.keys():
        _squash_unpushed(folder)
    return Outcome(committed, kept)


def _digest(content: bytes) -> str:
    """Git for Windows changes the ends of lines when it checks a file out, which is not an edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _write(path: Path, content: bytes | None) -> None:
    path.unlink(missing_ok=True)  # so as not to write through a link
    if content is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _commit(folder: Path, names: list[str]) -> list[str]:
    """Commit these files and no others, and return those that had changed."""
    git(folder, "update-index", "--add", "--remove", "--", *names)  # even if .gitignore has them
    changed = git_paths(folder, "diff", "--cached", "--name-only", "--no-renames", "--", *names)
    if changed:
        git(folder, "commit", "--quiet", "-m", MESSAGE, "--", *changed)
    return changed


def _squash_unpushed(folder: Path) -> None:
    """Make one commit of our latest unpushed ones. A person's commit is never rewritten."""
    unpushed = git(folder, "log", "--first-parent", "--format=%an|%P", "HEAD", "--not", "--remotes")
    commits = (line.rpartition("|") for line in unpushed.splitlines())
    parents = [parent for _, _, parent in takewhile(lambda commit: commit[0] == AUTHOR, commits)]
    if len(parents) > 1:
        base = ["-p", parents[-1]] if parents[-1] else []  # the first commit has no parent
        squashed = git(folder, "commit-tree", "HEAD^{tree}", *base, "-m", MESSAGE)
        git(folder, "update-ref", "HEAD", squashed.strip())
