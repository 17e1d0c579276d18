"""The generator's prompt. Training uses the same definition."""

from collections.abc import Sequence

from claimwire_server.runtime.vocabulary import Vocabulary
from claimwire_server.text.words import one_line


def prompt(vocabulary: Vocabulary, title: str, keywords: Sequence[str]) -> list[int]:
    """Starts with the end-of-text token, which is how GPT-2 has seen every document start."""
    lines = [f"Title: {one_line(title)}"]
    if listed := ", ".join(filter(None, map(one_line, keywords))):
        lines.append(f"Keywords: {listed}")
    return [vocabulary.end, *vocabulary.ids("\n".join([*lines, "Abstract:"]))]


def continuation(vocabulary: Vocabulary, text: str) -> list[int]:
    return [*vocabulary.ids(" " + one_line(text)), vocabulary.end]
