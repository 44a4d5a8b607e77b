"""Sliders over a figure: live widgets in a notebook, precomputed frames in the built book."""

import base64
import inspect
import io
import itertools
import json
import math
import os
from collections.abc import Callable, Iterable
from html import escape
from numbers import Real
from types import FunctionType
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

MAX_FRAMES = 200
DPI = 120


def explore(draw: Callable[..., Figure], /, **grid: Iterable[Any]) -> None:
    """Show the figure that `draw` returns, with one slider for each keyword.

    With a kernel, the sliders are ipywidgets and redraw as they move. During the book build
    (when ``BAYESLR_STATIC`` is set), every combination is drawn in advance, so that the page
    needs neither a kernel nor a network; at most 200 combinations are accepted.

    Parameters
    ----------
    draw : callable
        Takes one argument for each slider and returns a matplotlib figure. Its default
        values set the sliders' starting positions, and its docstring is the alt text. It sees
        the notebook's variables as they were when `explore` was called.
    **grid : iterable
        The values of each slider.
    """
    frames = Frames(draw, grid)
    if os.environ.get("BAYESLR_STATIC"):
        display({"text/html": frames.html(), "text/plain": repr(frames)}, raw=True)
    else:
        display(Explorer(frames))


class Frames:
    """The pictures of one explorer, drawn on demand."""

    def __init__(self, draw: Callable[..., Figure], grid: dict[str, Iterable[Any]]) -> None:
        self.draw = _detached(draw)
        self.grid = {name: list(values) for name, values in grid.items()}
        if not self.grid or not all(self.grid.values()):
            raise ValueError("explore needs a slider with values, as in explore(draw, n=range(5))")
        self.labels = [[_label(value) for value in values] for values in self.grid.values()]
        self.alt = " ".join((inspect.getdoc(draw) or "An interactive figure.").split())
        self.start = tuple(self._starting_index(name) for name in self.grid)
        self._boxes: list[Any] = []
        self._drawn: dict[tuple[int, ...], bytes] = {}
        self.picture(self.start)

    def _starting_index(self, name: str) -> int:
        parameter = inspect.signature(self.draw).parameters.get(name)
        labels = [_label(value) for value in self.grid[name]]
        default = _label(parameter.default) if parameter else None
        return labels.index(default) if default in labels else 0

    def picture(self, position: tuple[int, ...]) -> bytes:
        """The WebP image for one index per slider."""
        if position not in self._drawn:
            values = {name: self.grid[name][i] for name, i in zip(self.grid, position, strict=True)}
            self._drawn[position] = self._render(self.draw(**values))
        return self._drawn[position]

    def _render(self, figure: Figure) -> bytes:
        if not isinstance(figure, Figure):
            raise TypeError(f"the function must return its figure, but returned {figure!r}")
        plt.close(figure)
        figure.set_dpi(DPI)
        # Lay out the first frame only: later ones then draw in half the time and do not jitter.
        if len(self._boxes) == len(figure.axes):
            figure.set_layout_engine("none")
            for ax, box in zip(figure.axes, self._boxes, strict=True):
                ax.set_position(box)
        for ax in figure.axes:
            ax.set_title(ax.get_title(), y=1.01)  # a given height spares measuring every tick
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        self._boxes = [ax.get_position(original=True) for ax in figure.axes]
        file = io.BytesIO()
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        image.save(file, "webp", quality=85, method=1)
        return file.getvalue()

    def html(self) -> str:
        """Range inputs, an image and every frame, for the book's ``explorer.js`` to connect."""
        sizes = [len(values) for values in self.labels]
        if math.prod(sizes) > MAX_FRAMES:
            raise ValueError(
                f"these sliders have {math.prod(sizes)} combinations; a page holds {MAX_FRAMES}"
            )

        def address(position: tuple[int, ...]) -> str:
            return "data:image/webp;base64," + base64.b64encode(self.picture(position)).decode()

        sliders = "".join(
            f'<label><span>{escape(_caption(name))}</span><input type="range" min="0" '
            f'max="{len(labels) - 1}" value="{start}" autocomplete="off" '
            f'data-labels="{escape(json.dumps(labels))}">'
            f"<output>{escape(labels[start])}</output></label>"
            for name, labels, start in zip(self.grid, self.labels, self.start, strict=True)
        )
        pictures = [address(position) for position in itertools.product(*map(range, sizes))]
        return (
            f'<div class="explorer">{sliders}'
            f'<img src="{address(self.start)}" alt="{escape(self.alt)}">'
            f'<script type="application/json">{json.dumps(pictures)}</script></div>'
        )

    def __repr__(self) -> str:
        return f"Explorer with sliders for {', '.join(self.grid)}: choose Run > Run All Cells to start it."


class Explorer(ipywidgets.VBox):
    """Live sliders above an image."""

    def __init__(self, frames: Frames) -> None:
        self._frames = frames
        self.sliders = [
            ipywidgets.SelectionSlider(
                options=[(label, i) for i, label in enumerate(labels)],
                value=start,
                description=_caption(name),
                style={"description_width": "10em"},
                layout={"width": "36em", "max_width": "95%"},
            )
            for name, labels, start in zip(frames.grid, frames.labels, frames.start, strict=True)
        ]
        self.image = ipywidgets.Image(
            value=frames.picture(frames.start),
            format="webp",
            layout={"max_width": "min(100%, 800px)"},
        )
        for slider in self.sliders:
            slider.observe(self._redraw, "value")
        super().__init__([*self.sliders, self.image])

    def _redraw(self, _change: object) -> None:
        self.image.value = self._frames.picture(tuple(slider.value for slider in self.sliders))

    def __repr__(self) -> str:
        return repr(self._frames)


def _detached(draw: Callable[..., Figure]) -> Callable[..., Figure]:
    """Bind `draw`, and the notebook functions it calls, to the variables as they are now.

    A slider is moved long after its cell ran, when later cells may have reused the names.
    """
    if not isinstance(draw, FunctionType):
        return draw
    variables = dict(draw.__globals__)

    def rebound(old: FunctionType) -> FunctionType:
        new = FunctionType(old.__code__, variables, old.__name__, old.__defaults__, old.__closure__)
        new.__kwdefaults__ = old.__kwdefaults__
        return new

    for name, value in variables.items():
        if isinstance(value, FunctionType) and value.__globals__ is draw.__globals__:
            variables[name] = rebound(value)
    return rebound(draw)


def _caption(name: str) -> str:
    symbols = {"alpha": "\N{GREEK SMALL LETTER ALPHA}", "beta": "β", "lambda": "λ"}
    return " ".join(symbols.get(word, word) for word in name.split("_"))


def _label(value: Any) -> str:
    return f"{round(float(value), 12) + 0.0:.5g}" if isinstance(value, Real) else str(value)
