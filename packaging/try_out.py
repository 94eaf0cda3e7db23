"""Uses a packaged foldout as its user would, in a home of its own. `scripts/check-install` runs this."""

import argparse
import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from contents import ROOT

CLIENTS = ROOT / "tests" / "clients"
DATA = CLIENTS / "node_modules" / "world-countries" / "countries.json"
SERVER = [str(CLIENTS / "node_modules" / ".bin" / "mcp-server-filesystem"), str(DATA.parent)]
# Where npx and uv keep packages, in a home.
CACHES = [".npm", ".cache"]


def fold_and_read_back(command: list[str]) -> int:
    """Has the official client fetch `DATA` through `command`. Gives the size of the outline."""
    calls = [
        {"name": "read_text_file", "arguments": {"path": str(DATA)}},
        {"name": "read_section", "arguments": {"result": "$HANDLE", "jq": "length"}},
        {"name": "read_section", "arguments": {"result": "$HANDLE", "section": "raw", "to_file": True}},
    ]
    stdio = {"command": command[0], "args": command[1:], "env": dict(os.environ)}
    plan = json.dumps({"client": "v1", "stdio": stdio, "calls": calls})
    driven = subprocess.run(["node", CLIENTS / "drive.js", plan], capture_output=True, text=True)
    assert driven.returncode == 0, driven.stderr
    outline, length, saved = (result["content"][0]["text"] for result in json.loads(driven.stdout)["results"])
    assert "view=outline" in outline, outline[:500]
    assert length.splitlines()[1] == str(len(json.loads(DATA.read_bytes()))), length
    assert Path(saved.splitlines()[1]).read_bytes() == DATA.read_bytes(), saved
    return len(outline.encode())


def check_stdio_and_exit_code(foldout: list[str]) -> None:
    every_byte = bytes(range(256))
    command = [*foldout, "run", "--", "sh", "-c", "cat; exit 7"]
    ran = subprocess.run(command, input=every_byte, stdout=subprocess.PIPE)
    assert (ran.returncode, ran.stdout) == (7, every_byte), ran


def check_python_is_the_users(foldout: list[str]) -> None:
    """uvx would have a server get the one in foldout's own environment."""
    found = subprocess.check_output([*foldout, "run", "--", "sh", "-c", "command -v python3"], text=True)
    assert found.strip() == shutil.which("python3"), found


def set_up(foldout: list[str], home: Path) -> Any:
    """The server's entry in a client's file, once setup has changed it."""
    file = home / ".cursor" / "mcp.json"
    file.parent.mkdir()
    file.write_text(json.dumps({"mcpServers": {"files": {"command": SERVER[0], "args": SERVER[1:]}}}))
    subprocess.run([*foldout, "setup", "cursor", "--yes"], check=True, stdout=subprocess.DEVNULL)
    return json.loads(file.read_text())["mcpServers"]["files"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--delete", type=Path, help="where the package is, unless that is a cache in the home"
    )
    parser.add_argument("way", help="what to call it in the report")
    parser.add_argument("foldout", nargs=argparse.REMAINDER, help="the command that starts foldout")
    arguments = parser.parse_args()
    foldout = arguments.foldout
    assert not any(map(shutil.which, ["cargo", "rustc", "foldout"])), os.environ["PATH"]

    with TemporaryDirectory() as directory:
        home = Path(directory)
        os.environ["HOME"] = directory
        os.chdir(home)
        outline_bytes = fold_and_read_back([*foldout, "wrap", "--", *SERVER])
        check_stdio_and_exit_code(foldout)
        check_python_is_the_users(foldout)
        entry = set_up(foldout, home)
        caches = [arguments.delete] if arguments.delete else [home / name for name in CACHES]
        holders = [cache for cache in caches if any(cache.rglob("foldout"))]
        assert holders, f"the package is in none of {caches}"
        for cache in holders:
            shutil.rmtree(cache)
        fold_and_read_back([entry["command"], *entry["args"]])
    print(
        f"ok: {arguments.way} folded {DATA.stat().st_size} bytes into {outline_bytes}, and gave them "
        "all back; so did setup's entry once the package was deleted"
    )


if __name__ == "__main__":
    main()
