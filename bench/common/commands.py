"""The command lines of what is measured."""

import json
import os
import subprocess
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


def compressor(*flags: str) -> list[str]:
    return [str(from_pypi("mcp-compressor", "0.38.2") / "mcp-compressor"), *flags, "--", *SERVER]


def from_pypi(package: str, version: str) -> Path:
    """Installs a peer on first use, and gives the folder of its programs."""
    folder = INSTALLED / "peers" / f"{package}-{version}"
    if not (folder / "bin" / package).exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", f"{package}=={version}"], check=True)
    return folder / "bin"
