"""claimwire as a user runs it: a server process, called through gRPC."""

import claimwire
from claimwire_bench.speed.workload import Timing, Workload, time_clients, time_each


def job(workload: Workload, max_claims: int, at_once: int) -> Timing:
    with claimwire.local(workload.corpus, precision=workload.precision) as client:
        return time_each(lambda text: len(client.check(text, max_claims=max_claims).claims), workload.articles, at_once)


def extraction(workload: Workload, extractor: str, words: int = 0) -> Timing:
    """With `words`, on one article of that length, pasted together from the others."""
    texts = workload.articles if extractor == "spans" else workload.openings
    if words:
        every = " ".join(workload.articles).split(" ")
        texts = [" ".join((every * (words // len(every) + 1))[:words])]
    with claimwire.local(models=[extractor], precision=workload.precision) as client:
        return time_each(lambda text: len(client.extract(text, max_claims=1, extractor=extractor).claims), texts)


def generation(workload: Workload, many: bool) -> Timing:
    with claimwire.local(models=["generator"], precision=workload.precision) as client:

        def write(title: str, tokens: int) -> int:
            return max(piece.tokens for piece in client.generate(title, max_tokens=tokens, seed=tokens))

        return time_clients(write, workload, many)
