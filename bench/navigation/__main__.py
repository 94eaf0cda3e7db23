"""Runs the navigation benchmark, and prints its tables as Markdown."""

import argparse
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory

from ..common import commands
from . import agents
from .documents import documents
from .trials import Trial, through_proxy, through_shell, without_a_proxy


def run(seed: int, with_peers: bool) -> dict[str, list[Trial]]:
    trials: dict[str, list[Trial]] = defaultdict(list)
    for document in documents(Random(seed)):
        print(f"{document.name}: {len(document.text):,} characters", file=sys.stderr)
        with TemporaryDirectory() as folder:
            path = Path(folder, document.name)
            path.write_bytes(document.text.encode())
            foldout = partial(through_proxy, commands.foldout(), agents.foldout, document, path)
            trials["foldout"] += foldout(agents.find)
            trials["foldout, outline first"] += foldout()
            if with_peers:
                trials["a file, jq and grep"] += through_shell(document, path)
                trials["jmunch-mcp"] += through_proxy(
                    commands.jmunch(path.parent), agents.jmunch, document, path
                )
                for way, trial in without_a_proxy(document):
                    trials[way].append(trial)
    return trials


def table(title: str, rows: dict[str, list[Trial]]) -> None:
    columns = "Questions | Answered | With no follow-up | Mean follow-ups | Median tokens | Mean tokens"
    print(f"\n| {title} | {columns} |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, trials in rows.items():
        # A proxy that hung spent no tokens, which would flatter it.
        replied = [trial for trial in trials if trial.tokens] or trials
        spent = [trial.tokens for trial in replied]
        share = mean(trial.answered for trial in trials)
        at_once = mean(trial.answered and not trial.follow_ups for trial in trials)
        calls = mean(trial.follow_ups for trial in replied)
        cells = [len(trials), f"{share:.1%}", f"{at_once:.1%}", f"{calls:.2f}"]
        cells += [f"{median(spent):,.0f}", f"{mean(spent):,.0f}"]
        print("|", " | ".join(map(str, [name, *cells])), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-peers", action="store_true", help="measure foldout alone")
    parser.add_argument(
        "--misses", action="store_true", help="show the replies where foldout needed a follow-up"
    )
    options = parser.parse_args()
    trials = run(options.seed, not options.no_peers)
    ours = trials["foldout"]

    table("Way", trials)
    kinds = sorted({trial.question.kind for trial in ours})
    table("foldout, by question", {kind: [t for t in ours if t.question.kind == kind] for kind in kinds})
    if theirs := trials.get("jmunch-mcp"):
        both = [(our, their) for our, their in zip(ours, theirs, strict=True) if their.answered]
        rows = {"foldout": [our for our, _ in both], "jmunch-mcp": [their for _, their in both]}
        table("Where jmunch-mcp answers", rows)
    for trial in ours:
        if options.misses and (not trial.answered or trial.follow_ups):
            print(f"\n{trial.document}: {trial.question}, answered: {trial.answered}\n{trial.replies[0]}")


main()
