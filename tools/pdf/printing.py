"""Print the built book as one PDF, with the hints and solutions gathered at the end."""

import io
import posixpath
from html import escape
from itertools import takewhile
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit
from uuid import uuid4

from bs4 import BeautifulSoup, Tag
from jinja2 import Template
from playwright.sync_api import Browser
from pypdf import PdfReader

from .. import ours
from ..contents import notice, pages
from ..execution import ROOT

SITE = ROOT / "_build" / "html"
PAGE_NUMBER = '<span class="page-number"></span>'  # of the link that holds it; filled in last

# Paper cannot scroll, so shrink any formula that is wider than the text.
FIT_FORMULAS = """async () => {
  await MathJax.startup.promise;
  await document.fonts.ready;
  for (const box of document.querySelectorAll("div.math"))
    if (box.scrollWidth > box.clientWidth)
      box.style.fontSize = `${(97 * box.clientWidth) / box.scrollWidth}%`;
}"""

# A typeset formula has no text, so a bookmark would lose it.
SPELL_HEADINGS = """() => {
  for (const box of document.querySelectorAll(":is(h1, h2, h3) .math")) {
    const [{ root }] = MathJax.startup.document.getMathItemsWithin(box);
    box.innerHTML = MathJax.startup.toMML(root);
    box.innerHTML = `<i>${box.textContent.replace(/\\s/g, "")}</i>`;
  }
}"""

FILL_PAGE_NUMBERS = """(numbers) => {
  for (const box of document.querySelectorAll(".page-number"))
    box.textContent = numbers[decodeURIComponent(box.closest("a").hash.slice(1))];
}"""


class Entry(NamedTuple):
    """Something at the back of the book."""

    anchor: str
    title: str
    parts: list[str]


def anchor(page: str, fragment: str = "") -> str:
    return f"{page.replace('/', '-')}-{fragment}"


def article(page: str, included: list[str]) -> Tag:
    """One page's content, with its anchors and links made to work within a single document."""
    soup = BeautifulSoup((SITE / f"{page}.html").read_text(encoding="utf-8"), "html.parser")
    (content,) = soup.select("article.bd-article")
    for extra in content.select(
        ".headerlink, .deck-link, .toctree-wrapper, details.hide, .explorer script,"
        "bayeslr-question :is(.version[hidden], button, .verdict, [data-otherwise])"
    ):
        extra.decompose()
    for cell in content.select("div.cell:not(:has(*))"):
        cell.decompose()
    for label in content.select(".explorer label"):
        name, value = (label.select(part)[0].text for part in ("span", "output"))
        label.string = f"{name} = {value}"
    for element in content.select("[id]"):
        element["id"] = anchor(page, str(element["id"]))
    for link in content.select("a[href]"):
        address = urlsplit(str(link["href"]))
        relative = posixpath.join(posixpath.dirname(page), address.path.removesuffix(".html"))
        target = posixpath.normpath(relative) if address.path else page
        if not address.scheme and target in included:
            link["href"] = "#" + anchor(target, address.fragment)
        elif not address.scheme:
            link.unwrap()
    for image in content.select("img[src]"):
        image["src"] = urljoin((SITE / page).as_uri(), str(image["src"]))
    for section in content.select(".mathjax_ignore"):
        del section["class"]
    for link in content.select("a[href]") if page == "chapters/prml_index" else ():
        link.append(BeautifulSoup(PAGE_NUMBER, "html.parser"))
        if link.next_sibling and link.next_sibling.text == ", ":
            link.next_sibling.replace_with(" ")
    for caption in content.select(".figure-caption-text, bayeslr-playground + script + p"):
        join_to_picture(caption, soup.new_tag("figure"))
    for fold in content.select("details"):  # paper cannot be clicked
        fold["open"] = ""
    content["id"] = anchor(page)
    return content


def join_to_picture(caption: Tag, figure: Tag) -> None:
    """Put a caption, its picture and their anchors in one block, which no page break divides."""
    picture = caption.find_previous(["img", "bayeslr-playground"])
    if picture is None or picture.find_parent("figure"):
        return  # an instructor's caption may have no picture, or be inside a figure already
    picture = picture.find_parent(class_="explorer") or picture
    cell = picture.find_parent(class_="cell") or picture
    # references.py put the anchors just before the cell, where they could fall a page early.
    before = cell.find_previous_siblings(True)
    anchors = list(takewhile(lambda tag: "target" in tag.get_attribute_list("class"), before))
    caption.wrap(figure)
    for part in picture, *anchors:
        figure.insert(0, part)


