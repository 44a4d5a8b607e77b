"""What a lab's notebook calls: `question` in its source, and `load` and `check` in its handout."""

import base64
import json
import zlib
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from .questions import Key, Question, Slip

PUBLIC_SEEDS = range(5)

QUESTIONS: dict[str, Question] = {}
KEYS: dict[str, Key] = {}


class NotYet(AssertionError):
    """The function is not right yet; the message says what to look at."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]  # Jupyter shows this in place of a traceback through the checker


def question(
    answer: Callable[..., Any],
    *,
    problem: Callable[[np.random.Generator], tuple[Any, ...]],
    returns: str = "its result",
    reread: tuple[int, str] | None = None,
    mistakes: dict[str, Slip] | None = None,
    may_use_library: bool = False,
) -> None:
    """Define a question, in the hidden part of a lab's source.

    Parameters
    ----------
    answer : function
        The model answer. The question takes its name.
    problem : function
        Takes a numpy generator, and returns a tuple of random arguments: numbers and arrays.
    returns : str
        The names of the returned values, with commas between.
    reread : (int, str), optional
        The chapter and the heading to send a student to.
    mistakes : dict, optional
        From a hint to a pair (old, new). A student gets the hint if their function returns what
        the model answer does with the text `old` replaced by `new`.
    may_use_library : bool, default False
        Whether a student's function may call bayeslr.
    """
    where = f'Reread "{reread[1]}" in chapter {reread[0]}.' if reread else ""
    names = [name.strip() for name in returns.split(",")]
    made = Question(answer, problem, names, where, mistakes or {}, may_use_library)
    QUESTIONS[answer.__name__], KEYS[answer.__name__] = made, made.key(PUBLIC_SEEDS)


def pack(keys: Iterable[Key]) -> str:
    """Write keys as one line of text, for `load`."""
    return base64.b64encode(zlib.compress(json.dumps(list(map(asdict, keys))).encode())).decode()


def load(packed: str) -> None:
    """Take in the problems and the numerical answers that a handout carries."""
    for fields in json.loads(zlib.decompress(base64.b64decode(packed))):
        KEYS[fields["name"]] = Key(**fields)


def check(name: str, function: Callable[..., Any]) -> None:
    """Run `function` on the question's problems, and raise `NotYet` unless all are right."""
    if name not in KEYS:
        raise NotYet(
            f"The problems for {name} are not loaded: run the cells at the top first. If none of "
            "them calls labs.load, this is an older handout, so ask for a new one."
        )
    verdict = KEYS[name].judge(KEYS[name].attempt(function))
    if not verdict.right:
        raise NotYet(verdict.message)
    print(verdict.message)
