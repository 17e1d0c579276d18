"""Writes text from a title and keywords, and hands it over while it grows."""

import asyncio
import secrets
from collections.abc import AsyncGenerator

from claimwire_protos import limits, v1
from claimwire_server import validation
from claimwire_server.errors import InputError
from claimwire_server.generation import inputs
from claimwire_server.runtime.decoding.choice import Decoding
from claimwire_server.runtime.decoding.served import ServedDecoder
from claimwire_server.runtime.vocabulary import Vocabulary
from claimwire_server.text.words import one_line

# A message for every token would take a third of a core from the model under load.
_SECONDS_BETWEEN_MESSAGES = 0.05


async def generate_text(
    model: ServedDecoder, request: v1.GenerateTextRequest, provenance: v1.Provenance
) -> AsyncGenerator[v1.GenerateTextResponse, None]:
    """Closing the iterator cancels the generation. The last message says why the text ended."""
    settings = decoding(model.vocabulary, request)
    context = await model.read(inputs.prompt(model.vocabulary, request.title, request.keywords))
    loop, begun, tokens = asyncio.get_running_loop(), asyncio.Event(), list[int]()

    def on_token(token: int) -> None:
        tokens.append(token)
        if len(tokens) == 1:
            loop.call_soon_threadsafe(begun.set)

    task = asyncio.create_task(model.generate(context, settings, on_token))
    task.add_done_callback(lambda _: begun.set())
    sent = ""
    try:
        await begun.wait()
        while not task.done():
            so_far = tokens[:]
            # A character can span several tokens. Until its last one, it decodes to U+FFFD.
            text = model.vocabulary.text(so_far).lstrip().rstrip("\ufffd")
            if len(text) > len(sent):
                yield v1.GenerateTextResponse(
                    text=text[len(sent) :], tokens=len(so_far), generated=True, seed=settings.seed
                )
                sent = text
            await asyncio.wait([task], timeout=_SECONDS_BETWEEN_MESSAGES)
        output = task.result()
        yield v1.GenerateTextResponse(
            text=model.vocabulary.text(output).lstrip().rstrip("\ufffd")[len(sent) :],
            tokens=len(output),
            generated=True,
            seed=settings.seed,
            finish=v1.FINISH_MAX_TOKENS if len(output) == settings.max_tokens else v1.FINISH_END_OF_TEXT,
            provenance=provenance,
        )
    finally:
        task.cancel()


def decoding(vocabulary: Vocabulary, request: v1.GenerateTextRequest) -> Decoding:
    """The request's settings, checked and with the defaults filled in."""
    validation.text("the title", request.title, limits.MAX_PROMPT_CHARS)
    validation.short("the list of keywords", ",".join(request.keywords), limits.MAX_PROMPT_CHARS)
    prefix = one_line(validation.short("the prefix", request.prefix, limits.MAX_PROMPT_CHARS))
    beams = validation.count("beams", request.beams, 1, limits.MAX_BEAMS)

    def number(name: str, default: float, low: float, high: float) -> float:
        return validation.within(name, getattr(request, name), low, high) if request.HasField(name) else default

    settings = Decoding(
        max_tokens=validation.count("max_tokens", request.max_tokens, limits.DEFAULT_TOKENS, limits.MAX_TOKENS),
        end=vocabulary.end,
        temperature=number("temperature", limits.DEFAULT_TEMPERATURE if beams == 1 else 0, 0, 5),
        top_k=int(number("top_k", limits.DEFAULT_SAMPLING_TOP_K, 0, 100_000)),
        top_p=number("top_p", limits.DEFAULT_TOP_P, 0.01, 1),
        repetition_penalty=number("repetition_penalty", 1, 0.1, 10),
        no_repeat_ngram=int(validation.within("no_repeat_ngram", request.no_repeat_ngram, 0, 20)),
        seed=request.seed if request.HasField("seed") else secrets.randbits(32),
        beams=beams,
        prefix=tuple(vocabulary.ids(" " + prefix)) if prefix else (),
    )
    if beams > 1 and settings.temperature:
        raise InputError("beam search does not sample. Leave out the temperature, or the beams.")
    if len(settings.prefix) >= settings.max_tokens:
        raise InputError(
            f"the prefix has {len(settings.prefix):,} tokens, and max_tokens is only {settings.max_tokens:,}"
        )
    return settings
