"""Makes mixed calls, and fails unless memory, file descriptors and the store stay flat. Linux only.

The run has five parts, and each figure is the median of a part's samples. The last part may exceed the first
warm one by 5%. Memory is resident size, workers included.
"""

import argparse
import json
import os
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from ..common import commands
from ..common.client import Client, Session
from ..common.http_client import LOOPBACK, TOKEN, HttpClient
from ..speed import memory
from ..speed.measure import MB, table
from .calls import Mix

STORE_BYTES = 8 * MB
SAMPLES_IN_A_PART = 20
PARTS = 5
# Caches fill during the first two parts.
FIRST_WARM_PART = 2
ALLOWED_GROWTH = 1.05
# Connections to the store and threads come and go.
SLACK = {"Memory, MB": 0, "File descriptors": 2, "Threads": 2, "Store, MB": 0}


def start(home: Path, is_daemon: bool) -> Session:
    config: dict[str, object] = {"store": {"maxBytes": STORE_BYTES}, "tokens": {"bench": TOKEN}}
    config["servers"] = {"bench": {"command": commands.SERVER[0], "args": commands.SERVER[1:]}}
    (home / "foldout").mkdir()
    (home / "foldout" / "config.yaml").write_text(json.dumps(config))
    if not is_daemon:
        return Client(commands.foldout(), home)
    return HttpClient(
        lambda port: [commands.FOLDOUT, "serve", "--listen", f"{LOOPBACK}:{port}"], home, "/mcp/bench"
    )


def sample(pid: int, home: Path) -> list[float]:
    """In the order of `SLACK`."""
    descriptors, threads = (len(os.listdir(f"/proc/{pid}/{folder}")) for folder in ("fd", "task"))
    store = sum(file.stat().st_size for file in (home / "foldout").glob("store.db*"))
    return [memory.resident(pid), descriptors, threads, store / MB]


def soak(home: Path, calls: int, is_daemon: bool) -> dict[str, list[float]]:
    """Each measure's median in each part of the run."""
    parts = []
    with start(home, is_daemon) as client:
        mix = Mix(client, home)
        for _ in range(PARTS):
            samples = []
            for _ in range(SAMPLES_IN_A_PART):
                for _ in range(calls // PARTS // SAMPLES_IN_A_PART):
                    mix.call()
                samples.append(sample(client.process.pid, home))
            parts.append([median(values) for values in zip(*samples, strict=True)])
    print(f"{calls:,} calls; {mix.folded_bytes / MB:.0f} MB folded into a store of {STORE_BYTES // MB} MB")
    return {measure: [part[at] for part in parts] for at, measure in enumerate(SLACK)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=100_000, help="with fewer, caches may still be filling")
    parser.add_argument("--daemon", action="store_true", help="soak `serve` over HTTP, in place of `wrap`")
    options = parser.parse_args()
    commands.INSTALLED.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=commands.INSTALLED) as home:
        figures = soak(Path(home), options.calls, options.daemon)
    ends = [f"{options.calls * (part + 1) // PARTS:,}" for part in range(PARTS)]
    table(["Up to call", *ends], ([measure, *values] for measure, values in figures.items()))
    grown = [
        measure
        for measure, values in figures.items()
        if values[-1] > values[FIRST_WARM_PART] * ALLOWED_GROWTH + SLACK[measure]
    ]
    if grown:
        sys.exit(f"not flat: {'; '.join(grown)}")


main()
