"""Change each chapter's settings as a student would, and rerun its cells in any order.

EDITS=all also tries every setting by itself at both ends of its range.
"""

import ast
import contextlib
import io
import os
import re
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pytest

from tools.execution import ROOT, code_cells, read
from tools.ours import CHAPTERS


def settings_of(path):
    """The number that each line of the cell tagged `parameters` sets."""
    (cell,) = [c for c in code_cells(read(path)) if "parameters" in c.metadata.get("tags", [])]
    lines = ast.parse(cell.source).body
    return {line.targets[0].id: ast.literal_eval(line.value) for line in lines}


def edits(path):
    try:
        names = list(settings_of(path))
    except ValueError:
        return [{}]  # the test itself then says what is wrong
    rng = np.random.default_rng(int(path.name[:2]))
    chosen = [dict.fromkeys(names, factor) for factor in (1 / 3, 3)]
    chosen += [{name: rng.choice([1 / 3, 3]) for name in names}]
    chosen += [{name: 3 ** rng.uniform(-1, 1) for name in names}]
    if os.environ.get("EDITS") == "all":
        chosen += [{name: factor} for name in names for factor in (1 / 3, 3)]
        chosen += [{name: rng.choice([1 / 3, 1, 3]) for name in names} for _ in range(4)]
    return chosen


@pytest.fixture(autouse=True)
def as_in_a_notebook(monkeypatch):
    plt.switch_backend("agg")
    monkeypatch.chdir(ROOT / "chapters")
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))
    with plt.rc_context(), np.printoptions(), warnings.catch_warnings(action="error"):
        yield


def run(cell, variables):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(compile(cell.source, f"the cell that starts {cell.source[:40]!r}", "exec"), variables)
    # Outside Jupyter, a playground or a question is printed as its source, which is no result.
    return re.sub(r"^\{'text/html.*\n", "", printed.getvalue(), flags=re.M)


def run_all(path, after, extra):
    """Run a chapter with some more lines at the end of the cell tagged `after`."""
    variables = {}
    for cell in code_cells(read(path)):
        if after in cell.metadata.get("tags", []):
            cell.source += f"\n{extra}"
        text = run(cell, variables)
        assert "nan" not in text.lower().replace(",", " ").split(), text


@pytest.mark.parametrize(
    ("path", "factors"),
    [pytest.param(p, f, id=f"{p.stem}-{i}") for p in CHAPTERS for i, f in enumerate(edits(p))],
)
def test_any_setting_may_go_from_a_third_to_three_times_its_value(path, factors):
    settings = settings_of(path)
    for name, factor in factors.items():
        value = settings[name] * factor
        whole = isinstance(settings[name], int)
        settings[name] = max(round(value), min(settings[name], 1)) if whole else float(value)
    print(settings)
    run_all(
        path, "parameters", "".join(f"{name} = {value!r}\n" for name, value in settings.items())
    )


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda p: p.stem)
def test_any_cell_can_be_rerun_after_run_all(path):
    cells, variables = code_cells(read(path)), {}
    first = [run(cell, variables) for cell in cells]
    for cell, expected in zip(cells[::-1], first[::-1], strict=True):
        assert run(cell, variables) == expected, cell.source


WITH_POINTS = [
    path
    for path in CHAPTERS
    if any(re.search(r'playground\(\s*"(?!gaussian|contest)', c.source) for c in read(path).cells)
]


@pytest.mark.parametrize("count", [3, 14, 400])
@pytest.mark.parametrize("path", WITH_POINTS, ids=lambda p: p.stem)
def test_points_copied_from_a_playground_can_be_pasted(path, count):
    (cell,) = [c for c in code_cells(read(path)) if "points" in c.metadata.get("tags", [])]
    assert "Copy as Python" in cell.source, "say where to paste"
    rng = np.random.default_rng(count)
    x = rng.uniform(0, 1, count).round(4)
    t = (np.cos(5 * x) + rng.normal(0, 0.2, count)).round(4)
    run_all(path, "points", f"x = np.array({x.tolist()})\nt = np.array({t.tolist()})")


def noise_settings(path):
    return [name for name in settings_of(path) if "noise" in name]


@pytest.mark.parametrize("path", list(filter(noise_settings, CHAPTERS)), ids=lambda p: p.stem)
def test_no_noise_runs_or_is_refused_in_words(path):
    noises = noise_settings(path)
    try:
        run_all(path, "parameters", "".join(f"{name} = 0.0\n" for name in noises))
    except (AssertionError, ValueError) as error:
        assert any(f"{name} must" in str(error) for name in noises), error
