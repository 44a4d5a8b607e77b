"""Run a student's notebook under bubblewrap, where it can reach nothing of the instructor's."""

import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib.font_manager

import bayeslr
from bayeslr.teaching.labs.questions import Verdict

from ..labs import Lab
from .downloads import Upload
from .notebooks import Work

RUNNER = Path(__file__).with_name("runner.py")

NO_SANDBOX = """Student code runs under bubblewrap, which {trouble}.
On Debian or Ubuntu, and in WSL on Windows: sudo apt install bubblewrap. Ubuntu 24.04 also needs
sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
To go without, in a throwaway machine or account only, add SANDBOX=no. The students' code can then
read or change any file that you can."""


@dataclass
class Run:
    verdicts: dict[str, Verdict]  # by the name of the part
    outputs: dict[int, tuple[str, list[str]]] = field(default_factory=dict)  # by code cell
    finished: bool = False


def require_sandbox() -> None:
    if not shutil.which("bwrap"):
        raise SystemExit(NO_SANDBOX.format(trouble="is not installed"))
    trial = subprocess.run(
        [*_walls(), sys.executable, "-c", "import bayeslr"], capture_output=True, text=True
    )
    if trial.returncode:
        raise SystemExit(NO_SANDBOX.format(trouble=f"failed here ({trial.stderr.strip()[-200:]})"))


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
    python = [sys.base_prefix, sys.prefix, Path(bayeslr.__file__).parent]
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--dev", "/dev", "--size", "200000000", "--tmpfs", "/tmp"]
    for path in *system, *python, *readable:
        command += ["--ro-bind-try", str(path), str(path)]
    return [*command, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"]


def run(work: Work, beside: list[Upload], lab: Lab, seconds: int, isolated: bool) -> Run:
    """Run `work`, with the files `beside` it, and judge here what its functions returned."""
    with tempfile.TemporaryDirectory() as scratch:
        given = Path(scratch, "given")
        home = Path("/tmp/home") if isolated else Path(scratch, "home")
        _lay_out(given, work, beside, lab, seconds)
        command = [sys.executable, str(RUNNER), str(given), str(home)]
        settings = {"HOME": str(home), "MPLCONFIGDIR": str(home / "plots"), "OMP_NUM_THREADS": "1"}
        with Path(scratch, "report").open("w+", errors="replace") as report:
            with contextlib.suppress(subprocess.TimeoutExpired):
                subprocess.run(
                    [*_walls(RUNNER, given), *command] if isolated else command,
                    env=settings | {"PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"},
                    stdin=subprocess.DEVNULL,
                    stdout=report,
                    stderr=subprocess.DEVNULL,
                    timeout=30 + 8 * seconds,
                )
            report.seek(0)
            return _judged(report.readlines(), lab)


def _lay_out(given: Path, work: Work, beside: list[Upload], lab: Lab, seconds: int) -> None:
    folder = given / "home" / "work"
    lab.copy_files(folder)
    for upload in sorted(beside, key=lambda upload: upload.attempt):
        if upload.path.is_relative_to(work.upload.path.parent):
            with contextlib.suppress(OSError):  # such as a name that is too long
                target = folder / upload.path.relative_to(work.upload.path.parent)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(upload.content)
    (
        given / "home" / "plots"
    ).mkdir()  # without its list of fonts, matplotlib takes seconds to start
    for fonts in Path(matplotlib.get_cachedir()).glob("fontlist*.json"):
        shutil.copy(fonts, given / "home" / "plots")
    job = {
        "setup": lab.setup,
        "cells": [cell.text for cell in work.cells if cell.code],
        "questions": {key.name: [key.problems, len(key.returns), key.library] for key in lab.keys},
        "seconds": seconds,
    }
    (given / "job.json").write_text(json.dumps(job), encoding="utf-8")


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
        with contextlib.suppress(
            ValueError, TypeError, KeyError, IndexError
        ):  # the student could write it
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
