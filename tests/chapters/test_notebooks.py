"""Guards on the notebooks themselves: nbval must really be comparing them."""

import ast
import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest

from tools.contents import listed_notebooks
from tools.execution import ROOT, code_cells, fingerprint, read
from tools.ours import CHAPTERS, LABS

NOTEBOOKS = CHAPTERS + [ROOT / f"labs/source/{lab}/{lab}.ipynb" for lab in LABS]
SEQUENTIAL = ROOT / "chapters/04_sequential.ipynb"


def name(path):
    return path.stem


def test_every_chapter_of_ours_is_in_the_table_of_contents():
    assert not set(CHAPTERS) - set(listed_notebooks()), "add these to _toc.yml"


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name)
def test_outputs_are_stored_so_that_nbval_compares_them(path):
    notebook = read(path)
    cells = code_cells(notebook)
    assert [c.execution_count for c in cells] == list(range(1, len(cells) + 1)), "run make refresh"
    assert any(c.outputs for c in cells) and "widgets" not in notebook.metadata, "run make refresh"
    for cell in cells:
        assert "nbval" not in f"{cell.source}{cell.metadata}".lower(), "no cell may opt out"
        for output in cell.outputs:
            assert set(output.get("data", {})) <= {"text/plain"}, "run make refresh"


@pytest.mark.parametrize("path", CHAPTERS, ids=name)
def test_every_figure_has_alt_text_and_a_caption(path):
    cells, labels = read(path).cells, []
    for cell, following in zip(cells, [*cells[1:], None], strict=True):
        shown = "".join(o.data["text/plain"] for o in cell.get("outputs", []) if "data" in o)
        if kind := re.search("Figure|Explorer|Playground", shown):
            if kind[0] == "Figure":
                assert cell.metadata["mystnb"]["image"]["alt"]
            elif kind[0] == "Explorer":
                assert '"""' in cell.source, "an explorer's docstring is its alt text"
            labels += re.findall(rf"^\*\*{kind[0]} (\w+)\. ", following.source) or ["missing"]
    number = int(path.name[:2])
    assert labels and labels == [f"{number}{letter}" for letter in "abcdefghijklmn"[: len(labels)]]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name)
def test_markdown_reads_in_plain_jupyterlab(path):
    for cell in read(path).cells:
        if cell.cell_type == "markdown":
            assert not re.search(r"```\{|^:::|\{\w+\}`", cell.source, re.M), (
                "MyST shows as raw text"
            )


def test_a_two_percent_error_in_beta_fails_the_sequential_chapter(tmp_path):
    shutil.copytree(ROOT / "bayeslr", tmp_path / "bayeslr")
    shutil.copy(SEQUENTIAL, tmp_path)
    shutil.copy(ROOT / "conftest.py", tmp_path)
    with (tmp_path / "bayeslr/gaussian.py").open("a") as file:
        file.write(
            "\nright = Gaussian.condition\n"
            "Gaussian.condition = lambda self, data, beta: right(self, data, 1.02 * beta)\n"
        )
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", SEQUENTIAL.name],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and "Cell outputs differ" in result.stdout


def test_the_cache_key_follows_code_library_and_data_but_not_prose(tmp_path):
    library, path = tmp_path / "library", tmp_path / "chapters" / "one.ipynb"
    shutil.copytree(ROOT / "bayeslr", library)
    path.parent.mkdir()
    notebook, keys = read(SEQUENTIAL), []

    def record():
        nbformat.write(notebook, path)
        keys.append(fingerprint(path, library))

    record()
    notebook.cells[0].source += " More prose."
    record()
    code_cells(notebook)[0].source += "\n1"
    record()
    for file in library / "teaching/style.py", library / "data/longley.csv", path.parent / "my.csv":
        file.write_text("changed")
        record()
    assert keys[0] == keys[1] and len(set(keys)) == 5


@pytest.mark.parametrize(
    ("pattern", "wanted"),
    [
        (r"\\tag\{3\.(\d+)\}", range(48, 100)),
        (r"After PRML figure 3\.(\d+)", range(1, 18)),
        (r"\*\*PRML exercise 3\.(\d+)", range(1, 25)),
    ],
)
def test_each_of_prmls_numbers_has_exactly_one_home(pattern, wanted):
    text = "\n".join(cell.source for path in CHAPTERS for cell in read(path).cells)
    found = [int(number) for number in re.findall(pattern, text)]
    assert set(wanted) <= set(found) and len(found) == len(set(found))


@pytest.mark.parametrize("path", CHAPTERS, ids=name)
def test_every_exercise_has_a_difficulty_a_hint_and_a_solution(path):
    sources = [cell.source for cell in read(path).cells]
    exercises = [
        s
        for s in sources
        if re.search(r"^\*\*(PRML exercise|Concept question|Coding exercise)", s, re.M)
    ]
    assert sum("**Concept question" in source for source in sources) >= 2
    for source in exercises:
        assert re.search("★.*<summary>Hint<.*<summary>Solution<", source, re.S)


@pytest.mark.parametrize("path", CHAPTERS, ids=name)
def test_every_chapter_has_a_coding_exercise_and_a_harder_question(path):
    cells = read(path).cells
    (coding,) = [i for i, cell in enumerate(cells) if cell.source.startswith("**Coding exercise ★")]
    solution, own = cells[coding + 1 : coding + 3]
    assert "hide-cell" in solution.metadata.tags and len(solution.outputs) > 1
    assert solution.source.startswith("fold_output()") and solution.metadata.jupyter.outputs_hidden
    assert own == code_cells(read(path))[-1], "no code may depend on what the reader writes"
    assert own.source.startswith("# Write your answer") and own.metadata.tags == ["notebook-only"]
    assert any(re.search(r"\*\*Concept question \w ★★", cell.source) for cell in cells)


@pytest.mark.parametrize("path", CHAPTERS, ids=name)
def test_every_chapter_asks_a_question_and_hides_its_answers(path):
    asking = [c for c in code_cells(read(path)) if re.match(r"\w+_question\(|practise\(", c.source)]
    assert any("_question(" in cell.source for cell in asking)
    for cell in asking:
        assert cell.metadata.tags == ["remove-input"] and cell.metadata.jupyter.source_hidden
    assert "Predict, then try" not in path.read_text(encoding="utf-8"), "ask it as a question"


@pytest.mark.parametrize("path", CHAPTERS, ids=name)
def test_a_chapter_is_written_to_be_edited(path):
    notebook = read(path)
    (settings,) = [c for c in notebook.cells if "parameters" in c.metadata.get("tags", [])]
    assert settings.metadata.tags == ["parameters"], "the settings must be visible"
    assert all(type(line.value.value) in (int, float) for line in ast.parse(settings.source).body)
    assert "Run All Cells" in notebook.cells[notebook.cells.index(settings) - 1].source
    for cell in code_cells(notebook):
        asserts = [n for n in ast.walk(ast.parse(cell.source)) if isinstance(n, ast.Assert)]
        assert all(node.msg for node in asserts), "every assert needs a message"
        assert cell.outputs or not asserts, "a check should show what it compared"
