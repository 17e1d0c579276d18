import json

from claimwire_cli.demo import SAMPLE_FEED
from claimwire_cli.readers.markup import fragment_text
from claimwire_protos import v1
from tests.documents import rss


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


def test_a_summary_is_a_teaser_and_a_whole_story_is_not(read):
    bodies = "Short.", "Long. " * 300, "Long. " * 300 + "Continue reading..."
    items = read(
        "a.rss",
        rss(
            *(
                f"<link>https://news.example/{n}</link><description>{body}</description>"
                for n, body in enumerate(bodies)
            )
        ),
    )
    assert [item.teaser_only for item in items] == [True, False, True]