def pointer(words: str, name: str) -> BeautifulSoup:
    """A link to the back of the book, with its page."""
    html = f' <a class="to-the-back" href="#{escape(name)}">{words},{PAGE_NUMBER}</a>'
    return BeautifulSoup(html, "html.parser")


def take_solutions(content: Tag) -> list[Entry]:
    """Remove each exercise's hint and solution; return them under the exercise's title."""
    entries: dict[int, Entry] = {}  # by the identity of the title
    for fold in content.select("section > details:has(> summary):has(p)"):
        label = fold.select("summary")[0].text
        titles = (p.find("strong") for p in fold.find_previous_siblings("p"))
        title = next((t for t in titles if t and "★" in t.text), None)
        if title is None or label not in ("Hint", "Solution"):
            continue  # some other fold, which is printed where it stands
        if id(title) not in entries:
            name = f"{content['id']}solution-{len(entries) + 1}"
            entries[id(title)] = Entry(name, title.decode_contents(), [])
            fold.insert_before(
                BeautifulSoup(f"<p>{pointer('Hint and solution', name)}</p>", "html.parser")
            )
        fold.select("summary")[0].extract()
        fold.select("p")[0].insert(0, BeautifulSoup(f"<em>{label}.</em> ", "html.parser"))
        entries[id(title)].parts.append(fold.extract().decode_contents())
    return list(entries.values())


def take_answers(content: Tag) -> list[Entry]:
    """Number each question, and remove its replies; return them under that number."""
    answers = []
    for number, question in enumerate(content.select("bayeslr-question"), start=1):
        title, name = f"Question {number}", f"{content['id']}answer-{number}"
        question.insert(0, BeautifulSoup(f'<b class="number">{title}</b>', "html.parser"))
        question.select(".number")[0].append(pointer("Answer", name))
        parts = []
        for form, part in zip(question.select("form"), ascii_lowercase, strict=False):
            for reply in form.select(".reply"):
                is_right = "right" in reply["class"]
                if reply.has_attr("data-choice"):
                    letter = ascii_lowercase[int(str(reply["data-choice"]))]
                    label = f"({letter}) is {'right' if is_right else 'wrong'}."
                else:
                    value = f"{float(str(reply['data-number'])):.4g}".replace("-", "\N{MINUS SIGN}")
                    label = f"The answer is {value}." if is_right else f"If you got {value}:"
                    label = f"({part}) {label}" if question.select(".version") else label
                reply.select("p")[0].insert(0, BeautifulSoup(f"<em>{label}</em> ", "html.parser"))
                parts.append(reply.extract().decode_contents())
        answers.append(Entry(name, title, parts))
    return answers


def write_pdf(browser: Browser, target: Path) -> None:
    names = [name for name in pages() if not (name in ours.PAGES and name.startswith("docs/"))]
    chapters = [
        {
            "id": c["id"],
            "title": c.select("h1")[0].text,
            "solutions": take_answers(c) + take_solutions(c),
            "html": c,
        }
        for c in (article(name, names) for name in names)
    ]
    template = Template(Path(__file__).with_name("print.html").read_text(encoding="utf-8"))
    source = SITE / "chapters" / f"print-{uuid4()}.html"  # beside the pages, for the images' paths
    source.write_text(template.render(chapters=chapters, notice=notice()), encoding="utf-8")
    try:
        with browser.new_page() as page:
            page.goto(source.as_uri(), timeout=180_000)
            page.evaluate(FIT_FORMULAS)
            page.evaluate(SPELL_HEADINGS)
            # Chromium cannot refer to a page by number, so print a draft and look them up.
            draft = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True)))
            numbers = {
                unquote(name.lstrip("/")): 1 + (draft.get_destination_page_number(place) or 0)
                for name, place in draft.named_destinations.items()
            }
            page.evaluate(FILL_PAGE_NUMBERS, numbers)
            page.pdf(
                path=target,
                prefer_css_page_size=True,
                print_background=True,
                outline=True,
                tagged=True,
            )
    finally:
        source.unlink()
