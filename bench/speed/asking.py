"""`find` beside a direct call, and jq and regexes beside the programs that a shell has.

The times of jq and grep include starting them. The word is a rare one, and the regexes match few lines, so
foldout cuts only the text around the matches into units. A regex with thousands of matches, or with `^`, `$`
or `\\s` over JSON that is one line, is slower: all of the text is cut first.
"""

import re
import subprocess
import time
from functools import partial
from pathlib import Path

from ..common.client import Client
from . import documents, proxy
from .documents import CODE, JSON, LOG, MARKDOWN, TITLES
from .measure import by_turns, medians, milliseconds, table
from .reading import read

MEGABYTES = 10
ROUNDS = 7
COUNT = '.items | map(select(.status == "open")) | length'
LARGEST = ".items | max_by(.views) | .title"
# Each is written the same for both engines.
REGEXES = {
    JSON: r'"id": 10077[0-9]7,',
    LOG: r"job [0-9]*777 finished, 4[0-9] rows",
    MARKDOWN: r"^### [A-Z][a-z]*zuza",
    CODE: r"def [a-z]+_[a-z]*zuza",
}


def rare_word(name: str, megabytes: float = MEGABYTES) -> str:
    """One of the made-up names or long numbers, from the middle of the document."""
    text = documents.text(name, megabytes)
    found = re.search(r"\b\w*(?:[b-z][aeiou]){5}\b|\b\d{6,}\b", text[len(text) // 2 :])
    assert found
    return found[0]


def find(folder: Path, _with_peers: bool) -> None:
    def call(client: Client, name: str, query: str, turn: int) -> float:
        path = documents.write(folder, name, MEGABYTES, turn)
        replies: list[str] = []
        elapsed = milliseconds(lambda: replies.append(client.call("get", path=path, find=query)))
        assert re.match(r"\[foldout \S+ view=(matches|values)", replies[0]), replies[0][-300:]
        return elapsed

    def row(name: str, kind: str, query: str) -> list[str | float]:
        with proxy.direct(folder) as server, proxy.foldout(folder) as client:
            ways = {
                "direct": partial(proxy.get, server, folder, name, MEGABYTES),
                "find": partial(call, client, name, query),
            }
            usual = medians(by_turns(ways, ROUNDS, proxy.PAUSE))
        return [f"{TITLES[name]}, {kind}", usual["direct"], usual["find"], usual["find"] / usual["direct"]]

    cases = [(name, "a word", rare_word(name)) for name in REGEXES]
    cases += [(name, "a regex", f"/{regex}/") for name, regex in REGEXES.items()]
    cases += [(JSON, "jq", f"jq {COUNT}")]
    table(["`find` in 10 MB", "Direct, ms", "With `find`, ms", "× direct"], (row(*case) for case in cases))


def shell(folder: Path, _with_peers: bool) -> None:
    def stored(name: str, view: str, arguments: dict[str, str], turn: int) -> tuple[float, float]:
        """The times of the first use of a new result in a new process, and of the second."""
        with proxy.foldout(folder) as client:
            handle = proxy.fold(client, documents.write(folder, name, MEGABYTES, turn))
            time.sleep(proxy.PAUSE)
            return read(client, handle, view, **arguments), read(client, handle, view, **arguments)

    def on_file(name: str, command: list[str], turn: int) -> tuple[float, float]:
        path = documents.write(folder, name, MEGABYTES, turn)
        run = partial(subprocess.run, [*command, path], capture_output=True, check=True)
        return milliseconds(run), milliseconds(run)

    def row(
        title: str, name: str, view: str, arguments: dict[str, str], command: list[str]
    ) -> list[str | float]:
        ways = {"foldout": partial(stored, name, view, arguments), "peer": partial(on_file, name, command)}
        times = by_turns(ways, ROUNDS)
        first = medians({way: [pair[0] for pair in pairs] for way, pairs in times.items()})
        later = medians({way: [pair[1] for pair in pairs] for way, pairs in times.items()})
        peer = first["peer"]
        return [
            title,
            peer,
            first["foldout"],
            first["foldout"] / peer,
            later["foldout"],
            later["foldout"] / peer,
        ]

    rows = [
        row(f"`jq`, {title}", JSON, "values", {"jq": program}, ["jq", "-c", program])
        for title, program in (("a count", COUNT), ("the largest", LARGEST))
    ]
    for name, regex in REGEXES.items():
        # The JSON is one line, so grep is asked for the matches alone.
        command = ["grep", "-noE" if name == JSON else "-nE", regex]
        rows.append(row(f"`grep -E`, {TITLES[name]}", name, "matches", {"search": f"/{regex}/"}, command))
    table(["10 MB, beside", "On the file, ms", "First use, ms", "×", "Second use, ms", "×"], rows)
