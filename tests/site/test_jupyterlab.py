"""Run a chapter in a real JupyterLab on the loopback interface, and play with its figures."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from tools.execution import ROOT


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "chapters").mkdir()
    shutil.copy(ROOT / "chapters/06_model_comparison.ipynb", tmp_path)
    folders = "RUNTIME_DIR", "CONFIG_DIR"
    env = {f"JUPYTER_{name}": str(tmp_path / "state") for name in folders}
    env["PYTHONPATH"] = str(ROOT)
    shutil.copy(ROOT / "chapters/index.md", tmp_path)
    options = [
        "--ip=127.0.0.1",
        "--no-browser",
        "--allow-root",
        "--expose-app-in-browser",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    server = subprocess.Popen(
        [sys.executable, "-m", "tools.notebooks", *options], cwd=tmp_path, env=os.environ | env
    )
    try:
        for _ in range(600):
            time.sleep(0.1)
            if list(tmp_path.glob("state/jpserver-*-open.html")):
                break
        time.sleep(1)
        info = json.loads(next(tmp_path.glob("state/jpserver-*.json")).read_text())
        yield f"{info['url']}lab/tree/06_model_comparison.ipynb?token={info['token']}"
    finally:
        server.terminate()
        server.wait(30)


def test_live_explorer_and_playground(browser, lab):
    page = browser.new_page(viewport={"width": 1200, "height": 30000})
    page.goto(lab)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'",
        timeout=90_000,
    )
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    image = page.locator("img.widget-image")
    expect(image).to_be_visible(timeout=90_000)
    before = image.screenshot()
    source = image.get_attribute("src")
    page.locator(".noUi-handle").press("ArrowRight")
    expect(page.locator(".widget-readout")).to_have_text("1.5")
    expect(image).not_to_have_attribute("src", source, timeout=30_000)
    assert image.screenshot() != before
    assert page.locator("mjx-container").count() > 20 and not page.locator("mjx-merror").count()

    playground = page.locator("bayeslr-playground")
    expect(playground.locator(".readout")).to_contain_text("degree 4", timeout=60_000)
    count = "jupyterapp.shell.currentWidget.model.cells.length"
    cells, picture = page.evaluate(count), playground.locator("figure > svg").first
    picture.click(position={"x": 80, "y": 25})
    expect(playground.locator("circle.point")).to_have_count(11)
    for key in "ArrowDown", "Delete", "Delete", "d", "d":  # none of these may reach the notebook
        picture.press(key)
    expect(playground.locator("circle.point")).to_have_count(9)
    assert page.evaluate(count) == cells

    question = page.locator("bayeslr-question:has([type=radio])").first
    question.get_by_role("radio").first.press(" ")
    page.keyboard.press("Enter")
    expect(question.locator(".reply:visible")).to_have_count(1)
    problem = page.locator("bayeslr-question:has(.another)")
    expect(problem.locator("mjx-container").first).to_be_visible(timeout=60_000)
    problem.get_by_role("textbox").first.press_sequentially("-1/987")
    page.keyboard.press("Enter")
    expect(problem.locator(".reply:visible")).to_contain_text("Not quite")

    solution = page.locator(".jp-OutputArea:has(.bayeslr-fold)")
    results = solution.locator("pre").first
    results.wait_for(state="attached", timeout=60_000)
    expect(results).to_be_hidden()
    solution.locator("summary").click()
    expect(results).to_be_visible()
    assert page.evaluate(count) == cells

    # Reopened with no kernel state behind it, the chapter still shows its slider's picture.
    page.evaluate("jupyterapp.commands.execute('docmanager:save').then(() => {})")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.goto(lab)
    expect(image).to_be_visible(timeout=90_000)
    page.evaluate("void jupyterapp.commands.execute('docmanager:open', {path: 'index.md'})")
    expect(page.locator(".jp-MarkdownViewer h1")).to_contain_text("Bayesian Linear Regression")
    page.close()
