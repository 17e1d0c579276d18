"""Fits the verdict step on claims that the stance model has not seen."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from claimwire_server.errors import InputError
from claimwire_server.runtime.served import TextModel
from claimwire_server.verification.stances import judge_stances
from claimwire_server.verification.verdict import VERDICTS, features
from claimwire_training import catalog, loop
from claimwire_training.datasets.records import Label, LabelledClaim
from claimwire_training.evidence import evidence_for
from claimwire_training.torch_model import TorchModel

_THRESHOLD = 0.5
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
    rows, labels = [], []
    for whole, claims in zip(sets, held_out, strict=True):
        log.info("judging %d held-out claims for the verdict step", len(claims))
        for claim, evidence in zip(claims, evidence_for(retriever, claims, whole), strict=True):
            with loop.autocast():
                rows.append(features(asyncio.run(judge_stances(model, claim.text, evidence))))
            labels.append(VERDICTS.index(claim.verdict))
    fitted = LogisticRegression(C=30, fit_intercept=False, max_iter=1000).fit(rows, labels)
    weights = np.zeros((len(VERDICTS), len(rows[0])))
    weights[:, -1] = _NEVER  # For a verdict that no claim has.
    weights[fitted.classes_] = fitted.coef_
    return {"weights": weights.round(4).tolist(), "threshold": _THRESHOLD}
