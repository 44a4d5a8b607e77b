"""The reading aids: search, links and previews, narrow and wide windows, and the keyboard."""

import re
from urllib.parse import quote

import pytest
from bs4 import BeautifulSoup
from checks import DESKTOP, PHONE, assert_accessible, settle
from playwright.sync_api import expect

from tools import ours
from tools.execution import ROOT
from tools.sphinx.references import mentions

SITE = ROOT / "_build/html"
EVIDENCE = SITE / "chapters/07_evidence.html"
GAMMA = "\N{GREEK SMALL LETTER GAMMA}"


def search(visit, query):
    page = visit(SITE / "search.html", f"?q={quote(query)}")
    expect(page.locator("#found")).not_to_be_empty()
    return page


@pytest.mark.parametrize(
    ("query", "chapter", "words"),
    [
        ("3.77", "07_evidence", "(3.77)"),
        ("3.86", "07_evidence", "(3.86)"),
        (GAMMA, "07_evidence", "(3.91)"),
        ("gamma", "07_evidence", "(3.91)"),
        ("exercise 3.20", "07_evidence", "PRML exercise 3.20"),
        ("envelope", "08_is_3_77_wrong", "The envelope theorem."),
    ],
)
def test_search_opens_the_right_passage_first(visit, query, chapter, words):
    page = search(visit, query)
    results = page.locator("#passages")
    assert not re.search(r"[\\$]", results.inner_text())
    assert results.locator("mjx-container").count() and not results.locator("mjx-merror").count()
    results.locator("a").first.click()
    page.wait_for_url(f"**/{chapter}.html#*")
    settle(page)
    expect(page.locator(":target")).to_contain_text(words)
    expect(page.locator(":target")).to_be_in_viewport(ratio=0.9)


@pytest.mark.parametrize(
    ("typed", "spelt"),
    [
        ("regularization", "regularisation"),
        ("marginalizing", "marginalising"),
        ("baysian", "bayesian"),
        ("evidance", "evidence"),
        ("Occam's razor", "occam razor"),
    ],
)
def test_another_spelling_finds_the_same_passages(visit, typed, spelt):
    found, wanted = (
        search(visit, q).locator("#passages li").all_inner_texts() for q in (typed, spelt)
    )
    assert found and found == wanted


@pytest.mark.parametrize(
    ("query", "chapter"),
    [("Occam's razor", "06_model"), ("biases", "02_regul"), ("marginalization", "00_toolkit")],
)
def test_search_reaches_the_chapter_of_an_idea(visit, query, chapter):
    assert search(visit, query).locator(f'#passages a[href*="{chapter}"]').count()


def test_the_search_box_finds_the_chapter_about_an_equation(visit):
    page = visit(SITE / "chapters/notation.html")
    page.keyboard.press("Control+k")
    page.keyboard.type("3.77\n")
    expect(page.locator("#passages a").nth(1)).to_have_attribute("href", re.compile("08_is_3_77"))
    assert_accessible(page)


@pytest.mark.parametrize("query", ["zzyzx", "<img src=x> \\( ["])
def test_search_says_when_it_finds_nothing(visit, query):
    expect(search(visit, query).locator("#found")).to_contain_text("Nothing found")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("By 3.86, and (3.92).", "equation 3.86, equation 3.92"),
        ("Equations 3.7 to 3.11", "equation 3.7, equation 3.11"),
        ("exercises 3.12, 3.13 and 3.24", "exercise 3.12, exercise 3.13, exercise 3.24"),
        ("exercise 3.9 and 3.50", "exercise 3.9, equation 3.50"),
        ("PRML figure 3.14", "figure 3.14"),
        ("figures 7c and 10a, playground 0a", "figure 7c, figure 10a, playground 0a"),
        ("sections 3.5.1 and 3.10", "section 3.5.1, section 3.10"),
        ("0.306, 13.77, -3.50, 3.5, 3.10.2, 3.11x, 3.50% or 3.52 times", ""),
    ],
)
def test_what_a_number_refers_to(text, expected):
    assert ", ".join(f"{kind} {number[0]}" for kind, number in mentions(text)) == expected


def test_numbers_in_the_prose_are_links():
    paths = [SITE / f"{page}.html" for page in ours.PAGES if page.startswith("chapters/")]
    pages = [BeautifulSoup(path.read_text(), "html.parser").article for path in paths]
    anchors = {element["id"] for page in pages for element in page.select("[id]")}
    named = r"(equation|exercise|figure|explorer|playground)s? (\d+[a-z]|3\.\d+)\b|\b(3\.\d\d)\b"
    for page in pages:
        for link in page.select("a[class*='-link']"):
            assert link["href"].endswith("-" + link.text.replace(".", "-"))
        own = ".figure-caption-text > strong:first-child, [id^=exercise-] > strong:first-child"
        for other in page.select(f"a, h1, h2, h3, .math, .cell, code, {own}"):
            other.string = "_"
        prose = re.sub(r"After PRML figure \S+|Python \S+|.* \N{EM DASH} _", "", page.text)
        for kind, number, bare in re.findall(named, prose, re.I):
            name = f"{kind.lower() or 'equation'}-{(number or bare).replace('.', '-')}"
            assert name not in anchors


