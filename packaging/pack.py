"""Writes the npm package and the wheel, for `scripts/package` and the release workflow."""

import argparse
import sys
from pathlib import Path

import npm_package
import wheel_package
from platforms import PLATFORMS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True, help="the directory to write to")
    commands = parser.add_subparsers(dest="command", required=True)
    binary = commands.add_parser("binary", help="pack one platform's binary")
    binary.add_argument("file", type=Path)
    binary.add_argument("version")
    binary.add_argument("target", help="Rust's name for the platform")
    merge = commands.add_parser("merge", help="join several platforms' npm packages into one")
    merge.add_argument("packages", type=Path, nargs="+")
    arguments = parser.parse_args()

    if arguments.command == "merge":
        npm_package.merge(arguments.packages, arguments.output)
    elif platform := PLATFORMS.get(arguments.target):
        npm_package.write(arguments.file, arguments.version, platform.node, arguments.output)
        wheel_package.write(
            arguments.file, arguments.version, platform.wheel_tag(arguments.file), arguments.output
        )
    else:
        print(f"warning: there is no npm package or wheel for {arguments.target}", file=sys.stderr)


if __name__ == "__main__":
    main()
