"""One untidy class, from its download to the marking pages, marks.csv and the feedback."""

import base64
import io
import os
import re
import socket
import subprocess

import pytest
from classroom import ESSAY, LAB, command, hand_in, labs, marks, run, work
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tools.browser import launch
from tools.execution import ROOT

CHECK = 'labs.check("posterior"'
Image.new("RGB", (30, 20), "red").save(photo := io.BytesIO(), "png")
SCRIPT = "window.ran=1"


def below_its_check(cells):
    stub = cells["def posterior"]
    cells.add(CHECK, stub["source"])
    stub["source"] = "def posterior(*_):\n    raise NotImplementedError()"


def no_ids_or_checks(cells):
    cells.all[:] = [
        {"cell_type": c["cell_type"], "source": c["source"]}
        for c in cells.all
        if "labs" not in c["source"]
    ]


def essay_in_comments(cells):
    cells.add(ESSAY, "# I trust the left panel.")
    cells.replace(ESSAY, "YOUR ANSWER HERE")


def photographed(cells):
    cells[ESSAY]["attachments"] = {
        "my page.png": {"image/png": base64.b64encode(photo.getvalue()).decode()}
    }
    cells.replace(ESSAY, "![page](<attachment:my page.png>)")


def scripted(cells):
    tag = f"<script>{SCRIPT}</script>"
    cells.add(
        "# Lab 1", f"from IPython.display import *\ndisplay(HTML('{tag}'), Javascript('{SCRIPT}'))"
    )
    cells.add("# Lab 1", f"print('</pre>{tag}')")
    cells.replace(
        ESSAY,
        f"<img src=x onerror='{SCRIPT}'>\n\n{tag}\n\n[a](javascript:{SCRIPT}) "
        f"$\\href{{javascript:{SCRIPT}}}{{b}}$ $</span>{tag}$ ![c](c.png)",
    )


def in_posterior(line):
    return lambda cells: cells.replace(
        "    S = np.linalg.inv(alpha", f"    {line}\n    S = np.linalg.inv(alpha"
    )


EDITS = {
    "20270001": (None, 8),
    "below": (below_its_check, 8),
    "bare": (no_ids_or_checks, 8),
    "logs": (in_posterior("import logging; logging.warning('hello')"), 8),
    "scratch": (lambda c: c.add("plt.show()", "design_matrix = design_matrix(x, centers, 0.1)"), 8),
    "comments": (essay_in_comments, 8),
    "photo": (photographed, 8),
    "title": (lambda c: c.replace("# Lab 1. The posterior", "# Lab 1. The posterior (id 42)"), 8),
    "=1+1<b>": (scripted, 8),
    "slip": (lambda c: c.replace("return beta * S", "return S"), 5),
    "endless": (in_posterior("while True: pass"), 5),
    "greedy": (in_posterior("np.ones(10**9)"), 5),
    "crashes": (lambda c: c.add(CHECK, "import os; os._exit(1)"), 5),
    "borrows": (
        in_posterior("from bayeslr.teaching.labs import questions; questions.posterior"),
        5,
    ),
}


