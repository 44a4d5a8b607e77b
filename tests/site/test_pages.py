"""Open every page of the built book from disk, as a reader with no network would."""

from functools import cache
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from checks import PHONE, TOO_WIDE, assert_accessible, assert_formulas_and_sliders_work, settle
from playwright.sync_api import expect

from tools import ours
from tools.execution import ROOT, code_cells, read

SITE = ROOT / "_build/html"
PAGES = [SITE / f"{page}.html" for page in [*ours.PAGES, "search"]]

# The theme gives a tab stop to code that scrolls, a moment after the window changes.
CODE_IS_REACHABLE = """[...document.querySelectorAll("article pre")]
  .every((e) => e.scrollWidth <= e.clientWidth || e.tabIndex == 0)"""


@cache
def text_of(path):
    return path.read_text()


@pytest.mark.parametrize("path", PAGES, ids=lambda p: p.stem)
def test_page(visit, path):
    assert path.stat().st_size < 5e6
    page = visit(path)
    assert_formulas_and_sliders_work(page)

    if (source := ROOT / "chapters" / f"{path.stem}.ipynb").exists():
        calls = sum("\nexplore(" in cell.source for cell in code_cells(read(source)))
        assert page.locator(".explorer").count() == calls
        assert page.locator(".explorer, bayeslr-playground").count()
    for image in page.locator("article img").all():
        assert len(image.get_attribute("alt")) > 40 and image.evaluate("e => e.naturalWidth")
    for address in set(page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)")):
        link = urlsplit(address)
        if link.scheme == "file":
            target = Path(url2pathname(link.path))
            assert target.exists(), address
            assert not link.fragment or f'id="{link.fragment}"' in text_of(target), address

    page.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    settle(page)
    assert page.evaluate(TOO_WIDE, ".math, p, pre, .output, .pst-scrollable-table-container") == []

    page.set_viewport_size(PHONE)
    settle(page)
    wide = page.evaluate(TOO_WIDE, ".math, p, .pst-scrollable-table-container")
    assert [box["text"] for box in wide if not box["told"]] == []
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth", timeout=3000)
    page.wait_for_function(CODE_IS_REACHABLE)
    assert_accessible(page)
    home = page.locator(".bd-sidebar-primary .bd-links a").first
    expect(home).not_to_be_in_viewport()
    page.locator("button.primary-toggle:visible").click()
    expect(home).to_be_in_viewport()


def test_arrow_keys_move_a_slider_and_do_not_turn_the_page(visit):
    page = visit(SITE / "chapters/13_real_data.html")
    output = page.locator(".explorer output").first
    page.locator(".explorer input").first.press("Home")
    before = output.inner_text()
    page.keyboard.press("ArrowRight")
    expect(output).not_to_have_text(before)
    assert page.url.endswith("13_real_data.html")
