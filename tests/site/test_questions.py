"""Answer every question of the book and the slides, rightly and wrongly."""

import sys

import pytest
from checks import FORMULA_FAULTS, assert_accessible
from playwright.sync_api import expect

from bayeslr.teaching import questions
from bayeslr.teaching.problems import practice_forms
from bayeslr.teaching.questions import right_answer, wrong_answer
from tools.exam.paper import write_paper
from tools.execution import ROOT
from tools.ours import CHAPTERS

SITE = ROOT / "_build" / "html"
SLIDES = [ROOT / "slides" / f"{chapter.stem}.md" for chapter in CHAPTERS]
DECKS = [path for path in SLIDES if "@question" in path.read_text("utf-8")]

# In the page, since a chapter has hundreds of answers. Real clicks and keys are tested below.
GIVE_EVERY_ANSWER = """(forms) => forms.flatMap((form) => {
  const shown = () => [...form.querySelectorAll(".reply:not([hidden])")];
  const before = shown().length;
  return [...form.querySelectorAll(".reply")].map((reply) => {
    const { choice, number } = reply.dataset;
    form.elements.answer.value = choice ?? (number ? Number(number).toPrecision(3) : "-98765");
    form.requestSubmit();
    return {
      text: reply.textContent.slice(0, 60),
      right: reply.matches(".right"),
      ok: !before && shown().length === 1 && shown()[0] === reply && !reply.querySelector(".goes-on"),
      typeset: !/\\\\[(\\[a-z]|\\$/.test(form.textContent) && !form.querySelector("mjx-merror"),
    };
  });
})"""


def check_every_answer(page):
    forms = page.locator("bayeslr-question form")
    replies = forms.evaluate_all(GIVE_EVERY_ANSWER)
    assert [reply for reply in replies if not (reply["ok"] and reply["typeset"])] == []
    assert 0 < forms.count() == sum(reply["right"] for reply in replies) <= len(replies) / 2


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_each_answer_in_a_chapter_gets_its_own_reply(visit, path):
    check_every_answer(visit(SITE / "chapters" / f"{path.stem}.html"))


@pytest.mark.parametrize("path", DECKS, ids=lambda path: path.stem)
def test_a_question_on_a_slide_answers_and_still_fits(visit, path):
    page = visit(SITE / "slides" / f"{path.stem}.html")
    page.evaluate("show(slides.findIndex((slide) => slide.querySelector('bayeslr-question')), 99)")
    address, slide = page.url, page.locator("section.current")
    for choice in slide.get_by_role("radio").all():
        choice.press(" ")
        choice.press("Enter")
        expect(slide.locator(".reply:visible")).to_have_count(1)
        overflows = "all => all.filter(e => e.scrollHeight > e.clientHeight + 1).length"
        assert not page.locator("section.current, section.current :is(.stage, .text)").evaluate_all(
            overflows
        )
    assert page.url == address, "a question's keys must not turn the slide"
    check_every_answer(visit(SITE / "slides" / f"{path.stem}.html"))


@pytest.fixture
def ask(visit, tmp_path):
    def open_page(forms):
        path = tmp_path / "question.html"
        head = '<!doctype html><html lang="en"><meta charset="utf-8"><title>A question</title>'
        path.write_text(
            f"{head}<article class=bd-article>{questions.element(forms)}</article>", "utf-8"
        )
        return visit(path)

    return open_page


def test_nothing_shows_until_the_reader_commits(ask):
    choices = (
        wrong_answer("Up", "It cannot rise."),
        right_answer("Down", "It falls."),
        wrong_answer("Still", "It moves."),
    )
    page = ask(questions.choice_form("Which way?", choices))
    reply, check = page.locator(".reply:visible"), page.get_by_role("button", name="Check")
    check.tap()
    page.get_by_label("Up").tap()
    expect(reply).to_have_count(0)
    check.tap()
    expect(reply).to_have_text("Not quite.It cannot rise.")
    expect(reply).to_be_focused()
    assert_accessible(page)
    page.get_by_label("Up").press("ArrowDown")
    expect(reply).to_have_count(0)
    page.keyboard.press("Enter")
    expect(reply).to_have_text("Right.It falls.")


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        *[(text, "Right.") for text in ("-31/12", " -31 / 12 ", "\N{MINUS SIGN}2.58", "-62/24")],
        ("\N{FULLWIDTH HYPHEN-MINUS}\N{FULLWIDTH DIGIT TWO}.583", "Right."),
        ("-19/12", "left out the noise"),
        ("31/12", "Check your working"),
        ("-2.55", "Check your working"),
        *[(text, None) for text in ("-2,58", "1/0", "two", "1/2/3", "<b>")],
    ],
)
def test_a_typed_number(ask, typed, said):
    answers = right_answer(-31 / 12, "So it is."), wrong_answer(-19 / 12, "You left out the noise.")
    page = ask(questions.number_form("How much?", answers))
    box = page.get_by_label("How much?")
    box.fill(typed)
    box.press("Enter")
    if said:
        expect(page.locator(".reply:visible")).to_contain_text(said)
    else:
        expect(page.locator(".reply:visible")).to_have_count(0)
        assert "fraction such as" in box.evaluate("box => box.validationMessage")


def test_a_stuck_reader_sees_the_working_and_then_gets_other_numbers(ask):
    page = ask(practice_forms("posterior"))
    version = page.locator(".version:visible")
    first = version.inner_text()
    version.get_by_role("textbox").first.fill("98765")
    page.keyboard.press("Enter")
    version.get_by_role("button", name="Show the answer").click()
    expect(page.locator(".reply:visible")).to_contain_text("The answer.")
    page.get_by_role("button", name="other numbers").click()
    assert version.inner_text() != first and not page.locator(".reply:visible").count()
    assert_accessible(page)


@pytest.mark.parametrize("chapters", [{1, 2, 3, 4, 5}, {6, 7, 8, 9, 11, 14}])  # all the problems
def test_an_exam_is_typeset_with_no_network(visit, tmp_path, chapters):
    write_paper(tmp_path, 1, chapters)
    for name in "questions", "answers":
        page = visit(tmp_path / f"{name}.html")
        assert page.evaluate(FORMULA_FAULTS) == [] and page.locator("section").count() == 7


def test_on_colab_a_question_fetches_what_typesets_it(browser, monkeypatch):
    shown = []
    monkeypatch.setattr(questions, "display", lambda data, raw: shown.append(data["text/html"]))
    for _ in "elsewhere", "on Colab":
        questions.number_question(r"What is $\alpha$?", right_answer(2, "Yes."))
        monkeypatch.setitem(sys.modules, "google.colab", object())
    assert "https:" not in shown[0]

    def serve_our_copy(route):
        route.fulfill(path=SITE / "_static/mathjax" / route.request.url.partition("/es5/")[2])

    with browser.new_page() as page:
        page.route("**", serve_our_copy)
        page.set_content(shown[1])
        expect(page.locator("label mjx-container")).to_have_count(1)
