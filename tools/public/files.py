"""What the students' copy holds. Nothing goes into it unless it is asked for by name or folder."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import nbformat
from jinja2 import Template

from .. import ours
from ..contents import SUFFIXES, deck_of, listed_files, listed_notebooks, page_of
from ..execution import ROOT, read
from ..labs.source import MARKERS, SOURCE, Lab, lab_sources
from .git import git_paths
from .launch import addresses, for_colab
from .record import Record

Files = dict[str, bytes]  # by the path from the root of the copy

PRIVATE = "labs/source", "labs/grades", "tests"
"""These hold answers or marks, so they are not published even if _public.txt names them."""

RELEASE = PurePosixPath("labs/release")
CHECKS = ".ci/run"  # the workflow runs this, and then publishes the site that it built
HANDOUTS_HERE = re.compile(r"<!-- make public replaces this paragraph.*\n(?:.+\n)*")


def public_files(record: Record) -> Files:
    if conflicts := git_paths(ROOT, "diff", "--name-only", "--diff-filter=U"):
        raise SystemExit(f"{conflicts[0]}: has a merge conflict; settle it, and git add the file")
    tracked = _tracked()
    files = {name: (ROOT / name).read_bytes() for name in _chosen(tracked)}
    handouts = []
    for source in _lab_sources(record.labs, tracked):
        lab, folder = Lab(source), RELEASE / source.stem
        files |= {
            str(folder / file.relative_to(lab.folder).as_posix()): file.read_bytes()
            for file in lab.files
            if _name(file) in tracked
        }
        files[str(folder / source.name)] = nbformat.writes(lab.for_students()).encode()
        handouts.append(folder / source.name)
    _refuse_answers(files)

    chapters = [PurePosixPath(_name(path)) for path in listed_notebooks()]
    for path in chapters:
        read(ROOT / path)  # names the file, if it is not a notebook
    for path in chapters + handouts:
        files[str(path)] = for_colab(
            files[str(path)], path, _beside(path, files), record.repository
        )
    return files | _front_pages(record, handouts, files)


def remarks(files: Files) -> Iterator[str]:
    """What an instructor may not expect to find in the copy, or missing from it."""
    folders = *_wanted(), _name(SOURCE)
    for name in git_paths(ROOT, "ls-files", "--others", "--exclude-standard", "--", *folders):
        yield f"left out {name}, which git does not track"
    for name in git_paths(ROOT, "diff", "--name-only", "--diff-filter=d", "HEAD", "--", *folders):
        yield f"{name} has changes that you have not committed"
    withheld = sorted(_tracked() - files.keys())
    for page in (_name(path) for path in listed_files() if page_of(path) not in ours.PAGES):
        for name in withheld:
            if posixpath.relpath(name, posixpath.dirname(page) or ".").encode() in files[page]:
                yield f"left out {name}, which {page} names; to publish it, list it in _public.txt"


def _tracked() -> set[str]:
    return {name for name in git_paths(ROOT, "ls-files") if (ROOT / name).is_file()}


def _name(path: Path) -> str:
    return path.relative_to(ROOT).as_posix()


def _wanted() -> list[str]:
    lines = map(str.strip, (ROOT / "_public.txt").read_text(encoding="utf-8-sig").splitlines())
    return [str(PurePosixPath(line)) for line in lines if line and not line.startswith("#")]


def _inside(name: str, folders: tuple[str, ...] | list[str]) -> bool:
    return any(PurePosixPath(name).is_relative_to(folder) for folder in folders)


def _chosen(tracked: set[str]) -> list[str]:
    wanted = _wanted()
    listed = [path for path in listed_files() if page_of(path) not in ours.FOR_INSTRUCTORS]
    decks = [deck for path in listed if (deck := deck_of(page_of(path))).exists()]
    if missing := [name for name in map(_name, listed + decks) if name not in tracked]:
        raise SystemExit(f"{missing[0]}: git does not track this page yet; run git add on it")
    # A deck may quote a formula from any chapter of ours, even one that the contents leave out.
    named = {*wanted, *map(_name, listed + decks + ours.CHAPTERS)}
    chosen = (
        name
        for name in tracked
        if name in named or (_inside(name, wanted) and not name.endswith(SUFFIXES))
    )
    return sorted(name for name in chosen if not _inside(name, PRIVATE))


def _lab_sources(labs: str, tracked: set[str]) -> list[Path]:
    sources = {path.stem: path for path in lab_sources() if _name(path) in tracked}
    names = {"all": list(sources), "none": []}.get(labs, labs.replace(",", " ").split())
    if unknown := [name for name in names if name not in sources]:
        raise SystemExit(
            f"{_name(SOURCE)}: git tracks no lab {unknown[0]}; give LABS from {' '.join(sources)}"
        )
    return [path for name, path in sources.items() if name in names]


def _refuse_answers(files: Files) -> None:
    """Stop at a lab's source that was copied or exported. Our code only quotes the markers."""
    for name, content in files.items():
        quotes = _inside(name, ["tools"]) and name.endswith(".py")
        if not quotes and (marker := re.search(MARKERS.encode(), content)):
            source = name.replace(str(RELEASE), _name(SOURCE))
            raise SystemExit(
                f"{source}: has {marker[0].decode()!r}, so it may hold a lab's answers; move it away"
            )


def _beside(notebook: PurePosixPath, files: Files) -> list[str]:
    """The data and modules in a notebook's folder or below, from that folder."""
    paths = (PurePosixPath(name) for name in files if _inside(name, [str(notebook.parent)]))
    found = (path.relative_to(notebook.parent) for path in paths if path.suffix not in SUFFIXES)
    return sorted({path.parts[0] for path in found if not path.parts[0].startswith(".")})


def _front_pages(record: Record, handouts: list[PurePosixPath], files: Files) -> Files:
    """The files that differ in the students' copy: what it says of itself, and how it is checked."""

    def render(template: str, **values: object) -> str:
        text = (Path(__file__).with_name("templates") / template).read_text(encoding="utf-8")
        return Template(text, trim_blocks=True, keep_trailing_newline=True).render(**values)

    labs = {path.stem: addresses(record.repository, path) for path in handouts}
    table = render("handouts.html", labs=labs, release=RELEASE)
    made = {
        "README.md": render("readme.txt", handouts=table, repository=record.repository),
        CHECKS: render("run.sh"),
    }
    if page := files.get("docs/students.md", b"").decode():
        page = HANDOUTS_HERE.sub(lambda _: table, page)
        made["docs/students.md"] = page.replace("ADDRESS", record.repository)
    return {name: text.encode() for name, text in made.items()}