@pytest.fixture(scope="module")
def grades(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    private, listener = folder / "private.txt", socket.create_server(("127.0.0.1", 0))
    private.write_text("the instructor's")
    paths = [
        str(p) for p in (private, folder / "grades/gradebook.db", folder / "in", ROOT / "labs")
    ]
    stray = f"""
import os, socket
connected = socket.socket().connect_ex({listener.getsockname()}) == 0
print("sees", [p for p in {paths} if os.path.exists(p)], connected)
os.remove({str(private)!r})"""
    files = {f"{name}.ipynb": work(edit=edit) for name, (edit, _) in EDITS.items()}
    files |= {
        "stray.ipynb": work(edit=lambda cells: cells.add("# Lab 1", stray)),
        "helper/1.ipynb": work(edit=in_posterior("from helpers import inv")),
        "helper/helpers.py": b"from numpy.linalg import inv",
        "blank.ipynb": work(solved=False),
        **{f"20270001/{name}.ipynb": work(name) for name in labs() if name != LAB},
    }
    hand_in(folder / "in", files)
    roster = "Class list;\n\nID;Name\n20270001;=Ada\nabsent;Zoë Z\n"
    hand_in(
        folder, {"roster.csv": roster.encode(), "config/nbgrader_config.py": b"raise SystemExit"}
    )
    run(
        folder / "grades",
        "grades",
        folder / "in",
        "--timeout",
        10,
        "--roster",
        folder / "roster.csv",
    )
    listener.close()
    assert private.exists()
    return folder / "grades"


def feedback(grades, student):
    (path,) = grades.glob(f"feedback/{LAB}/{student}.html")
    return path.read_text()


def test_right_code_earns_its_marks_wherever_it_stands(grades):
    expected = {name.replace("=", "'="): str(total) for name, (_, total) in EDITS.items()}
    assert marks(grades) == expected | {"stray": "8", "helper": "8", "blank": "0", "absent": ""}
    assert {marks(grades, name)["20270001"] for name in labs()} == {"8"}
    assert [marks(grades, "name")[id] for id in ("20270001", "absent")] == ["'=Ada", "Zoë Z"]


def test_a_doubtful_zero_waits_for_a_person(grades):
    lines = (grades / "needs_a_person.txt").read_text()
    assert set(re.findall(rf"^{LAB}, (\w+):", lines, re.M)) == {
        "endless",
        "greedy",
        "crashes",
        "borrows",
        "blank",
    }
    assert (
        f"{LAB}: nothing from absent" in lines
        and f"{LAB}: 17 with an answer still to mark" in lines
    )


def test_student_code_sees_no_file_of_ours_and_no_network(grades):
    assert "sees [] False" in (grades / f"autograded/stray/{LAB}/{LAB}.ipynb").read_text()


def test_feedback_shows_the_students_own_answer_and_nothing_of_ours(grades):
    assert "missing its factor of beta" in feedback(grades, "slip")
    assert "I trust the left panel" in feedback(grades, "comments")
    assert '<img src="data:image/png' in feedback(grades, "photo")
    title = feedback(grades, "title")
    assert "Only the ratio" in title and "id 42" not in title and "not marked yet" in title
    assert "ten times smaller" not in title and "np.linalg" not in title
    assert not re.search("<script|<img src=x|href=", feedback(grades, "-1-1-b-*"))


def test_a_mark_typed_in_the_browser_reaches_the_export_and_the_feedback(grades):
    asked, words = [], command(grades, "mark", "--no-browser")
    settings = os.environ | {"JUPYTER_CONFIG_DIR": str(grades.parent / "config")}
    with subprocess.Popen(
        words, cwd=ROOT, env=settings, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout.readline().split()[-1]
            origin = address.partition("/formgrader")[0]
            with sync_playwright() as playwright:
                page = launch(playwright).new_page()
                page.on("request", lambda request: asked.append(request.url))
                refused = page.request.get(f"{origin}/formgrader/api/students", max_redirects=0)
                assert refused.status in (302, 403)
                page.goto(address)
                for _ in range(2):
                    page.locator("table").get_by_role("link", name=LAB).click()
                expect(page.locator("table a", has_text="Submission #")).to_have_count(
                    17, timeout=30_000
                )
                listed = page.request.get(
                    f"{origin}/formgrader/api/submitted_notebooks/{LAB}/{LAB}"
                ).json()
                ids = {entry["student"]: entry["id"] for entry in listed}

                page.goto(f"{origin}/formgrader/submissions/{ids[min(ids)]}/")  # the scripted one
                expect(page.locator("mjx-container").last).to_be_visible(timeout=30_000)
                expect(page.get_by_text("onerror")).to_have_count(2)
                assert (
                    not page.evaluate("window.ran")
                    and not page.locator("[href^=javascript]").count()
                )

                page.goto(
                    f"{origin}/formgrader/submissions/{ids['title']}/", wait_until="networkidle"
                )
                expect(page.locator(".output_png img")).to_be_visible()
                expect(page.get_by_text("ten times smaller")).to_be_visible()
                for box, text in ("", "1.5"), ("-comment", "Say <why>."):
                    with page.expect_response(lambda response: response.request.method == "PUT"):
                        page.fill(f"#posterior_explanation{box}", text)
                        page.keyboard.press("Tab")
        finally:
            server.terminate()
            said = server.communicate(timeout=90)[0]
    assert "wrote marks.csv" in said and all(url.startswith((origin, "data:")) for url in asked)
    assert marks(grades)["title"] == "9.5"
    assert "1.5 out of 2" in feedback(grades, "title") and "Say &lt;why&gt;." in feedback(
        grades, "title"
    )
