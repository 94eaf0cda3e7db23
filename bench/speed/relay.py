"""What a relay costs when nothing is folded: latency, start-up and idle memory."""

import time
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import mkdtemp

from ..common.client import Session
from . import memory, peers
from .measure import by_turns, medians, milliseconds, p99, table
from .peers import Way

TEXT = "A short result, such as most calls have. " * 3
ROUNDS, CALLS = 30, 100
STARTS = 11
IDLE_SECONDS = 0.5


def stdio(folder: Path, with_peers: bool) -> None:
    compare("stdio", peers.on_stdio(with_peers), "`cat` each way", folder)


def http(folder: Path, with_peers: bool) -> None:
    compare("HTTP", peers.on_http(with_peers), "bare server", folder)


def compare(transport: str, ways: dict[str, Way], floor: str, folder: Path) -> None:
    """The first of `ways` has no relay."""
    homes = {name: Path(mkdtemp(dir=folder)) for name in ways}
    starts = medians(by_turns({name: partial(start, ways[name], homes[name]) for name in ways}, STARTS))
    with ExitStack() as running:
        sessions = {name: running.enter_context(way.start(homes[name])) for name, way in ways.items()}
        time.sleep(IDLE_SECONDS)
        idle = {name: memory.resident(session.process.pid) for name, session in sessions.items()}
        private = {name: memory.private(session.process.pid) for name, session in sessions.items()}
        rounds = by_turns({name: partial(calls, ways[name], sessions[name]) for name in ways}, 1 + ROUNDS)
        time.sleep(IDLE_SECONDS)
        used = {name: memory.resident(session.process.pid) for name, session in sessions.items()}
    times = {name: list(chain(*rounds[name][1:])) for name in ways}
    usual, first = medians(times), next(iter(ways))

    def row(name: str) -> list[str | float]:
        added = usual[name] - usual[first]
        latency = [usual[name], added, usual[name] / usual[floor], p99(times[name])]
        sizes: list[str | float] = (
            [""] * 3 if name in (first, floor) else [idle[name], private[name], used[name]]
        )
        return [name, *latency, starts[name] - starts[first], *sizes]

    latency = ["Median, ms", "Added, ms", f"× {floor}", "p99, ms"]
    sizes = ["Idle MB", "Of which private", "MB after calls"]
    header = [f"Small call on {transport}", *latency, "Added to start, ms", *sizes]
    table(header, map(row, ways))


def start(way: Way, home: Path, _turn: int) -> float:
    """From spawn to the list of tools."""
    with ExitStack() as running:
        return milliseconds(lambda: running.enter_context(way.start(home)))


def calls(way: Way, session: Session, _turn: int) -> list[float]:
    assert TEXT.strip() in way.echo(session, TEXT)
    return [milliseconds(lambda: way.echo(session, TEXT)) for _ in range(CALLS)]
