"""What an instructor publishes: the PDF, and a selection of chapters."""

import os
import re
import subprocess
import sys

import pytest
from pypdf import PdfReader

from tools.contents import listed_notebooks
from tools.execution import ROOT, read
from tools.labs.source import SOURCE, Lab
from tools.ours import CHAPTERS, LABS
from tools.pdf.printing import SITE, write_pdf


def lab_secrets():
    """The end of each rubric, and the hint for each known mistake."""
    labs = [Lab(SOURCE / name / f"{name}.ipynb") for name in LABS]
    rubrics = [part.rubric[-60:-12] for lab in labs for part in lab.parts if part.rubric]
    return rubrics + [hint for lab in labs for key in lab.keys for hint in key.mistakes]


def test_no_lab_solution_reaches_the_site():
    secrets = lab_secrets()
    for path in SITE.rglob("*"):
        if path.suffix in (".html", ".ipynb", ".md", ".js"):
            text = path.read_text()
            assert not [secret for secret in secrets if secret in text], path


@pytest.fixture(scope="module")
def printed(browser, tmp_path_factory):
    write_pdf(browser, path := tmp_path_factory.mktemp("pdf") / "book.pdf")
    pdf = PdfReader(path)
    return pdf, [" ".join(page.extract_text().split()) for page in pdf.pages], path


def test_the_pdf_is_the_whole_book_and_no_more(printed):
    pdf, sheets, path = printed
    text = " ".join(sheets)
    sources = "\n".join(cell.source for path in listed_notebooks() for cell in read(path).cells)
    captions = re.findall(r"\*\*((?:Figure|Explorer|Playground) \w+\.)", sources)
    assert all(caption in text for caption in captions)
    assert sum(len(page.images.keys()) for page in pdf.pages) >= sum(
        "Playground" not in c for c in captions
    )
    assert "decided by the data" in text and "needs JavaScript" not in text
    assert text.count("Solution.") == sources.count("<summary>Solution")
    asked = len(re.findall(r"^(?:\w+_question|practise)\(", sources, re.M))
    body, _, back = text.partition("is wrong.")
    assert len(re.findall(r"Question \d+", text)) == 2 * asked > 0  # here, and at the back
    assert "Index to PRML" in body and "is right." in back and "other numbers" not in text
    assert not re.search(r"\\(frac|tag|mathbf|alpha)", text)
    assert not [secret for secret in lab_secrets() if secret in text]
    assert b"file://" not in path.read_bytes()
    assert "Lecture plans" not in text and "Which call?" not in text


def test_the_pdfs_page_numbers_lead_to_the_right_pages(printed):
    _, sheets, _ = printed
    for chapter in CHAPTERS:
        title = read(chapter).cells[0].source.splitlines()[0][2:]
        number = int(re.search(rf"{re.escape(title)} ?(\d+)", sheets[1])[1])
        counts = [sheets[number + i].count(title) for i in (-2, -1, 0)]
        assert counts == [0, 2, 1], title  # as a heading, and as the running heading
    index = " ".join(sheet for sheet in sheets if "Index to PRML" in sheet)
    listed = re.findall(r"(3\.\d+) ?p\. (\d+)", index.partition("Figures")[0])
    assert len(listed) > 52
    for tag, number in listed:  # typeset digits come out spaced
        assert f"({tag})" in sheets[int(number) - 1].replace(" ", ""), tag


def test_the_pdfs_index_and_exercises_give_the_right_pages(printed):
    _, sheets, _ = printed
    index = " ".join(sheet for sheet in sheets if "Index to PRML" in sheet)
    figures, _, exercises = index.partition("Figures")[2].partition("Exercises")
    for part, words, count in (figures, "After PRML figure", 17), (exercises, "PRML exercise", 24):
        listed = re.findall(r"(3\.\d+) ?p\. (\d+)", part)
        assert len(listed) == count
        for name, number in listed:
            assert re.search(rf"{words} {name}\b", sheets[int(number) - 1]), name
    text = " ".join(sheets)
    hinted = re.findall(r"(PRML exercise 3\.\d+) ★.*?Hint and solution, ?p\. (\d+)", text)
    answered = re.findall(r"(Question \d+) Answer, ?p\. (\d+)", text)
    assert len(hinted) == 24 and len(answered) == text.count("Answer,") > 20
    for title, number in hinted + answered:
        sheet = sheets[int(number) - 1]
        assert "Hints and solutions" in sheet and re.search(rf"{title}\b", sheet), title


def test_in_the_pdf_a_caption_has_its_picture_and_a_bookmark_its_symbol(printed):
    pdf, sheets, _ = printed
    for page, text in zip(pdf.pages, sheets, strict=True):
        captions = re.findall(r"(?:Figure|Explorer) \d+[a-z]\. [A-Z]", text)
        assert len(page.images.keys()) >= len(captions), captions
    assert "Maximising over \N{GREEK SMALL LETTER ALPHA}" in str(pdf.outline)


def test_a_bad_selection_gets_one_line_and_the_old_site_stays():
    for chapters in "1-4", "3 99":
        done = subprocess.run(
            ["make", "-s", "book", f"CHAPTERS={chapters}"], cwd=ROOT, capture_output=True, text=True
        )
        said = [line for line in done.stderr.splitlines() if not line.startswith("make")]
        assert done.returncode and len(said) == 1 and "there is no chapter" in said[0]
        assert (SITE / "chapters/07_evidence.html").exists()


def test_a_selection_builds_cleanly_with_binder_links(tmp_path):
    settings = {"CHAPTERS": "3 4", "BOOK_REPOSITORY": "https://github.com/owner/course"}
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    options = [ROOT, "--path-output", tmp_path]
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
    assert "only chapters 3 and 4" in page
    for name in "index", "glossary", "notation", "prml_index":
        text = (site / f"chapters/{name}.html").read_text()
        rows = re.findall(r"<tr.*?</tr>", text, re.S)
        assert not [row for row in rows if re.search(r"not in this|chapter [5-9]", row)], name
    assert "conjugate prior" in (site / "chapters/glossary.html").read_text()
    assert "Chapter 7</span> explains how" in (site / "chapters/index.html").read_text()
    assert "07_evidence" not in (site / "docs/instructors.html").read_text()
