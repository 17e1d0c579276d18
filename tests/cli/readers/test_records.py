import csv
import gzip
import io
import json
from datetime import UTC, datetime

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimwire_cli.readers.items import Unreadable
from claimwire_protos import v1


def test_a_broken_line_fails_with_its_number_and_the_rest_go_on(read):
    lines = [
        b'{"id": 1, "text": "a"}',
        b"",
        b'{"id": 2, "te',
        b'{"text": "caf\xe9"}',
        b'{"words": "b"}',
        b"[" * 100_000,
        b'{"ID": "z", "Text": "c", "title": null}',
    ]
    first, *failures, last = read("a.jsonl", b"\xef\xbb\xbf" + b"\r\n".join(lines))
    assert (first.id, last.id) == ("1", "z")
    expected = [
        "line 3: not valid JSON",
        "line 4: it is not valid UTF-8",
        'line 5: there is no "text"',
        "line 6: the JSON is nested",
    ]
    assert [reason in failure.reason for reason, failure in zip(expected, failures, strict=True)] == [True] * 4


@given(
    texts=st.lists(st.text(min_size=1).filter(str.strip), min_size=1, max_size=4),
    layout=st.sampled_from(["lines", "list", "indented"]),
)
def test_records_come_back_as_they_were_written(read, texts, layout):
    records = [{"id": str(n), "text": text} for n, text in enumerate(texts)]
    written = json.dumps(records, indent=2 if layout == "indented" else None)
    if layout == "lines":
        written = "\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    assert read("r.jsonl", written) == [v1.Document(**record) for record in records]


TABLE = [
    ["id", "title", "text", "published"],
    ["a", "Ice, at last", 'It "melts";\nfast.', "2026-03-25"],
    ["b", "", "Seas rise.", ""],
]
ROWS = [v1.Document(**dict(zip(TABLE[0], row, strict=True))) for row in TABLE[1:]]


def table(rows, separator=","):
    csv.writer(written := io.StringIO(), delimiter=separator).writerows(rows)
    return written.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        table(TABLE),
        "\ufeffsep=;\r\n" + table(TABLE, ";"),
        table([["Articles for review"], [], *TABLE[:2], [""] * 4, TABLE[2]], "\t"),
        table([[" ID", "Headline", "BODY ", "Published at"], [*TABLE[1][:3], "25.03.2026"], TABLE[2][:3]], "|"),
        gzip.compress(table(TABLE).encode()),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_documents(read, saved):
    assert read("a.csv", saved) == ROWS


@given(
    texts=st.lists(st.text('ab ,;"\t\né', min_size=1).map(str.strip).filter(bool), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t"),
)
def test_cells_come_back_as_they_were_written(read, texts, separator):
    assert [item.text for item in read("a.csv", table([("id", "text"), *enumerate(texts)], separator))] == texts


def test_a_bad_row_fails_by_its_line_and_the_rest_go_on(read):
    items = read("a.csv", b'id,text\n1,Ice, and more\n2,"Sea"s\n3,caf\xe9\n4,Air\n5,"never closed\n6,Lost')
    expected = ["line 2: it has more fields", "lines 3 to 3", "line 4: it is not valid UTF-8", "Air", "lines 6 to 7"]
    assert [
        part in (item.reason if isinstance(item, Unreadable) else item.text)
        for part, item in zip(expected, items, strict=True)
    ] == [True] * 5


def test_parquet_columns_are_named_by_option(read):
    columns = {
        "key": [7, 8],
        "story": ["Ice.", "Sea."],
        "text": ["no", "no"],
        "date": [datetime(2026, 3, 1, 9, tzinfo=UTC), None],
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), saved := io.BytesIO())
    assert read("a.parquet", saved.getvalue(), columns=["id=key", "text=Story"]) == [
        v1.Document(id="7", text="Ice.", published="2026-03-01T09:00:00Z"),
        v1.Document(id="8", text="Sea."),
    ]
    assert 'there is no "when"' in read("a.parquet", saved.getvalue(), columns=["published=when"])[0].reason
