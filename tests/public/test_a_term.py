"""A term, played by following docs/course.md: every command and cell is taken from that page."""

import re

import nbformat
from instructor import (
    REPOSITORY,
    answers,
    dead_links,
    edit,
    everything_in,
    lend_packages,
    local_github,
    project,
    shell,
)
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools.execution import ROOT, read

MANUAL = (ROOT / "docs/course.md").read_text()
CORRECTION = "Which weights are still plausible"


def blocks(heading):
    """The fenced blocks under a heading of the manual."""
    section = MANUAL.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    fenced = re.findall(r"(?ms)^( *)```\w+\n(.*?)^ *```", section)
    return [re.sub(f"(?m)^{indent}", "", text) for indent, text in fenced]


def add_a_chapter(private):
    entry, commands = blocks("Add a chapter")
    (private / "chapters/weights.csv").write_text("1,4\n")
    cells = [
        new_markdown_cell(
            "# 20. Weights\n\nSee [3](03_posterior.ipynb) and [7](07_evidence.ipynb)."
        ),
        new_code_cell("import numpy as np\n\nprint(np.loadtxt('weights.csv', delimiter=','))"),
        new_code_cell("%timeit -n 9 -r 2 1 + 1", metadata={"tags": ["nbval-ignore-output"]}),
        new_code_cell("np.log(np.zeros(1))", metadata={"tags": ["nbval-ignore-output"]}),
    ]
    nbformat.write(new_notebook(cells=cells), private / "chapters/20_weights.ipynb")
    edit(private / "_toc.yml", "19_your_own_data\n", f"19_your_own_data\n{entry}")
    shell(private, f"git add chapters/weights.csv\n{commands}")


def write_a_lab(private):
    copy, model, check, commands = blocks("Write a lab")
    shell(private, copy)
    lab = read(path := private / "labs/source/7_weights/7_weights.ipynb")
    title, setup, prompt, answer, question, *_, asked, rubric = lab.cells
    title.source, prompt.source = "# Lab 7. Weights", "## 1. A weighted mean"
    answer.source, question.source = model, check
    question.metadata.nbgrader.update(points=8, grade_id="weighted_mean")
    asked.source, rubric.source = "Why precisions?", "They add, and variances do not (2 points)."
    lab.cells = [title, setup, prompt, answer, question, asked, rubric]
    nbformat.write(lab, path)
    shell(private, commands)


def test_a_term(tmp_path):
    upstream = project(tmp_path / "upstream")
    private, course, github = tmp_path / "private", tmp_path / "course", tmp_path / "github"
    shell(tmp_path, "git init -q --bare -b main github")
    shell(tmp_path, blocks("Start")[0].replace("UPSTREAM", str(upstream)))
    lend_packages(private)
    shell(private, blocks("Publish")[0], **local_github(github))
    options = 'CHAPTERS="1 3 4" LABS="1_posterior"'
    shell(private, f"make public TO=../selection REPOSITORY={REPOSITORY} {options}")

    write_a_lab(private)
    add_a_chapter(private)  # its steps include make test, which no house style may stop
    edit(upstream / "chapters/03_posterior.ipynb", "Which weights remain plausible", CORRECTION)
    shell(upstream, "git commit -qam 'Correct chapter 3'")
    update, take_corrections = blocks("Update")
    shell(private, take_corrections)
    shell(private, update, **local_github(github))
    shell(private, 'make public TO=../selection CHAPTERS="1 3 4 20" LABS="1_posterior 7_weights"')

    # What GitHub does: clone what was pushed, and run the checks that the workflow names.
    shell(tmp_path, "git clone -q github whole; git clone -q selection part")
    secrets = answers(private)
    assert len(secrets) > 25 and all(secret in everything_in(private) for secret in secrets)
    whole = [len(list(private.glob(files))) for files in ("chapters/[0-9]*", "labs/source/*")]
    for name, chapters, labs in ("whole", *whole), ("part", 4, 2):
        clone, site = tmp_path / name, tmp_path / name / "_build/html"
        lend_packages(clone)
        assert "- run: .ci/run" in (clone / ".github/workflows/book.yml").read_text()
        assert " passed" in shell(clone, ".ci/run")
        assert shell(clone, "git rev-list --count HEAD; git status --porcelain") == "2\n"
        assert dead_links(site, clone) == [] and not (clone / "docs/instructors.md").exists()
        assert len(list(site.glob("chapters/[0-9]*"))) == chapters
        assert CORRECTION in (site / "chapters/03_posterior.html").read_text()
        for page, count in ("chapters/20_weights", 1), ("docs/students", labs):
            html = (site / f"{page}.html").read_text()
            assert html.count("mybinder.org/v2/gh/OWNER/NAME/main") == count
            assert html.count("colab.research.google.com/github/OWNER/NAME/blob/main") == count
        built = "".join(path.read_text() for path in site.rglob("*.html"))
        for text in built, everything_in(clone), everything_in(course):
            assert [secret for secret in secrets if secret in text] == []
