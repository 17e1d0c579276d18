"""The verifiers' accuracy: on labelled pairs, as in the climateGPT-2 paper, and on whole claims."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from sklearn.metrics import f1_score

from claimwire_bench.accuracy.measures import estimate
from claimwire_bench.accuracy.running import run_all
from claimwire_bench.tables import Table
from claimwire_protos import v1
from claimwire_server.runtime.encoder import Floats
from claimwire_server.runtime.served import TextModel
from claimwire_server.verification.inputs import NEUTRAL
from claimwire_server.verification.stances import judge_stances
from claimwire_server.verification.verifier import verify
from claimwire_training.datasets.records import STANCE_OF, LabelledClaim


def pair_stances(model: TextModel, claims: Sequence[LabelledClaim]) -> Floats:
    """[pairs, stances], for each claim's own labelled passages."""

    async def judge(claim: LabelledClaim) -> Floats:
        return await judge_stances(
            model, claim.text, [v1.Evidence(title=passage.title, text=passage.text) for passage in claim.passages]
        )

    return np.concatenate(run_all(judge, claims))


def pair_table(stances: Mapping[str, Floats], claims: Sequence[LabelledClaim]) -> Table:
    gold = np.array([STANCE_OF[passage.label] for claim in claims for passage in claim.passages])
    table = Table(
        f"Stance of {len(gold):,} labelled pairs",
        note="The paper reports F1 0.67 for GPT-2 and 0.72 for climateGPT-2, and does not say that it split by claim.",
        digits=3,
    )

    def weighted_f1(pairs: np.ndarray) -> float:
        return float(f1_score(*pairs.T, average="weighted"))

    for name, found in stances.items():
        loss = float(-np.log(found[np.arange(len(gold)), gold].clip(1e-9)).mean())
        table.rows.append(
            {
                "verifier": name,
                "loss": loss,
                "weighted F1": estimate(np.column_stack([gold, found.argmax(1)]), weighted_f1),
            }
        )
    table.rows.append(
        {"verifier": "always neutral", "weighted F1": weighted_f1(np.column_stack([gold, np.full_like(gold, NEUTRAL)]))}
    )
    return table


def verdict_table(
    models: Mapping[str, TextModel], claims: Sequence[LabelledClaim], evidence: Sequence[list[v1.Evidence]]
) -> Table:
    table = Table(
        f"Verdicts on {len(claims):,} claims", note="3-way accuracy leaves out the claims labelled disputed.", digits=3
    )
    gold = np.array([claim.verdict for claim in claims])
    for name, model in models.items():
        found = np.array([one.verdict for one in run_all(partial(_verify, model), zip(claims, evidence, strict=True))])
        table.rows.append(
            {
                "verifier": name,
                "3-way accuracy": estimate((found == gold)[gold != v1.VERDICT_DISPUTED]),
                "4-way macro-F1": estimate(
                    np.column_stack([gold, found]), lambda pairs: float(f1_score(*pairs.T, average="macro"))
                ),
                "true claims refuted": estimate(found[gold == v1.VERDICT_SUPPORTS] == v1.VERDICT_REFUTES),
                "false claims supported": estimate(found[gold == v1.VERDICT_REFUTES] == v1.VERDICT_SUPPORTS),
            }
        )
    return table


async def _verify(model: TextModel, case: tuple[LabelledClaim, list[v1.Evidence]]) -> v1.Verification:
    return await verify(model, case[0].text, case[1])
