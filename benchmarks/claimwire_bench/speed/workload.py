"""What every contender is given, and what it reports."""

import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from pydantic import BaseModel

Item = TypeVar("Item")


class Workload(BaseModel):
    articles: list[str]
    openings: list[str] = []
    """The part of each article that the paper's method reads."""
    titles: list[str]
    corpus: str
    checkpoints: str
    """A folder with each model's merged checkpoint, and its CTranslate2 form, for the peers."""
    precision: str
    stream_tokens: int


class Timing(BaseModel):
    seconds: float
    """From the first item's start to the last one's end."""
    latencies: list[float]
    work: int
    """Claims found or tokens written."""
    peak_mb: float = 0.0


def time_each(
    run: Callable[[Item], int], items: Sequence[Item], at_once: int = 1, arrivals: Sequence[float] = ()
) -> Timing:
    """After one run to warm up. With `arrivals`, an item's clock starts at its time, so that waiting shows."""

    def timed(number: int) -> tuple[int, float]:
        begun = start + arrivals[number] if arrivals else time.perf_counter()
        time.sleep(max(begun - time.perf_counter(), 0))
        return run(items[number]), time.perf_counter() - begun

    run(items[0])
    start = time.perf_counter()
    with ThreadPoolExecutor(at_once) as pool:
        results = list((pool.map if at_once > 1 else map)(timed, range(len(items))))
    return Timing(
        seconds=time.perf_counter() - start,
        latencies=[took for _, took in results],
        work=sum(work for work, _ in results),
    )


def time_clients(run: Callable[[str, int], int], workload: Workload, many: bool) -> Timing:
    """One stream at a time, or sixteen that arrive 50 ms apart and want from 16 to 256 tokens."""
    if not many:
        return time_each(lambda title: run(title, workload.stream_tokens), workload.titles)
    wishes = [(workload.titles[n % len(workload.titles)], 16 * (1 + 7 * n % 16)) for n in range(16)]
    return time_each(lambda wish: run(*wish), wishes, len(wishes), [0.05 * n for n in range(len(wishes))])


def peak_megabytes() -> float:
    """Of this process and its largest ended child, which is the server."""
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return sum(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)) / unit
