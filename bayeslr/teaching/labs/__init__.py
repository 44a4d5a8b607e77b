"""Feedback for the coding labs: run a student's function, and name its mistake if we know it.

No answer is here. A lab's source defines each `question`, and its handout carries only the
numbers that the model answer gave.
"""

from .checking import check, load, question

__all__ = ["check", "load", "question"]
