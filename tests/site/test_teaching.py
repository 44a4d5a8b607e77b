"""What an instructor publishes: slides, the PDF, and a selection of chapters."""

import os
import re
import subprocess
import sys

import pytest
from checks import assert_formulas_and_sliders_work
from playwright.sync_api import expect
from pypdf import PdfReader

from tools.execution import ROOT, read
from tools.pdf import SITE, write_pdf

CHAPTERS = sorted(ROOT.glob("chapters/*.ipynb"))

FITS = """() => {
  const box = document.querySelector(".current .content").getBoundingClientRect();
  const stage = document.querySelector(".current .stage").getBoundingClientRect();
  return box.top >= stage.top - 1 && box.bottom <= stage.bottom + 1 && box.right <= innerWidth;
}"""


def lab_secrets():
    """The model answers, and the marker that every solution cell carries."""
    answers = [read(path).cells[-1].source[-60:-12] for path in ROOT.glob("labs/source/*/*.ipynb")]
    return [*answers, "BEGIN SOLUTION", "HIDDEN TESTS"]


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda p: p.stem)
def test_slides(visit, chapter):
    page = visit(SITE / "slides" / f"{chapter.stem}.html")
    assert_formulas_and_sliders_work(page)
    captions = sum(
        bool(re.match(r"\*\*(Figure|Explorer|Playground) ", c.source)) for c in read(chapter).cells
    )
    assert (
        page.locator(".content :is(img, bayeslr-playground)").count()
        == page.locator(".finding").count()
        == captions
    )
    total = page.locator("section").count()
    for number in range(1, total + 1):
        expect(page.locator("#count")).to_have_text(f"{number} / {total}")
        assert page.evaluate(FITS), number
        page.keyboard.press("ArrowRight")


def test_no_lab_solution_reaches_the_site():
    secrets = lab_secrets()
    for path in SITE.rglob("*"):
        if path.suffix in (".html", ".ipynb", ".md", ".js"):
            text = path.read_text()
            assert not [secret for secret in secrets if secret in text], path


def test_pdf(browser, tmp_path):
    write_pdf(browser, tmp_path / "book.pdf")
    pdf = PdfReader(tmp_path / "book.pdf")
    text = " ".join(" ".join(page.extract_text() for page in pdf.pages).split())
    sources = "\n".join(cell.source for path in CHAPTERS for cell in read(path).cells)
    captions = re.findall(r"\*\*((?:Figure|Explorer|Playground) \w+\.)", sources)
    assert all(caption in text for caption in captions)
    assert sum(len(page.images.keys()) for page in pdf.pages) >= sum(
        "Playground" not in c for c in captions
    )
    assert "decided by the data" in text and "needs JavaScript" not in text
    assert text.count("Solution.") == sources.count("<summary>Solution")
    assert not re.search(r"\\(frac|tag|mathbf|alpha)", text)
    assert not [secret for secret in lab_secrets() if secret in text]
    assert b"file://" not in (tmp_path / "book.pdf").read_bytes()


def test_a_selection_builds_cleanly_with_binder_links(tmp_path):
    settings = {"CHAPTERS": "3 4", "BOOK_REPOSITORY": "https://github.com/owner/course"}
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    options = [ROOT, "--warningiserror", "--path-output", tmp_path]
    subprocess.run(
        [*command, *options], env=os.environ | settings | {"BOOK_BRANCH": "main"}, check=True
    )
    site = tmp_path / "_build/html"
    for folder in "chapters", "slides":
        assert sorted(path.name[:2] for path in site.glob(f"{folder}/[0-9]*")) == ["03", "04"]
    page = (site / "chapters/04_sequential.html").read_text()
    assert "v2/gh/owner/course/main?urlpath=lab/tree/chapters/04_sequential.ipynb" in page
    assert 'href="03_posterior.html#equation-3-50"' in page
    sheet = (site / "chapters/formulas.html").read_text()
    assert "3.86</p>" in sheet and "equation-3-86" not in sheet
    assert "01_likelihood" not in (site / "chapters/03_posterior.html").read_text()
