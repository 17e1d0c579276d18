"""The verifier: a stance for each passage, then one verdict."""

from collections.abc import Sequence

import numpy as np

from claimwire_protos import v1
from claimwire_server.runtime.served import TextModel
from claimwire_server.verification.inputs import NEUTRAL, REFUTES
from claimwire_server.verification.stances import judge_stances
from claimwire_server.verification.verdict import STANCES, VerdictStep

VERIFIERS = "nli", "gpt2"


def in_context(claim: str, context: str) -> str:
    return f"{context} {claim}" if context else claim


async def verify(model: TextModel, claim: str, evidence: Sequence[v1.Evidence], context: str = "") -> v1.Verification:
    """The evidence comes back with the passages that take a side first, the strongest at the top."""
    stances = await judge_stances(model, in_context(claim, context), evidence)
    if context:
        # A passage that contradicts the context says nothing against the claim.
        against = np.flatnonzero(stances.argmax(1) == REFUTES)
        of_context = await judge_stances(model, context, [evidence[at] for at in against.tolist()])
        stances[against[of_context.argmax(1) == REFUTES]] = np.eye(3)[NEUTRAL]
    verdict, confidence = VerdictStep(model.source.settings["verdict"]).decide(stances)
    sides = stances.argmax(1)
    for passage, side in zip(evidence, sides, strict=True):
        passage.stance = STANCES[side]
    order = sorted(range(len(evidence)), key=lambda at: 0 if sides[at] == NEUTRAL else -stances[at].max())
    return v1.Verification(verdict=verdict, confidence=confidence, evidence=[evidence[at] for at in order])
