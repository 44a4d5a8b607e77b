"""One look for every figure, in colour-blind-safe colours: Okabe and Ito's, with Paul Tol's red.

Colours keep their meaning: data are INK, the truth is dashed GREEN, the model is BLUE,
and RED marks the thing to look at.
"""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler

BLUE, RED, GREEN, ORANGE = "#0072B2", "#CC3311", "#009E73", "#E69F00"
PURPLE, SKY, GREY, INK = "#CC79A7", "#56B4E9", "#808080", "#1A1A1A"

# For characters that DejaVu Sans lacks, such as a reader's Japanese column names.
CJK_FONTS = (
    "Noto Sans CJK JP",
    "Noto Sans JP",
    "Source Han Sans JP",
    "Hiragino Sans",
    "Yu Gothic",
    "Meiryo",
    "MS Gothic",
    "IPAexGothic",
    "IPAGothic",
    "Arial Unicode MS",
)


def use_style() -> None:
    """Apply the book's style to matplotlib, and print arrays with three decimals."""
    # matplotlib complains of every listed font that it cannot find, so list only one that it can.
    installed = {font.name for font in fontManager.ttflist}
    fallback = [name for name in CJK_FONTS if name in installed][:1]
    plt.style.use(
        {
            "axes.prop_cycle": cycler(color=[BLUE, RED, GREEN, ORANGE, PURPLE, SKY, GREY]),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 10.5,
            "axes.labelsize": 10.5,
            "figure.constrained_layout.use": True,
            "figure.constrained_layout.h_pad": 0.06,
            "figure.dpi": 150,
            "figure.facecolor": "white",
            "font.family": ["DejaVu Sans", *fallback],
            "font.size": 10,
            "legend.edgecolor": "none",
            "legend.fontsize": 9,
            "legend.framealpha": 0.85,
            "lines.linewidth": 1.8,
            "xtick.labelsize": 9,
            "ytick.labelsize": 9,
        }
    )
    np.set_printoptions(precision=3, suppress=True, linewidth=90, legacy="1.25")


def panels(
    columns: int = 1, rows: int = 1, height: float = 3.0, **options: Any
) -> tuple[Figure, Any]:
    """A figure as wide as the page, and its axes; `height` is that of one row, in inches.

    Other options go to ``matplotlib.pyplot.subplots``.
    """
    return plt.subplots(rows, columns, figsize=(8, rows * height), **options)
