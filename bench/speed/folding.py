"""From a large result to its outline.

Each result is new to the store, which is on disk. It differs from the one before only at its end, so its
outline is also compared with that. A call includes the server's reading and encoding of the result. A direct
call also parses the envelope, but not the JSON inside. Delivery is timed apart from the call, so at 100 MB
their difference is rough.
"""

import json
import subprocess
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from ..common.client import Client
from ..common.commands import FOLDOUT, SERVER
from ..common.http_client import LOOPBACK, TOKEN, HttpClient
from . import documents, memory, proxy
from .documents import CODE, JSON, MARKDOWN, TITLES, YAML
from .measure import by_turns, medians, table
from .proxy import PAUSE

FLOORS = Path(FOLDOUT).with_name("foldout-floors")
ROUNDS = 11
BURST_RESULTS = 20
BURST_MEGABYTES = 50
# Long enough for the store to tidy up after a burst.
SETTLE_SECONDS = 12


def large_json(folder: Path, with_peers: bool) -> None:
    starts = {"direct": proxy.direct, "foldout": proxy.foldout}
    starts |= {"jmunch-mcp": proxy.jmunch} if with_peers else {}
    with ExitStack() as running:
        clients = {name: running.enter_context(start(folder)) for name, start in starts.items()}
        ways = {"delivery": partial(proxy.deliver, clients["direct"], folder, JSON, 10)}
        ways |= {name: partial(proxy.get, client, folder, JSON, 10) for name, client in clients.items()}
        times = by_turns(ways, ROUNDS, PAUSE)
        proxy.fold(clients["foldout"], documents.write(folder, JSON, 10))
    usual = medians(times)

    def row(name: str) -> list[str | float]:
        ratios = [usual[name] / usual["direct"], usual[name] / usual["foldout"]]
        size: str | float = ""
        if name not in ("delivery", "direct"):
            size = above_idle(starts[name](folder), folder, JSON, 10)
        return [name, usual[name], times[name][0], *ratios, size]

    header = ["10 MB of JSON", "Median, ms", "First call, ms", "× direct", "× foldout", "Peak MB above idle"]
    table(header, map(row, ways))


def parsers(folder: Path, _with_peers: bool) -> None:
    """Beside the bare parsers of bench/floors: tree-sitter, granit-parser and pulldown-cmark."""

    def floor(name: str, turn: int) -> tuple[float, float]:
        output = subprocess.check_output([FLOORS, documents.write(folder, name, 1, turn), folder / "floors"])
        parser, store = map(float, output.split())
        return parser, store

    def row(name: str) -> list[str | float]:
        floors: list[tuple[float, float]] = []

        def deliver(turn: int) -> float:
            floors.append(floor(name, turn))
            return proxy.deliver(server, folder, name, 1, turn)

        with proxy.direct(folder) as server, proxy.foldout(folder) as ours:
            fold = partial(proxy.get, ours, folder, name, 1)
            usual = medians(by_turns({"delivery": deliver, "foldout": fold}, ROUNDS, PAUSE / 2))
            proxy.fold(ours, documents.write(folder, name, 1))
        parser, store = map(median, zip(*floors, strict=True))
        own = usual["foldout"] - usual["delivery"]
        return [TITLES[name], usual["foldout"], own, parser, store, own / (2 * parser + store)]

    header = ["1 MB", "Call, ms", "Less delivery", "Bare parser", "Store", "× (2 parsers + store)"]
    table(header, map(row, [CODE, YAML, MARKDOWN]))


def growth(folder: Path, _with_peers: bool) -> None:
    """Code up to 2 MB is parsed whole for its outline, which is why 1 MB of it costs more than 10 MB."""

    def row(name: str, megabytes: int) -> list[str | float]:
        with proxy.direct(folder) as server, proxy.foldout(folder) as ours:
            ways = {
                "delivery": partial(proxy.deliver, server, folder, name, megabytes),
                "foldout": partial(proxy.get, ours, folder, name, megabytes),
            }
            usual = medians(by_turns(ways, 3 if megabytes > 10 else 5, PAUSE if megabytes > 1 else 0.1))
        own = usual["foldout"] - usual["delivery"]
        size = above_idle(proxy.foldout(folder), folder, name, megabytes)
        return [
            f"{TITLES[name]}, {megabytes} MB",
            usual["foldout"],
            own,
            own / megabytes,
            size,
            size / megabytes,
        ]

    header = ["Result", "Call, ms", "Less delivery", "ms per MB", "Peak MB above idle", "× result"]
    table(header, (row(name, megabytes) for name in TITLES for megabytes in (1, 10, 100)))


def burst(folder: Path, _with_peers: bool) -> None:
    """The daemon, when each of many servers sends a large result at the same moment."""
    servers = {f"s{turn}": {"command": SERVER[0], "args": SERVER[1:]} for turn in range(BURST_RESULTS)}
    config = folder / "config.json"
    config.write_text(json.dumps({"servers": servers, "tokens": {"bench": TOKEN}}))

    def serve(port: int) -> list[str]:
        return [FOLDOUT, "serve", "--config", str(config), "--listen", f"{LOOPBACK}:{port}"]

    with HttpClient(serve, folder) as client:
        tools = [tool["name"] for tool in client.tools if tool["name"].endswith("get")]
        assert len(tools) == BURST_RESULTS
        calls = [
            {"name": tool, "arguments": {"path": documents.write(folder, JSON, BURST_MEGABYTES, turn)}}
            for turn, tool in enumerate(tools)
        ]

        def fold_all() -> None:
            assert all(b"view=outline" in reply for reply in client.request_at_once("tools/call", calls))

        started = time.perf_counter()
        peak = memory.peak(client.process.pid, fold_all)
        seconds = time.perf_counter() - started
        time.sleep(SETTLE_SECONDS)
        row: list[str | float] = ["foldout", seconds, peak, memory.resident(client.process.pid)]
    table([f"{BURST_RESULTS} × {BURST_MEGABYTES} MB of JSON", "Seconds", "Peak MB", "MB afterwards"], [row])


def above_idle(client: Client, folder: Path, name: str, megabytes: int) -> float:
    """The memory that a new process takes for its first large result. Ends `client`."""
    path = documents.write(folder, name, megabytes)
    with client:
        time.sleep(PAUSE)
        idle = memory.resident(client.process.pid)
        return memory.peak(client.process.pid, lambda: client.call("get", path=path)) - idle
