"""Check the contents and run the notebooks, so that a mistake leaves the last site as it was.

Usage: python -m tools.sphinx
"""

from ..contents import chosen_chapters, site_map
from ..execution import ROOT, executed, in_parallel

files = [ROOT / name for name in site_map(chosen_chapters())]
in_parallel(executed, [path for path in files if path.suffix == ".ipynb"])
