"""Asks the cross-encoder what each passage says of a claim."""

from collections.abc import Sequence

import numpy as np

from claimwire_protos import v1
from claimwire_server.runtime.encoder import Floats
from claimwire_server.runtime.scores import softmax
from claimwire_server.runtime.served import TextModel, run_groups
from claimwire_server.verification.inputs import NEUTRAL, read_pair


async def judge_stances(model: TextModel, claim: str, evidence: Sequence[v1.Evidence]) -> Floats:
    """Probabilities, [passages, stances]. Of a passage read in parts, the least neutral counts."""
    groups = [read_pair(model.vocabulary, claim, passage.title, passage.text) for passage in evidence]
    decisive = [
        min(map(softmax, parts), key=lambda stances: stances[NEUTRAL]) for parts in await run_groups(model, groups)
    ]
    return np.array(decisive, np.float32).reshape(-1, 3)
