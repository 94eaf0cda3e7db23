"""MCP clients that make one call at a time."""

import json
import os
import select
import signal
import subprocess
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
OFFLINE = {"DO_NOT_TRACK": "1", "FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_TELEMETRY_MODE": "off"}


def environment(home: Path) -> dict[str, str]:
    """An environment in which `home` is the only home."""
    return {"PATH": os.environ["PATH"], "HOME": str(home), "FOLDOUT_HOME": str(home / "foldout"), **OFFLINE}


class Session(ABC):
    """Starts `command`, and ends it on leaving a `with` block. A subclass carries the messages."""

    def __init__(self, command: list[str], home: Path, output: int) -> None:
        self.process = subprocess.Popen(
            command,
            bufsize=1 << 16,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.DEVNULL,
            cwd=home,
            env=environment(home),
            start_new_session=True,
        )
        self._id = 0
        try:
            self._connect()
            self.request("initialize", HELLO)
            self._send({"jsonrpc": "2.0", "method": "notifications/initialized"})
            self.tools: list[dict[str, Any]] = self.request("tools/list", {})["tools"]
        except BaseException:
            self.__exit__()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):
            self._hang_up()
            self.process.wait(2)
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def request(self, method: str, params: dict[str, Any]) -> Any:
        """Raises `TimeoutError` if the other side hangs or is gone."""
        self.ask(method, params)
        while text := self.receive():
            message = json.loads(text)
            if message.get("id") == self._id and "method" not in message:
                return message["result"]
        raise TimeoutError(f"no reply to {method}")

    def call(self, tool: str, /, **arguments: Any) -> str:
        """The text of a tool's result."""
        content = self.request("tools/call", {"name": tool, "arguments": arguments})["content"]
        return "\n".join(block["text"] for block in content if block["type"] == "text")

    def ask(self, method: str, params: dict[str, Any]) -> None:
        self._id += 1
        self._send({"jsonrpc": "2.0", "id": self._id, "method": method, "params": params})

    @abstractmethod
    def receive(self) -> bytes:
        """The next message, or nothing if none comes."""

    @abstractmethod
    def _connect(self) -> None: ...

    @abstractmethod
    def _send(self, message: dict[str, Any]) -> None: ...

    @abstractmethod
    def _hang_up(self) -> None: ...


class Client(Session):
    """On stdio."""

    def __init__(self, command: list[str], home: Path, patience: float = 30) -> None:
        self._patience, self._is_waiting = patience, False
        super().__init__(command, home, subprocess.PIPE)

    def receive(self) -> bytes:
        # Only the first message is timed out: `select` cannot see one that is already buffered.
        if self._is_waiting and not select.select([self._output], [], [], self._patience)[0]:
            return b""
        self._is_waiting = False
        return self._output.readline()

    def _connect(self) -> None:
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin, self.process.stdout

    def _send(self, message: dict[str, Any]) -> None:
        self._input.write(json.dumps(message).encode() + b"\n")
        self._input.flush()
        self._is_waiting = True

    def _hang_up(self) -> None:
        self._input.close()
