"""A home directory of its own, and the commands that run in it."""

import ctypes
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from apis import Json

HERE = Path(__file__).resolve().parent
FOLDOUT = Path(os.environ.get("FOLDOUT_BIN", HERE.parents[1] / "target/debug/foldout"))
# Only ends a hang: an agent needs some seconds, and a minute on a busy machine.
HANG_SECONDS = 300
PR_SET_CHILD_SUBREAPER = 36


def free_ports(count: int) -> list[int]:
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


def children() -> list[int]:
    """The processes that this one started, and the orphans that they left."""
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            if f"\nPPid:\t{os.getpid()}\n" in status.read_text(errors="replace"):
                found.append(int(status.parent.name))
    return found


class Sandbox:
    def __init__(self) -> None:
        # Orphans, such as a daemon, become children of this process, so that `close` finds them.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self.root = Path(tempfile.mkdtemp(prefix="foldout-agents-")).resolve()
        self.home = self.root / "home"
        self.home.mkdir()
        (self.root / "tmp").mkdir()
        self.model_port, self.remote_port, self.daemon_port = free_ports(3)
        self.model_url = f"http://127.0.0.1:{self.model_port}"
        self.remote_url = f"http://127.0.0.1:{self.remote_port}/mcp"
        self.environment = {
            "HOME": str(self.home),
            "TMPDIR": str(self.root / "tmp"),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
        }

    def write(self, path: str | Path, content: str | Json) -> Path:
        """Writes an owner-only file, at a path that is absolute or starts at the home."""
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(mode=0o600)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
        return file

    def run(self, command: list[str], directory: Path, environment: dict[str, str] | None = None) -> str:
        """Gives all that the command printed, and raises that if it failed."""
        # A file, since a process left behind would hold a pipe open.
        with tempfile.TemporaryFile("w+", errors="replace") as output:
            try:
                status: int | str = subprocess.call(
                    command,
                    cwd=directory,
                    env=self.environment | {"PWD": str(directory)} | (environment or {}),
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    timeout=HANG_SECONDS,
                    start_new_session=True,
                )
            except subprocess.TimeoutExpired:
                status = "a timeout"
            output.seek(0)
            printed = output.read()
        if status != 0:
            raise AssertionError(f"{command} ended with {status}:\n{printed}")
        return printed

    def close(self) -> None:
        while pids := children():
            for pid in pids:
                with suppress(ProcessLookupError, ChildProcessError):
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)
        if "KEEP_SANDBOX" in os.environ:
            print(f"kept {self.root}")
        else:
            shutil.rmtree(self.root)
