"""Real documents, taken from published packages. The packages are downloaded, and never run."""

import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

from .commands import INSTALLED


def from_wheel(package: str, version: str, path: str) -> str:
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"]
    with zipfile.ZipFile(_download([*command, f"{package}=={version}"], f"{package}-{version}")) as wheel:
        return wheel.read(path).decode()


def from_npm(package: str, version: str, path: str) -> str:
    command = ["npm", "pack", "--ignore-scripts", f"{package}@{version}"]
    with tarfile.open(_download(command, f"{package}-{version}")) as archive:
        member = archive.extractfile(f"package/{path}")
        assert member, f"{package} has no file {path}"
        return member.read().decode()


def _download(command: list[str], name: str) -> Path:
    folder = INSTALLED / "documents" / name
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return next(folder.iterdir())
