"""A web page: the article's body, without menus, banners and other stories."""

from collections.abc import Iterator
from typing import BinaryIO

import trafilatura

from claimwire_cli.readers.items import FormatError, Item
from claimwire_cli.readers.markup import keep_exponents, paragraphs
from claimwire_cli.readers.sources import is_url, read_whole
from claimwire_protos import v1


def read(stream: BinaryIO, name: str) -> Iterator[Item]:
    tree = trafilatura.load_html(read_whole(stream))
    if tree is None:
        raise FormatError("it is not an HTML page")
    keep_exponents(tree)
    # Only a date that the page states: a wider search takes any date in the text for it.
    found = trafilatura.bare_extraction(
        tree,
        url=name if is_url(name) else None,
        include_comments=False,
        with_metadata=True,
        date_extraction_params={"original_date": True, "extensive_search": False},
    )
    if not isinstance(found, trafilatura.settings.Document) or not found.text:
        raise FormatError("no article text was found in the page")
    yield v1.Document(
        id=name, text=paragraphs(found.text.split("\n")), title=found.title, url=found.url, published=found.date
    )
