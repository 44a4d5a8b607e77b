import base64
import io
import re

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from tools.execution import read
from tools.slides import excerpts
from tools.slides.decks import read_deck


@pytest.fixture
def deck(tmp_path, monkeypatch):
    pixels = np.full((100, 60), 255, np.uint8)
    pixels[5:30], pixels[33:40], pixels[48:95] = 0, 0, 100  # a panel, its label, another panel
    Image.fromarray(pixels).save(png := io.BytesIO(), "png")
    picture = new_output("display_data", {"image/png": base64.b64encode(png.getvalue()).decode()})
    cells = [
        new_markdown_cell("$$a < b, \\tag{3.1}$$ and\n\n> $$\n> a + c.\n> $$"),
        new_code_cell("draw()", outputs=[new_output("stream", text="gamma <3"), picture]),
        new_markdown_cell("**Figure 1a. A finding.**"),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "01.ipynb")
    monkeypatch.setattr(excerpts, "executed", read)

    def write(text):
        (tmp_path / "01.md").write_text(text, encoding="utf-8")
        return read_deck(tmp_path / "01.md", tmp_path / "01.ipynb")

    return write


def test_steps_and_notes_belong_to_their_slide(deck):
    text = "## One\n@equation 3.1\n@pause\n@formula a+c\n@notes\nSay it.\n## Two\n@output gamma\n"
    (one, two), faults = deck(text)
    assert not faults and (one.headline, two.headline) == ("One", "Two")
    assert r"\[a &lt; b \tag{3.1}\]" in one.steps[0] and "a + c\n\\]" in one.steps[1]
    assert "Say it." in one.notes and not two.notes and two.steps == ["<pre>gamma &lt;3</pre>"]
    assert deck("\ufeff" + text.replace("\n", "\r\n")) == ([one, two], [])


def test_a_row_keeps_its_label(deck):
    slides, _ = deck("## A\n@figure 1a row 1 of 2\n## B\n@figure 1a row 2 of 2\n")
    data = (base64.b64decode(re.search('base64,(.*)"', slide.picture)[1]) for slide in slides)
    top, bottom = (np.asarray(Image.open(io.BytesIO(png)))[:, 0] for png in data)
    assert [(top == 0).sum(), (bottom == 100).sum(), len(top) + len(bottom)] == [32, 47, 100]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("@equation 9.2", "no formula has that tag"),
        ("@formula a", "more than one formula"),
        ("@figure 1b", "no picture"),
        ("@playground 1a", "no picture"),
        ("@figure 1a row 3 of 2", "no row 3"),
        ("@figure 1a row 1 of 9", "does not come apart"),
        ("@output beta", "no cell prints"),
        ("@fig 1a", "the instructions are"),
    ],
)
def test_a_reference_to_nothing_is_a_fault_with_its_line(deck, line, cause):
    ((number, fault),) = deck(f"## A\n\nText.\n{line}\n")[1]
    assert number == 4 and line in fault and cause in fault
