"""From the stances of a claim's passages to one verdict, with the probability that it is right."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from claimwire_protos import v1
from claimwire_server.runtime.encoder import Floats
from claimwire_server.runtime.scores import softmax
from claimwire_server.verification.inputs import NEUTRAL, REFUTES, SUPPORTS

VERDICTS = v1.VERDICT_SUPPORTS, v1.VERDICT_REFUTES, v1.VERDICT_NOT_ENOUGH_INFO, v1.VERDICT_DISPUTED
STANCES = {SUPPORTS: v1.STANCE_SUPPORTS, NEUTRAL: v1.STANCE_NEUTRAL, REFUTES: v1.STANCE_REFUTES}
_WEAKER_SIDE = 2
# When both sides have a passage this sure, picking one would hide the other.
_DISPUTE = 0.65


def features(stances: Floats) -> NDArray[np.float64]:
    """The strongest case for and against. Neutral passages change nothing, however many there are."""
    support, refutation = stances[:, [SUPPORTS, REFUTES]].max(0, initial=0.0)
    return np.array([support, refutation, min(support, refutation), 1.0])


class VerdictStep:
    """A logistic regression, fitted with the stance model on claims that it had not seen."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._weights = np.array(settings["weights"])  # [verdicts, features]
        self._threshold = settings["threshold"]

    def decide(self, stances: Floats) -> tuple[v1.Verdict, float]:
        """A verdict for one side needs a passage that takes that side, and enough probability."""
        found = features(stances)
        probability = dict(zip(VERDICTS, softmax(self._weights @ found).tolist(), strict=True))
        if found[_WEAKER_SIDE] >= _DISPUTE:
            return v1.VERDICT_DISPUTED, probability[v1.VERDICT_DISPUTED]
        for side, verdict in ((SUPPORTS, v1.VERDICT_SUPPORTS), (REFUTES, v1.VERDICT_REFUTES)):
            if side in stances.argmax(1) and probability[verdict] >= self._threshold:
                return verdict, probability[verdict]
        return v1.VERDICT_NOT_ENOUGH_INFO, probability[v1.VERDICT_NOT_ENOUGH_INFO]
