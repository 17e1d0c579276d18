import json

import pytest

REVIEW = {
    "@type": "ClaimReview",
    "claimReviewed": "Ice grows.",
    "url": "https://facts.example/1",
    "datePublished": "2026-03-01",
    "author": {"name": "Facts"},
    "reviewRating": {"alternateName": "False"},
}
API_ANSWER = {
    "text": "Ice grows.",
    "claimReview": [
        {"url": REVIEW["url"], "reviewDate": "2026-03-01", "publisher": {"name": "Facts"}, "textualRating": "False"}
    ],
}


@pytest.mark.parametrize(
    "published",
    [
        REVIEW,
        [REVIEW],
        {"@graph": [{"@type": "WebPage"}, REVIEW]},
        {"dataFeedElement": [{"item": [REVIEW]}]},
        {"claims": [API_ANSWER]},
    ],
)
def test_fact_checks_are_read_in_each_published_form(read, published):
    (check,) = read("a.jsonld", json.dumps(published, indent=1))
    assert (check.text, check.rating, check.source, check.url, check.published) == (
        "Ice grows.",
        "False",
        "Facts",
        REVIEW["url"],
        "2026-03-01",
    )
