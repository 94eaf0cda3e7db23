"""What the npm package and the wheel have in common."""

from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
LICENCES = ["LICENSE-APACHE", "LICENSE-MIT"]
DOCUMENTS = ["README.md", *LICENCES]


class File(NamedTuple):
    content: bytes
    mode: int = 0o644


def executable(path: Path) -> File:
    return File(path.read_bytes(), 0o755)
