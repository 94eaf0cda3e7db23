"""Timing by turns, and tables."""

import time
from collections.abc import Callable, Iterable, Mapping
from statistics import median, quantiles
from typing import TypeVar

T = TypeVar("T")
MB = 1_000_000


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def by_turns(ways: Mapping[str, Callable[[int], T]], rounds: int, pause: float = 0) -> dict[str, list[T]]:
    """What each way gives in each round. They take turns, so that a busy spell falls on all alike.

    `pause` lets one way's background work end before the next one starts.
    """
    figures: dict[str, list[T]] = {name: [] for name in ways}
    for turn in range(rounds):
        for name, way in ways.items():
            figures[name].append(way(turn))
            time.sleep(pause)
    return figures


def medians(figures: Mapping[str, list[float]]) -> dict[str, float]:
    return {name: median(values) for name, values in figures.items()}


def p99(values: list[float]) -> float:
    return quantiles(values, n=100)[-1]


def cell(value: str | float) -> str:
    if isinstance(value, str):
        return value
    size = abs(value)
    return f"{value:,.{0 if size >= 20 else 1 if size >= 2 else 2 if size >= 0.2 else 3}f}"


def table(header: list[str], rows: Iterable[list[str | float]]) -> None:
    """Prints Markdown."""
    print(f"\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(cell, row))} |", flush=True)
