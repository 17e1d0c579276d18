"""Tells when a text is plainly not English."""

import re

import py3langid

_SAMPLE_CHARS = 2_000
_MIN_LETTERS = 40
# Words that are frequent in English and in no other large language.
_ENGLISH = frozenset(
    ("the", "and", "that", "with", "this", "from", "were", "have", "been", "which", "they", "their", "its", "not")
)
_ENGLISH_SHARE = 0.04
_MIN_LOG_ODDS = 20.0
_NAMES = {
    "ar": "Arabic", "cs": "Czech", "da": "Danish", "de": "German", "el": "Greek", "es": "Spanish",
    "fa": "Persian", "fi": "Finnish", "fr": "French", "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian",
    "id": "Indonesian", "it": "Italian", "ja": "Japanese", "ko": "Korean", "nl": "Dutch", "no": "Norwegian",
    "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sv": "Swedish", "tr": "Turkish",
    "uk": "Ukrainian", "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip


def foreign_language(text: str) -> str | None:
    """The language's name, or None for English and for a text too short to tell."""
    sample = text.strip()[:_SAMPLE_CHARS]
    words = re.findall(r"[^\W\d_]+", sample.lower())
    # The classifier takes half a second and 100 MB to load, which English feeds are spared.
    if sum(map(len, words)) < _MIN_LETTERS or sum(word in _ENGLISH for word in words) >= _ENGLISH_SHARE * len(words):
        return None
    scores = dict(py3langid.rank(sample))
    code = max(scores, key=scores.__getitem__)
    # "zxx" is no language, such as a table of numbers, and Latin is English with the names of species.
    if code in ("zxx", "la") or scores[code] - scores["en"] < _MIN_LOG_ODDS:
        return None
    return _NAMES.get(code, f'the language with the code "{code}"')
