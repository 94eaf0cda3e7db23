"""Asks the reference filesystem server for a 1.4 MB file through `foldout wrap`, then finds facts in it."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.common.client import Client
from bench.common.commands import FOLDOUT, ROOT

PACKAGES = ROOT / "tests" / "clients" / "node_modules"
FILE = PACKAGES / "world-countries" / "countries.json"
SERVER = [str(PACKAGES / ".bin" / "mcp-server-filesystem"), str(FILE.parent)]

with TemporaryDirectory() as home, Client([FOLDOUT, "wrap", "--", *SERVER], Path(home)) as client:
    outline = client.call("read_text_file", path=str(FILE))
    print(f"> read_text_file: {FILE.stat().st_size:,} bytes arrive as {len(outline.encode()):,}\n{outline}")
    handle = re.findall(r"result=(\w+)", outline)[0]
    for name, value in (
        ("search", "capital of Mongolia"),
        ("jq", "map(select(.landlocked)) | max_by(.area) | .name.common"),
    ):
        print(f"\n> read_section: {name} = {value}")
        print(client.call("read_section", result=handle, **{name: value}))
    question = '"Ulan Bator"'
    print(f"\n> read_text_file, with the question in the call: find = {question}")
    print(client.call("read_text_file", path=str(FILE), find=question))
