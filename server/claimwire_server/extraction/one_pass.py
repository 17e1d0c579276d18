"""The default extractor: one pass of the span model over the whole article."""

import asyncio
from collections.abc import Sequence

import numpy as np

from claimwire_protos import v1
from claimwire_server.extraction import inputs
from claimwire_server.extraction.reading import read
from claimwire_server.extraction.selection import Selection
from claimwire_server.runtime.served import TextModel
from claimwire_server.text.sentences import Range


async def extract_claims(model: TextModel, text: str, max_claims: int, given: Sequence[Range] | None) -> list[v1.Claim]:
    reading = await asyncio.to_thread(read, model.vocabulary, text)
    if not (windows := inputs.windows(model.vocabulary, reading)):
        return []
    outputs = await model.run(windows)

    def select() -> list[v1.Claim]:
        scores = np.concatenate([output[inputs.body(window)] for window, output in zip(windows, outputs, strict=True)])
        selection = Selection(reading, scores, model.source.settings["speakers"])
        numbers = (
            selection.best_sentences(max_claims)
            if given is None
            else [reading.sentences_of(where)[0] for where in given]
        )
        return list(map(selection.claim, numbers))

    return await asyncio.to_thread(select)
