"""The decks, as a lecturer meets them: on the screen, from the keyboard and on paper."""

import io
import re

import pytest
from checks import DESKTOP, assert_formulas_and_sliders_work, settle
from playwright.sync_api import expect
from pypdf import PdfReader

from bayeslr.teaching.questions import number_form, right_answer
from tools.execution import ROOT, read
from tools.ours import CHAPTERS
from tools.pdf.printing import SITE

# Our figures are drawn at 150 dots an inch, with labels of 9 points.
FAULTS = """() => [...document.querySelectorAll("section:has(.stage)")].flatMap((slide, i) => {
  const stage = slide.querySelector(".stage"), faults = [];
  const least = (root, selector) => Math.min(...[...root.querySelectorAll(selector)]
    .filter((e) => e.checkVisibility()).map((e) => parseFloat(getComputedStyle(e).fontSize)));
  if (stage.scrollHeight > stage.clientHeight + 1 || stage.scrollWidth > stage.clientWidth + 1)
    faults.push("overflows");
  if (least(stage, "p, li, td, pre, code, label, mjx-container") < 20) faults.push("small text");
  for (const image of stage.querySelectorAll("img")) {
    const { clientWidth, clientHeight, naturalWidth, naturalHeight } = image;
    const inch = Math.min(clientWidth, (clientHeight * naturalWidth) / naturalHeight) / 8.1;
    if ((9 / 72) * inch < 14) faults.push("small labels");
  }
  for (const { shadowRoot } of stage.querySelectorAll("bayeslr-playground"))
    if (least(shadowRoot, "text, span, button, b") < 14) faults.push("small labels");
  const predicts = stage.querySelector(".explorer, bayeslr-playground");
  const askedBefore = slide.previousElementSibling.querySelector("bayeslr-question");
  const askedHere = stage.textContent.includes("Predict") && stage.querySelector(".step");
  if (predicts && !askedBefore && !askedHere)
    faults.push("no question with a later answer");
  if (!slide.querySelector("aside").textContent.trim()) faults.push("no notes");
  return faults.map((fault) => `slide ${i + 2}: ${fault}`);
})"""


def open_deck(visit, name, address=""):
    page = visit(SITE / "slides" / f"{name}.html", address)
    page.set_viewport_size(DESKTOP)
    settle(page)
    return page


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda p: p.stem)
def test_a_deck_is_whole_and_legible(visit, chapter):
    page = open_deck(visit, chapter.stem)
    assert_formulas_and_sliders_work(page)
    assert page.evaluate(FAULTS) == []
    sources = "\n".join(cell.source for cell in read(chapter).cells)
    captions = re.findall(r"^\*\*((?:Figure|Explorer|Playground) \w+)\.", sources, re.M)
    shown = page.locator("[data-label]").evaluate_all("all => all.map((e) => e.dataset.label)")
    assert set(shown) == set(captions)
    assert "$$" not in (ROOT / "slides" / f"{chapter.stem}.md").read_text()
    assert page.locator(f"nav a[href='../chapters/{chapter.stem}.html']").count() == 1
    assert f"slides/{chapter.stem}.html" in (SITE / f"chapters/{chapter.stem}.html").read_text()


def test_the_keys_reveal_steps_and_turn_slides(visit):
    page = open_deck(visit, "07_evidence")
    total, count = page.locator("section").count(), page.locator("#count")
    clicks = 0
    while not count.text_content().startswith(f"{total} /"):
        waiting = page.locator(".current .waiting").count()
        before = count.text_content()
        page.keyboard.press(["ArrowRight", "ArrowDown", "PageDown", " "][clicks % 4])
        clicks += 1
        assert (count.text_content() == before) == bool(waiting)
        assert not waiting or page.locator(".current .waiting").count() == waiting - 1
    assert clicks > total
    for key, number in ("Home", 1), ("End", total), ("ArrowUp", total - 1):
        page.keyboard.press(key)
        expect(count).to_have_text(f"{number} / {total}")


def test_the_notes_have_a_window_of_their_own_which_moves_with_the_slides(visit):
    page = open_deck(visit, "07_evidence", "#4")
    with page.expect_popup() as opened:
        page.keyboard.press("n")
    notes = opened.value
    settle(notes)
    for window, key in [(page, "PageDown")] * 5 + [(notes, "PageDown")] * 5 + [(notes, "PageUp")]:
        place = "[location.hash, document.querySelectorAll('.current .waiting').length].join()"
        before = window.evaluate(place)
        window.keyboard.press(key)
        after = window.evaluate(place)
        assert after != before
        for each in page, notes:
            each.wait_for_function(f"{place} === '{after}'")
        expect(notes.locator(".current aside")).to_be_visible()
        expect(page.locator("aside:visible")).to_have_count(0)
    page.goto((SITE / "slides/04_sequential.html").as_uri() + "#9")
    notes.wait_for_url("**/04_sequential.html?notes#9")
    settle(notes)
    page.keyboard.press("End")
    notes.wait_for_url("**?notes#" + page.url.rpartition("#")[2])


