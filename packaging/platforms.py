"""What Node and Python call each platform. A wheel's tag says the oldest system that its binary runs on."""

import re
import struct
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

# The oldest glibc that Rust supports.
MIN_GLIBC = (2, 17)
# Of the libraries that a manylinux wheel may need, those that a Rust program does.
MANYLINUX_LIBRARY = re.compile(r"(ld-linux-[\w-]+|lib(c|m|dl|rt|util|pthread|gcc_s))\.so\.\d+")
MACH_O_HEADER_BYTES = 32
# The load commands that name the oldest macOS, and where in each that is.
VERSION_OFFSETS = {0x24: 8, 0x32: 12}


class Platform(NamedTuple):
    node: str
    wheel_tag: Callable[[Path], str]


def manylinux_tag(binary: Path, architecture: str) -> str:
    needs = subprocess.check_output(["readelf", "--wide", "--dynamic", "--version-info", binary], text=True)
    for library in re.findall(r"\(NEEDED\).*\[(.*)\]", needs):
        if not MANYLINUX_LIBRARY.fullmatch(library):
            return f"linux_{architecture}"
    versions = [(int(major), int(minor)) for major, minor in re.findall(r"\bGLIBC_(\d+)\.(\d+)", needs)]
    major, minor = max([MIN_GLIBC, *versions])
    return f"manylinux_{major}_{minor}_{architecture}"


def macos_tag(binary: Path, architecture: str) -> str:
    major, minor = _oldest_macos(binary.read_bytes())
    # From macOS 11 on, installers know only tags whose minor version is 0.
    if major >= 11 and minor > 0:
        major, minor = major + 1, 0
    return f"macosx_{major}_{minor}_{architecture}"


def _oldest_macos(image: bytes) -> tuple[int, int]:
    (commands,) = struct.unpack_from("<I", image, 16)
    start = MACH_O_HEADER_BYTES
    for _ in range(commands):
        kind, size = struct.unpack_from("<II", image, start)
        if kind in VERSION_OFFSETS:
            _patch, minor, major = struct.unpack_from("<BBH", image, start + VERSION_OFFSETS[kind])
            return major, minor
        start += size
    raise SystemExit("error: the binary does not say which macOS it needs")


# By Rust's name for the target.
PLATFORMS = {
    "x86_64-unknown-linux-gnu": Platform("linux-x64", lambda binary: manylinux_tag(binary, "x86_64")),
    "aarch64-unknown-linux-gnu": Platform("linux-arm64", lambda binary: manylinux_tag(binary, "aarch64")),
    "x86_64-apple-darwin": Platform("darwin-x64", lambda binary: macos_tag(binary, "x86_64")),
    "aarch64-apple-darwin": Platform("darwin-arm64", lambda binary: macos_tag(binary, "arm64")),
    "x86_64-pc-windows-msvc": Platform("win32-x64", lambda _: "win_amd64"),
}
