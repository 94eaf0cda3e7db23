"""Runs the speed benchmark, and prints its tables as Markdown. Needs Linux, and about 10 minutes.

The client and the server are Python with no libraries, on pipes or loopback. The peers' telemetry and update
checks are off. Times drift from one table to the next, so compare within a table.
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from ..common.commands import INSTALLED
from . import analysis, asking, folding, reading, relay, several

PARTS = {
    "stdio": relay.stdio,
    "http": relay.http,
    "json": folding.large_json,
    "parsers": folding.parsers,
    "growth": folding.growth,
    "burst": folding.burst,
    "sections": reading.sections,
    "search": reading.searches,
    "find": asking.find,
    "shell": asking.shell,
    "several": several.search,
    "analysis": analysis.strategies,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the tables to measure")
    parser.add_argument("--no-peers", action="store_true", help="measure foldout and the floors alone")
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores; load {os.getloadavg()[0]:.1f} at the start")
    for part in options.only:
        # Not in /tmp, which may be memory: the store must be on a disk.
        with TemporaryDirectory(dir=INSTALLED) as folder:
            PARTS[part](Path(folder), not options.no_peers)


main()
