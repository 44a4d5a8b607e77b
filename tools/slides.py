"""A Sphinx extension that makes a deck of slides from each chapter's own cells.

A cell's ``slideshow.slide_type`` decides its part: ``slide`` starts a slide, ``-`` continues
it, ``notes`` is for the speaker, and ``skip`` is left out. On a slide, a Markdown cell shows its
formulas, lists, tables and quotations. Its running prose becomes the speaker's notes, except
for the words that lead into one of those, and the bold finding of a caption.
"""

import re
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from bs4 import BeautifulSoup
from jinja2 import Template
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from sphinx.application import Sphinx

from .book import CAPTION
from .execution import ROOT, executed
from .selection import chapter_number, pages

MARKDOWN = (
    MarkdownIt("commonmark")
    .enable("table")
    .use(
        dollarmath_plugin,
        renderer=lambda tex, options: (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(
            escape(tex)
        ),
    )
)


@dataclass
class Slide:
    heading: str
    body: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def deck(notebook: NotebookNode) -> list[Slide]:
    slides = [Slide("")]
    for cell in notebook.cells:
        role = cell.metadata.get("slideshow", {}).get("slide_type", "skip")
        if role in ("slide", "subslide") and slides[-1].body:
            slides.append(Slide(slides[-1].heading))
        if role == "skip":
            continue
        if cell.cell_type == "code":
            if role == "-" and slides[-1].notes and not slides[-1].body:
                slides[-1].body.append(_lead_in(slides[-1].notes[-1]))
            (slides[-1].notes if role == "notes" else slides[-1].body).append(_code(cell))
        else:
            _add_markdown(
                slides[-1], cell.source, spoken=role == "notes", title=cell is notebook.cells[0]
            )
    return [slide for slide in slides if slide.body]


def _add_markdown(slide: Slide, source: str, spoken: bool, title: bool) -> None:
    soup = BeautifulSoup(MARKDOWN.render(source), "html.parser")
    for link in soup.find_all("a"):
        link.unwrap()
    for block in soup.find_all(True, recursive=False):
        following = block.find_next_sibling()
        if block.name in ("h1", "h2", "h3") and not spoken:
            if slide.body:
                slide.body.append(f"<h3>{block.decode_contents()}</h3>")
            else:
                slide.heading = block.decode_contents()
        elif not spoken and (block.name != "p" or title):
            slide.body.append(str(block))
        else:
            slide.notes.append(str(block))
            if spoken:
                continue
            if block.strong and CAPTION.match(block.text):
                slide.body.append(f'<p class="finding">{block.strong.decode_contents()}</p>')
            elif following and following.name in ("div", "ol", "ul", "blockquote"):
                slide.body.append(_lead_in(str(block)))


def _lead_in(paragraph: str) -> str:
    """The last sentence of a paragraph, with those before it if it is too short to stand alone."""
    sentences = re.split(r"(?<=[.?])\s+(?=[A-Z])", paragraph.removeprefix("<p>"))
    text = sentences.pop()
    while sentences and len(re.sub(r"<span.*?</span>", "x", text)) < 70:
        text = f"{sentences.pop()} {text}"
    return str(BeautifulSoup(f"<p>{text}", "html.parser"))  # closes any tag that the cut left open


def _code(cell: NotebookNode) -> str:
    """A cell's pictures; failing those, what it prints; failing that, its source."""
    alt = escape(cell.metadata.get("mystnb", {}).get("image", {}).get("alt", ""))
    pictures = [
        output.data.get("text/html")
        or f'<img alt="{alt}" src="data:image/png;base64,{output.data["image/png"]}">'
        for output in cell.outputs
        if {"text/html", "image/png"} & set(output.get("data", {}))
    ]
    if pictures:
        return "".join(pictures)
    if printed := "".join(output.get("text", "") for output in cell.outputs):
        return f"<pre>{escape(printed)}</pre>"
    return highlight(cell.source, PythonLexer(), HtmlFormatter(noclasses=True))


def write_decks(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    folder = Path(app.outdir) / "slides"
    folder.mkdir(exist_ok=True)
    template = Template((ROOT / "tools/templates/slides.html").read_text(encoding="utf-8"))
    titles = {
        Path(n).name: app.env.titles[n].astext() for n in pages() if chapter_number(n) is not None
    }
    for name, title in titles.items():
        slides = deck(executed(ROOT / "chapters" / f"{name}.ipynb"))
        (folder / f"{name}.html").write_text(template.render(title=title, slides=slides), "utf-8")
    links = "".join(f'<li><a href="{n}.html">{escape(t)}</a></li>' for n, t in titles.items())
    index = [Slide("Slides", [f'<ul class="decks">{links}</ul>'])]
    (folder / "index.html").write_text(template.render(title="Slides", slides=index), "utf-8")


def setup(app: Sphinx) -> None:
    app.connect("build-finished", write_decks)
