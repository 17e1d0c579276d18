"""One PDF page as lines in reading order, from its characters and where they stand."""

import re
import unicodedata
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium

BREAK_HYPHEN = "\x02"
"""Ends a line whose last word goes on in the next."""

_MARGIN, _SIDE_MARGIN = 0.09, 0.05
_GUTTER = 1.0
_MIN_COLUMN_LINES, _MIN_COLUMN_CHARS = 3, 20
_BEFORE_EXPONENT = re.compile(r"(?:(?<![\d.])10|(?<![^\W\d])(?:[kcm]?m|yr|s|ha|kg|L|day|decade|year))$")
_HYPHENS = "\x02\ufffe\xad-‐"


@dataclass
class Line:
    left: float
    right: float
    bottom: float
    height: float
    text: str = ""
    raised: str = field(default="", repr=False)
    in_margin: bool = False

    def settle_raised(self) -> None:
        """A raised number is an exponent after 10 or a unit. Elsewhere it is a footnote's mark, and is dropped."""
        if not re.fullmatch(r"[-−–+]?[\d,–-]+", self.raised):
            self.text += self.raised
        elif _BEFORE_EXPONENT.search(self.text[-12:]):
            self.text += f"^{self.raised}"
        self.raised = ""


def page_lines(page: Any) -> list[Line]:
    with closing(page), closing(page.get_textpage()) as characters:
        left, bottom, right, top = page.get_bbox()
        lines = [line for line in _lines(characters) if _tidied(line)]
    tall, wide = _MARGIN * (top - bottom), _SIDE_MARGIN * (right - left)
    for line in lines:
        is_beside = line.right < left + 2 * wide or line.left > right - wide * 1.5
        line.in_margin = is_beside or not bottom + tall < line.bottom < top - tall
    return _by_column(lines)


def _lines(characters: Any) -> list[Line]:
    """Cut at wide gaps too, so that two columns on one baseline stay apart."""
    lines, box, has_space = list[Line](), pdfium.FS_RECTF(), False
    for index in range(characters.count_chars()):
        character = chr(pdfium.FPDFText_GetUnicode(characters.raw, index))
        if character.isspace() or not (character.isprintable() or character in _HYPHENS):
            has_space |= character not in "\r\n" and character.isspace()
            continue
        pdfium.FPDFText_GetLooseCharBox(characters.raw, index, box)
        height, line = box.top - box.bottom, lines[-1] if lines else None
        size = max(height, line.height) if line else height
        if not line or abs(box.bottom - line.bottom) > 0.7 * size or not -size < box.left - line.right < _GUTTER * size:
            lines.append(line := Line(box.left, box.right, box.bottom, height))
        if (
            height < 0.85 * line.height
            and box.bottom > line.bottom + 0.2 * line.height
            and box.left - line.right < 0.3 * line.height
        ):
            line.raised += character
        else:
            if line.raised:
                line.settle_raised()
            line.text += " " * has_space + character
            if height > 1.15 * line.height and len(line.text) < 5:  # It began with a footnote's small number.
                line.height, line.bottom = height, box.bottom
        line.right, has_space = max(line.right, box.right), False
    return lines


def _tidied(line: Line) -> bool:
    line.settle_raised()
    text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), line.text.strip())
    is_broken = len(text) > 1 and text[-1] in _HYPHENS and text[-2].isalnum()
    text = re.sub("[\x02\ufffe]", "-", text[:-1] if is_broken else text).replace("\xad", "")
    line.text = text + BREAK_HYPHEN * is_broken
    return bool(text)


def _by_column(lines: list[Line]) -> list[Line]:
    """Most files hold one column after the other. This sorts those that are written across both."""
    beside = Counter(
        round(right.left / 12)
        for left, right in pairwise(lines)
        if abs(left.bottom - right.bottom) < left.height
        and left.right < right.left
        and min(len(left.text), len(right.text)) >= _MIN_COLUMN_CHARS
    )
    if max(beside.values(), default=0) < _MIN_COLUMN_LINES:
        return lines
    gutter, ordered, second = (beside.most_common(1)[0][0] - 1) * 12, list[Line](), list[Line]()
    for line in lines:
        if line.left >= gutter:
            second.append(line)
        elif line.right > gutter + 18:  # It spans both columns, and ends those above it.
            ordered, second = [*ordered, *second, line], []
        else:
            ordered.append(line)
    return ordered + second
