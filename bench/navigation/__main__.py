"""Runs the navigation benchmark, and prints its tables as Markdown.

Every row of a table is over the same questions. Tokens are those of the replies: the agent's own calls and
the tool definitions are not counted.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import compress
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory

from ..common import commands
from . import agents
from .documents import documents
from .trials import Trial, through_compressor, through_file, through_pipe, through_proxy, without_a_proxy

WITH_FIND = "foldout, with `find`"
COSTS = ["Median tokens", "Mean tokens", "Mean follow-up calls"]

# Each way's trials, in the same order of questions.
Ways = dict[str, list[Trial]]


def run(seed: int, with_peers: bool) -> tuple[Ways, Ways]:
    """The ways that are compared, and the baselines."""
    ways: Ways = defaultdict(list)
    baselines: Ways = defaultdict(list)
    for document in documents(Random(seed)):
        print(f"{document.name}: {len(document.text):,} characters", file=sys.stderr)
        with TemporaryDirectory() as folder:
            path = Path(folder, document.name)
            path.write_bytes(document.text.encode())
            foldout = partial(through_proxy, commands.foldout(), agents.foldout, document, path)
            ways[WITH_FIND] += foldout(agents.find)
            ways["foldout, outline first"] += foldout()
            if with_peers:
                ways["a saved file, jq and grep"] += through_file(document, path)
                ways["a pipe into jq or grep"] += through_pipe(document, path)
                ways["jmunch-mcp"] += through_proxy(
                    commands.jmunch(path.parent), agents.jmunch, document, path
                )
                ways["mcp-compressor"] += through_compressor(document, path)
                for way, trial in without_a_proxy(document):
                    baselines[way].append(trial)
    return ways, baselines


def table(header: list[str], rows: Iterable[list[str]]) -> None:
    print("\n|", " | ".join(header), "|")
    print("|---|" + "--:|" * (len(header) - 1))
    for row in rows:
        print("|", " | ".join(row), "|")


def median_tokens(trials: Iterable[Trial]) -> str:
    return f"{median(trial.tokens for trial in trials):,.0f}"


def costs(trials: list[Trial]) -> list[str]:
    spent, calls = mean(trial.tokens for trial in trials), mean(trial.follow_ups for trial in trials)
    return [median_tokens(trials), f"{spent:,.0f}", f"{calls:.2f}"]


def answered(trials: list[Trial]) -> str:
    return f"{mean(trial.answered for trial in trials):.0%}"


def report(ways: Ways, baselines: Ways) -> None:
    by_all = [all(trial.answered for trial in trials) for trials in zip(*ways.values(), strict=True)]
    shared = {way: list(compress(trials, by_all)) for way, trials in ways.items()}
    table(
        [
            f"Costs on the {sum(by_all)} questions that all answered",
            *COSTS,
            f"Answered, of all {len(by_all)}",
        ],
        ([way, *costs(shared[way]), answered(ways[way])] for way in ways),
    )

    def of_kind(kind: str) -> list[str]:
        columns = [[trial for trial in trials if trial.question.kind == kind] for trials in shared.values()]
        return [kind, str(len(columns[0])), *map(median_tokens, columns)]

    kinds = sorted({trial.question.kind for trial in shared[WITH_FIND]})
    table(["Median tokens on those, by kind", "Questions", *shared], map(of_kind, kinds))

    # A way that hung spent no tokens there, so its costs over all questions would flatter it.
    hangs = {way: sorted({trial.document for trial in trials if trial.hung}) for way, trials in ways.items()}
    complete = {way: trials for way, trials in (ways | baselines).items() if not hangs.get(way)}
    table(
        [f"All {len(by_all)} questions", *COSTS, "Answered"],
        ([way, *costs(trials), answered(trials)] for way, trials in complete.items()),
    )
    for way, names in hangs.items():
        if names:
            count = sum(trial.hung for trial in ways[way])
            print(f"\n{way} gave no reply on {', '.join(names)}, which have {count} of the questions.")


def show_misses(ways: Ways) -> None:
    for way, trials in ways.items():
        for trial in trials:
            if trial.replies and (not trial.answered or (way == WITH_FIND and trial.follow_ups)):
                print(f"\n{way}, {trial.document}: {trial.question}, answered: {trial.answered}")
                print(trial.replies[-1][:2000])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-peers", action="store_true", help="measure foldout alone")
    parser.add_argument(
        "--misses",
        action="store_true",
        help="show the last reply where a way failed, or where `find` needed a follow-up",
    )
    options = parser.parse_args()
    ways, baselines = run(options.seed, not options.no_peers)
    report(ways, baselines)
    if options.misses:
        show_misses(ways)


main()
