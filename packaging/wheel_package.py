"""Writes the wheel. The binary is its one script, so an installer puts it on PATH and no Python runs."""

import base64
import hashlib
import re
import stat
import zipfile
from pathlib import Path

from contents import LICENCES, ROOT, File, executable

UNIX = 3
PRE_RELEASES = {"alpha": "a", "beta": "b", "rc": "rc"}


def write(binary: Path, cargo_version: str, platform_tag: str, output: Path) -> None:
    version = python_version(cargo_version)
    name, tag = f"foldout-{version}", f"py3-none-{platform_tag}"
    info = f"{name}.dist-info"
    wheel = f"Wheel-Version: 1.0\nGenerator: foldout\nRoot-Is-Purelib: false\nTag: {tag}\n"
    files = {
        f"{name}.data/scripts/{binary.name}": executable(binary),
        **{f"{info}/licenses/{licence}": File((ROOT / licence).read_bytes()) for licence in LICENCES},
        f"{info}/METADATA": File(_metadata(version)),
        f"{info}/WHEEL": File(wheel.encode()),
    }
    rows = [f"{path},sha256={_digest(file.content)},{len(file.content)}\n" for path, file in files.items()]
    files[f"{info}/RECORD"] = File("".join([*rows, f"{info}/RECORD,,\n"]).encode())
    with zipfile.ZipFile(output / f"{name}-{tag}.whl", "w") as archive:
        for path, file in files.items():
            entry = zipfile.ZipInfo(path)
            entry.create_system, entry.external_attr = UNIX, (stat.S_IFREG | file.mode) << 16
            archive.writestr(entry, file.content, zipfile.ZIP_DEFLATED)


def python_version(version: str) -> str:
    """Cargo's `1.2.0-rc.1` is Python's `1.2.0rc1`."""
    parts = re.fullmatch(r"(\d+\.\d+\.\d+)(?:-(alpha|beta|rc)\.?(\d+))?", version)
    if not parts:
        raise SystemExit(
            f"error: a wheel cannot have the version {version}; end it in -alpha.N, -beta.N or -rc.N"
        )
    return f"{parts[1]}{PRE_RELEASES[parts[2]]}{int(parts[3])}" if parts[2] else parts[1]


def _metadata(version: str) -> bytes:
    fields = [
        "Metadata-Version: 2.4",
        "Name: foldout",
        f"Version: {version}",
        "Summary: A proxy that folds large MCP tool results into outlines",
        "License-Expression: MIT OR Apache-2.0",
        *(f"License-File: {licence}" for licence in LICENCES),
        "Description-Content-Type: text/markdown",
    ]
    return "\n".join([*fields, "", ""]).encode() + (ROOT / "README.md").read_bytes()


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
