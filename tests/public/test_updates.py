"""`make public` leaks nothing and loses nothing, whatever state the two folders are in."""

import json
import shutil

import pytest
from instructor import REPOSITORY, edit, everything_in, local_github, project, shell

from tools.execution import ROOT
from tools.public.record import RECORD, read_record

GLOSSARY, NOTATION = "chapters/glossary.md", "chapters/notation.md"
FIRST = f"make public TO=../course REPOSITORY={REPOSITORY} LABS=1_posterior"
AGAIN = "make public TO=../course"
CONFLICT = f"""git switch -qc other; echo A >> {GLOSSARY}; git commit -qam A
git switch -q main; echo B >> {GLOSSARY}; git commit -qam B; ! git merge other"""


@pytest.fixture
def private(tmp_path):
    return project(tmp_path / "private")


@pytest.fixture
def course(private):
    shell(private, FIRST)
    return private.with_name("course")


def append(path, text):
    path.write_text(path.read_text() + text)


def state(folder):
    return shell(folder, "git log --oneline; git status --porcelain; git diff")


def test_choices_are_remembered_and_an_update_with_no_news_changes_nothing(private, course):
    before = state(course)
    assert "up to date" in shell(private, AGAIN) and state(course) == before
    said = shell(private, f"{AGAIN} LABS=2_sequential CHAPTERS=3; {AGAIN}")
    assert said.count("new to the students: labs/release/2_") == said.count("new to") == 1
    assert shell(course, "git ls-files labs") == "labs/release/2_sequential/2_sequential.ipynb\n"
    assert not (course / "labs/release/1_posterior/1_posterior.ipynb").exists()
    pages = 'python -c "from tools.contents import pages; print(*pages())"'
    assert "03_posterior" in (built := shell(course, pages)) and "04_sequential" not in built
    shell(private, f"{AGAIN} CHAPTERS=all LABS=none")
    assert "04_sequential" in shell(course, pages) and not shell(course, "git ls-files labs")


@pytest.mark.parametrize("then", ["true", "git add -A", "git add -A; git commit -qm Edit"])
def test_an_edit_is_kept_and_a_clash_stops_everything(private, course, then):
    append(course / GLOSSARY, "Theirs.\n")
    (course / "notes.txt").write_text("Mine.\n")
    shell(course, then)
    append(private / NOTATION, "First.\n")
    assert f"kept the edit to {GLOSSARY}" in shell(private, AGAIN)
    assert shell(course, "git show --name-only --format=").split() == ["_published.json", NOTATION]

    before = state(course)
    for name in GLOSSARY, NOTATION:
        append(private / name, "Second.\n")
    said = shell(private, AGAIN, fails=True)
    assert GLOSSARY in said and NOTATION not in said and state(course) == before
    assert (course / GLOSSARY).read_text().endswith("Theirs.\n")

    shell(private, f"{AGAIN} DISCARD=yes")
    assert shell(course, f"git show HEAD:{GLOSSARY}") == (private / GLOSSARY).read_text()
    assert (course / "notes.txt").read_text() == "Mine.\n"


def test_a_new_file_or_a_removal_does_not_overwrite_work_either(private, course):
    worked, own = "labs/release/1_posterior/1_posterior.ipynb", "docs/map.svg"
    append(course / worked, " ")
    (course / own).write_text("Theirs.")
    (private / own).write_text("Ours.")
    said = shell(private, f"git add {own}; {AGAIN} LABS=none", fails=True)
    assert worked in said and own in said and (course / worked).exists()


def test_only_what_is_asked_for_is_published(private):
    tracked = "class.csv", "exams/final.md", "docs/marks.md", "slides/21_x.md", "labs/grades/a.csv"
    untracked = "chapters/marks.csv", "labs/source/1_posterior/notes.txt"
    for name in *tracked, *untracked, "chapters/21_x.ipynb":
        (private / name).parent.mkdir(exist_ok=True)
        (private / name).write_text("Not for students.")
    append(private / "_public.txt", "labs/\ntests\n")
    said = shell(private, f"git add -f {' '.join(tracked)} chapters/21_x.ipynb; {FIRST}")
    assert all(f"left out {name}" in said for name in untracked)
    published = everything_in(private.with_name("course"))
    assert "Not for students." not in published and "marks_1" not in published


