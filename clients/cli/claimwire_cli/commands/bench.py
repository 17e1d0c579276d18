"""claimwire bench"""

import tempfile
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from claimwire_cli import extras, options

_SENTENCES_PER_ARTICLE = 45


class Suite(StrEnum):
    JOB = "job"
    EXTRACTION = "extraction"
    GENERATION = "generation"


def bench(
    suite: Annotated[list[Suite] | None, Option(help="Repeat it for several. By default, all.")] = None,
    quick: Annotated[bool, Option("--quick", help="Two articles and two streams instead of ten and six.")] = False,
    data: Annotated[
        Path | None, Option(exists=True, help="Articles in HCN's format. By default, ones made of starter statements.")
    ] = None,
    corpus: Annotated[str | None, Option(metavar="DIR", help="By default, the starter corpus.")] = None,
    precision: options.PrecisionOption = options.Precision.INT8,
    device: options.DeviceOption = options.Device.CPU,
    as_json: options.Json = False,
) -> None:
    """Time claimwire beside PyTorch and CTranslate2. Run it on an idle machine."""
    extras.require("checkpoints", "claimwire bench")
    import claimwire
    from claimwire_bench.speed.suites import MODELS, run_suites
    from claimwire_bench.speed.workload import Workload
    from claimwire_cli.bundles import ready_bundles
    from claimwire_cli.demo import starter_documents
    from claimwire_cli.folders import DEMO_CORPUS
    from claimwire_cli.output import print_tables
    from claimwire_training import datasets
    from claimwire_training.datasets.records import Story

    suites, starter = suite or list(Suite), starter_documents()
    statements = [document.text for document in starter]
    articles = [" ".join(statements[at : at + _SENTENCES_PER_ARTICLE]) for at in range(0, 100, 10)]
    if data:
        articles = [
            story.text
            for story in datasets.of_kind(datasets.load([data], "test"), Story, needed="articles in HCN's format")
        ]
    ready_bundles(list(dict.fromkeys(model for name in suites for model in MODELS[name])), precision, {})
    with tempfile.TemporaryDirectory(prefix="claimwire-bench-") as scratch:
        if corpus in (None, DEMO_CORPUS) and Suite.JOB in suites:
            with claimwire.local(corpus := f"{scratch}/corpus", models=["retriever"], precision=precision) as client:
                client.add_documents(starter)
        workload = Workload(
            articles=articles[: 2 if quick else 10],
            titles=[text.rstrip(".") for text in statements[: 2 if quick else 6]],
            corpus=corpus or "",
            checkpoints=scratch,
            precision=precision,
            stream_tokens=64 if quick else 128,
        )
        print_tables(run_suites(suites, workload, quick), as_json)
