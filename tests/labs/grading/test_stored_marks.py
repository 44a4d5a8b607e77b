"""Folders of grades from each release open whole."""

import shutil

import pytest
from classroom import LAB, RIGHT, WRONG, edited, feedback, grade, marks, rewording, to_do, type_in

from tools.execution import ROOT
from tools.labs.grading.course import Course


def stored(tmp_path, version):
    return shutil.copytree(ROOT / f"tests/stored/marks_{version}", tmp_path / "grades")


def test_sheets_of_0_1_are_imported_once_and_left_alone(tmp_path):
    grades = stored(tmp_path, 1)
    before = {path: path.read_bytes() for path in grades.iterdir()}
    grade(grades)
    assert marks(grades) == {"20270001": "1", "ada": "8.5", "bo": "8", "cy": "4"}
    assert "Good, but late." in feedback(grades, "ada") and "group B" not in feedback(grades, "ada")
    with Course(grades) as course:
        assert course.record(LAB, course.find("ada")).private == ["tutor: group B"]

    type_in(grades, "ada", "2")
    grade(grades, {"ada.ipynb": WRONG, "20270001.ipynb": RIGHT})
    assert marks(grades) == {"20270001": "6", "ada": "6", "bo": "8", "cy": "4"}
    assert all(path.read_bytes() == content for path, content in before.items())


def test_a_folder_of_0_2_has_all_that_it_had(tmp_path):
    grades = stored(tmp_path, 2)
    sheet = (grades / "marks.csv").read_bytes()
    grade(grades)
    assert (grades / "marks.csv").read_bytes() == sheet and not list(grades.glob("marks-edited*"))
    for line in [
        "1004: handed in no notebook, only y.pdf",
        "1001: resubmitted after you marked it",
        "1003: posterior: has 0 for now",
        "handed in late: 1002",
    ]:
        assert line in to_do(grades)
    ada, bo = feedback(grades, "1001"), feedback(grades, "1002")
    assert "Say why <math" in ada and "I think <math" in ada and "<strong>all</strong>" in ada
    assert all(text in bo for text in ("Good, but late.", "2.5 out of 2", "adjustment of -2"))
    assert "general_posterior" in (grades / f"records/{LAB}/1003.html").read_text()

    # It kept no files, but it does know which attempt it had marked.
    grade(grades, {"ada_1001_500_x.ipynb": WRONG, "cy_1003_900_x.ipynb": RIGHT})
    assert marks(grades) == {"1001": "9.5", "1002": "6.5", "1003": "8", "1004": ""}
    said = grade(grades, source=edited(tmp_path / "labs", rewording("few sentences", "few words")))
    assert "1002: its files were not kept" in said and marks(grades)["1002"] == "6.5"


def test_a_folder_of_0_3_has_all_that_it_had_and_can_be_marked_again(tmp_path):
    grades = stored(tmp_path, 3)
    grade(grades, source=edited(tmp_path / "labs", rewording("few sentences", "few words")))
    assert marks(grades) == {"1001": "9.5", "1002": "4"}
    assert "Say why." in feedback(grades, "1001") and "adjustment of -1" in feedback(grades, "1002")
    assert "handed in late: 1002" in to_do(grades) and "not kept" not in to_do(grades)


def test_work_that_cannot_be_run_again_follows_new_points_and_keeps_its_zeros(tmp_path):
    def reweight(cells):
        for cell in cells:
            if cell.metadata.get("nbgrader", {}).get("points") == 3:
                cell.metadata.nbgrader.points = 4

    grades = stored(tmp_path, 2)
    grade(grades, source=edited(tmp_path / "labs", reweight))
    # Two parts gain a point. 1001 had both right, and 1003 only one.
    assert [marks(grades)[id] for id in ("1001", "1003")] == ["11.5", "6"]


def test_a_folder_from_a_later_version_is_refused(tmp_path):
    (tmp_path / "course.json").write_text('{"format": 4}')
    with pytest.raises(ValueError, match="newer bayeslr"):
        Course(tmp_path)
