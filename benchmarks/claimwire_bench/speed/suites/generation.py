"""GPT-2 with sampling: one stream, and many that arrive at different times."""

from collections.abc import Iterator

from claimwire_bench.speed.contest import Contender, apart, contest
from claimwire_bench.speed.workload import Load, Workload
from claimwire_bench.tables import Table

MODELS = ("generator",)


def run(workload: Workload) -> Iterator[Table]:
    apart("preparing.checkpoints_for_peers", workload, MODELS)
    titles, clients = [text.rstrip(".") for text in workload.statements[:6]], 64 if workload.device.is_gpu else 16
    wishes = [(titles[n % len(titles)], 16 * (1 + 7 * n % 16)) for n in range(clients)]
    loads = [
        Load("one stream", [(title, 64 if workload.quick else 128) for title in titles[: 1 if workload.quick else 3]]),
        Load(f"{clients} clients", wishes, clients, [0.8 * n / clients for n in range(clients)]),
    ]
    halves = ["fp16"] if workload.quick else ["bf16", "fp16"]
    contenders = [
        *(Contender(f"PyTorch {each}", "pytorch.generation", (each,), is_serial=True) for each in ["fp32", *halves]),
        Contender("CTranslate2 int8, one replica", "ct2.generation", (False,)),
        *([] if workload.quick else [Contender("CTranslate2 int8, a replica per core", "ct2.generation", (True,))]),
        Contender("claimwire", "ours.generation"),
    ]
    note = "Sampled texts cannot be compared. Many clients arrive evenly over 0.8 s, and want 16 to 256 tokens."
    yield contest("Generation", workload, contenders, loads[: 1 if workload.quick else 2], "tokens", note=note)
