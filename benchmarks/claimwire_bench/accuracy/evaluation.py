"""Evaluates a role: the served models, beside their baselines and, if asked, beside PyTorch."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from claimwire_bench.accuracy import extractor, generator, verifier
from claimwire_bench.accuracy.measures import estimate
from claimwire_bench.accuracy.running import run_all
from claimwire_bench.tables import Table
from claimwire_protos import v1
from claimwire_server.errors import InputError
from claimwire_server.extraction import one_pass
from claimwire_server.extraction.extractors import extractor_for
from claimwire_server.models import load_models
from claimwire_training import catalog, datasets
from claimwire_training.datasets.records import Abstract, LabelledClaim, Story
from claimwire_training.evidence import evidence_for
from claimwire_training.recipes.generator import is_held_out
from claimwire_training.torch_model import TorchModel

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evaluation:
    sets: Sequence[list[Any]]
    models: Sequence[str]
    bundle: Callable[[str, str | None], Path]
    """For a model's name and a checkpoint, or None for the one that is served."""
    limit: int | None
    baselines: bool
    agreement: bool

    def _contenders(self, baselines: Mapping[str, tuple[str, str]]) -> Iterator[tuple[str, str, Path]]:
        for model in self.models:
            yield model, model, self.bundle(model, None)
            if self.baselines and model in baselines:
                name, checkpoint = baselines[model]
                yield name, model, self.bundle(model, checkpoint)

    def extractor(self) -> Iterator[Table]:
        stories = datasets.of_kind(self.sets, Story, needed="articles in the format of HCN or NewsClaims")[: self.limit]
        answers = {}
        for name, model, folder in self._contenders({"prompts": ("prompts, untuned FLAN-T5", catalog.FLAN_T5)}):
            log.info("reading %d articles with %s", len(stories), name)
            with load_models({model: folder}) as models:
                answers[name] = extractor.answer(extractor_for(models, model), stories)
        yield (extractor.hcn_table if all(story.has_main_claim for story in stories) else extractor.newsclaims_table)(
            answers
        )
        if self.agreement and "spans" in answers:
            reference = TorchModel("spans", catalog.DEFAULT_CHECKPOINTS["spans"])
            expected = run_all(
                partial(one_pass.extract_claims, reference, max_claims=1, given=None),
                [story.text for story in stories],
                1,
            )
            tops = [
                [(claims or [v1.Claim()])[0].claim for claims in pair]
                for pair in zip(expected, (one.found for one in answers["spans"]), strict=True)
            ]
            yield _agreement_table("top claim", {"spans": [ours == theirs for ours, theirs in tops]})

    def verifier(self) -> Iterator[Table]:
        whole = datasets.of_kind(self.sets, LabelledClaim, needed="labelled claims, such as Climate-FEVER's")
        claims, stances = whole[: self.limit], {}
        for name, model, folder in self._contenders({"gpt2": ("gpt2, from plain GPT-2", catalog.PLAIN_GPT2_VERIFIER)}):
            log.info("judging the pairs of %d claims with %s", len(claims), name)
            with load_models({model: folder}) as models:
                stances[name] = verifier.pair_stances(models.encoder(model), claims)
        yield verifier.pair_table(stances, claims)
        with load_models({model: self.bundle(model, None) for model in ("retriever", *self.models)}) as models:
            evidence = evidence_for(models.encoder("retriever"), claims, whole)
            yield verifier.verdict_table({model: models.encoder(model) for model in self.models}, claims, evidence)
        if self.agreement:
            expected = {
                model: verifier.pair_stances(TorchModel(model, catalog.DEFAULT_CHECKPOINTS[model]), claims)
                for model in self.models
            }
            yield _agreement_table(
                "stance", {model: found.argmax(1) == stances[model].argmax(1) for model, found in expected.items()}
            )

    def generator(self) -> Iterator[Table]:
        found = datasets.of_kind(self.sets, Abstract, needed="abstracts with `title` and `text`")
        if not (abstracts := list(filter(is_held_out, found))[: self.limit]):
            raise InputError("none of the abstracts is among the one in twelve that training holds out")
        losses = Table(f"Loss on the text of {len(abstracts)} held-out abstracts", digits=3)
        keywords = Table("Samples that use a keyword of theirs that is not in the title", digits=3)
        for name, model, folder in self._contenders({"generator": ("plain GPT-2", catalog.GPT2)}):
            log.info("scoring %d abstracts with %s", len(abstracts), name)
            with load_models({model: folder}) as models:
                served = models.decoder(model)
                for prompt, told in (("title", False), ("title and keywords", True)):
                    cases = generator.cases(served, abstracts, told)
                    losses.rows.append(generator.loss_row(name, prompt, generator.served_loss(served, cases)))
                    if name == model:
                        keywords.rows.append(
                            {"prompt": prompt, "share": generator.keyword_use(served, abstracts, told)}
                        )
            if self.agreement and name == model:
                losses.rows.append(
                    generator.loss_row(
                        f"{name}, PyTorch", prompt, generator.pytorch_loss(catalog.DEFAULT_CHECKPOINTS[model], cases)
                    )
                )
        yield from (losses, keywords)


def _agreement_table(what: str, agreed: Mapping[str, Any]) -> Table:
    table = Table(f"The same {what} as PyTorch in fp32", digits=3)
    table.rows += [
        {"model": model, "items": len(same), "share": estimate(np.asarray(same))} for model, same in agreed.items()
    ]
    return table
