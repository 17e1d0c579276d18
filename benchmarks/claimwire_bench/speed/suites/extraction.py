"""One claim with its claimer and object, and how the time grows with an article's length."""

from collections.abc import Iterator

from claimwire_bench.speed.contenders.paper import INPUT_TOKENS
from claimwire_bench.speed.contest import CHEAPER_METHOD, Contender, apart, contest
from claimwire_bench.speed.suites.job import articles_of, same_kind
from claimwire_bench.speed.workload import Load, Workload
from claimwire_bench.tables import Table

MODELS = "spans", "prompts"


def run(workload: Workload) -> Iterator[Table]:
    apart("preparing.checkpoints_for_peers", workload, [] if workload.quick else ["prompts"])
    spans = Contender("claimwire spans", "ours.grpc", ("spans",), CHEAPER_METHOD)
    peers = [
        Contender("PyTorch fp32", "pytorch.extraction", ("fp32",)),
        Contender("PyTorch fp16", "pytorch.extraction", ("fp16",)),
        Contender("CTranslate2 int8", "ct2.extraction"),
    ]
    prompts = Contender("claimwire prompts", "ours.grpc", ("prompts",), CHEAPER_METHOD)
    # A quick run times the peers' three prompts only once, within the whole job.
    contenders = [*([] if workload.quick else peers), prompts, spans]
    loads = [Load("one at a time", articles_of(workload, 1 if workload.quick else 4))]
    note = f"`spans` reads the whole article, and the others its first {INPUT_TOKENS:,} tokens."
    yield contest("Extraction", workload, contenders, loads, "articles", same_kind, note, repeats=2)
    every = " ".join(workload.articles).split(" ")
    lengths = [
        Load(f"{words:,} words", [" ".join((every * (words // len(every) + 1))[:words])])
        for words in ((500, 5_000) if workload.quick else (500, 5_000, 50_000))
    ]
    yield contest("Extraction from one long article", workload, [spans], lengths, "articles", repeats=2)
