"""Usage: python -m tools.exam SEED. CHAPTERS in the environment limits what is examined."""

import sys

from ..contents import chosen_chapters
from ..execution import ROOT
from .paper import write_paper

if not (seed := "".join(sys.argv[1:])).isdecimal():
    raise SystemExit("error: write make exam SEED=NUMBER, with a whole number of your own choosing")
try:
    write_paper(ROOT / "_build" / "exam", int(seed), set(chosen_chapters()))
except ValueError as error:
    raise SystemExit(f"error: {error}") from None
print("wrote questions.html and answers.html in _build/exam")
