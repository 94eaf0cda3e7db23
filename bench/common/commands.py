"""The command lines of what is measured."""

import json
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INSTALLED = ROOT / "target" / "bench"
FOLDOUT = os.path.abspath(os.environ.get("FOLDOUT_BIN", ROOT / "target" / "release" / "foldout"))
SERVER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("server.py"))]


def foldout(*flags: str) -> list[str]:
    return [FOLDOUT, "wrap", *flags, "--", *SERVER]


def jmunch(home: Path) -> list[str]:
    config = home / "jmunch.json"
    config.write_text(json.dumps({"upstream": {"command": SERVER[0], "args": SERVER[1:]}}))
    return [str(INSTALLED / "python" / "bin" / "jmunch-mcp"), "--config", str(config)]