@pytest.mark.parametrize("action", ["hover", "focus"])
def test_a_link_previews_its_equation(visit, action):
    page = visit(SITE / "chapters/prml_index.html")
    page.set_viewport_size(PHONE)
    getattr(page.get_by_role("link", name="3.91"), action)()
    tip = page.get_by_role("tooltip")
    expect(tip).to_be_in_viewport(ratio=1)
    expect(tip).to_contain_text(f"{GAMMA}=\N{N-ARY SUMMATION}")
    assert (
        tip.locator("mjx-mo mjx-c").nth(1).bounding_box()["width"] > 10
    )  # a glyph new to the page
    assert_accessible(page)
    page.keyboard.press("Escape")
    expect(tip).to_be_hidden()


def test_a_link_to_a_figure_lands_on_the_picture(visit):
    page = visit(SITE / "chapters/prml_index.html")
    page.locator("#figures").get_by_role("link", name="3.8", exact=True).click()
    page.wait_for_url("**#figure-3-8")
    settle(page)
    picture = page.locator(":target ~ .cell").first.locator("img, bayeslr-playground").first
    expect(picture).to_be_in_viewport(ratio=0.8)


@pytest.mark.parametrize("figure", [".cell_output > img", ".explorer img"])
def test_a_figure_enlarges_on_a_tap(visit, figure):
    page = visit(SITE / "chapters/13_real_data.html")
    page.set_viewport_size(PHONE)
    page.locator(figure).first.tap()
    large = page.locator("dialog[open] img")
    assert large.get_attribute("src") == page.locator(figure).first.evaluate("e => e.src")
    assert large.bounding_box()["width"] >= 900
    assert_accessible(page)
    page.get_by_role("button", name="Close").tap()
    expect(large).to_have_count(0)


def test_download_saves_the_notebook(visit):
    page = visit(EVIDENCE)
    page.get_by_role("button", name="Download this page").click()
    with page.expect_download() as download:
        page.get_by_role("link", name=".ipynb").click()
    assert download.value.suggested_filename == "07_evidence.ipynb"
    assert download.value.path().read_bytes() == (ROOT / "chapters/07_evidence.ipynb").read_bytes()


STOP = """async () => {
  const e = document.activeElement.shadowRoot?.activeElement ?? document.activeElement;
  // The theme rings the arrow that unfolds a chapter's sections, and not its holder.
  const style = getComputedStyle(e.querySelector(":scope > .toctree-toggle") ?? e);
  await Promise.all(e.getAnimations().map((animation) => animation.finished));
  const ring = style.outlineStyle != "none" && parseFloat(style.outlineWidth)
    || style.boxShadow != "none"
    || e.matches("svg") && getComputedStyle(e.querySelector("rect")).strokeWidth == "2px";
  return {
    tag: e.localName,
    html: e.outerHTML.slice(0, 150),
    shown: Boolean(ring) && e.checkVisibility({ opacityProperty: true }) && e.offsetWidth !== 0,
  };
}"""


def test_every_tab_stop_shows_its_focus_and_none_is_a_formula(visit):
    page = visit(EVIDENCE)
    page.set_viewport_size(DESKTOP)
    settle(page)
    stops = []
    while not stops or stops[-1]["tag"] != "body":
        page.keyboard.press("Tab")
        stops.append(page.evaluate(STOP))
        assert len(stops) < 200
    assert [stop["html"] for stop in stops[:-1] if not stop["shown"]] == []
    assert {"a", "summary"} <= {stop["tag"] for stop in stops}
    assert "mjx-container" not in {stop["tag"] for stop in stops}
    expect(page.locator("details.hide summary").first).to_have_accessible_name(
        re.compile("Show the code")
    )


def test_tab_brings_a_sliders_picture_into_view(visit):
    page = visit(SITE / "chapters/13_real_data.html")
    explorer = page.locator(".explorer").first
    slider = explorer.locator("input").first
    slider.press("Shift+Tab")
    slider.evaluate("e => e.scrollIntoView({ block: 'end', behavior: 'instant' })")
    page.keyboard.press("Tab")
    expect(slider).to_be_focused()
    expect(explorer.locator("img")).to_be_in_viewport(ratio=0.95)


def test_picking_a_section_closes_the_drawer(visit):
    page = visit(EVIDENCE)
    page.set_viewport_size(PHONE)
    page.locator("button.secondary-toggle:visible").tap()
    page.locator("dialog[open]").get_by_role("link", name="Pitfalls").tap()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#pitfalls > h2")).to_be_in_viewport()
