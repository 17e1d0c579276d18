"""Writes the shipped checkpoints in the forms that the peers load."""

from pathlib import Path

from claimwire_training import catalog, checkpoints
from claimwire_training.decoders import DECODERS
from claimwire_training.encoders import ROLES


def write_checkpoints(folder: str, merged: list[str], converted: list[str]) -> None:
    """With the adapters merged beforehand, so that no peer pays for LoRA in time or in memory."""
    for name in merged:
        checkpoint, out = catalog.DEFAULT_CHECKPOINTS[name], Path(folder, name)
        load = DECODERS[name][0] if name in DECODERS else ROLES[name][0]
        checkpoints.save_whole(load(checkpoint), checkpoint, out)
        checkpoints.save_settings(out, checkpoints.load_settings(checkpoint))
    for name in converted:
        from ctranslate2.converters import TransformersConverter

        TransformersConverter(f"{folder}/{name}").convert(f"{folder}/{name}-ct2", quantization="int8")


def openings(articles: list[str], tokens: int) -> list[str]:
    """Each article's first tokens, as text."""
    split = checkpoints.load_vocabulary(catalog.FLAN_T5).split(articles)
    return [article[: offsets[:tokens][-1][1]] for article, (_, offsets) in zip(articles, split, strict=True)]
