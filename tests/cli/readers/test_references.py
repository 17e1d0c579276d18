import gzip

import pytest

from tests import documents
from tests.documents import PAGE

CITATIONS = [
    "Ames, L. and I. Holt, 2019: Coffee cures baldness. Journal of Hair, 3, 1-9.",
    "Voss M, Holt I. " + "Tea is fatal. " * 20,
]
PROSE = "The appendix goes on to say how the ice was measured, at length. " * 4


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\n\n".join(["Ice melts.", "7. References", *CITATIONS, PROSE])),
        (
            "a.md",
            "---\ntitle: x\n---\n# Ice\n\nIce *melts*.\n\n## Bibliography\n\n- {}\n- {}\n\n## Method\n\n{}".format(
                *CITATIONS, PROSE
            ),
        ),
        (
            "a.html.gz",
            gzip.compress(
                PAGE.replace(
                    "</article>",
                    "<p>Ice melts.</p><h2>References</h2><div><p>{}</p><p>{}</p></div>"
                    "<h2>Method</h2><p>{}</p></article>".format(*CITATIONS, PROSE),
                ).encode()
            ),
        ),
        (
            "a.pdf",
            documents.pdf(
                [
                    [(72, 700, "Ice melts.")],
                    [(72, 700, "References"), (72, 660, CITATIONS[0])],
                    [(72, 700, "Appendix A"), (72, 660, PROSE[:64])],
                ]
            ),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_a_reference_list_is_no_evidence_and_what_follows_it_is(read, name, content):
    (document,) = read(name, content, as_evidence=True)
    assert ["Ice melts." in document.text, "baldness" in document.text, "fatal" in document.text] == [
        True,
        False,
        False,
    ]
    assert "how the ice was measured" in document.text[[0, *document.page_starts][-1] :]
