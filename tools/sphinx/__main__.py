"""Check the contents and run the notebooks, so that a mistake leaves the last site as it was.

Usage: python -m tools.sphinx
"""

from ..contents import chosen_chapters, listed_notebooks
from ..execution import executed, in_parallel

in_parallel(executed, listed_notebooks(chosen_chapters()))
