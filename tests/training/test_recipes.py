import asyncio
import json

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from claimwire_export.bundling import export_bundle
from claimwire_protos import v1
from claimwire_server.errors import SetupError
from claimwire_server.extraction.extractors import extractor_for
from claimwire_server.generation import inputs
from claimwire_server.models import load_models
from claimwire_training import catalog, checkpoints, loop
from claimwire_training.decoders import DECODERS, token_losses
from claimwire_training.recipes import generator
from claimwire_training.recipes.run import run_recipe
from claimwire_training.recipes.verdicts import fit_on_stances
from tests import published


def loss(model, checkpoint, prompt, answer):
    with torch.no_grad():
        return token_losses(DECODERS[model][0](str(checkpoint)), prompt, answer).mean().item()


def test_the_span_model_learns_its_articles_and_is_served(tiny_checkpoint, tmp_path):
    data = [*[published.hcn(tmp_path)] * 12, published.polnear(tmp_path)]
    run_recipe("spans", data, tmp_path / "out", str(tiny_checkpoint("spans")), 2, 0, False)
    export_bundle("spans", str(tmp_path / "out"), "fp32", tmp_path / "bundle")
    with load_models({"spans": tmp_path / "bundle"}) as models:
        text = "Good morning to you all. The coral is vanishing fast. Dr. Ames of Orrin University led the work."
        (claim,) = asyncio.run(extractor_for(models, "spans")(text, 1))
    assert claim.claim.text == "The coral is vanishing fast."


def test_prompts_goes_on_from_hcn_to_newsclaims(tiny_checkpoint, tmp_path):
    base, vocabulary = tiny_checkpoint("prompts"), checkpoints.load_vocabulary(catalog.FLAN_T5)
    losses = []
    for write in (published.hcn, published.newsclaims):
        (folder := tmp_path / write.__name__).mkdir()
        run_recipe("prompts", [write(folder)], folder / "out", str(base), 6, 0, False)
        base = folder / "out"
        losses.append(
            loss("prompts", base, vocabulary.ids("Who is the claimer of the claim?"), vocabulary.ids("Mara Voss"))
        )
    assert losses[1] < losses[0]


@pytest.mark.parametrize(("model", "base"), [("nli", "nli-bert"), ("gpt2", "generator")])
def test_a_verifier_comes_with_its_own_verdict_step_and_exports(tiny_checkpoint, tmp_path, model, base):
    run_recipe(model, [published.climate_fever(tmp_path)], tmp_path / "out", str(tiny_checkpoint(base)), 2, 0, False)
    fitted = export_bundle(model, str(tmp_path / "out"), "fp32", tmp_path / "bundle").source.settings["verdict"]
    assert (
        fitted
        == checkpoints.load_settings(str(tmp_path / "out"))["verdict"]
        != checkpoints.load_settings("claimwire/nli")["verdict"]
    )


@pytest.mark.parametrize("full", [False, True])
def test_the_generator_learns_its_abstracts(tiny_checkpoint, tmp_path, full):
    base, vocabulary = tiny_checkpoint("generator"), checkpoints.load_vocabulary(catalog.GPT2)
    run_recipe("generator", [published.abstracts(tmp_path)], tmp_path / "out", str(base), 2, 0, full)
    case = inputs.prompt(vocabulary, "On ice", []), inputs.continuation(vocabulary, "Study 9: drought harms ice.")
    assert loss("generator", tmp_path / "out", *case) < loss("generator", base, *case) - 0.05
    assert (tmp_path / "out" / "adapter_config.json").exists() != full


def test_an_interrupted_run_goes_on_to_the_same_weights(tiny_checkpoint, tmp_path, monkeypatch):
    def train(out, seed=0):
        run_recipe("generator", [data], tmp_path / out, str(tiny_checkpoint("generator")), 1, seed, False)
        return load_file(tmp_path / out / "adapter_model.safetensors")

    def failing(*arguments):
        if next(calls) == 20:
            raise KeyboardInterrupt
        return token_losses(*arguments)

    data, calls = published.abstracts(tmp_path), iter(range(1000))
    expected = train("whole")
    monkeypatch.setattr(loop, "SAVE_EVERY_SECONDS", 0)
    monkeypatch.setattr(generator, "token_losses", failing)
    with pytest.raises(KeyboardInterrupt):
        train("cut")
    with pytest.raises(SetupError, match="other data or settings"):
        train("cut", seed=1)
    resumed = train("cut")
    assert next(calls) < 70
    assert all(torch.equal(resumed[name], weight) for name, weight in expected.items())
    with pytest.raises(SetupError, match="already exists"):
        train("cut")


def test_shipped_adapters_are_small_half_precision_carded_and_on_pinned_bases():
    folders = sorted(catalog.ADAPTERS.iterdir())
    assert sum((folder / "adapter_model.safetensors").stat().st_size for folder in folders) < 30e6
    for folder in folders:
        config = json.loads((folder / "adapter_config.json").read_text())
        assert config["revision"] or config["base_model_name_or_path"].startswith("claimwire/")
        assert {weight.dtype for weight in load_file(folder / "adapter_model.safetensors").values()} == {torch.float16}
        assert "claimwire train" in (folder / "README.md").read_text()


def test_the_threshold_rises_until_few_false_claims_are_supported():
    def threshold(supported_but_false):
        cases = [([0.9, 0.1, 0], v1.VERDICT_SUPPORTS)] * 60 + [([0, 1, 0], v1.VERDICT_NOT_ENOUGH_INFO)] * 20
        cases += [([0, 0.1, 0.9], v1.VERDICT_REFUTES)] * 20 + [
            ([0.9, 0.1, 0], v1.VERDICT_REFUTES)
        ] * supported_but_false
        return fit_on_stances([np.array([stances]) for stances, _ in cases], [gold for _, gold in cases])["threshold"]

    assert (threshold(1), threshold(22)) == (0.5, 0.75)
