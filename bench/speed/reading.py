"""Reads and searches of a result that is stored."""

import re
import time
from pathlib import Path
from random import Random
from statistics import median

from ..common.client import Client
from . import documents, proxy
from .documents import CODE, JSON, LOG, MARKDOWN, TITLES
from .measure import milliseconds, p99, table

READS = 300
SESSIONS, LATER_SEARCHES = 5, 5


def sections(folder: Path, _with_peers: bool) -> None:
    def row(name: str, megabytes: int) -> list[str | float]:
        rng, text = Random(1), documents.text(name, megabytes)
        if name == JSON:
            records = text.count('"title"')
            wanted = [f"2.{rng.randrange(records) + 1}" for _ in range(READS)]
        elif name == LOG:
            wanted = [f"L{line}-{line + 19}" for line in rng.sample(range(1, text.count("\n") - 20), READS)]
        else:
            wanted = rng.choices(re.findall(r"^(?:###|    def) (\w+)", text, re.MULTILINE), k=READS)
        with proxy.foldout(folder) as client:
            handle = proxy.fold(client, documents.write(folder, name, megabytes))
            time.sleep(proxy.PAUSE)
            if name in (MARKDOWN, CODE):
                wanted = [section_id(client, handle, title) for title in wanted[:20]] * (READS // 20)
            first = [read(client, handle, "text", section=section) for section in wanted]
            warm = [read(client, handle, "text", section=section) for section in wanted]
        return [f"{TITLES[name]}, {megabytes} MB", median(warm), p99(warm), max(first)]

    cases = [(name, size) for name in (JSON, LOG) for size in (1, 10, 100)] + [(MARKDOWN, 10), (CODE, 10)]
    header = ["Section read", "Warm median, ms", "Warm p99, ms", "Slowest first read, ms"]
    table(header, (row(*case) for case in cases))


def searches(folder: Path, _with_peers: bool) -> None:
    """Each search is for up to four words from a random line or record."""

    def row(name: str) -> list[str | float]:
        rng, lines = Random(1), documents.text(name, 10).replace('"title"', "\n").splitlines()
        first, second, later = [], [], []
        for _ in range(SESSIONS):
            words = (re.findall(r"[A-Za-z_]{4,}|\d{5,}", line[:100]) for line in rng.sample(lines, 200))
            queries = [" ".join(some[:4]) for some in words if len(some) >= 3][: 2 + LATER_SEARCHES]
            with proxy.foldout(folder) as client:
                handle = proxy.fold(client, documents.write(folder, name, 10))
                time.sleep(proxy.PAUSE)
                times = [read(client, handle, "matches", search=query) for query in queries]
            first.append(times[0])
            second.append(times[1])
            later += times[2:]
        return [TITLES[name], median(first), median(second), median(later), max(later)]

    header = ["Search of 10 MB", "First, ms", "Second, ms", "Later, ms", "Slowest later, ms"]
    table(header, map(row, [JSON, LOG, MARKDOWN, CODE]))


def read(client: Client, handle: str, view: str, **arguments: str) -> float:
    """The time of a whole call, which must give `view`."""
    replies: list[str] = []
    elapsed = milliseconds(lambda: replies.append(client.call("read_section", result=handle, **arguments)))
    assert f"view={view}" in replies[0].partition("\n")[0], (arguments, replies[0][:300])
    return elapsed


def section_id(client: Client, handle: str, title: str) -> str:
    """The id of a section with this title."""
    reply = client.call("read_section", result=handle, section=title)
    found = re.search(r"(?:section=|\[)(\d[\d.]*)", reply)
    assert found, reply[:300]
    return found[1]
