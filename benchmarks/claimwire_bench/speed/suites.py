"""The comparisons. Each contender runs in a new process, by itself, on all cores."""

import logging
import multiprocessing
import os
import platform
import statistics
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from claimwire_bench.speed.paper import INPUT_TOKENS
from claimwire_bench.speed.workload import Timing, Workload, peak_megabytes
from claimwire_bench.tables import Cell, Table

# What each suite serves, what PyTorch loads for it, and what CTranslate2 does.
MODELS = {"job": ["spans", "retriever", "nli"], "extraction": ["spans", "prompts"], "generation": ["generator"]}
_MERGED = {"job": ["prompts", "spans", "nli"], "extraction": ["prompts"], "generation": ["generator"]}
_CONVERTED = {"job": [], "extraction": ["prompts"], "generation": ["generator"]}
_HAS_CT2 = find_spec("ctranslate2") is not None

log = logging.getLogger(__name__)


def run_suites(names: Sequence[str], workload: Workload, quick: bool) -> Iterator[Table]:
    yield _machine()
    merged, converted = (sorted({model for name in names for model in needs[name]}) for needs in (_MERGED, _CONVERTED))
    log.info("writing the checkpoints for the peers")
    _apart("peers.write_checkpoints", workload.checkpoints, merged, converted if _HAS_CT2 else [])
    workload.openings = _apart("peers.openings", workload.articles, INPUT_TOKENS)
    for name in names:
        yield from {"job": _job, "extraction": _extraction, "generation": _generation}[name](workload, quick)


def _job(workload: Workload, quick: bool) -> Iterator[Table]:
    contenders = {
        "PyTorch, the paper's three prompts": ("pytorch.job",),
        "PyTorch, claimwire's models": ("pytorch.same_models",),
        "claimwire": ("ours.job", 1, 1),
        "claimwire, 8 articles at once": ("ours.job", 1, 8),
        "claimwire, 8 at once, three claims": ("ours.job", 3, 8),
    }
    yield _article_table(
        f"The whole job on {len(workload.articles)} articles", _time(contenders, workload), memory=True
    )


def _extraction(workload: Workload, quick: bool) -> Iterator[Table]:
    contenders = {
        "PyTorch, three prompts": ("pytorch.extraction",),
        "CTranslate2 int8, three prompts": ("ct2.extraction",),
        "claimwire prompts": ("ours.extraction", "prompts"),
        "claimwire spans, whole articles": ("ours.extraction", "spans"),
    }
    yield _article_table(
        f"Extraction from {len(workload.articles)} articles", _time(contenders, workload), memory=False
    )
    lengths = (500, 5_000) if quick else (500, 5_000, 50_000)
    timings = _time({f"{words:,}": ("ours.extraction", "spans", words) for words in lengths}, workload)
    rows: list[dict[str, Cell]] = [
        {
            "words": name,
            "seconds": timing.seconds,
            "s per 1,000 words": 1000 * timing.seconds / words,
            "peak MB": round(timing.peak_mb),
        }
        for words, (name, timing) in zip(lengths, timings.items(), strict=True)
    ]
    yield Table("spans on one long article", rows, digits=3)


def _generation(workload: Workload, quick: bool) -> Iterator[Table]:
    alone = {
        "PyTorch": ("pytorch.generation",),
        "CTranslate2 int8": ("ct2.generation", False),
        "claimwire": ("ours.generation", False),
    }
    many = {
        "CTranslate2 int8, one replica": ("ct2.generation", True),
        "CTranslate2 int8, a replica per core": ("ct2.generation", True, True),
        "claimwire": ("ours.generation", True),
    }
    for title, contenders in (
        ("One stream, sampled", alone),
        ("Sixteen clients, 50 ms apart, wanting 16 to 256 tokens", many),
    ):
        timings = _time(contenders, workload)
        rates = {name: timing.work / timing.seconds for name, timing in timings.items()}
        rows: list[dict[str, Cell]] = [
            {
                "contender": name,
                "tokens": timing.work,
                "tokens/s": round(rates[name]),
                "speed-up": rates[name] / next(iter(rates.values())),
                "p95 s": _p95(timing),
            }
            for name, timing in timings.items()
        ]
        yield Table(title, rows)


def _article_table(title: str, timings: dict[str, Timing], memory: bool) -> Table:
    first = next(iter(timings.values()))
    table = Table(
        title,
        note="One claim an article and one article at a time, unless stated. "
        f"The three prompts read only the first {INPUT_TOKENS:,} tokens.",
        digits=3,
    )
    for name, timing in timings.items():
        row: dict[str, Cell] = {
            "contender": name,
            "claims": timing.work,
            "s per article": timing.seconds / len(timing.latencies),
        }
        row |= {"speed-up": f"{first.seconds / timing.seconds:.1f}", "p95 s": _p95(timing)}
        table.rows.append(row | ({"peak MB": round(timing.peak_mb)} if memory else {}))
    return table


def _p95(timing: Timing) -> float:
    return (
        statistics.quantiles(timing.latencies, n=20, method="inclusive")[-1]
        if len(timing.latencies) > 1
        else timing.latencies[0]
    )


def _time(contenders: dict[str, Any], workload: Workload) -> dict[str, Timing]:
    timings = {}
    for name, (function, *arguments) in contenders.items():
        if function.startswith("ct2.") and not _HAS_CT2:
            log.info('leaving out %s. To include it, run: pip install ".[bench]"', name)
            continue
        log.info("timing %s", name)
        timings[name] = _apart(function, workload, *arguments)
    return timings


def _apart(function: str, *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        return child.submit(_call, function, *arguments).result()


def _call(function: str, *arguments: object) -> object:
    """By name, so that only the child imports a contender's libraries."""
    os.dup2(2, 1)  # Standard output belongs to the results.
    module, name = function.split(".")
    result = getattr(import_module(f"{__package__}.{module}"), name)(*arguments)
    if isinstance(result, Timing):
        result.peak_mb = peak_megabytes()
    return result


def _machine() -> Table:
    cpu = Path("/proc/cpuinfo")
    names = (
        [line.partition(":")[2].strip() for line in cpu.read_text().splitlines() if line.startswith("model name")]
        if cpu.exists()
        else []
    )
    row: dict[str, Cell] = {"processor": next(iter(names), platform.machine()), "cores": os.cpu_count()}
    packages = "onnxruntime", "torch", "transformers", *(["ctranslate2"] if _HAS_CT2 else [])
    return Table("Machine", [row | {package: version(package) for package in packages}])
