"""The default extractor: one pass of the span model over the whole article."""

import asyncio

import numpy as np

from claimwire_protos import v1
from claimwire_server.extraction import inputs
from claimwire_server.extraction.selection import select_claims
from claimwire_server.runtime.served import TextModel


async def extract_claims(model: TextModel, text: str, max_claims: int) -> list[v1.Claim]:
    reading = await asyncio.to_thread(inputs.read, model.vocabulary, text)
    if not reading.windows:
        return []
    outputs = await model.run(reading.windows)
    scores = np.concatenate([output[inputs.body(window)] for window, output in zip(reading.windows, outputs, strict=True)])
    return await asyncio.to_thread(select_claims, reading, scores, max_claims, model.source.settings["speakers"])
