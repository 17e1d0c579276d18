"""Fits the verdict step on claims that the stance model has not seen."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from claimwire_protos import v1
from claimwire_server.errors import InputError
from claimwire_server.runtime.encoder import Floats
from claimwire_server.runtime.served import TextModel
from claimwire_server.verification.stances import judge_stances
from claimwire_server.verification.verdict import VERDICTS, VerdictStep, features
from claimwire_training import catalog, loop
from claimwire_training.datasets.records import Label, LabelledClaim
from claimwire_training.evidence import evidence_for
from claimwire_training.torch_model import TorchModel

_THRESHOLDS = [percent / 100 for percent in range(50, 100, 5)]
_WORST_ERRORS = (v1.VERDICT_SUPPORTS, v1.VERDICT_REFUTES, 0.05), (v1.VERDICT_REFUTES, v1.VERDICT_SUPPORTS, 0.1)
_NEEDED = Label.SUPPORTS, Label.REFUTES, Label.NOT_ENOUGH_INFO
_NEVER = -30.0

log = logging.getLogger(__name__)


def require_every_label(held_out: Sequence[Sequence[LabelledClaim]]) -> None:
    """Checked before training, which would otherwise be lost."""
    if missing := set(_NEEDED) - {claim.label for claims in held_out for claim in claims}:
        raise InputError(
            f"the claims kept for the verdict step include none labelled {min(missing)}. Give more claims."
        )


def fit_verdict_step(
    model: TextModel, sets: Sequence[list[LabelledClaim]], held_out: Sequence[list[LabelledClaim]]
) -> dict[str, Any]:
    retriever = TorchModel("retriever", catalog.MINILM)
    stances, gold = [], []
    for whole, claims in zip(sets, held_out, strict=True):
        log.info("judging %d held-out claims for the verdict step", len(claims))
        for claim, evidence in zip(claims, evidence_for(retriever, claims, whole), strict=True):
            with loop.autocast():
                stances.append(asyncio.run(judge_stances(model, claim.text, evidence)))
            gold.append(claim.verdict)
    return fit_on_stances(stances, gold)


def fit_on_stances(stances: Sequence[Floats], gold: Sequence[v1.Verdict]) -> dict[str, Any]:
    """With the lowest threshold at which few enough claims get the opposite of their verdict."""
    rows = list(map(features, stances))
    fitted = LogisticRegression(C=30, fit_intercept=False, max_iter=1000).fit(rows, list(map(VERDICTS.index, gold)))
    weights = np.zeros((len(VERDICTS), len(rows[0])))
    weights[:, -1] = _NEVER  # For a verdict that no claim has.
    weights[fitted.classes_] = fitted.coef_
    for threshold in _THRESHOLDS:
        settings = {"weights": weights.round(4).tolist(), "threshold": threshold}
        given = np.array([VerdictStep(settings).decide(found)[0] for found in stances])
        if all((given[np.equal(gold, right)] == wrong).mean() <= most for right, wrong, most in _WORST_ERRORS):
            break
    return settings
