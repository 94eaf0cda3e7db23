"""A stdio MCP client that makes one call at a time."""

import json
import os
import select
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


class Client:
    """Starts `command` with `home` as its only home, and ends it on leaving a `with` block."""

    def __init__(self, command: list[str], home: Path, patience: float = 30) -> None:
        env = {"PATH": os.environ["PATH"], "HOME": str(home), "FOLDOUT_HOME": str(home / "foldout")}
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=env,
            start_new_session=True,
        )
        assert self.process.stdin and self.process.stdout
        self._input, self._output, self._patience = self.process.stdin, self.process.stdout, patience
        self._id = 0
        self.request("initialize", HELLO)
        self._send({"method": "notifications/initialized"})
        self.tools: list[dict[str, Any]] = self.request("tools/list", {})["tools"]

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):
            self._input.close()
            self.process.wait(2)
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def request(self, method: str, params: dict[str, Any]) -> Any:
        """Raises `TimeoutError` if the other side hangs or is gone."""
        self._id += 1
        self._send({"id": self._id, "method": method, "params": params})
        ready = select.select([self._output], [], [], self._patience)[0]
        while ready and (line := self._output.readline()):
            message = json.loads(line)
            if message.get("id") == self._id and "method" not in message:
                return message["result"]
        raise TimeoutError(f"no reply to {method}")

    def call(self, tool: str, /, **arguments: Any) -> str:
        """The text of a tool's result."""
        content = self.request("tools/call", {"name": tool, "arguments": arguments})["content"]
        return "\n".join(block["text"] for block in content if block["type"] == "text")

    def _send(self, message: dict[str, Any]) -> None:
        self._input.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._input.flush()
