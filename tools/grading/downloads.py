"""Sort a download, as a learning system gives it, into each student's files."""

import io
import os
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

MAX_BYTES, MAX_FILES = 1_000_000_000, 20_000
CLUTTER = ".", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"

# What each system puts at the top of its download.
MOODLE = re.compile(r"(?P<name>.+)_(?P<seat>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
BLACKBOARD = re.compile(r"(?P<head>.+)_attempt_(?P<attempt>\d{4}(-\d\d){5})(\.txt|_(?P<file>.+))")
CANVAS = re.compile(
    r"(?P<name>.+?)(?P<late>_late)?_(?P<id>\d+)_((?P<attempt>\d{3,})_(?P<file>.+)|(text|link)\.html)",
    re.I,
)
CLASSROOM = re.compile(r"(?P<assignment>.+)-(submissions|\d\d-\d\d-\d{4}(-\d\d){3})")

Files = dict[PurePosixPath, bytes]


@dataclass(frozen=True)
class Upload:
    path: PurePosixPath  # as the student named it
    content: bytes
    attempt: str = ""  # sorts in order of time, if the system says
    late: bool = False


@dataclass
class Student:
    id: str
    name: str = ""
    uploads: list[Upload] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def tidy(name: str) -> str:
    """One spelling for a name, whatever bytes a file system or a typist gave it."""
    text = os.fsencode(name).decode("utf-8", "backslashreplace")
    return " ".join(unicodedata.normalize("NFC", text).split())


def read_download(path: Path, labs: Collection[str]) -> list[Student]:
    """Return each student in a folder or a zip file. `labs` are the names of the labs."""
    files, label = _read(path), path.resolve().name.removesuffix(".zip")
    doubts: list[str] = []
    while len(tops := {file.parts[0] for file in files}) == 1 and _encloses(min(tops), files, labs):
        label, files = tops.pop(), {PurePosixPath(*f.parts[1:]): data for f, data in files.items()}
        doubts = _doubts(label, files)

    students: dict[tuple[str, str], Student] = {}
    prefix = f"{match['assignment']}-" if (match := CLASSROOM.fullmatch(label)) else ""
    for file, content in files.items():
        top, *inside = file.parts
        name, seat, attempt, late = "", "", "", False
        if match := MOODLE.fullmatch(
            top
        ):  # its number changes with the assignment, so use the name
            id = name = match["name"]
            seat, top = match["seat"], match["file"]
        elif match := BLACKBOARD.fullmatch(top):
            receipt = files.get(
                PurePosixPath(f"{match['head']}_attempt_{match['attempt']}.txt"), b""
            )
            who = re.search(
                r"^\W*Name: *(.*) \((.+)\)\s*$", receipt.decode("utf-8", "replace"), re.M
            )
            name, id = who.groups() if who else ("", match["head"].rpartition("_")[2])
            attempt, top = match["attempt"], match["file"] or ""
        elif not inside and (match := CANVAS.fullmatch(top)):
            id, name, late = match["id"], match["name"], bool(match["late"])
            attempt = (match["attempt"] or "").zfill(20)
            top = re.sub(r"-\d+(?=\.\w+$)", "", match["file"] or "")  # it numbers repeated names
        elif inside:
            id, top = top.removeprefix(prefix), ""
        else:
            id = re.sub(r"(\.ipynb)?(\.[A-Za-z]\w{0,4})?$", "", top, count=1)
        student = students.setdefault(
            (tidy(id), seat), Student(tidy(id), tidy(name), notes=doubts.copy())
        )
        if top or inside:
            student.uploads.append(Upload(PurePosixPath(top, *inside), content, attempt, late))

    seats = defaultdict(list)
    for (id, seat), student in students.items():
        seats[id].append((seat, student))
    for id, namesakes in seats.items():
        for seat, student in namesakes if len(namesakes) > 1 else ():
            student.id, student.name = f"{id} #{seat}", ""
            student.notes.append("shares a name with another student; match the two by hand")
    return [_unzipped(student) for student in students.values()]


def _encloses(top: str, files: Files, labs: Collection[str]) -> bool:
    """Whether the only entry is a folder of students, and not one student's folder."""
    entries = {file.parts[1] for file in files if len(file.parts) > 1}
    if not entries or MOODLE.fullmatch(top):
        return False
    if _from_a_system(top, entries):
        return True
    with_notebooks = {file.parts[1] for file in files if ".ipynb" in file.name}
    return sum(not entry.startswith(tuple(labs)) for entry in with_notebooks) > 1


def _from_a_system(folder: str, entries: Collection[str]) -> bool:
    patterns = MOODLE, BLACKBOARD, CANVAS
    return bool(CLASSROOM.fullmatch(folder)) or any(
        pattern.fullmatch(entry) for pattern in patterns for entry in entries
    )


def _doubts(folder: str, files: Files) -> list[str]:
    """A lone folder with a few loose notebooks could as well be one student's drafts."""
    loose = [file.name for file in files if len(file.parts) == 1 and ".ipynb" in file.name]
    if not 1 < len(loose) <= 4 or _from_a_system(folder, loose):
        return []
    return [
        f"{tidy(folder)} was the only folder, so each notebook in it was taken for a student; "
        f"if they are all one student's, hand in only the last, as {tidy(folder)}.ipynb"
    ]


def _read(path: Path) -> Files:
    if path.is_dir():
        found = [Path(folder, name) for folder, name in _walk(path)]
        if len(found) == 1 and found[0].parent == path and found[0].suffix.lower() == ".zip":
            return _read(found[0])  # a download that was put in the folder as it came
        _require_small(str(path), [file.stat().st_size for file in found], MAX_BYTES)
        return {
            PurePosixPath(f.relative_to(path).as_posix()): f.read_bytes() for f in sorted(found)
        }
    if not zipfile.is_zipfile(path):
        raise ValueError(f"{path} is neither a folder nor a zip file")
    return _unzip(str(path), path, MAX_BYTES)


def _walk(root: Path) -> Iterator[tuple[str, str]]:
    """Ordinary files only: a link in a student's repository could point at anything."""
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(CLUTTER)]
        for name in names:
            file = Path(folder, name)
            if not name.startswith(CLUTTER) and not file.is_symlink() and file.is_file():
                yield folder, name


