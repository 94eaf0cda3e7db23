"""The memory of a proxy and of the processes that it starts, all but the server. Needs Linux's /proc."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from ..common.commands import SERVER
from .measure import MB

SAMPLE_SECONDS = 0.002


def resident(pid: int) -> float:
    """In MB."""
    return sum(_sizes(pid, "VmRSS").values())


def private(pid: int) -> float:
    """In MB, without the pages of program files, which processes share and the kernel may drop."""
    return sum(_sizes(pid, "RssAnon").values())


def peak(pid: int, work: Callable[[], object]) -> float:
    """The sum of each process's own high-water mark during `work`, in MB. A brief worker is sampled."""
    marks: dict[int, float] = {}
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(work)
        while wait([running], SAMPLE_SECONDS).not_done:
            marks |= _sizes(pid, "VmHWM")
        running.result()
    return sum((marks | _sizes(pid, "VmHWM")).values())


def _sizes(root: int, field: str) -> dict[int, float]:
    sizes = {}
    for pid in _family(root):
        with suppress(OSError, IndexError):
            kibibytes = Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0]
            sizes[pid] = int(kibibytes) * 1024 / MB
    return sizes


def _family(pid: int) -> Iterator[int]:
    with suppress(OSError):
        if Path(f"/proc/{pid}/cmdline").read_text().split("\0")[1:-1] != SERVER[1:]:
            yield pid
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from _family(int(child))
