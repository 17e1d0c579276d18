"""The claim-detection paper's method as it describes it: three prompts, answered by free generation."""

from collections.abc import Callable

from claimwire_server.extraction import questions

INPUT_TOKENS = 1024
ANSWER_TOKENS = 128


def three_prompts(answer: Callable[[list[str]], list[str]], article: str) -> str:
    """Returns the claim. The two questions about it go in one batch."""
    (claim,) = answer([f"{questions.CLAIM} Input: {article}"])
    answer([f"{question} Claim: {claim} Input: {article}" for question in (questions.CLAIMER, questions.OBJECT)])
    return claim
