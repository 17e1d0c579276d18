import pytest

from tests.documents import PAGE


@pytest.mark.parametrize("name", ["page.html", "PAGE.HTM", "saved"])
def test_a_page_gives_its_body_with_exponents_and_without_furniture(read, name):
    (page,) = read(name, PAGE)
    assert page.title == "Ice in retreat"
    assert "10^6 km^2 and is losing mass as CO2 rises" in page.text
    assert "cookies" not in page.text
    assert "baldness" not in page.text


@pytest.mark.parametrize(
    ("head", "published"),
    [
        ("", ""),
        ('<meta property="article:published_time" content="2026-03-01T01:30:00+02:00">', "2026-02-28T23:30:00Z"),
    ],
)
def test_a_page_has_only_the_date_that_it_states_as_its_own(read, head, published):
    page = PAGE.replace("</head>", f"{head}</head>").replace("<h1>", '<a href="/2010-04-05/x">2010-04-05</a><h1>')
    assert read("a.html", page)[0].published == published
