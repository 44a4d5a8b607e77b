"""Run the students' notebooks with Colab's versions of the packages, from an empty folder.

This is Colab's back end only, with an empty module in place of google.colab. COLAB_PYTHON may name
an interpreter of Colab's version; otherwise it is the one that runs the tests.
"""

import json
import os
import sys
from pathlib import Path

import pytest
from instructor import REPOSITORY, local_github, project, shell
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from tools import ours
from tools.execution import code_cells, in_parallel, read
from tools.labs.source import SOURCE

PINS = Path(__file__).with_name("colab-pins.txt")
PRETEND = "import sys, types; sys.modules['google.colab'] = types.ModuleType('google.colab')"
MOVE_A_SLIDER = """
import gc
from bayeslr.teaching.explorer import Explorer
for explorer in [thing for thing in gc.get_objects() if type(thing) is Explorer]:
    before, slider = explorer.image.value, explorer.sliders[0]
    slider.value = 0 if slider.value else 1
    print(explorer.image.value != before)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    private = project(tmp_path_factory.mktemp("colab") / "private")
    for folder in "chapters", "labs/source/1_posterior":
        (private / folder / "my data.csv").write_text("1,2\n")
    shell(private, f"git add -A; make public TO=../course REPOSITORY={REPOSITORY}")
    return private.with_name("course")


@pytest.fixture(scope="module")
def colab(course):
    """A folder with Colab's packages, and a kernel that uses them."""
    folder, python = course.parent, os.environ.get("COLAB_PYTHON", sys.executable)
    shell(folder, f"'{python}' -m venv venv; venv/bin/pip install -q -r '{PINS}'")
    command = [str(folder / "venv/bin/python"), "-m", "ipykernel", "-f", "{connection_file}"]
    (folder / "kernels/colab").mkdir(parents=True)
    spec = {"argv": [*command, "-c", PRETEND], "display_name": "Colab", "language": "python"}
    (folder / "kernels/colab/kernel.json").write_text(json.dumps(spec))
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        for name, value in (local_github(course) | {"JUPYTER_PATH": str(folder)}).items():
            patch.setenv(name, value)
        yield folder


def printed(notebook):
    return "".join(o.get("text", "") for cell in code_cells(notebook) for o in cell.outputs)


def run(colab, notebook, name):
    (folder := colab / "content" / name).mkdir(parents=True, exist_ok=True)
    client = NotebookClient(notebook, kernel_name="colab", resources={"metadata": {"path": folder}})
    return client.execute(env=os.environ | {"HOME": str(colab / "home")})


def solved(handout):
    answers = {cell.id: cell.source for cell in read(SOURCE / handout.stem / handout.name).cells}
    notebook = read(handout)
    for cell in notebook.cells:
        if cell.metadata.get("nbgrader", {}).get("solution"):
            cell.source = answers[cell.id]
    return notebook


def test_every_notebook_installs_the_library_replaces_nothing_and_runs(course, colab):
    (colab / "home").mkdir()
    packages = "venv/bin/pip list --format=freeze"
    before = set(shell(colab, packages).split())
    handouts = [course / f"labs/release/{name}/{name}.ipynb" for name in ours.LABS]
    chapters = [course / "chapters" / path.name for path in ours.CHAPTERS]

    for path in handouts[0], chapters[4]:
        notebook, data = read(path), colab / "content" / path.stem / "my data.csv"
        notebook.cells = code_cells(notebook)[:2]
        run(colab, notebook, path.stem)
        assert data.read_text() == "1,2\n"
    data.write_text("The student's own.")
    assert "ERROR" not in printed(run(colab, notebook, path.stem))
    assert data.read_text() == "The student's own."
    added = set(shell(colab, packages).split()) ^ before
    assert [line.partition("==")[0] for line in added] == ["bayeslr"]
    # Nor would pip replace anything if it were asked for our extras.
    asked = shell(colab, f"venv/bin/pip install --dry-run '{course}[sklearn,teaching]'")
    assert len(asked.rpartition("Would install")[2].split()) == 1

    def check(path):
        notebook = solved(path) if path in handouts else read(path)
        stored = printed(read(SOURCE / path.stem / path.name) if path in handouts else notebook)
        install = code_cells(notebook)[0]
        assert f"git+{REPOSITORY}@main" in install.source
        install.source = ""  # it has been run above, and takes seconds
        sliders = sum("\nexplore(" in cell.source for cell in code_cells(notebook))
        notebook.cells.append(new_code_cell(MOVE_A_SLIDER))
        assert printed(run(colab, notebook, path.stem)) == stored + "True\n" * sliders, path.name

    in_parallel(check, handouts + chapters)
