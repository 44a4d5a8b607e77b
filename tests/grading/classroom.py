"""Make students' notebooks from the handouts, and run the marking commands on them."""

import csv
import json
import subprocess
import sys
from functools import cache

from tools.execution import ROOT
from tools.labs import SOURCE, read_labs

LAB = "1_posterior"
ESSAY = "Only the ratio $a<b$ matters."
labs = cache(read_labs)


def work(lab=LAB, edit=None, solved=True, source=SOURCE):
    """A handout with the model's code and an essay of the student's own, as bytes."""
    found = labs(source)[lab]
    notebook, models = found.for_students(), {cell.id: cell for cell in found.source.cells}
    for cell in notebook.cells:
        if solved and cell.metadata.get("nbgrader", {}).get("solution"):
            cell.source = models[cell.id].source if cell.cell_type == "code" else ESSAY
    plain = json.loads(json.dumps(notebook))
    if edit:
        edit(Cells(plain["cells"]))
    return json.dumps(plain).encode()


class Cells:
    def __init__(self, cells):
        self.all = cells

    def __getitem__(self, text):
        return next(cell for cell in self.all if text in cell["source"])

    def replace(self, old, new):
        cell = self[old]
        cell["source"] = cell["source"].replace(old, new)

    def add(self, after, source):
        self.all.insert(self.all.index(self[after]) + 1, {"cell_type": "code", "source": source})


def hand_in(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def command(grades, *words, source=SOURCE):
    start = [sys.executable, "-m", "tools.grading", "--grades", grades, "--source", source]
    return [*map(str, start), *map(str, words)]


def run(grades, *words, source=SOURCE, fails=False, **options):
    done = subprocess.run(
        command(grades, *words, source=source), cwd=ROOT, capture_output=True, text=True, **options
    )
    assert bool(done.returncode) == fails and "Traceback" not in done.stderr, done.stderr
    return done.stdout + done.stderr


def marks(grades, column=LAB):
    with (grades / "marks.csv").open(newline="", encoding="utf-8-sig") as file:
        return {row["id"]: row[column] for row in csv.DictReader(file)}
