"""From HTML to text that still means the same."""

import re

import lxml.html
from lxml.etree import ParserError

_BLOCKS = (
    "p",
    "div",
    "br",
    "li",
    "tr",
    "blockquote",
    "pre",
    "figcaption",
    "dd",
    "dt",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
)
_EXPONENT = re.compile(r"[+\-−–]?\d+(\.\d+)?")
_BREAK = "\u2029"


def keep_exponents(tree: lxml.html.HtmlElement) -> None:
    """10<sup>6</sup> becomes 10^6, CO<sub>2</sub> becomes CO2, and a footnote's link is dropped."""
    for element in list(tree.iter("sup", "sub")):
        text = element.text_content().strip()
        if element.getparent() is None:
            continue
        if element.tag == "sup" and (element.find(".//a") is not None or element.getparent().tag == "a"):
            element.drop_tree()
            continue
        if element.tag == "sup" and _EXPONENT.fullmatch(text):
            element.text = "^" + (element.text or "").lstrip()
        element.drop_tag()


def fragment_text(html: str) -> str:
    """Paragraphs, with an empty line between them."""
    try:
        tree = lxml.html.fromstring(f"<div>{html}</div>")
    except ParserError:
        return ""
    for element in list(tree.iter("script", "style")):
        element.drop_tree()
    keep_exponents(tree)
    parts = []
    for event, element in lxml.etree.iterwalk(tree, events=("start", "end", "comment", "pi")):
        edge = _BREAK if element.tag in _BLOCKS else " " if element.tag in ("td", "th") else ""
        parts += [edge, (element.text if event == "start" else element.tail) or ""]
    return paragraphs("".join(parts).split(_BREAK))


def paragraphs(parts: list[str]) -> str:
    return "\n\n".join(filter(None, (" ".join(part.split()) for part in parts)))
