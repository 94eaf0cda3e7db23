"""Results of a given type and size, as files for the server to send."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random

from ..common import generated
from .measure import MB

# Each file name with a maker of so many units: records, lines, classes or chapters.
MAKERS: dict[str, Callable[[Random, int], str]] = {
    "tickets.json": lambda rng, count: json.dumps({"total": count, "items": generated.tickets(rng, count)}),
    "pods.yaml": lambda rng, count: generated.as_yaml(generated.pods(rng, count)),
    "service.log": lambda rng, count: "".join(generated.log_lines(rng, count)),
    "handbook.md": generated.markdown,
    "module.py": generated.python,
}
JSON, YAML, LOG, MARKDOWN, CODE = MAKERS
TITLES = {JSON: "JSON", YAML: "YAML", LOG: "Log", MARKDOWN: "Markdown", CODE: "Python"}


@cache
def text(name: str, megabytes: float) -> str:
    unit = len(MAKERS[name](Random(0), 200)) / 200
    return MAKERS[name](Random(1), round(megabytes * MB / unit))


def write(folder: Path, name: str, megabytes: float, turn: int = 0) -> str:
    """The path of a file that differs with `turn`, so that no store has its content already."""
    path = folder / f"{megabytes}-{turn}-{name}"
    if not path.exists():
        path.write_text(text(name, megabytes) + "\n" * turn)
    return str(path)
