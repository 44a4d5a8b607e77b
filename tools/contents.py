"""Which pages a build has: those in _toc.yml, less the chapters that CHAPTERS leaves out."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from sphinx.util.matching import Matcher, patfilter
from sphinx_external_toc.api import Document, FileItem, GlobItem, SiteMap, TocTree, UrlItem
from sphinx_external_toc.parsing import MalformedError, parse_toc_data

from . import ours
from .execution import ROOT, files_under
from .public.record import read_record

SUFFIXES = ".ipynb", ".md", ".rst"
Entry = FileItem | GlobItem | UrlItem


def chapter_number(page: str) -> int | None:
    match = re.match(r"(\d+)_", Path(page).name)
    return int(match[1]) if match else None


def page_of(source: Path) -> str:
    """Sphinx's name for a file, such as chapters/04_sequential."""
    return source.relative_to(ROOT).with_suffix("").as_posix()


def deck_of(page: str) -> Path:
    """Where a page's slides are, if it has any."""
    return ROOT / "slides" / f"{Path(page).name}.md"


def listed_files() -> list[Path]:
    """The source of every page in _toc.yml, whatever the selection."""
    return [ROOT / name for name in site_map(frozenset())]


def listed_notebooks(chosen: frozenset[int] = frozenset()) -> list[Path]:
    """The notebooks of a selection, or by default of the whole book."""
    return [ROOT / name for name in site_map(chosen) if name.endswith(".ipynb")]


def pages() -> list[str]:
    """The pages of this build, in reading order."""
    return [page_of(ROOT / name) for name in site_map(chosen_chapters())]


@cache
def chosen_chapters() -> frozenset[int]:
    """The selection in the environment, or else the one that this copy was published with."""
    return parse_selection(os.environ.get("CHAPTERS") or read_record(ROOT).chapters)


def parse_selection(text: str) -> frozenset[int]:
    """The numbers in a selection such as "1 3 4"; none, for "all"."""
    words = [] if text == "all" else text.replace(",", " ").split()
    known = {chapter_number(page_of(path)) for path in listed_files()}
    if bad := [word for word in words if not word.isdecimal() or int(word) not in known]:
        raise SystemExit(
            f"_toc.yml: there is no chapter {bad[0]!r}, from the selection {text!r}; "
            'choose them as in CHAPTERS="1 3 4"'
        )
    return frozenset(map(int, words))


def notice() -> str:
    """What a selection says about itself; nothing, for the whole book."""
    if not chosen_chapters():
        return ""
    *others, last = map(str, sorted(chosen_chapters()))
    listed = f"chapters {', '.join(others)} and {last}" if others else f"chapter {last}"
    return f"This is a selection from the book, with only {listed}."


@cache
def site_map(chosen: frozenset[int]) -> SiteMap:
    """The table of contents for a selection, in reading order, with each file named in full."""
    try:
        written = parse_toc_data(_read_yaml("_toc.yml"))
    except (MalformedError, TypeError) as error:
        raise SystemExit(f"_toc.yml: {error}") from None
    result = SiteMap(Document(_file_of(written.root.docname), title=written.root.title))

    def kept(tree: TocTree, parent_chosen: bool | None) -> Iterator[Entry]:
        """A section goes with its chapter. `parent_chosen` is None outside any chapter."""
        for item in _without_globs(tree, written):
            if isinstance(item, UrlItem):
                if parent_chosen is not False:
                    yield item
                continue
            if _bare(item) in ours.FOR_INSTRUCTORS and read_record(ROOT).repository:
                continue
            old = written.get(item, Document(item))  # a pattern's pages have no entry of their own
            name, number = _file_of(item), chapter_number(item)
            if name in result:
                raise SystemExit(f"_toc.yml: {name} is listed twice")
            is_chosen = parent_chosen
            if number is not None:
                is_chosen = parent_chosen or not chosen or number in chosen
            if is_chosen is False:  # a chosen section takes the place of its absent chapter
                yield from (section for below in old.subtrees for section in kept(below, False))
            else:
                result[name] = Document(name, title=old.title)
                result[name].subtrees = subtrees(old, is_chosen)
                yield FileItem(name)

    def subtrees(document: Document, is_chosen: bool | None) -> list[TocTree]:
        trimmed = ((tree, list(kept(tree, is_chosen))) for tree in document.subtrees)
        return [replace(tree, items=items) for tree, items in trimmed if items]

    result.root.subtrees = subtrees(written.root, None)
    return result


def _without_globs(tree: TocTree, written: SiteMap) -> Iterator[str | UrlItem]:
    """A list's entries, with each pattern replaced by the pages that are not listed by name."""
    for item in tree.items:
        if isinstance(item, GlobItem):
            found = {page_of(path) for path in files_under(ROOT) if path.suffix in SUFFIXES}
            yield from sorted(patfilter(found - set(map(_bare, written)), item))
        else:
            yield item


def _bare(entry: str) -> str:
    return entry.rpartition(".")[0] if entry.endswith(SUFFIXES) else entry


def _file_of(entry: str) -> str:
    """The file that an entry means, with or without its extension."""
    names = [entry] if entry.endswith(SUFFIXES) else [entry + suffix for suffix in SUFFIXES]
    name = next((Path(name) for name in names if (ROOT / name).is_file()), None)
    if name is None:
        raise SystemExit(f"_toc.yml: there is no file {' or '.join(names[:2])}")
    if any(_excluded()(path.as_posix()) for path in [name, *name.parents[:-1]]):
        raise SystemExit(f"_toc.yml: {name} is in a folder that _config.yml excludes from the book")
    return name.as_posix()


@cache
def _excluded() -> Matcher:
    return Matcher(_read_yaml("_config.yml").get("exclude_patterns", []))


def _read_yaml(name: str) -> Any:
    try:
        return yaml.safe_load((ROOT / name).read_bytes())
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1
        raise SystemExit(f"{name}:{line}: {error.problem}; check the indentation") from None
