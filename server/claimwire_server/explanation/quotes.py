"""The default explanation: the passages that decide the verdict, quoted and numbered."""

from claimwire_protos import v1

_LEADS = {v1.STANCE_SUPPORTS: "Supported by", v1.STANCE_REFUTES: "Contradicted by"}
_SIDES = {
    v1.VERDICT_SUPPORTS: [v1.STANCE_SUPPORTS],
    v1.VERDICT_REFUTES: [v1.STANCE_REFUTES],
    v1.VERDICT_DISPUTED: [v1.STANCE_SUPPORTS, v1.STANCE_REFUTES],
}


def explain_by_quoting(verification: v1.Verification) -> v1.Explanation:
    numbered = list(enumerate(verification.evidence, start=1))
    if sides := _SIDES.get(verification.verdict):
        parts = [_quote(_LEADS[side], *next(pair for pair in numbered if pair[1].stance == side)) for side in sides]
    elif numbered:
        parts = ["Nothing that was found settles this.", _quote("The nearest is", *numbered[0])]
    else:
        parts = ["No evidence was found."]
    return v1.Explanation(text="\n".join(parts), generated=False)


def _quote(lead: str, number: int, passage: v1.Evidence) -> str:
    source = passage.title or passage.document_id
    note = " (model-written)" if passage.generated else ""
    return f"{lead} [{number}] {source}{note}: “{passage.text}”"
