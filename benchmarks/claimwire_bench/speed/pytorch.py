"""The same work in plain PyTorch: fp32 checkpoints through `transformers`, on all cores."""

import asyncio
from collections.abc import Callable
from pathlib import Path

import torch

from claimwire_bench.speed.paper import ANSWER_TOKENS, three_prompts
from claimwire_bench.speed.workload import Timing, Workload, time_clients, time_each
from claimwire_protos import limits, v1
from claimwire_server.engine import Engine
from claimwire_server.generation.inputs import prompt
from claimwire_server.models import Models
from claimwire_training import catalog, checkpoints
from claimwire_training.decoders import load_causal_model, load_seq2seq_model
from claimwire_training.torch_model import TorchModel


def job(workload: Workload) -> Timing:
    answer, engine = _answerer(workload), _engine(workload, "nli")

    def check(article: str) -> int:
        claim = three_prompts(answer, article) or "No claim."
        asyncio.run(engine.verify(v1.VerifyClaimRequest(claim=claim)))
        return 1

    return time_each(check, workload.openings)


def same_models(workload: Workload) -> Timing:
    engine = _engine(workload, "nli", "spans")

    def check(article: str) -> int:
        return len(
            asyncio.run(engine.check(v1.CheckArticleRequest(article=v1.Document(text=article), max_claims=1))).claims
        )

    return time_each(check, workload.articles)


def extraction(workload: Workload) -> Timing:
    answer = _answerer(workload)
    return time_each(lambda article: bool(three_prompts(answer, article)), workload.openings)


def generation(workload: Workload) -> Timing:
    folder = f"{workload.checkpoints}/generator"
    model, vocabulary = load_causal_model(folder), checkpoints.load_vocabulary(folder)
    torch.manual_seed(0)

    def write(title: str, tokens: int) -> int:
        ids = torch.tensor([prompt(vocabulary, title, [])])
        sampling = {
            "temperature": limits.DEFAULT_TEMPERATURE,
            "top_k": limits.DEFAULT_SAMPLING_TOP_K,
            "top_p": limits.DEFAULT_TOP_P,
        }
        written = model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            do_sample=True,
            max_new_tokens=tokens,
            pad_token_id=vocabulary.end,
            **sampling,
        )
        return int(written.shape[1] - ids.shape[1])

    return time_clients(write, workload, many=False)


def _answerer(workload: Workload) -> Callable[[list[str]], list[str]]:
    folder = f"{workload.checkpoints}/prompts"
    model, tokenizer = load_seq2seq_model(folder), checkpoints.load_tokenizer(folder)

    def answer(prompts: list[str]) -> list[str]:
        written = model.generate(**tokenizer(prompts, padding=True, return_tensors="pt"), max_new_tokens=ANSWER_TOKENS)
        return list(tokenizer.batch_decode(written, skip_special_tokens=True))

    return answer


def _engine(workload: Workload, *names: str) -> Engine:
    models = Models()
    models.add(v1.Model(name="retriever"), TorchModel("retriever", catalog.MINILM))
    for name in names:
        models.add(v1.Model(name=name), TorchModel(name, f"{workload.checkpoints}/{name}"))
    return Engine(models, Path(workload.corpus))
