"""Each playground as a chapter would call it, on a bare page, and how long it takes to redraw."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from playwright.sync_api import sync_playwright

from bayeslr import GaussianBasis, datasets
from bayeslr.teaching.playgrounds import html
from tools.browser import launch

from .harness import header, row


def sine(x: Any) -> Any:
    return np.sin(2 * np.pi * x)


BUMPS = GaussianBasis(np.linspace(0, 1, 9), 0.1)
PRECISIONS = {"alpha": 2.0, "beta": 11.1}
SETTINGS: dict[str, dict[str, Any]] = {
    "sketch": {"basis": BUMPS},
    "likelihood": {"basis": GaussianBasis(np.linspace(0, 1, 5), 0.15, bias=False), "beta": 11.1},
    "sequential": {"shown": 2, "x_range": (-1, 1), **PRECISIONS},
    "prediction": {"basis": BUMPS, "shown": 5, "truth": sine, **PRECISIONS},
    "comparison": {"alpha": 5e-3, "beta": 11.1},
    "surface": {"basis": BUMPS, "alpha": 0.2, "beta": 200, "truth": sine},
    "envelope": {"basis": GaussianBasis([0.25, 0.75], 0.15, bias=False), **PRECISIONS},
    "directions": {"basis": BUMPS, "truth": sine, **PRECISIONS},
    "integrated": {"basis": BUMPS, "truth": sine},
    "gaussian": {"cov": [[2, 1], [1, 1.5]], "at": 1},
    "contest": {"basis": BUMPS, **PRECISIONS},
}
WITH_POINTS = [scene for scene in SETTINGS if scene not in ("gaussian", "contest")]


def write_page(folder: Path, scenes: Iterable[str] = SETTINGS, style: str = "") -> Path:
    body = "".join(html(name, *datasets.bishop(), **SETTINGS[name]) for name in scenes)
    path = folder / "scenes.html"
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Scenes</title>'
    path.write_text(
        f'<!doctype html><html lang="en">{head}<body style="max-width: 760px; {style}">{body}'
    )
    return path


# Each redraw follows a moved point, and includes the browser's layout of the result.
REDRAW = """(element, points) => {
  element.state.points = points;
  const times = Array.from({ length: 60 }, () => {
    const start = performance.now();
    points[0].t += 0.01;
    element.draw();
    element.getBoundingClientRect();
    return performance.now() - start;
  });
  return times.sort((a, b) => a - b)[30];
}"""


def redraws() -> None:
    sizes = 5, 50, 200
    header("scene", *(f"{n} points, ms" for n in sizes))
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        page = launch(playwright).new_page()
        for scene in WITH_POINTS:
            page.goto(write_page(Path(folder), [scene]).as_uri())
            element, medians = page.locator("bayeslr-playground"), []
            for n in sizes:
                points = [{"x": x, "t": t} for x, t in zip(*datasets.sinusoid(n, 0), strict=True)]
                medians.append(element.evaluate(REDRAW, points))
            row(scene, *(f"{median:.1f}" for median in medians))
