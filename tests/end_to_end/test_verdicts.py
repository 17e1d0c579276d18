"""The cases are model-written. Their places and drugs are fictional, so only the evidence can decide."""

import pytest

from claimwire import v1

ON_TOPIC = [
    f"Lake Orrin is {what}."
    for what in ("popular with anglers", "fed by two rivers", "ringed by pines", "sampled each May")
]
CASES = [
    ("Lake Orrin is warming.", ["Summer temperatures in Lake Orrin have climbed steadily since 1975."], "SUPPORTS"),
    ("The Dessa ice field is expanding.", ["The Dessa ice field has retreated in every survey since 1985."], "REFUTES"),
    ("Marnavex does not relieve migraine.", ["Marnavex relieved migraine in two large trials."], "REFUTES"),
    ("The storm destroyed 5,000 homes in Pell.", ["The storm destroyed 50 homes in Pell."], "REFUTES"),
    ("The spill covered 2.5 million square metres.", ["The spill covered 2,500,000 square metres."], "SUPPORTS"),
    ("Over 200 birds died at Tern Point.", ["At Tern Point, 310 birds died."], "SUPPORTS"),
    ("Lake Orrin will dry up by 2050.", ON_TOPIC, "NOT_ENOUGH_INFO"),
    ("Lake Orrin is getting colder.", [*ON_TOPIC, "Lake Orrin has warmed every decade since 1975."], "REFUTES"),
    (
        "Brel oil eases arthritis.",
        [
            "One trial found that brel oil eases arthritis.",
            "Another trial found that brel oil does not ease arthritis.",
        ],
        "DISPUTED",
    ),
]


@pytest.mark.parametrize(("claim", "passages", "verdict"), CASES)
def test_the_evidence_decides(real, claim, passages, verdict):
    assert v1.Verdict.Name(real.verify(claim, passages=passages).verification.verdict) == f"VERDICT_{verdict}"


def test_the_gpt2_verifier_tells_supporting_evidence_from_unrelated_evidence(real):
    def stance(passage):
        return (
            real.verify("Sea levels are rising because of global warming.", passages=[passage], verifier="gpt2")
            .verification.evidence[0]
            .stance
        )

    assert stance("Global warming is causing sea levels to rise.") == v1.STANCE_SUPPORTS
    assert stance("The band released its second album in 1994.") == v1.STANCE_NEUTRAL


def test_the_demo_finds_true_false_and_uncheckable_claims(cli, real):
    run = cli("demo", "--json")
    verdicts = [
        {claim["verification"]["verdict"].removeprefix("VERDICT_") for claim in line["claims"]} for line in run.lines
    ]
    assert verdicts == [{"SUPPORTS"}, {"REFUTES"}, {"SUPPORTS"}, {"NOT_ENOUGH_INFO"}, set()]
    assert {model["precision"] for model in run.lines[0]["provenance"]["models"]} == {"int8"}
    assert all(claim["claimers"] for line in run.lines for claim in line["claims"])
