import pytest

from tests import documents

LEFT = [
    "The trend on Mount Ider was \x01 0.3 per".replace("\x01 ", "\x01"),
    "decade, and the \x02rst mea-",
    "surements of the long-",
    "term series were made in",
]
RIGHT = [
    "the valley below the pass.",
    "A long-term rise began at",
    "the other station, where",
    "the glacier had covered 10",
]


@pytest.mark.parametrize("across", [False, True])
def test_a_pdf_keeps_signs_words_columns_and_pages_and_loses_its_furniture(read, across):
    lines = [(x, 700 - 14 * n, text) for x, column in ((72, LEFT), (330, RIGHT)) for n, text in enumerate(column)]
    body = [
        *(sorted(lines, key=lambda line: -line[1]) if across else lines),
        (461, 662, "6", 7),
        (466, 658, " hectares."),
    ]
    pages = [[(72, 700, "Ice in retreat."), (140, 704, "2", 7)], body, [(72, 700, "That is all.")]]
    (document,) = read(
        "a.pdf",
        documents.pdf([[(72, 770, "Annual Report"), *page, (300, 30, str(n))] for n, page in enumerate(pages, 1)]),
    )
    assert [
        " ".join(document.text[start:end].split())
        for start, end in zip(document.page_starts, [*document.page_starts[1:], None], strict=True)
    ] == [
        "Ice in retreat.",
        "The trend on Mount Ider was −0.3 per decade, and the first measurements of the long-term series were made in "
        "the valley below the pass. A long-term rise began at the other station, "
        "where the glacier had covered 10^6 hectares.",
        "That is all.",
    ]


def test_a_scanned_pdf_says_so(read):
    assert "probably a scan" in read("a.pdf", documents.pdf([[], []]))[0].reason
