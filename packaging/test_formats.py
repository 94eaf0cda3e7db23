"""The names, tags and contents of the packages."""

import json
import struct
import tarfile
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

import npm_package
from platforms import PLATFORMS
from wheel_package import python_version


def mach_o(*commands: tuple[int, ...]) -> bytes:
    """Each load command is its kind and its fields."""
    header = struct.pack("<8I", 0xFEEDFACF, 0, 0, 2, len(commands), 0, 0, 0)
    return header + b"".join(
        struct.pack(f"<{len(fields) + 2}I", kind, 8 + 4 * len(fields), *fields) for kind, *fields in commands
    )


class Formats(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(self.enterContext(TemporaryDirectory()))
        self.binary = self.directory / "foldout"

    def test_a_macos_tag_is_never_older_than_the_binary_needs(self) -> None:
        other = (0x1B, 0, 0, 0, 0)
        for target, command, tag in [
            ("x86_64-apple-darwin", (0x24, 0x0A0C00, 0), "macosx_10_12_x86_64"),
            ("aarch64-apple-darwin", (0x32, 1, 0x0B0000, 0, 0), "macosx_11_0_arm64"),
            ("aarch64-apple-darwin", (0x32, 1, 0x0D0500, 0, 0), "macosx_14_0_arm64"),
        ]:
            self.binary.write_bytes(mach_o(other, command))
            self.assertEqual(PLATFORMS[target].wheel_tag(self.binary), tag)

    def test_versions_are_spelled_as_python_does(self) -> None:
        versions = ["0.1.0", "1.2.0-rc.1", "1.2.0-beta2", "1.2.0-alpha.10"]
        self.assertEqual(list(map(python_version, versions)), ["0.1.0", "1.2.0rc1", "1.2.0b2", "1.2.0a10"])
        self.assertRaisesRegex(SystemExit, "end it in", python_version, "1.2.0-nightly")

    def test_merged_packages_have_every_binary_the_licences_and_no_script(self) -> None:
        for platform in ["darwin-arm64", "linux-x64"]:
            self.binary.write_text(platform)
            npm_package.write(self.binary, "1.2.3", platform, self.directory)
        npm_package.merge(sorted(self.directory.glob("*.tgz")), self.directory)
        with tarfile.open(self.directory / "foldout-1.2.3.tgz") as merged:
            merged.extractall(self.directory, filter="data")
            programs = {entry.name.removeprefix("package/bin/") for entry in merged if entry.mode == 0o755}
        package = self.directory / "package"
        self.assertEqual(programs, {"foldout.js", "darwin-arm64/foldout", "linux-x64/foldout"})
        self.assertEqual((package / "bin/darwin-arm64/foldout").read_text(), "darwin-arm64")
        self.assertEqual(len(list(package.glob("LICENSE-*"))), 2)
        self.assertNotIn("scripts", json.loads((package / "package.json").read_text()))

    def test_packages_of_two_versions_are_not_merged(self) -> None:
        self.binary.touch()
        for version, platform in [("1.2.3", "darwin-arm64"), ("1.2.4", "linux-x64")]:
            npm_package.write(self.binary, version, platform, self.directory)
        packages = sorted(self.directory.glob("*.tgz"))
        self.assertRaisesRegex(
            SystemExit, "package.json .* differs", npm_package.merge, packages, self.directory
        )
