"""A search of many stored results, beside grep over as many files."""

import subprocess
import time
from functools import partial
from pathlib import Path

from ..common import commands
from ..common.client import Client
from . import documents, proxy
from .asking import REGEXES, rare_word
from .documents import JSON, LOG
from .measure import by_turns, medians, milliseconds, table
from .reading import read

RESULTS = 200
MEGABYTES = 0.1
ROUNDS = 7


def search(folder: Path, _with_peers: bool) -> None:
    names = [*REGEXES] * (RESULTS // len(REGEXES))
    paths = [documents.write(folder, name, MEGABYTES, turn) for turn, name in enumerate(names)]

    def stored(query: str, _turn: int) -> float:
        """In a process that has none of the results in memory."""
        with Client(commands.foldout(), folder) as client:
            time.sleep(proxy.PAUSE)
            return read(client, "*", "matches", search=query)

    def on_files(pattern: str, _turn: int) -> float:
        return milliseconds(partial(subprocess.run, ["grep", "-noiE", pattern, *paths], capture_output=True))

    def row(title: str, query: str, pattern: str) -> list[str | float]:
        ways = {"foldout": partial(stored, query), "grep": partial(on_files, pattern)}
        usual = medians(by_turns(ways, ROUNDS))
        return [title, usual["grep"], usual["foldout"], usual["foldout"] / usual["grep"]]

    with Client(commands.foldout(), folder) as client:
        for path in paths:
            proxy.fold(client, path)
    word = rare_word(JSON, MEGABYTES)
    cases = [("A word", word, word), ("A regex", f"/{REGEXES[LOG]}/i", REGEXES[LOG])]
    table([f"{RESULTS} results of 100 KB", "`grep`, ms", "`*`, ms", "×"], (row(*case) for case in cases))
