"""An instructor's repositories, made from this checkout as it stands, and checks on what they publish."""

import os
import re
import shutil
import subprocess
from functools import cache
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

from tools.execution import CACHE, ROOT, read

REPOSITORY = "https://github.com/OWNER/NAME"
IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "an instructor"), ("EMAIL", "instructor@example.org"))
}
INHERITED = "MAKEFLAGS", "MAKELEVEL", "CHAPTERS", "BOOK_REPOSITORY", "GITHUB_REF_NAME"


def local_github(repository):
    """Settings with which git finds a folder at REPOSITORY, and can reach no network."""
    return {
        "GIT_ALLOW_PROTOCOL": "file",
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{repository.as_uri()}.insteadOf",
        "GIT_CONFIG_VALUE_0": REPOSITORY,
    }


def shell(folder, commands, fails=False, **settings):
    """Run commands as typed, and return all that they printed but make's own remarks."""
    env = {name: value for name, value in os.environ.items() if name not in INHERITED}
    env = {name: value for name, value in env.items() if not name.startswith("PYTEST_")}
    env |= IDENTITY | {"PYTHONPATH": str(folder), "GIT_ALLOW_PROTOCOL": "file"} | settings
    done = subprocess.run(
        ["bash", "-ec", commands],
        cwd=folder,
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert bool(done.returncode) == fails, done.stdout
    return re.sub(r"(?m)^make.*\*\*\*.*\n", "", done.stdout)


def lend_packages(folder):
    """Spare a clone the install, and the running of notebooks that have been run here."""
    (folder / ".venv").mkdir()
    for name in "bin", "lib", "pyvenv.cfg":
        (folder / ".venv" / name).symlink_to(ROOT / ".venv" / name)
    (folder / ".venv/.book").touch()
    if CACHE.exists():
        shutil.copytree(CACHE, folder / CACHE.relative_to(ROOT))


def project(folder):
    """A repository with one commit of this project, including changes not yet committed here."""
    for name in shell(ROOT, "git ls-files --cached --others --exclude-standard").splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    shell(folder, "git init -q -b main; git add -A; git commit -qm Start")
    lend_packages(folder)
    return folder


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def answers(private):
    """The longest line of each model answer, and each rubric, as a notebook would store them."""
    found = []
    for source in private.glob("labs/source/*/*.ipynb"):
        for cell in read(source).cells:
            for body in re.findall(r"(?s)BEGIN SOLUTION\n(.*?)### END", cell.source):
                found.append(max(map(str.strip, body.splitlines()), key=len))
            if cell.cell_type == "markdown" and cell.metadata.get("nbgrader", {}).get("solution"):
                found.append(max(re.findall(r"[\w ,.()]+", cell.source), key=len))
    return found


def everything_in(repository):
    """The text of every object that a repository holds, whether or not a branch leads to it."""
    command = ["git", "cat-file", "--batch-all-objects", "--batch"]
    done = subprocess.run(command, cwd=repository, capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def dead_links(site, repository):
    """Links to what the site lacks, and buttons for notebooks that the repository lacks."""

    @cache
    def parsed(path):
        soup = BeautifulSoup(path.read_text(), "html.parser")
        addresses = {tag.get("href") or tag.get("src") for tag in soup.select("[href], [src]")}
        return addresses - {None}, {tag["id"] for tag in soup.select("[id]")}

    dead = []
    for page in (path for path in site.rglob("*.html") if "_static" not in path.parts):
        for address in parsed(page)[0]:
            link = urlsplit(address)
            if button := re.search("OWNER/NAME/(?:blob/main|main.urlpath=lab/tree)/(.*)", address):
                is_alive = (repository / unquote(button[1])).is_file()
            elif link.scheme:
                is_alive = True
            else:
                target = (page.parent / unquote(link.path)).resolve() if link.path else page
                fragment = unquote(link.fragment)
                is_alive = target.is_file() and (not fragment or fragment in parsed(target)[1])
            dead += [] if is_alive else [f"{page.relative_to(site)}: {address}"]
    return dead
