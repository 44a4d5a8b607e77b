"""Run a student's notebook under bubblewrap, where it can reach nothing of the instructor's."""

import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import matplotlib.font_manager

import bayeslr
from bayeslr.teaching.labs.questions import Verdict

from ... import advice
from ..source import Lab, Part
from .archives import Files
from .notebooks import Cell, Notebook

RUNNER = Path(__file__).with_name("runner.py")
LIBRARY = Path(bayeslr.__file__).parent

START_UP_SECONDS, SLOW_CELLS = 30, 8
"""A whole notebook may take the time to start, and that of this many cells which all time out."""

NO_SANDBOX = """Student code runs under bubblewrap, which {trouble}.
{remedy}
To go without, in a throwaway machine or account only, add SANDBOX=no. The students' code can then
read or change any file that you can."""


@dataclass
class Run:
    verdicts: dict[str, Verdict]  # by the name of the part
    outputs: dict[int, tuple[str, list[str]]] = field(default_factory=dict)  # by code cell
    finished: bool = False
    complaint: str = ""  # the end of its standard error


class Sandbox:
    """Runs notebooks against one lab. Without `isolated`, they have the instructor's rights."""

    def __init__(self, lab: Lab, seconds: int, isolated: bool) -> None:
        self.lab, self.seconds, self._isolated = lab, seconds, isolated
        self._stopped = threading.Event()

    def require_working(self) -> None:
        """Run the model answers as a student's would be, so that our fault is never their zero."""
        if self._isolated and not shutil.which("bwrap"):
            remedy = advice.for_sandbox(installed=False)
            raise SystemExit(NO_SANDBOX.format(trouble="is not installed", remedy=remedy))
        cells = [Cell(True, text, {}) for text in self.lab.model_notebook()]
        run = self.run(Notebook(PurePosixPath("model.ipynb"), cells, []), {})
        if not run.outputs and self._isolated:
            trouble, remedy = f"failed here ({run.complaint})", advice.for_sandbox(installed=True)
            raise SystemExit(NO_SANDBOX.format(trouble=trouble, remedy=remedy))
        if wrong := [verdict.message for verdict in run.verdicts.values() if not verdict.right]:
            printed = " ".join(text for text, _ in run.outputs.values()).strip()[:300]
            raise ValueError(
                f"the model answers to {self.lab.name} fail when they are run as a student's are, "
                f"so nothing was marked: {wrong[0]} {printed or run.complaint}"
            )

    def stop(self) -> None:
        """End every run that is going on."""
        self._stopped.set()

    def run(self, notebook: Notebook, beside: Files, models: Sequence[Part] = ()) -> Run:
        """Run a notebook, and then the model answers to `models`. Judge the results out here."""
        with tempfile.TemporaryDirectory() as scratch:
            given = Path(scratch, "given")
            home = Path("/tmp/home") if self._isolated else Path(scratch, "home")
            cells = [cell.text for cell in notebook.cells if cell.code]
            self._lay_out(given, notebook.path, beside, cells + [part.model for part in models])
            command = [sys.executable, str(RUNNER), str(given), str(home)]
            settings = {
                "HOME": str(home),
                "MPLCONFIGDIR": str(home / "plots"),
                "OMP_NUM_THREADS": "1",
                "PATH": "/usr/local/bin:/usr/bin:/bin",
                "PYTHONPATH": str(LIBRARY.parent),  # the very library that made the keys
                "LANG": "C.UTF-8",
            }
            report, errors = Path(scratch, "report"), Path(scratch, "errors")
            with report.open("w") as out, errors.open("w") as err:
                process = subprocess.Popen(
                    [*_walls(RUNNER, given), *command] if self._isolated else command,
                    env=settings,
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=err,
                    start_new_session=True,  # or Ctrl+C would reach it, and pass for a crash
                )
                self._wait_for(process)
            run = _judged(report.read_text("utf-8", "replace").splitlines(), self.lab)
            run.complaint = errors.read_text("utf-8", "replace").strip()[-200:]
            return run

    def _wait_for(self, process: "subprocess.Popen[bytes]") -> None:
        deadline = time.monotonic() + START_UP_SECONDS + SLOW_CELLS * self.seconds
        try:
            while process.poll() is None and time.monotonic() < deadline:
                if self._stopped.wait(0.02):
                    raise KeyboardInterrupt
        finally:
            process.kill()
            process.wait()

    def _lay_out(self, given: Path, path: PurePosixPath, beside: Files, cells: list[str]) -> None:
        work, plots = given / "home" / "work", given / "home" / "plots"
        self.lab.copy_files(work)
        for other, content in beside.items():
            if other.is_relative_to(path.parent):
                with contextlib.suppress(OSError):  # such as a name that is too long
                    target = work / other.relative_to(path.parent)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(content)
        plots.mkdir()  # without its list of fonts, matplotlib takes seconds to start
        for fonts in Path(matplotlib.get_cachedir()).glob("fontlist*.json"):
            shutil.copy(fonts, plots)
        questions = {
            key.name: [key.problems, len(key.returns), key.library] for key in self.lab.keys
        }
        job = {
            "setup": self.lab.setup,
            "cells": cells,
            "questions": questions,
            "seconds": self.seconds,
        }
        (given / "job.json").write_text(json.dumps(job), encoding="utf-8")


def _walls(*readable: Path) -> list[str]:
    """No network, no privileges, the system and the library to read, and 200 MB to write."""
    system = [
        "/usr",
        "/bin",
        "/lib",
        "/lib64",
        "/etc/fonts",
        "/etc/alternatives",
        "/etc/ld.so.cache",
    ]
    python = [sys.base_prefix, sys.prefix, LIBRARY]
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--dev", "/dev", "--size", "200000000", "--tmpfs", "/tmp"]
    for path in *system, *python, *readable:
        command += ["--ro-bind-try", str(path), str(path)]
    return [*command, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"]


def _judged(lines: list[str], lab: Lab) -> Run:
    """A right version of a function earns the marks; otherwise the last version speaks."""
    keys = {part.key.name: (part.name, part.key) for part in lab.parts if part.key}
    result = Run(
        {
            part: Verdict(False, f"{name} was never defined.", True)
            for name, (part, _) in keys.items()
        }
    )
    for line in lines:
        # The student's code could have written this line.
        with contextlib.suppress(ValueError, TypeError, KeyError, IndexError):
            entry: dict[str, Any] = json.loads(line)
            if "cell" in entry:
                result.outputs[entry["cell"]] = (
                    str(entry["text"]),
                    list(map(str, entry["pictures"])),
                )
            elif "question" in entry:
                part, key = keys[entry["question"]]
                if not result.verdicts[part].right:
                    result.verdicts[part] = key.judge(entry["outcomes"])
            else:
                result.finished = True
    return result
