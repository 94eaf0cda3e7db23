"""What a daemon and its Valkey spend on 1,000 users: the figures in docs/benchmarks.md.

Each user has a token and a session. They share one server, call one at a time, and use no LLM.

Needs Linux, and `valkey-server` on the PATH. Run it with `bench/run team`.
"""

import json
import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from typing import Any

from bench.common.commands import FOLDOUT, SERVER
from bench.common.generated import tickets

USERS = 1000
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


class User:
    """A session, under a token of its own."""

    def __init__(self, connection: HTTPConnection, token: str) -> None:
        self.connection = connection
        self.headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }
        self.request("initialize", HELLO)

    def request(self, method: str, params: dict[str, Any]) -> str:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.connection.request("POST", "/mcp/files", json.dumps(message), self.headers)
        response = self.connection.getresponse()
        if session := response.getheader("Mcp-Session-Id"):
            self.headers["Mcp-Session-Id"] = session
        body = response.read().decode()
        if '"result"' not in body or '"isError":true' in body:
            raise RuntimeError(body)
        return body

    def call(self, tool: str, /, **arguments: str) -> str:
        return self.request("tools/call", {"name": tool, "arguments": arguments})


def cpu_ms(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) * 1000 / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int, field: str = "VmRSS") -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{field}:")[2].split()[0]) * 1024 / 1e6


def start(stack: ExitStack, command: list[str], home: Path) -> int:
    environment = {"PATH": os.environ["PATH"], "FOLDOUT_HOME": str(home)}
    process = stack.enter_context(subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL))
    stack.callback(process.terminate)
    time.sleep(2)
    return process.pid


def measure(stack: ExitStack, home: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    valkey = start(stack, ["valkey-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""], home)
    config = {
        "servers": {"files": {"command": SERVER[0], "args": SERVER[1:], "shared": True}},
        "tokens": {f"user{number}": f"token{number}" for number in range(USERS)},
        "store": {"url": f"redis://127.0.0.1:{port}"},
    }
    (home / "config.yaml").write_text(json.dumps(config, indent=1))
    daemon = start(stack, [FOLDOUT, "serve", "--listen", "127.0.0.1:0"], home)
    connection = HTTPConnection(json.loads((home / "daemon.json").read_text())["address"])

    idle = megabytes(daemon)
    users = [User(connection, f"token{number}") for number in range(USERS)]
    print(f"Daemon: {idle:.0f} MB idle, {megabytes(daemon):.0f} MB with {USERS} sessions")

    def report(name: str, count: int, work: Callable[[int], object]) -> None:
        before = [cpu_ms(daemon), cpu_ms(valkey)]
        for number in range(count):
            work(number)
        time.sleep(2)  # Usage figures are written behind.
        ours, theirs = (
            (cpu_ms(pid) - was) / count for pid, was in zip([daemon, valkey], before, strict=True)
        )
        print(f"{name}: {ours:.2f} ms of the daemon's CPU, {theirs:.2f} ms of Valkey's")

    handles: list[str] = []
    small, large = home / "small.json", home / "large.json"
    small.write_text(json.dumps(tickets(Random(1), 400)))
    large.write_text(json.dumps(tickets(Random(1), 20_000)))

    def fold(user: int, path: Path) -> None:
        handles.extend(re.findall(r"\[foldout result=(\w+)", users[user].call("get", path=str(path))))

    def read(user: int) -> None:
        users[user].call("read_section", result=handles[user], section="200")

    empty = megabytes(valkey)
    report("Small call", 3 * USERS, lambda number: users[number % USERS].call("echo", text="hello"))
    counted = megabytes(valkey)
    print(f"Valkey: {(counted - empty) * 1000 / USERS:.1f} KB for a user's first hour of figures")
    report(f"Fold of {small.stat().st_size / 1e3:.0f} KB", USERS, lambda user: fold(user, small))
    print(f"Valkey: {(megabytes(valkey) - counted) * 1e6 / USERS / small.stat().st_size:.2f} bytes a byte")
    report("Read of it, from Valkey", USERS, read)
    report(f"Fold of {large.stat().st_size / 1e6:.0f} MB", 20, lambda user: fold(user, large))
    print(f"Daemon: {megabytes(daemon, 'VmHWM'):.0f} MB at its peak")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, ExitStack() as processes:
        measure(processes, Path(directory))
