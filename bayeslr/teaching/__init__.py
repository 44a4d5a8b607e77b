"""The book's figures: one style, layers that draw on a given axes, sliders and playgrounds.

Needs the ``teaching`` extra.
"""

from .agreement import agree
from .explorer import explore
from .layers import (
    draw_band,
    draw_curves,
    draw_data,
    draw_density,
    draw_ellipse,
    draw_evidence,
    draw_truth,
)
from .playgrounds import playground
from .style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY, panels, use_style
from .tables import read_columns

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "INK",
    "ORANGE",
    "PURPLE",
    "RED",
    "SKY",
    "agree",
    "draw_band",
    "draw_curves",
    "draw_data",
    "draw_density",
    "draw_ellipse",
    "draw_evidence",
    "draw_truth",
    "explore",
    "panels",
    "playground",
    "read_columns",
    "use_style",
]
