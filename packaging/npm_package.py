"""Writes the npm package: the launcher in `npm/`, and binaries in `bin/PLATFORM-ARCH/`."""

import json
import tarfile
from io import BytesIO
from pathlib import Path

from contents import DOCUMENTS, ROOT, File, executable

SOURCE = ROOT / "packaging" / "npm"
MANIFEST = "package/package.json"


def write(binary: Path, version: str, node_platform: str, output: Path) -> None:
    """A package for one platform."""
    manifest = {**json.loads((SOURCE / "package.json").read_bytes()), "version": version}
    files = {
        MANIFEST: File(json.dumps(manifest, indent=2).encode() + b"\n"),
        "package/bin/foldout.js": executable(SOURCE / "foldout.js"),
        f"package/bin/{node_platform}/{binary.name}": executable(binary),
        **{f"package/{name}": File((ROOT / name).read_bytes()) for name in DOCUMENTS},
    }
    _pack(files, output / f"foldout-{version}-{node_platform}.tgz")


def merge(packages: list[Path], output: Path) -> None:
    """One package with the binaries of all `packages`, since a registry has one file for a version."""
    files: dict[str, File] = {}
    for package in packages:
        for name, file in _unpack(package).items():
            if files.setdefault(name, file) != file:
                raise SystemExit(f"error: {name} in {package} differs from that in an earlier package")
    _pack(files, output / f"foldout-{json.loads(files[MANIFEST].content)['version']}.tgz")


def _pack(files: dict[str, File], path: Path) -> None:
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for name, file in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(file.content), file.mode
            archive.addfile(entry, BytesIO(file.content))


def _unpack(path: Path) -> dict[str, File]:
    with tarfile.open(path) as archive:
        opened = ((entry, archive.extractfile(entry)) for entry in archive)
        return {entry.name: File(file.read(), entry.mode) for entry, file in opened if file}
