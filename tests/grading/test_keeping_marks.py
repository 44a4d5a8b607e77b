"""Nothing that happens later may lose a mark that a person typed."""

import os
import shutil

import nbformat
from classroom import ESSAY, LAB, hand_in, marks, run, work
from nbformat.v4 import new_code_cell, new_markdown_cell

from tools.execution import ROOT, read
from tools.grading.gradebook import Course
from tools.labs import SOURCE

WRONG = work(edit=lambda cells: cells.replace("return beta * S", "return S"))


def type_mark(grades, student, mark):
    with Course(grades).book as book:
        book.find_grade("posterior_explanation", LAB, LAB, student).manual_score = mark
        book.db.commit()


def copy_lab(folder, name, edit):
    notebook = read(SOURCE / LAB / f"{LAB}.ipynb")
    edit(notebook.cells)
    (folder / name).mkdir(parents=True)
    nbformat.write(notebook, folder / name / f"{name}.ipynb")
    return folder


def test_through_reruns_resubmissions_penalties_and_reweighting(tmp_path):
    grades = tmp_path / "grades"
    first = hand_in(tmp_path / "first", {"a_1001_500_x.ipynb": WRONG, "b_1002_501_x.ipynb": WRONG})
    run(grades, "grades", first)
    type_mark(grades, "1001", 1.5)
    said = run(grades, "grades", hand_in(tmp_path / "late", {"a_LATE_1001_600_x.ipynb": work()}))
    assert marks(grades) == {"1001": "9.5", "1002": "5"} and "1001: resubmitted after" in said

    (grades / "marks.csv").write_text("my own sums")
    assert "had been edited" in run(grades, "adjust", "--", LAB, "1001", "-2")
    assert [path.read_text() for path in grades.glob("marks-edited*")] == ["my own sums"]
    assert "kept a later attempt" in run(grades, "grades", first)
    assert marks(grades)["1001"] == "7.5"

    def reweight(cells):
        for cell in cells:
            if cell.metadata.get("nbgrader", {}).get("points") == 2:
                cell.metadata.nbgrader.points = 1

    said = run(grades, "grades", source=copy_lab(tmp_path / "source", LAB, reweight))
    assert marks(grades) == {"1001": "6.5", "1002": "4"}
    assert "was out of 2 when you marked it" in said and "has 1.5 out of 1" in said
    type_mark(grades, "1001", 1)
    assert "1001:" not in run(grades, "grades", source=tmp_path / "source")


def test_a_roster_that_comes_later_gives_moodles_names_their_ids(tmp_path):
    grades = tmp_path / "grades"
    run(
        grades,
        "grades",
        hand_in(tmp_path / "one", {"Ada L_71_assignsubmission_file/a.ipynb": WRONG}),
    )
    hand_in(tmp_path, {"roster.csv": b"name,id\nAda L,007\n"})
    second = hand_in(
        tmp_path / "two", {"Ada L_95_assignsubmission_file/a.ipynb": work("3_evidence")}
    )
    run(grades, "grades", second, "--roster", tmp_path / "roster.csv")
    assert (marks(grades), marks(grades, "3_evidence")) == ({"007": "5"}, {"007": "8"})


def test_sheets_of_the_first_release_are_imported_once_and_left_alone(tmp_path):
    grades = shutil.copytree(ROOT / "tests/stored/marks_1", tmp_path / "grades")
    before = {path: path.read_bytes() for path in grades.iterdir()}
    run(grades, "grades")
    assert marks(grades) == {"20270001": "1", "ada": "8.5", "bo": "8", "cy": "4"}
    assert "Good, but late." in (grades / f"feedback/{LAB}/ada.html").read_text()
    assert "group B" not in (grades / f"feedback/{LAB}/ada.html").read_text()
    assert "group B" in (grades / f"autograded/ada/{LAB}/{LAB}.ipynb").read_text()

    type_mark(grades, "ada", 2)
    run(grades, "grades", hand_in(tmp_path / "in", {"ada.ipynb": WRONG, "20270001.ipynb": work()}))
    assert marks(grades) == {"20270001": "6", "ada": "6", "bo": "8", "cy": "4"}
    assert all(path.read_bytes() == content for path, content in before.items())


def test_a_private_lab_copied_from_another_with_every_kind_of_part(tmp_path):
    def rewrite(cells):
        cells[0].source = "# A private lab"
        for cell in cells:
            cell.source = cell.source.replace("design_matrix", "bumps_of")
        answered = {"solution": True, "grade": True}
        for name, make, text, role in [
            ("second", new_markdown_cell, "A second model answer.", answered),
            ("plot", new_code_cell, "print('a model plot')", answered),
            ("style", new_markdown_cell, "Be tidy.", {"task": True}),
        ]:
            cells.append(new_markdown_cell(f"Now for the part called {name}."))
            cells.append(make(text, metadata={"nbgrader": {"grade_id": name, "points": 1} | role}))

    source = copy_lab(copy_lab(tmp_path / "source", LAB, list), "7_private", rewrite)

    def answer(cells):
        cells.all[-5]["source"] = "My second answer."

    files = {"ada/a.ipynb": work("7_private", answer, source=source), "ada/b.ipynb": WRONG}
    files["bo.ipynb"] = WRONG
    run(tmp_path / "grades", "grades", hand_in(tmp_path / "in", files), source=source)
    assert [marks(tmp_path / "grades", lab)["ada"] for lab in (LAB, "7_private")] == ["5", "8"]
    page = (tmp_path / "grades/feedback/7_private/ada.html").read_text()
    assert "8 out of 13" in page and page.count("not marked yet") == 4
    assert page.count("My second answer.") == page.count(ESSAY[:14]) == 1


def test_without_bubblewrap_it_stops_unless_told_otherwise(tmp_path):
    folder, bare = hand_in(tmp_path / "in", {"ada.ipynb": work()}), os.environ | {"PATH": ""}
    said = run(tmp_path / "grades", "grades", folder, env=bare, fails=True)
    assert "apt install bubblewrap" in said and "SANDBOX=no" in said
    run(tmp_path / "grades", "grades", folder, "--no-sandbox", env=bare)
    assert marks(tmp_path / "grades") == {"ada": "8"}
