"""Gives a passage the context of its document."""


def under_title(title: str, passage: str) -> str:
    """What the models read for a passage: its title often names what "it" refers to."""
    return f"{title}: {passage}" if title and not passage.startswith(title) else passage