@pytest.mark.parametrize(
    ("before", "options", "cause"),
    [
        ("", "REPOSITORY=https://me:token@github.com/a/b", "must be on GitHub"),
        ("", "REPOSITORY=", "git clone it"),
        (CONFLICT, "", "glossary.md: has a merge conflict"),
        ("", "TO=inside", "must be apart"),
        ("", "LABS=1", "no lab 1; give LABS from 1_posterior"),
        ("", "CHAPTERS=99", "no chapter '99'"),
        ("mkdir ../course; touch ../course/thesis.tex", "", "did not make this"),
        ("git clone -q --no-checkout . ../course", "", "history holds private files"),
        ("git rm -q --cached chapters/glossary.md", "", "glossary.md: git does not track"),
        (
            "cd labs/source/1*; cp *.ipynb saved.html; git add .",
            "",
            "source/1_posterior/saved.html: has 'BEGIN",
        ),
        ("cp labs/source/1*/*.ipynb chapters/03_posterior.ipynb", "", "03_posterior.ipynb: has"),
        ("cd labs/source/1*; cp *.ipynb Copy1.ipynb", "", "Copy1.ipynb: name a lab's notebook"),
    ],
)
def test_a_mistake_gets_one_line_and_publishes_nothing(private, before, options, cause):
    shell(private, before)
    said = shell(private, f"{FIRST} {options}", fails=True)
    assert cause in said and said.count("\n") == 1 and "token" not in said
    assert not (private.with_name("course") / "chapters").exists()


@pytest.mark.parametrize("pushed_before", [False, True])
def test_a_slip_that_is_mended_before_the_push_is_not_in_the_history(
    private, course, pushed_before
):
    github, rubric = course.with_name("github"), "labs/source/1_posterior/rubric.md"
    shell(course, "git init -q --bare ../github")
    push = "git -C ../course push -q origin main"  # refused, if a pushed commit was rewritten
    if pushed_before:
        shell(private, push, **local_github(github))
        append(course / NOTATION, "An edit.\n")
        shell(course, "git commit -qam 'By a person'")
        append(private / GLOSSARY, "A secret.\n")
    (private / rubric).write_text("A secret.")
    shell(private, f"git add {rubric}; {AGAIN}; git checkout {GLOSSARY}; {AGAIN}")
    shell(private, f"git rm -qf {rubric}; {AGAIN}; {push}", **local_github(github))
    assert "A secret." not in everything_in(github) and not shell(course, "git status --porcelain")
    assert ("By a person" in everything_in(github)) == pushed_before


def test_a_picture_that_a_page_needs_and_will_lack_is_named(private):
    (private / "figures").mkdir()
    (private / "figures/a.svg").write_text("<svg/>")
    (private / "chapters/20_mine.md").write_text("# Mine\n\n![](../figures/a.svg)\n")
    edit(
        private / "_toc.yml",
        "19_your_own_data\n",
        "19_your_own_data\n      - file: chapters/20_mine\n",
    )
    assert "left out figures/a.svg, which chapters/20_mine.md" in shell(
        private, f"git add .; {FIRST}"
    )
    append(private / "_public.txt", "figures\n")
    assert "new to the students: figures/a.svg" in shell(private, AGAIN)
    shell(private, f"{AGAIN} LAB=2_sequential", fails=True)


def test_a_copy_into_which_the_private_one_was_pulled_is_refused(private, course):
    shell(course, "git pull -q --no-rebase --allow-unrelated-histories -s ours ../private main")
    assert "Do not push" in shell(private, AGAIN, fails=True)


def test_a_fresh_clone_of_the_copy_can_be_updated_even_with_windows_line_ends(private, course):
    shell(course.parent, "git clone -q -c core.autocrlf=true course again")
    shutil.rmtree(course)
    edit(private / GLOSSARY, "active learning", "actively learning")
    assert "kept" not in shell(private, "make public TO=../again")
    assert "actively" in shell(course.with_name("again"), f"git show HEAD:{GLOSSARY}")


def test_a_record_of_version_1_is_read_whole(tmp_path):
    stored = shutil.copy(ROOT / "tests/stored/published_1.json", tmp_path / RECORD)
    record = read_record(tmp_path)
    assert (record.repository, record.chapters, record.labs) == (REPOSITORY, "1 3 4", "none")
    assert record.files == json.loads(stored.read_text())["files"] != {}


def test_colab_folds_every_question(course):
    cells = json.loads((course / "chapters/03_posterior.ipynb").read_text())["cells"]
    asking = [cell for cell in cells if "right_answer(" in "".join(cell["source"])]
    assert asking
    for cell in asking:
        assert cell["metadata"]["cellView"] == "form" and cell["source"][0].startswith("# @title ")
