import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimwire_cli.readers.items import Unreadable


@given(
    content=st.binary(max_size=200) | st.text('<>/{}[]":a \n&;rs').map(str.encode),
    suffix=st.sampled_from(["", ".txt", ".jsonl", ".html", ".rss", ".csv", ".md", ".opml", ".pdf"]),
)
def test_any_bytes_give_documents_or_named_failures(read, content, suffix):
    items = read(f"noise{suffix}", content)
    assert items
    assert all("noise" in item.reason if isinstance(item, Unreadable) else item.text.strip() for item in items)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.txt", b" \n", "is empty"),
        ("a.html", b"", "is empty"),
        ("a.txt", "café".encode("cp1252"), "not UTF-8"),
        ("a.txt", "ice".encode("utf-16-le"), "not UTF-8"),
        ("a.jsonl", '{"text": "ice"}'.encode("utf-16"), "not UTF-8"),
        ("a.pdf", b"%PDF-1.7", "not a valid PDF"),
        ("a.docx", b"PK", ".docx files are not read"),
        ("a.jsonl.gz", gzip.compress(b"{}" * 999)[:-9], "incomplete gzip"),
        ("a.csv", "name,words\nIce,It melts.", "--column text=NAME"),
        ("a.csv", "text,Text\na,b", "two of its columns"),
        ("a.parquet", b"PAR1", "not a valid Parquet"),
        ("a.opml", "<opml/>", "lists no feed"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(read, name, content, reason):
    (failure,) = read(name, content)
    assert reason in failure.reason


def test_a_file_of_claims_has_one_on_each_line(read):
    assert [item.text for item in read("claims.txt", "\ufeffIce melts.\r\n\r\n Seas rise.\r", by_line=True)] == [
        "Ice melts.",
        "Seas rise.",
    ]
