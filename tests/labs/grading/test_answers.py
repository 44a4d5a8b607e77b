"""Which lab a notebook is, and where its written answer is, however it has been handled."""

from pathlib import PurePosixPath

import pytest
from classroom import ESSAY, LAB, edited, grade, labs, marks, rewording, work

from tools import ours
from tools.labs.grading.notebooks import is_blank, is_lab, read_notebook, written_answers
from tools.public.launch import for_colab

PROMPT = "Why is the mean the same"


def read(content):
    return read_notebook(PurePosixPath("a.ipynb"), content)


def labs_of(content):
    return [name for name, lab in labs().items() if is_lab(read(content), lab, labs().values())]


@pytest.mark.parametrize("path", ours.CHAPTERS, ids=lambda path: path.stem)
def test_no_chapter_passes_for_a_lab(path):
    assert labs_of(path.read_bytes()) == []


@pytest.mark.parametrize("name", ours.LABS)
def test_a_lab_is_itself_and_no_other(name):
    def only_the_functions(cells):
        cells.all[:] = [cell for cell in cells.all if cell["source"].startswith("def ")]

    for content in work(name), work(name, solved=False), work(name, only_the_functions):
        assert labs_of(content) == [name]
    assert is_blank(read(work(name, solved=False)), labs()[name])


def prompt_deleted(cells):
    cells.all.remove(cells[PROMPT])


def inline(cells):
    cells.replace(ESSAY, "YOUR ANSWER HERE")
    cells[PROMPT]["source"] += " " + ESSAY


def below(cells):
    cells.replace(ESSAY, "YOUR ANSWER HERE")
    cells.all.append({"cell_type": "markdown", "source": ESSAY})


@pytest.mark.parametrize("edit", [None, prompt_deleted, inline, below])
@pytest.mark.parametrize("keeps_ids", [True, False])
@pytest.mark.parametrize("reworded", [False, True])
def test_the_written_answer_is_found(tmp_path, edit, keeps_ids, reworded):
    def handle(cells):
        if edit:
            edit(cells)
        for cell in [] if keeps_ids else cells.all:
            cell.pop("id", None)

    lab = labs()[LAB]
    if reworded:
        lab = labs(edited(tmp_path / "labs", rewording("a few sentences", "two sentences")))[LAB]
    (answer,) = written_answers(read(work(edit=handle)), lab)["posterior_explanation"]
    assert answer.text == ESSAY


def test_the_cell_that_installs_on_colab_is_not_the_students_work(tmp_path):
    def published(content):
        return for_colab(content, PurePosixPath("a/b.ipynb"), ["my.csv"], "https://example.org/a")

    assert is_blank(read(published(work(solved=False))), labs()[LAB])
    grade(grades := tmp_path / "grades", {"ada.ipynb": published(work()), "bo.ipynb": work()})
    assert marks(grades) == {"ada": "8", "bo": "8"}
    ada, bo = ((grades / f"records/{LAB}/{name}.html").read_text() for name in ("ada", "bo"))
    assert ada.count("<pre") == bo.count("<pre") + 1  # its code is shown, and it printed nothing