def _unzip(label: str, source: Path | io.BytesIO, limit: int) -> Files:
    try:
        with zipfile.ZipFile(source) as archive:
            _require_small(label, [entry.file_size for entry in archive.infolist()], limit)
            paths = {
                e: PurePosixPath(e.filename.replace("\\", "/").lstrip("/"))
                for e in archive.infolist()
            }
            return {
                path: archive.read(entry)
                for entry, path in paths.items()
                if not entry.is_dir() and not any(part.startswith(CLUTTER) for part in path.parts)
            }
    except (zipfile.BadZipFile, RuntimeError, NotImplementedError) as error:
        raise ValueError(f"{label} could not be unpacked: {error}") from None


def _require_small(label: str, sizes: list[int], limit: int) -> None:
    if sum(sizes) > limit or len(sizes) > MAX_FILES:
        raise ValueError(
            f"{label} holds {len(sizes):,} files of {sum(sizes) / 1e6:,.0f} MB; "
            f"the limit is {MAX_FILES:,} files and {limit / 1e6:,.0f} MB"
        )


def _unzipped(student: Student) -> Student:
    """Open any zip file that the student handed in."""
    for upload in [u for u in student.uploads if u.path.suffix.lower() == ".zip"]:
        student.uploads.remove(upload)
        try:
            inner = _unzip(tidy(upload.path.name), io.BytesIO(upload.content), MAX_BYTES // 50)
        except ValueError as error:
            student.notes.append(str(error))
        else:
            student.uploads += [
                Upload(p, data, upload.attempt, upload.late) for p, data in inner.items()
            ]
    return student
