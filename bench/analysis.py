"""Times the five field strategies on 100,000 records of 20 fields: analysis.py FOLDOUT_BINARY"""

import csv
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

RECORDS = 100_000
RUNS = 5
STRATEGIES = "distribution,coverage,anomaly,temporal,entity-extraction"


def make_record(number: int, dice: random.Random) -> dict[str, Any]:
    opened = datetime(2025, 1, 1) + timedelta(seconds=dice.randrange(365 * 86_400))
    return {
        "id": f"t{number}",
        "title": f"Ticket {number} about {dice.choice(['login', 'billing', 'export'])}",
        "email": f"user{dice.randrange(50_000)}@example.com",
        "note": dice.choice([None, "", 'said "call back"', "see log"]),
        "status": dice.choice(["open", "closed", "pending"]),
        "priority": dice.choice(["low", "normal", "high", None]),
        "channel": dice.choice(["mail", "chat", "phone"]),
        "region": f"region-{dice.randrange(12)}",
        "billable": dice.random() < 0.7,
        "escalated": dice.random() < 0.02,
        "hours": round(dice.lognormvariate(1, 0.8), 2),
        "cost": round(dice.gauss(200, 40), 2),
        "replies": dice.randrange(20),
        "rating": dice.choice([None, 1, 2, 3, 4, 5]),
        "opened_at": f"{opened.isoformat()}Z",
        "updated_at": f"{(opened + timedelta(hours=dice.randrange(500))).isoformat()}+02:00",
        "due_on": str(opened.date() + timedelta(days=14)),
        "customer_id": f"c{dice.randrange(20_000)}",
        "agent_id": dice.randrange(200),
        "team_id": dice.randrange(10),
    }


def write_files(folder: Path) -> list[Path]:
    dice = random.Random(1)
    records = [make_record(number, dice) for number in range(RECORDS)]
    files = [folder / f"tickets.{extension}" for extension in ("json", "jsonl", "csv")]
    files[0].write_text(json.dumps(records))
    files[1].write_text("\n".join(map(json.dumps, records)))
    with files[2].open("w", newline="") as table:
        writer = csv.DictWriter(table, list(records[0]))
        writer.writeheader()
        writer.writerows(records)
    return files


def measure(binary: str, file: Path) -> tuple[float, float]:
    """The seconds that one whole run takes, on the clock and on the processor."""
    command = [binary, "analyze", str(file), "--strategy", STRATEGIES, "--json"]
    environment = {**os.environ, "FOLDOUT_HOME": str(file.parent)}
    started, before = time.perf_counter(), os.times()
    output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout
    elapsed, after = time.perf_counter() - started, os.times()
    assert [found["metadata"]["record_count"] for found in json.loads(output).values()] == [RECORDS] * 5
    return (
        elapsed,
        after.children_user + after.children_system - before.children_user - before.children_system,
    )


def main(binary: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for file in write_files(Path(folder)):
            clock, processor = map(
                statistics.median, zip(*(measure(binary, file) for _ in range(RUNS)), strict=True)
            )
            size = file.stat().st_size / 1e6
            print(
                f"{file.suffix:6} {size:3.0f} MB  {clock:.2f} s  ({processor:.2f} s of CPU), median of {RUNS}"
            )


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
