"""Each learning system's layout gives one student each. The layouts are imitations."""

import io
import os
import zipfile

import pytest
from classroom import LAB, hand_in, labs, work

from tools.grading import downloads
from tools.grading.downloads import read_download
from tools.grading.notebooks import sort_notebooks

RIGHT, BLANK = work(), work(solved=False)
LATER = work(edit=lambda cells: cells.add("# Lab 1", "later = True"))
SECOND = work("2_sequential")
STAMP = "Lab_1_a_b1_attempt_2027-01-0{}-10-00-00"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


LAYOUTS = {
    "Canvas": (
        {
            "alphaa_1001_9999_1_posterior.ipynb": RIGHT,
            "alphaa_1001_50002_working.pdf": b"%PDF",
            "alphaa_LATE_1001_50077_1_posterior-1.ipynb": LATER,
            "alphaa_LATE_1001_50078_1_posterior.ipynb": BLANK,
            "van_der_beta_1002_50003_lab.ipynb": RIGHT,
        },
        {"1001": ("alphaa", LATER), "1002": ("van_der_beta", RIGHT)},
    ),
    "Moodle": (
        {
            "Alpha A_7001_assignsubmission_file/1_posterior.ipynb": RIGHT,
            "Alpha A_7001_assignsubmission_onlinetext/onlinetext.html": b"<p>hi</p>",
            "Delta D_7004_assignsubmission_file_1_posterior.ipynb.txt": LATER,
        },
        {"Alpha A": ("Alpha A", RIGHT), "Delta D": ("Delta D", LATER)},
    ),
    "Moodle namesakes": (
        {f"Li Wei_{seat}_assignsubmission_file_/a.ipynb": RIGHT for seat in (1, 2)},
        {"Li Wei #1": ("", RIGHT), "Li Wei #2": ("", RIGHT)},
    ),
    "Blackboard": (
        {f"{STAMP.format(day)}.txt": b"Name: Ada B (a_b1)\r\nAssignment: Lab 1" for day in (1, 2)}
        | {f"{STAMP.format(1)}_lab.ipynb": RIGHT, f"{STAMP.format(2)}_lab.ipynb": LATER},
        {"a_b1": ("Ada B", LATER)},
    ),
    "GitHub Classroom": (
        {
            "lab-1-submissions/lab-1-user-one/1_posterior.ipynb": RIGHT,
            "lab-1-submissions/lab-1-user-one/.ipynb_checkpoints/1_posterior.ipynb": LATER,
            "lab-1-submissions/lab-1-two/work/1_posterior.ipynb": LATER,
        },
        {"user-one": ("", RIGHT), "two": ("", LATER)},
    ),
    "plain, in a folder": (
        {
            "class/007.ipynb": RIGHT,
            "class/j.doe.ipynb": RIGHT,
            "class/ada/2.ipynb": SECOND,
            "class/ada/1.ipynb": LATER,
            "class/bo.zip": zipped({"bo/x.ipynb": RIGHT}),
            "__MACOSX/class/._007.ipynb": b"",
        },
        {"007": ("", RIGHT), "j.doe": ("", RIGHT), "ada": ("", LATER), "bo": ("", RIGHT)},
    ),
    "one late student": (
        {"ada/1_posterior.ipynb": BLANK, "ada/1_posterior-Copy1.ipynb": RIGHT},
        {"ada": ("", RIGHT)},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("as_zip", [False, True])
def test_one_student_each_with_the_latest_attempt(tmp_path, layout, as_zip):
    files, expected = LAYOUTS[layout]
    path = (
        hand_in(tmp_path, {"all.zip": zipped(files)}) / "all.zip"
        if as_zip
        else hand_in(tmp_path, files)
    )
    found = {}
    for student in read_download(path, labs()):
        notebooks, troubles = sort_notebooks(student, labs())
        (chosen,) = notebooks[LAB]
        found[student.id] = student.name, chosen.upload.content
        assert not troubles
    assert found == expected


def test_a_lone_folder_of_a_few_notebooks_is_put_to_a_person(tmp_path):
    drafts = {"ada/mine.ipynb": RIGHT, "ada/Untitled.ipynb": RIGHT}
    students = read_download(hand_in(tmp_path / "few", drafts), labs())
    assert ["as ada.ipynb" in student.notes[0] for student in students] == [True, True]
    for name, others in ("two", ["bo/a.ipynb"]), ("class", [f"ada/{n}.ipynb" for n in "xyz"]):
        files = hand_in(tmp_path / name, drafts | dict.fromkeys(others, RIGHT))
        assert not any(student.notes for student in read_download(files, labs()))


def test_a_name_in_another_encoding_is_still_a_student(tmp_path):
    hand_in(
        tmp_path, {os.fsdecode(f"{name}.ipynb".encode("cp932")): RIGHT for name in ("山田", "田中")}
    )
    assert len({student.id.encode() for student in read_download(tmp_path, labs())}) == 2


def test_what_cannot_be_read_is_named(tmp_path):
    files = {
        "a.ipynb": RIGHT[:900],
        "b.pdf": b"%PDF",
        "c.ipynb": b'{"cells": []}',
        "d.ipynb": b"[1]",
    }
    said = [
        sort_notebooks(s, labs())[1][0] for s in read_download(hand_in(tmp_path, files), labs())
    ]
    for words, trouble in zip(
        ["damaged", "only b.pdf", "any one of the labs", "damaged"], said, strict=True
    ):
        assert words in trouble


def test_links_and_paths_cannot_lead_out_of_the_download(tmp_path):
    hand_in(tmp_path, {"secret.ipynb": RIGHT, "in/ada/a.ipynb": RIGHT})
    (tmp_path / "in/ada/b.ipynb").symlink_to(tmp_path / "secret.ipynb")
    hand_in(tmp_path, {"in/bo.zip": zipped({"../../escape.py": b"", "b.ipynb": RIGHT})})
    paths = [
        str(u.path) for student in read_download(tmp_path / "in", labs()) for u in student.uploads
    ]
    assert paths == ["a.ipynb", "b.ipynb"]


def test_an_archive_past_the_limit_is_refused_unopened(tmp_path, monkeypatch):
    hand_in(tmp_path, {"big.zip": zipped({"a.ipynb": bytes(3_000_000)})})
    monkeypatch.setattr(downloads, "MAX_BYTES", 2_000_000)
    monkeypatch.delattr(zipfile.ZipFile, "read")
    with pytest.raises(ValueError, match="the limit is 20,000 files and 2 MB"):
        read_download(tmp_path / "big.zip", labs())
