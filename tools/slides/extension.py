"""A Sphinx extension that writes the decks in slides/ into the site, and links chapters to them."""

from html import escape
from pathlib import Path

from docutils import nodes
from jinja2 import Template
from sphinx.application import Sphinx
from sphinx.util import logging

from ..contents import deck_of, page_of, pages
from ..sphinx.selection import without_absent_links
from .decks import Slide, read_deck

logger = logging.getLogger(__name__)


def link_to_deck(app: Sphinx, doctree: nodes.document) -> None:
    page = app.env.docname
    if (deck := deck_of(page)).exists():
        address = escape(app.builder.get_relative_uri(page, page_of(deck)))
        link = f'<p class="deck-link"><a href="{address}">Slides for this chapter</a></p>'
        doctree.next_node(nodes.section).insert(1, nodes.raw("", link, format="html"))


def render(slides: list[Slide], title: str, book: str, page: str) -> str:
    template = Template(Path(__file__).with_name("deck.html").read_text(encoding="utf-8"))
    html = template.render(slides=slides, title=title, book=book, page=page)
    return without_absent_links(html, "slides/index")


def write_decks(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    folder, book, links = Path(app.outdir, "slides"), app.config.html_title, ""
    folder.mkdir(exist_ok=True)
    for page in pages():
        if (deck := deck_of(page)).exists():
            slides, faults = read_deck(deck, Path(app.env.doc2path(page)))
            for line, fault in faults:
                logger.warning(fault, location=f"{deck}:{line}")
            title = app.env.titles[page].astext()
            (folder / f"{deck.stem}.html").write_text(render(slides, title, book, page), "utf-8")
            links += f'<li><a href="{deck.stem}.html">{escape(title)}</a></li>'
    index = [Slide("Slides", steps=[f'<ul class="decks">{links}</ul>'])]
    (folder / "index.html").write_text(render(index, "", book, app.config.root_doc), "utf-8")


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", link_to_deck)
    app.connect("build-finished", write_decks)
