"""The same checkpoints in CTranslate2, in int8, on all cores."""

import threading
from concurrent.futures import Future
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

import ctranslate2
from tokenizers import Tokenizer

from claimwire_bench.speed.paper import ANSWER_TOKENS, three_prompts
from claimwire_bench.speed.workload import Timing, Workload, time_clients, time_each
from claimwire_protos import limits
from claimwire_server.generation.inputs import prompt
from claimwire_server.runtime.session import usable_cores
from claimwire_server.runtime.vocabulary import Vocabulary


class _Wish(NamedTuple):
    prompt: list[str]
    tokens: int
    written: Future[int]


def extraction(workload: Workload) -> Timing:
    folder = Path(workload.checkpoints)
    model = ctranslate2.Translator(str(folder / "prompts-ct2"), compute_type="int8", intra_threads=usable_cores())
    tokenizer = Tokenizer.from_file(str(folder / "prompts" / "tokenizer.json"))

    def answer(prompts: list[str]) -> list[str]:
        inputs = [tokenizer.encode(text).tokens for text in prompts]
        results = model.translate_batch(inputs, beam_size=1, max_input_length=0, max_decoding_length=ANSWER_TOKENS)
        return [tokenizer.decoder.decode(result.hypotheses[0]) for result in results]

    return time_each(lambda article: bool(three_prompts(answer, article)), workload.openings)


def generation(workload: Workload, many: bool, replica_per_core: bool = False) -> Timing:
    """CTranslate2 batches statically. Each free replica takes all who wait, and each leaves when it has its tokens."""
    folder, replicas = Path(workload.checkpoints), usable_cores() if replica_per_core else 1
    ctranslate2.set_random_seed(0)
    model = ctranslate2.Generator(
        str(folder / "generator-ct2"),
        compute_type="int8",
        inter_threads=replicas,
        intra_threads=usable_cores() // replicas,
    )
    definition = (folder / "generator" / "tokenizer.json").read_text("utf-8")
    tokenizer, vocabulary, waiting = Tokenizer.from_str(definition), Vocabulary(definition), SimpleQueue[_Wish]()

    def serve() -> None:
        while True:
            batch = [waiting.get()]
            try:
                while True:
                    batch.append(waiting.get_nowait())
            except Empty:
                _generate(model, batch)

    def write(title: str, tokens: int) -> int:
        waiting.put(wish := _Wish(list(map(tokenizer.id_to_token, prompt(vocabulary, title, []))), tokens, Future()))
        return wish.written.result(timeout=600)

    for _ in range(replicas):
        threading.Thread(target=serve, daemon=True).start()
    return time_clients(write, workload, many)


def _generate(model: Any, batch: list[_Wish]) -> None:
    shortest = min(len(wish.prompt) for wish in batch)
    # A longer prompt's last tokens are forced as the first steps, and are not counted as written.
    written = [shortest - len(wish.prompt) for wish in batch]

    def on_token(step: Any) -> bool:
        wish = batch[step.batch_id]
        written[step.batch_id] += 1
        done: bool = step.is_last or written[step.batch_id] >= wish.tokens
        if done and not wish.written.done():
            wish.written.set_result(written[step.batch_id])
        return done

    model.generate_batch(
        [wish.prompt for wish in batch],
        max_length=max(wish.tokens + len(wish.prompt) for wish in batch),
        include_prompt_in_result=False,
        sampling_temperature=limits.DEFAULT_TEMPERATURE,
        sampling_topk=limits.DEFAULT_SAMPLING_TOP_K,
        sampling_topp=limits.DEFAULT_TOP_P,
        callback=on_token,
    )
