#!/usr/bin/env python3
"""Calls one tool through foldout, as an agent would: call.py TOOL [ARGUMENTS_AS_JSON]"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
WRAP = ["foldout", "wrap", "--config", str(HERE / "config.yaml")]
SERVER = [sys.executable, str(HERE / "server.py")]


def main(tool: str, arguments: str = "{}") -> int:
    pipe = subprocess.PIPE
    with subprocess.Popen([*WRAP, "--", *SERVER], stdin=pipe, stdout=pipe, encoding="utf-8") as proxy:

        def send(**message: Any) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=proxy.stdin, flush=True)

        def request(method: str, **params: Any) -> Any:
            send(id=method, method=method, params=params)
            for message in map(json.loads, proxy.stdout or []):
                if message.get("id") == method:
                    return message["result"] if "result" in message else sys.exit(message["error"])
            sys.exit("foldout ended without an answer")

        client = {"name": "call.py", "version": "1"}
        request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        send(method="notifications/initialized")
        result = request("tools/call", name=tool, arguments=json.loads(arguments))
    print(*(block["text"] for block in result["content"]), sep="\n")
    return int(result.get("isError", False))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if 2 <= len(sys.argv) <= 3 else __doc__)
