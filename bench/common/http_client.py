"""A Streamable HTTP client, for a program that listens on loopback."""

import json
import socket
import subprocess
import time
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from .client import Session

LOOPBACK = "127.0.0.1"
TOKEN = "benchmark-token-0123456789abcdef"
PATIENCE = 30


class HttpClient(Session):
    """`command` gives the command line that listens on a port."""

    def __init__(self, command: Callable[[int], list[str]], home: Path, path: str = "/mcp") -> None:
        with socket.create_server((LOOPBACK, 0)) as free:
            port = free.getsockname()[1]
        self._connection, self._path = HTTPConnection(LOOPBACK, port, timeout=PATIENCE), path
        self._headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "Authorization": f"Bearer {TOKEN}",
        }
        self._received: list[bytes] = []
        super().__init__(command(port), home, subprocess.DEVNULL)

    def receive(self) -> bytes:
        return self._received.pop(0) if self._received else b""

    def request_at_once(self, method: str, all_params: list[dict[str, Any]]) -> list[bytes]:
        """Sends each request on a connection of its own, and gives the bodies of the responses."""
        connections = []
        for params in all_params:
            self._id += 1
            message = {"jsonrpc": "2.0", "id": self._id, "method": method, "params": params}
            connection = HTTPConnection(LOOPBACK, self._connection.port)
            connection.request("POST", self._path, json.dumps(message).encode(), self._headers)
            connections.append(connection)
        return [connection.getresponse().read() for connection in connections]

    def _connect(self) -> None:
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                return self._connection.connect()
            except ConnectionRefusedError:
                if time.monotonic() > deadline or self.process.poll() is not None:
                    raise
                time.sleep(0.001)

    def _send(self, message: dict[str, Any]) -> None:
        try:
            self._post(message)
        except ConnectionError:
            # Servers close a connection that lies idle while the others take their turns.
            self._connection.close()
            self._post(message)

    def _post(self, message: dict[str, Any]) -> None:
        self._connection.request("POST", self._path, json.dumps(message).encode(), self._headers)
        response = self._connection.getresponse()
        body = response.read()
        if session := response.getheader("Mcp-Session-Id"):
            self._headers["Mcp-Session-Id"] = session
        if "event-stream" in response.getheader("Content-Type", ""):
            lines = body.splitlines()
            self._received = [line[5:] for line in lines if line.startswith(b"data:") and line[5:].strip()]
        else:
            self._received = [body]

    def _hang_up(self) -> None:
        self._connection.close()
        self.process.terminate()
