"""A Sphinx extension that builds only the chosen chapters, and leaves no link to the others."""

import posixpath
import re
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import yaml
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx_external_toc.parsing import create_toc_dict

from .. import ours
from ..contents import chosen_chapters, deck_of, listed_files, notice, page_of, pages, site_map

LINK = re.compile(r'<a\s[^>]*?href="([^"]*)"[^>]*>(.*?)</a>', re.DOTALL)


def trim_contents(app: Sphinx, config: Config) -> None:
    path = Path(app.doctreedir) / "toc.yml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(create_toc_dict(site_map(chosen_chapters()))), encoding="utf-8")
    config.external_toc_path = str(path)
    if notice():
        config.html_theme_options["announcement"] = notice()


@cache
def left_out() -> set[str]:
    """The pages that exist but are not in this build, and their decks."""
    absent = {*ours.PAGES, *map(page_of, listed_files())} - set(pages())
    return absent | {page_of(deck_of(page)) for page in absent}


def leads_to_absent(address: str, page: str) -> bool:
    """Whether an address, as written in `page`, is that of something left out, or of its source."""
    target = posixpath.join(posixpath.dirname(page), unquote(urlsplit(address).path))
    return posixpath.splitext(posixpath.normpath(target))[0] in left_out()


def without_absent_links(html: str, page: str) -> str:
    return LINK.sub(lambda link: link[2] if leads_to_absent(link[1], page) else link[0], html)


def _absent_references(node: nodes.Element, page: str) -> list[addnodes.pending_xref]:
    """MyST gives a link's target as a page if it has found the file, and otherwise as written."""
    return [
        link
        for link in node.findall(addnodes.pending_xref)
        if link["reftarget"] in left_out() or leads_to_absent(link["reftarget"], page)
    ]


def drop_absent_rows(app: Sphinx, doctree: nodes.document) -> None:
    """In our reference pages and manual, a table row that leads to an absent chapter has no use."""
    page = app.env.docname
    if page not in ours.PAGES or Path(app.env.doc2path(page)) in ours.CHAPTERS:
        return
    for table in list(doctree.findall(nodes.table)):
        body = next(table.findall(nodes.tbody))
        for row in list(body.findall(nodes.row)):
            addresses = (link[1] for link in LINK.finditer(row.astext()))
            if _absent_references(row, page) or any(leads_to_absent(a, page) for a in addresses):
                body.remove(row)
        if not body.children:  # its section goes too, unless that is the whole page
            section = table.parent
            unwanted = section if isinstance(section.parent, nodes.section) else table
            unwanted.parent.remove(unwanted)


def unwrap_references(app: Sphinx, doctree: nodes.document) -> None:
    for reference in _absent_references(doctree, app.env.docname):
        reference.replace_self(reference.children)


def unwrap_unresolved(_app: Sphinx, doctree: nodes.document, _page: str) -> None:
    """MyST warns of a link whose target it cannot find, and then leaves it leading nowhere."""
    anchors = {name for node in doctree.findall(nodes.Element) for name in node["ids"]}
    for reference in list(doctree.findall(nodes.reference)):
        if "refid" in reference and reference["refid"] not in anchors:
            reference.parent.replace(reference, reference.children)


def unwrap_html(_app: Sphinx, page: str, _template: str, context: dict[str, Any], _: Any) -> None:
    """Sphinx does not see a link that was written as HTML."""
    if "body" in context:
        context["body"] = without_absent_links(context["body"], page)


def setup(app: Sphinx) -> None:
    app.connect("config-inited", trim_contents, priority=100)
    app.connect("doctree-read", drop_absent_rows, priority=300)  # before headings are collected
    app.connect("doctree-read", unwrap_references)
    app.connect("doctree-resolved", unwrap_unresolved, priority=400)
    app.connect("html-page-context", unwrap_html)
