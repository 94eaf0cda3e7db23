"""Sessions for large results, and the calls that are timed in them."""

import re
from pathlib import Path
from tempfile import mkdtemp

from ..common import commands
from ..common.client import Client
from . import documents
from .measure import milliseconds

# Long enough for a store to tidy up after a large result.
PAUSE = 0.4


def direct(folder: Path) -> Client:
    return Client(commands.SERVER, folder)


def foldout(folder: Path) -> Client:
    """With an empty store."""
    return Client(commands.foldout(), Path(mkdtemp(dir=folder)))


def jmunch(folder: Path) -> Client:
    home = Path(mkdtemp(dir=folder))
    return Client(commands.jmunch(home), home)


def fold(client: Client, path: str) -> str:
    """The handle of the file's content."""
    reply = client.call("get", path=path)
    header = re.match(r"\[foldout result=(\w+) view=outline", reply)
    assert header, reply[:200]
    return header[1]


def get(client: Client, folder: Path, name: str, megabytes: float, turn: int) -> float:
    """The time from asking for a new result to having the text of the reply."""
    path = documents.write(folder, name, megabytes, turn)
    return milliseconds(lambda: client.call("get", path=path))


def deliver(server: Client, folder: Path, name: str, megabytes: float, turn: int) -> float:
    """The time until the last byte of a result has left the server. No proxy can reply sooner."""
    params = {"name": "get", "arguments": {"path": documents.write(folder, name, megabytes, turn)}}

    def receive() -> None:
        server.ask("tools/call", params)
        assert server.receive()

    return milliseconds(receive)
