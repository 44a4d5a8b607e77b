"""Open the book in JupyterLab, with the settings in .jupyter, on any system.

Usage: python -m tools.notebooks [JUPYTERLAB'S OPTIONS]
"""

import os
import sys
from pathlib import Path

from jupyterlab.labapp import main

os.environ["JUPYTER_CONFIG_PATH"] = str(Path(__file__).resolve().parent.parent / ".jupyter")
main(["--FileContentsManager.preferred_dir=chapters", *sys.argv[1:]])
