"""Documents made from a seed, at any size."""

from random import Random
from typing import Any

NOUNS = """adapter agent alarm basket bridge bucket bundle catalog checkout column courier dashboard dialog
editor feed folder form gallery importer inbox journal keyboard locale mailer manifest menu monitor outbox
planner plugin preview printer profile receipt reminder roster sandbox scanner sidebar snapshot theme
timeline toolbar tracker uploader vault viewer wallet widget wizard""".split()
VERBS = "blocks caches copies delays hides locks merges opens renames saves skips sorts updates".split()
SERVICES = ["api", "auth", "billing", "search", "worker"]


def name(rng: Random) -> str:
    """A pronounceable word that is all but sure to occur nowhere else."""
    return "".join(rng.choice("bcdfghjlmnprstvz") + rng.choice("aeiou") for _ in range(5))


def sentence(rng: Random) -> str:
    a, b, c = rng.sample(NOUNS, 3)
    return f"The {a} {rng.choice(VERBS)} its {b} whenever a {c} {rng.choice(VERBS)} one."


def paragraph(rng: Random, sentences: int) -> str:
    return " ".join(sentence(rng) for _ in range(sentences))


def tickets(rng: Random, count: int) -> list[dict[str, Any]]:
    """About 500 bytes each, as JSON."""
    views = rng.sample(range(20 * count), count)
    return [
        {
            "id": 1_000_000 + at,
            "title": f"{' '.join(rng.sample(NOUNS, 2))} {rng.choice(VERBS)} {name(rng)}",
            "status": rng.choice(["open", "open", "waiting", "solved"]),
            "team": rng.choice(NOUNS[:20]),
            "views": views[at],
            "assignee": {"login": name(rng), "id": rng.randrange(10**5)},
            "tags": rng.sample(NOUNS, 2),
            "created": f"2026-{1 + at * 12 // count:02}-{rng.randint(1, 28):02}T09:30:00Z",
            "description": paragraph(rng, 4),
        }
        for at in range(count)
    ]


def pods(rng: Random, count: int) -> list[dict[str, Any]]:
    """About 250 bytes each, as YAML."""
    restarts = rng.sample(range(20 * count), count)
    return [
        {
            "name": f"{rng.choice(NOUNS)}-{name(rng)}",
            "node": f"node-{name(rng)}",
            "phase": rng.choice(["Running", "Running", "Running", "Pending", "Succeeded"]),
            "restarts": restarts[at],
            "image": f"{rng.choice(NOUNS)}:{rng.randint(1, 9)}.{rng.randrange(30)}.0",
            "note": paragraph(rng, 2),
        }
        for at in range(count)
    ]


def as_yaml(rows: list[dict[str, Any]]) -> str:
    return "".join("- " + "  ".join(f"{key}: {value}\n" for key, value in row.items()) for row in rows)


def log_lines(rng: Random, count: int) -> list[str]:
    """About 80 bytes each."""

    def line(at: int) -> str:
        time = f"2026-05-{1 + at // 86400:02}T{at // 3600 % 24:02}:{at // 60 % 60:02}:{at % 60:02}Z"
        event = rng.choice(
            [
                f"GET /{rng.choice(NOUNS)}/{rng.randrange(10**5)} 200 in {rng.randrange(400)} ms",
                f"job {rng.randrange(10**6)} finished, {rng.randrange(50)} rows written",
                f"cache refresh for {rng.choice(NOUNS)} took {rng.randrange(90)} ms",
            ]
        )
        return f"{time} INFO [{rng.choice(SERVICES)}] {event}\n"

    return [line(at) for at in range(count)]


def python(rng: Random, classes: int) -> str:
    """About 2,500 bytes a class. Every method but the first calls the one before it."""
    text, previous = ["import math\n"], "start"
    for _ in range(classes):
        text.append(f'\n\nclass {name(rng).title()}:\n    """{sentence(rng)}"""\n')
        for _ in range(6):
            method = f"{rng.choice(VERBS)[:-1]}_{name(rng)}"
            text.append(f"\n    def {method}(self, limit: int = {rng.randrange(10**6)}) -> int:\n")
            text.append(f'        """{sentence(rng)}"""\n')
            text += [f"        self.{noun} = limit + {rng.randrange(99)}\n" for noun in rng.sample(NOUNS, 6)]
            text.append(f"        return self.{previous}(limit)\n")
            previous = method
    return "".join(text)


def markdown(rng: Random, chapters: int) -> str:
    """About 7,000 bytes a chapter."""
    text = ["# Handbook\n\n"]
    for _ in range(chapters):
        text.append(f"## {rng.choice(NOUNS).title()} {name(rng)}\n\n{paragraph(rng, 4)}\n\n")
        for _ in range(4):
            text.append(f"### {name(rng).title()}\n\n{paragraph(rng, 12)}\n\n{paragraph(rng, 14)}\n\n")
    return "".join(text)
