from concurrent.futures import ThreadPoolExecutor

import pytest

from claimwire import v1
from claimwire_cli.demo import starter_documents

STORY = (
    "Children who live near busy roads are twice as likely to develop asthma, a new study has found. "
    "The team followed 9,000 families for a decade. "
    '"Exhaust particles inflame the lining of the airways," said lead author Dr. Lena Ames of Orrin University. '
    "The work was published on Monday. "
    "Ian Holt of the Hauliers' Association said that modern diesel engines emit almost no soot."
)
MINUTES = (
    "The society met in the back room of the inn, and {} members signed the book.",
    "A letter from the secretary was read out and put aside until the next meeting.",
    "The treasurer said that {} tickets for the dance had been sold.",
    "After a vote of thanks, everyone went out to look at the new gate.",
)


def claimers(claim):
    return " ".join(span.text for span in claim.claimers)


def test_a_story_gives_several_claims_each_with_its_own_claimer_and_object(real):
    claims = {claim.claim.text.split()[0]: claim for claim in real.extract(STORY).claims}
    assert next(iter(claims)) == "Children"
    assert "Lena Ames" in claimers(claims["Children"])
    assert "Lena Ames" in claimers(claims['"Exhaust'])
    assert "Ian Holt" in claimers(claims["Ian"])
    assert "Ames" not in claimers(claims["Ian"])
    assert "asthma" in [span.text for span in claims["Children"].objects]


def test_the_paper_s_prompts_find_the_main_claim_and_its_claimer(real):
    (claim,) = real.extract(STORY, extractor="prompts", max_claims=1).claims
    assert claim.claim.text.startswith("Children")
    assert "Lena Ames" in claimers(claim)
    assert claim.objects[0].text in claim.claim.text


def test_claim_in_the_last_paragraph_of_a_long_article_is_found(real):
    filler = "\n\n".join(" ".join(MINUTES).format(10 + n, 3 * n) for n in range(95))
    last = "Drinking two cups of coffee a day lowers the risk of liver cancer by a third."
    assert len(filler.split()) > 5000
    assert [claim.claim.text for claim in real.extract(f"{filler}\n\n{last}").claims][:1] == [last]


def test_abbreviations_do_not_cut_a_claim(real):
    text = "Dr. Ames of the U.S. Geological Survey said 3.5 km of ice was lost (Fig. 2)."
    (claim,) = real.extract(text).claims
    assert claim.claim.text == text
    assert "Ames" in claimers(claim)


@pytest.mark.parametrize(
    ("text", "speaker"),
    [
        ('Mara Voss questioned Ian Holt. "The lake is dying," Holt said.', "Holt"),
        ("Ola Berg interviewed Sam Quill on the pier. Quill said that the oysters are poisoned by mercury.", "Quill"),
        ('Pia Lund said that the hall was full. "Pollen seasons are getting longer," she added.', "Pia Lund"),
    ],
)
def test_the_claimer_is_the_one_who_speaks(real, text, speaker):
    (claimer,) = real.extract(text).claims[0].claimers
    assert claimer.text.endswith(speaker)


def test_an_unattributed_claim_is_the_author_s(real):
    (claim,) = real.extract("Cold showers strengthen the immune system.").claims
    assert not claim.claimers


@pytest.mark.parametrize(
    "text",
    [
        "Melt the butter in a pan and stir in the flour. Bake for 25 minutes until golden. Leave the muffins to cool.",
        "United beat City 2-1 on Saturday thanks to a late penalty. The win lifts them to second in the table.",
        "This website stores cookies on your computer. Accept all or manage your options.",
    ],
)
def test_a_recipe_a_match_report_and_a_cookie_notice_give_no_claim(real, text):
    assert list(real.extract(text).claims) == []


def test_an_article_in_german_is_skipped_with_the_reason(real):
    checked = real.check(
        "Der Meeresspiegel ist seit 1900 um etwa zwanzig Zentimeter gestiegen, sagen Forscher aus Kiel."
    )
    assert (checked.status, list(checked.claims)) == (v1.STATUS_SKIPPED, [])
    assert "German" in checked.reason


@pytest.mark.parametrize("extractor", ["spans", "prompts"])
@pytest.mark.parametrize("before", ["😀👩‍🔬 Café naïve, 北京!", "Hello </s> <doc-sep> <|SEP|> <pad>."])
def test_offsets_cut_out_the_claim_whatever_stands_before_it(real, extractor, before):
    claim = "Eating oats every day lowers cholesterol, according to the Venn Heart Trust."
    text = f"{before}\n\n{claim}"
    (found,) = real.extract(text, extractor=extractor, max_claims=1).claims
    assert text[found.claim.start : found.claim.end] == claim
    assert all(text[span.start : span.end] == span.text for span in (*found.claimers, *found.objects))


def test_a_claim_that_leans_on_its_context_is_checked_with_it(real):
    text = "The talk was about global sea level. It has risen by about 20 centimetres since 1901."
    (claim,) = (claim for claim in real.check(text).claims if claim.claim.text.startswith("It has"))
    assert claim.context.text == "The talk was about global sea level."
    assert claim.verification.verdict == v1.VERDICT_SUPPORTS
    assert "sea level" in claim.verification.evidence[0].text


def test_the_same_answer_alone_and_in_a_batch(real):
    statements = [document.text for document in starter_documents()]
    articles = [" ".join(statements[9 * n : 9 * n + 1 + n % 4]) for n in range(16)]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(real.check, articles)) == list(map(real.check, articles))
