"""The mix of calls. Every reply is checked, so that a proxy which only fails cannot pass."""

import json
import re
from collections import deque
from collections.abc import Callable
from pathlib import Path
from random import Random

from ..common import generated
from ..common.client import Session

DOCUMENTS: dict[str, Callable[[Random], str]] = {
    "tickets.json": lambda rng: json.dumps(generated.tickets(rng, 80)),
    "pods.yaml": lambda rng: generated.as_yaml(generated.pods(rng, 160)),
    "service.log": lambda rng: "".join(generated.log_lines(rng, 500)),
    "module.py": lambda rng: generated.python(rng, 16),
    "handbook.md": lambda rng: generated.markdown(rng, 6),
}
# Few enough that the store still holds them all.
READABLE_RESULTS = 20


class Mix:
    def __init__(self, client: Session, folder: Path) -> None:
        self._client, self._folder, self._rng = client, folder, Random(1)
        self._handles: deque[str] = deque(maxlen=READABLE_RESULTS)
        self.folded_bytes = 0
        self._fold()

    def call(self) -> None:
        shares = {self._small: 85, self._fold: 3, self._read: 6, self._search: 3, self._jq: 1, self._err: 2}
        self._rng.choices(list(shares), list(shares.values()))[0]()

    def _small(self) -> None:
        text = generated.name(self._rng)
        assert self._client.call("echo", text=text) == text

    def _fold(self) -> None:
        name = self._rng.choice(list(DOCUMENTS))
        path = self._folder / name
        self.folded_bytes += path.write_text(DOCUMENTS[name](self._rng))
        reply = self._client.call("get", path=str(path))
        header = re.match(r"\[foldout result=(\w+) view=outline", reply)
        assert header, reply
        self._handles.append(header[1])

    def _read(self) -> None:
        self._view("text|outline", section=self._rng.choice(["1", "L1-20", "raw"]))

    def _search(self) -> None:
        word = self._rng.choice(generated.NOUNS)
        self._view("matches", search=self._rng.choice([word, f'"the {word}"', f"/{word}.\\d+/"]))

    def _jq(self) -> None:
        self._view("values", jq=f"length + {self._rng.randrange(10**6)}")

    def _err(self) -> None:
        handle, unknown = self._rng.choice(self._handles), generated.name(self._rng)
        arguments = self._rng.choice(
            [
                {"result": unknown},
                {"result": handle, "section": unknown},
                {"result": handle, "search": f"/({unknown}/"},
                {"result": handle, "jq": f"{unknown}("},
            ]
        )
        reply = self._client.request("tools/call", {"name": "read_section", "arguments": arguments})
        assert reply.get("isError"), reply

    def _view(self, views: str, **arguments: str) -> None:
        reply = self._client.call("read_section", result=self._rng.choice(self._handles), **arguments)
        assert re.match(rf"\[foldout result=\w+ view=({views})\b", reply), (arguments, reply)