def go_to(page, selector):
    """Turn to the first slide that has such a thing, and return the thing."""
    number = page.locator("section").evaluate_all(
        "(all, holds) => 1 + all.findIndex((s) => s.querySelector(holds))", selector
    )
    page.evaluate("(number) => { location.hash = number; }", number)
    expect(page.locator(f".current {selector}").first).to_be_attached()
    settle(page)
    return page.locator(f".current {selector}").first


@pytest.mark.parametrize("key", ["ArrowRight", "ArrowDown", "PageDown", " "])
@pytest.mark.parametrize(
    ("deck", "holder", "part"),
    [
        ("04_sequential", "bayeslr-playground", "circle.point"),
        ("05_prediction", "bayeslr-playground", "input[type=range]"),
        ("04_sequential", "bayeslr-playground", "button"),
        ("02_regularisation", ".explorer", "input"),
        ("04_sequential", "bayeslr-question:has([type=radio])", "input"),
    ],
)
def test_a_clicker_turns_the_slide_after_a_drag(visit, deck, holder, part, key):
    page = open_deck(visit, deck)
    thing = go_to(page, holder).locator(part).first
    while page.locator(".current .waiting").count():
        page.keyboard.press("ArrowRight")
    box = thing.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 5, y + 2, steps=3)
    page.mouse.up()
    assert page.evaluate("document.activeElement !== document.body")
    number = int(page.url.rpartition("#")[2])
    page.keyboard.press(key)
    assert page.url.endswith(f"#{number + 1}")


def test_arrows_stay_in_an_answer_that_is_being_typed(visit):
    page = open_deck(visit, "07_evidence")
    form = number_form("How much?", [right_answer(0.375, "Yes.")])
    go_to(page, "bayeslr-question").evaluate("(e, form) => { e.innerHTML = form; }", form)
    (box := page.locator(".current input")).click()
    place = page.url
    for key in "3", "8", "ArrowLeft", "/":
        page.keyboard.press(key)
    assert box.input_value() == "3/8" and page.url == place
    page.keyboard.press("PageDown")
    assert page.url != place


@pytest.mark.parametrize(
    ("holds", "hidden"), [(".explorer", ".step"), (".rows", "mjx-mtr:last-child.waiting")]
)
def test_an_answer_or_a_later_row_waits_for_its_click(visit, holds, hidden):
    page = open_deck(visit, "03_posterior")
    go_to(page, holds)
    later = page.locator(f".current {hidden}").last.element_handle()
    assert not later.is_visible()
    while page.locator(".current .waiting").count():
        page.keyboard.press("ArrowRight")
    assert later.is_visible()


def test_escape_takes_the_keys_back_from_a_slider(visit):
    page = open_deck(visit, "02_regularisation")
    while not page.locator(".current .explorer").count():
        page.keyboard.press("ArrowRight")
    place = page.locator("#count").text_content()
    page.locator(".current input").first.focus()
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#count")).to_have_text(place)
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#count")).not_to_have_text(place)


def test_a_deck_prints_a_page_a_slide_with_every_step(visit):
    page = open_deck(visit, "04_sequential", "#3")
    printed = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    slides = page.locator("section").all()
    assert len(printed) == len(slides)
    for sheet, slide in zip(printed, slides, strict=True):
        words = slide.locator("h1, h2, .step").all_text_contents()
        text = "".join(sheet.extract_text().split())
        wanted = [w for w in re.findall(r"\b[a-z]{5,}\b", " ".join(words)) if "f" not in w]
        assert all(word in text for word in wanted)  # an f may be printed as part of a ligature


def test_the_lecture_plans_name_slides_that_exist():
    plans = (ROOT / "docs/instructors.md").read_text()
    named = re.findall(r'slides/(\w+)\.html#(\d+)">deck \d+, slides (\d+) to (\d+)<', plans)
    assert len(named) == plans.count(".html#") > 0
    for deck, start, first, last in named:
        total = (SITE / f"slides/{deck}.html").read_text().count("<section")
        assert start == first and int(first) < int(last) <= total
