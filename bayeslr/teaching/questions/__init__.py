"""Questions that answer back. They work in the book, in JupyterLab and on a slide, with no kernel.

Python writes the whole question as a form, with every reply in it but hidden. The script only
decides which reply to show. Nothing is stored, and nothing is sent anywhere.
"""

import math
import sys
from collections.abc import Sequence
from fractions import Fraction
from importlib.resources import files
from string import ascii_lowercase
from typing import NamedTuple

from IPython.display import display

from ..markdown import MARKDOWN

Number = Fraction | float

TOLERANCE = 0.006
"""A typed number is right within this share, which admits any rounding to three figures."""

MATHJAX = (
    '<script async src="https://cdn.jsdelivr.net/npm/mathjax@3.2.2/es5/tex-chtml.js"></script>'
)
"""Colab shows each output in a frame of its own, where it does not typeset formulas."""


class Answer(NamedTuple):
    """Something that a reader might answer, and what to say to them. Both may hold Markdown."""

    given: str | Number
    reply: str
    is_right: bool


def right_answer(given: str | Number, reply: str) -> Answer:
    """The right choice or number, and why it is right."""
    return Answer(given, reply, True)


def wrong_answer(given: str | Number, reply: str) -> Answer:
    """A tempting choice, or the number that a known slip gives, and where it goes astray."""
    return Answer(given, reply, False)


def choice_question(prompt: str, *choices: Answer) -> None:
    """Ask the reader to commit to one of the `choices`, made by `right_answer` and `wrong_answer`."""
    show(choice_form(prompt, choices))


def number_question(prompt: str, *answers: Answer) -> None:
    """Ask the reader to type a number or a fraction. Give the right one, and any known slips."""
    show(number_form(prompt, answers))


def show(forms: str) -> None:
    text = "Question: choose Run > Run All Cells to see it."
    html = element(forms) + (MATHJAX if "google.colab" in sys.modules else "")
    display({"text/html": html, "text/plain": text}, raw=True)


def element(forms: str) -> str:
    """The element around some forms, with its style and its script."""
    style, script = (
        files(__name__).joinpath(name).read_text("utf-8") for name in ("style.css", "element.js")
    )
    return (
        f"<bayeslr-question>{forms}</bayeslr-question><style>{style}</style>"
        f'<script>(() => {{"use strict";\n{script}}})();</script>'
    )


def choice_form(prompt: str, choices: Sequence[Answer]) -> str:
    _require_one_right(choices)
    if len(choices) < 2:
        raise ValueError("a choice needs at least one wrong answer beside the right one")
    # A letter names a choice that is only a formula, for a screen reader or a show of hands.
    labels = "".join(
        f'<label><input type="radio" name="answer" value="{i}" required>'
        f"({ascii_lowercase[i]}) <span>{MARKDOWN.renderInline(str(choice.given))}</span></label>"
        for i, choice in enumerate(choices)
    )
    replies = "".join(_reply(choice, f'data-choice="{i}"') for i, choice in enumerate(choices))
    legend = MARKDOWN.renderInline(prompt)
    return _form(f"<fieldset><legend>{legend}</legend>{labels}</fieldset>", replies)


def number_form(prompt: str, answers: Sequence[Answer]) -> str:
    _require_one_right(answers)
    # With some numbers a slip gives the right answer too, or another slip's. It cannot be named then.
    named: list[Answer] = []
    for answer in sorted(answers, key=lambda answer: not answer.is_right):
        value = float(answer.given)
        if not any(math.isclose(value, float(a.given), rel_tol=2 * TOLERANCE) for a in named):
            named.append(answer)
    replies = "".join(_reply(answer, f'data-number="{float(answer.given)!r}"') for answer in named)
    replies += _reply(wrong_answer("", "Check your working, and try again."), "data-otherwise")
    box = '<input type="text" name="answer" autocomplete="off" spellcheck="false" required>'
    label = f'<label class="typed"><span>{MARKDOWN.renderInline(prompt)}</span>{box}</label>'
    return _form(label, replies, f' data-tolerance="{TOLERANCE}"')


def _require_one_right(answers: Sequence[Answer]) -> None:
    if (count := sum(answer.is_right for answer in answers)) != 1:
        raise ValueError(f"a question needs exactly one right answer, not {count}")


def _reply(answer: Answer, key: str) -> str:
    kind, verdict = ("right", "Right.") if answer.is_right else ("wrong", "Not quite.")
    return (
        f'<div class="reply {kind}" {key} tabindex="-1" hidden>'
        f'<b class="verdict">{verdict}</b>{MARKDOWN.render(answer.reply)}</div>'
    )


def _form(question: str, replies: str, attributes: str = "") -> str:
    buttons = '<button>Check</button> <button type="button" class="reveal" hidden>Show the answer</button>'
    return f'<form{attributes}>{question}<div class="buttons">{buttons}</div>{replies}</form>'
