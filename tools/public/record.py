"""What `make public` leaves in the students' copy, for its build and for the next update."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

RECORD = "_published.json"
BRANCH = "main"


@dataclass(frozen=True)
class Record:
    repository: str = ""  # as https://github.com/OWNER/NAME
    chapters: str = "all"  # as it was given to make
    labs: str = "all"
    files: dict[str, str] = field(default_factory=dict)  # the digest of each, as it was published
    version: int = 1  # of this format

    def as_json(self) -> bytes:
        return (json.dumps(asdict(self), indent=1, sort_keys=True) + "\n").encode()


def read_record(folder: Path) -> Record:
    """The folder's record. It has no repository if the folder is not a students' copy."""
    path = folder / RECORD
    try:
        return Record(**json.loads(path.read_bytes())) if path.exists() else Record()
    except (ValueError, TypeError):
        raise SystemExit(f"{path}: this file is damaged; restore it from git's history") from None
