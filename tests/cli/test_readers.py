import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimwire_cli.demo import SAMPLE_FEED
from claimwire_cli.readers import read_inputs, sources
from claimwire_cli.readers.dates import iso_date
from claimwire_cli.readers.items import FormatError, Unreadable
from claimwire_cli.readers.markup import fragment_text
from claimwire_protos import v1

BODY = (
    "The ice sheet covers 10<sup>6</sup> km<sup>2</sup> and is losing mass as CO<sub>2</sub> rises, the survey found."
)
FILLER = "<p>Paragraph {} of the story tells how the team crossed the glacier and what they measured there.</p>"
PAGE = f"""<!DOCTYPE html><html><head><meta charset="utf-8"><title>Ice in retreat</title></head><body>
<div class="cookie-banner">We use cookies to improve your experience. Accept all cookies to go on.</div>
<nav><a href="/a">Home</a></nav><article><h1>Ice in retreat</h1><p>{BODY}</p>
{"".join(map(FILLER.format, range(6)))}
</article><aside class="related"><a href="/b">Coffee cures baldness, study finds</a></aside></body></html>"""


def rss(*items):
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>t</title>{body}</channel></rss>'


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")

    def read_file(name, content, **options):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_inputs([str(folder / name)], **options))

    return read_file


@pytest.mark.parametrize("name", ["page.html", "PAGE.HTM", "saved"])
def test_a_page_gives_its_body_with_exponents_and_without_furniture(read, name):
    (page,) = read(name, PAGE)
    assert page.title == "Ice in retreat"
    assert "10^6 km^2 and is losing mass as CO2 rises" in page.text
    assert "cookies" not in page.text
    assert "baldness" not in page.text


def test_markup_in_a_feed_becomes_paragraphs_of_text():
    html = "<p>A<b>b</b> 2<sup>nd</sup><sup><a href='#1'>1</a></sup> &lt; c<!-- x -->d</p>"
    html += "<script>e</script><ul><li>f</li><li>g<br>h</li></ul>"
    assert fragment_text(html) == "Ab 2nd < cd\n\nf\n\ng\n\nh"


def test_each_story_of_a_feed_is_read_once_whatever_its_guid(read):
    stories = [("1", "Ice"), ("1", "Sea"), ("2", "Ice")]
    items = read("feed.rss", rss(*(f"<guid>{guid}</guid><title>{title}</title>" for guid, title in stories)))
    assert [(item.id, item.text) for item in items] == [("1", "Ice"), ("1#2", "Sea")]


def test_atom_gives_its_full_content_and_its_date_in_utc(read):
    (entry,) = read(
        "news",
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>a</id><title>1 &lt; 2</title><summary>Short.</summary>'
        '<content type="html">&lt;p&gt;The whole story.&lt;/p&gt;</content>'
        "<updated>2026-03-01T01:30:00+02:00</updated></entry></feed>",
    )
    assert entry == v1.Document(id="a", title="1 < 2", text="The whole story.", published="2026-02-28T23:30:00Z")


def test_json_feed_is_a_feed(read):
    feed = {"version": "https://jsonfeed.org/version/1", "items": [{"id": 7, "content_html": "<p>Ice.</p>"}]}
    assert read("feed.json", json.dumps(feed, indent=2)) == [v1.Document(id="7", text="Ice.")]


def test_a_feed_that_was_cut_off_gives_its_stories_and_a_failure(read):
    *stories, failure = read("cut.rss", rss("<title>Ice</title>", "<title>Sea</title>")[:-30])
    assert stories[0].text == "Ice"
    assert "ends too early" in failure.reason


def test_a_feed_file_that_names_another_file_does_not_open_it(read):
    (failure,) = read("sly.xml", str(SAMPLE_FEED))
    assert "not an RSS" in failure.reason


def test_a_broken_line_fails_with_its_number_and_the_rest_go_on(read):
    lines = [
        b'{"id": 1, "text": "a"}',
        b"",
        b'{"id": 2, "te',
        b'{"text": "caf\xe9"}',
        b'{"body": "b"}',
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


@given(
    content=st.binary(max_size=200) | st.text('<>/{}[]":a \n&;rs').map(str.encode),
    suffix=st.sampled_from(["", ".txt", ".jsonl", ".html", ".rss"]),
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
        ("a.pdf", b"%PDF-1.7", ".pdf files are not read"),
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


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2026-03-01T01:30:00+02:00", "2026-02-28T23:30:00Z"),
        ("Sun, 01 Mar 2026 10:00:00 EST", "2026-03-01T15:00:00Z"),
        ("2026/03/04", "2026-03-04"),
        ("4 March 2026", "2026-03-04"),
        ("25.03.2026", "2026-03-25"),
        ("March 2026", "2026-03"),
        ("2026", "2026"),
    ],
)
def test_dates_keep_their_instant_and_their_exactness(written, expected):
    assert iso_date(written) == expected


@pytest.mark.parametrize(
    ("written", "reason"),
    [("03/04/2026", "day first or month first"), ("soon", "not a date"), ("March 4", "not a date")],
)
def test_a_doubtful_date_is_not_guessed(written, reason):
    with pytest.raises(FormatError, match=reason):
        iso_date(written)


@pytest.fixture
def site(monkeypatch):
    release = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/silent":
                release.wait(30)
                return
            self.send_response({"/feed": 200, "/loop": 302}.get(self.path, 404))
            self.send_header("Location", "/loop")
            self.end_headers()
            self.wfile.write(SAMPLE_FEED.read_bytes())

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(sources, "FETCH_SECONDS", 1.5)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        release.set()
        server.shutdown()


def test_urls_that_fail_are_named_and_the_others_go_on(site):
    missing, loop, silent, *stories = read_inputs([f"{site}/{path}" for path in ("missing", "loop", "silent", "feed")])
    assert ["404" in missing.reason, "redirects" in loop.reason, "no full answer" in silent.reason] == [True] * 3
    assert stories == list(read_inputs([str(SAMPLE_FEED)]))
