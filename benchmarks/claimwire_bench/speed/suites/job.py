"""The whole job: extraction, and for up to three claims a search and a verdict."""

from collections.abc import Iterator
from typing import Any

from claimwire_bench.speed.contenders.paper import INPUT_TOKENS, Article
from claimwire_bench.speed.contest import CHEAPER_METHOD, Contender, apart, contest
from claimwire_bench.speed.workload import Load, Workload
from claimwire_bench.tables import Table

MODELS = "spans", "retriever", "nli"


def articles_of(workload: Workload, count: int) -> list[Article]:
    texts = workload.articles[:count]
    openings = apart("preparing.openings", workload, texts, INPUT_TOKENS)
    return list(map(Article, texts, openings, apart("ours.claims_of", workload, texts)))


def same_kind(ours: Any, theirs: Any) -> float:
    """The three prompts write a claim, and `spans` gives verdicts, so those two cannot agree or disagree."""
    return float(ours == theirs) if type(ours) is type(theirs) else float("nan")


def run(workload: Workload) -> Iterator[Table]:
    apart("preparing.checkpoints_for_peers", workload, ["prompts", *MODELS])
    articles = articles_of(workload, 1 if workload.quick else 8)
    loads = [Load("one at a time", articles), Load("8 at once", articles, 8)][: 1 if workload.quick else 2]
    ours = Contender("claimwire", "ours.grpc", ("check",), CHEAPER_METHOD)
    papers = [
        Contender("PyTorch fp32", "pytorch.job", ("fp32",), is_serial=True),
        *(
            []
            if workload.quick
            else [Contender(f"PyTorch {half}", "pytorch.job", (half,), is_serial=True) for half in ("bf16", "fp16")]
        ),
        Contender("CTranslate2 and Optimum", "optimum.job", is_serial=True),
    ]
    note = (
        f"Articles: {len(articles)}. Claims: {sum(len(each.claims) for each in articles)}. The peers ask the three "
        f"prompts once, of the first {INPUT_TOKENS:,} tokens, and then judge five passages for each of those claims."
    )
    yield contest("The whole job", workload, [*papers, ours], loads, "articles", same_kind, note, workload.repeats - 1)
    if not workload.quick:
        same = [Contender("PyTorch fp32", "pytorch.same_job"), Contender("claimwire", "ours.grpc", ("check",))]
        yield contest(
            "The whole job, by claimwire's own method", workload, same, loads[:1], "articles", _same_claims, repeats=2
        )
    claims = [Load("one at a time", workload.statements[: 6 if workload.quick else 24])]
    verdicts = [
        Contender("PyTorch fp32, five pairs", "pytorch.verdict"),
        Contender("claimwire", "ours.grpc", ("verify",), CHEAPER_METHOD),
    ]
    yield contest("A verdict, search included", workload, verdicts, claims, "claims")


def _same_claims(ours: list[Any], theirs: list[Any]) -> float:
    return len(set(ours) & set(theirs)) / max(len(ours), len(theirs)) if ours or theirs else 1.0
