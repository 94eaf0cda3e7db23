"""The five field strategies on 100,000 records of 20 fields, from a file to their report."""

import csv
import json
import subprocess
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from ..common.client import environment
from ..common.commands import FOLDOUT
from .measure import MB, milliseconds, table

RECORDS = 100_000
RUNS = 5
STRATEGIES = "distribution,coverage,anomaly,temporal,entity-extraction"


def strategies(folder: Path, _with_peers: bool) -> None:
    def row(file: Path) -> list[str | float]:
        command = [FOLDOUT, "analyze", str(file), "--strategy", STRATEGIES, "--json"]
        reports: list[bytes] = []

        def run() -> None:
            reports.append(subprocess.check_output(command, env=environment(folder)))

        usual = median(milliseconds(run) for _ in range(RUNS))
        counts = [found["metadata"]["record_count"] for found in json.loads(reports[0]).values()]
        assert counts == [RECORDS] * 5
        return [file.suffix[1:].upper(), file.stat().st_size / MB, usual]

    table(["Five strategies, 100,000 records", "MB", "Median, ms"], map(row, write_files(folder)))


def make_record(number: int, rng: Random) -> dict[str, Any]:
    opened = datetime(2025, 1, 1) + timedelta(seconds=rng.randrange(365 * 86_400))
    return {
        "id": f"t{number}",
        "title": f"Ticket {number} about {rng.choice(['login', 'billing', 'export'])}",
        "email": f"user{rng.randrange(50_000)}@example.com",
        "note": rng.choice([None, "", 'said "call back"', "see log"]),
        "status": rng.choice(["open", "closed", "pending"]),
        "priority": rng.choice(["low", "normal", "high", None]),
        "channel": rng.choice(["mail", "chat", "phone"]),
        "region": f"region-{rng.randrange(12)}",
        "billable": rng.random() < 0.7,
        "escalated": rng.random() < 0.02,
        "hours": round(rng.lognormvariate(1, 0.8), 2),
        "cost": round(rng.gauss(200, 40), 2),
        "replies": rng.randrange(20),
        "rating": rng.choice([None, 1, 2, 3, 4, 5]),
        "opened_at": f"{opened.isoformat()}Z",
        "updated_at": f"{(opened + timedelta(hours=rng.randrange(500))).isoformat()}+02:00",
        "due_on": str(opened.date() + timedelta(days=14)),
        "customer_id": f"c{rng.randrange(20_000)}",
        "agent_id": rng.randrange(200),
        "team_id": rng.randrange(10),
    }


def write_files(folder: Path) -> list[Path]:
    rng = Random(1)
    records = [make_record(number, rng) for number in range(RECORDS)]
    files = [folder / f"records.{extension}" for extension in ("json", "jsonl", "csv")]
    files[0].write_text(json.dumps(records))
    files[1].write_text("\n".join(map(json.dumps, records)))
    with files[2].open("w", newline="") as table:
        writer = csv.DictWriter(table, list(records[0]))
        writer.writeheader()
        writer.writerows(records)
    return files
