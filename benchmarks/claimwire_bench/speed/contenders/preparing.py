"""Writes the checkpoints in the forms that the peers load, and cuts inputs to length."""

import logging
import warnings
from importlib.util import find_spec
from pathlib import Path

from claimwire_bench.speed.workload import Workload
from claimwire_server.runtime.saturation import sums_saturate
from claimwire_server.runtime.vocabulary import Tokens
from claimwire_training import catalog, checkpoints
from claimwire_training.decoders import DECODERS
from claimwire_training.encoders import ROLES

_OPTIMUM_TASKS = {"retriever": "feature-extraction", "nli": "text-classification"}
_CTRANSLATE2 = "prompts", "generator", "retriever"


def checkpoints_for_peers(workload: Workload, names: list[str]) -> None:
    """With the adapters merged beforehand, so that no peer pays for LoRA in time or in memory."""
    scratch, with_peers = workload.scratch, not workload.device.is_gpu
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    for name in (name for name in names if not (scratch / name).exists()):
        checkpoint, out = workload.checkpoints[name], scratch / name
        module = (DECODERS[name][0] if name in DECODERS else ROLES[name][0])(checkpoint)
        checkpoints.save_whole(module.encoder if name == "retriever" else module, checkpoint, out)
        checkpoints.save_settings(out, checkpoints.load_settings(checkpoint))
        if name == "retriever":
            module.save_hash(out)
        if reranker := catalog.parts_of(checkpoint).get("reranker"):
            checkpoints.save_whole(ROLES["reranker"][0](reranker), reranker, out / "reranker")
        if with_peers and name in _OPTIMUM_TASKS:
            from optimum.exporters.onnx import main_export

            main_export(
                str(out),
                scratch / f"{name}-optimum",
                _OPTIMUM_TASKS[name],
                library_name="transformers",
                do_validation=False,
            )
        if with_peers and name in _CTRANSLATE2 and find_spec("ctranslate2"):
            from ctranslate2.converters import TransformersConverter

            TransformersConverter(str(out)).convert(f"{out}-ct2", quantization="int8")


def stock_int8(scratch: Path, name: str) -> None:
    from optimum.onnxruntime import AutoQuantizationConfig, ORTQuantizer

    preset = AutoQuantizationConfig.avx2 if sums_saturate() else AutoQuantizationConfig.avx512_vnni
    config = preset(is_static=False, per_channel=True)
    ORTQuantizer.from_pretrained(scratch / f"{name}-optimum").quantize(
        config, scratch / f"{name}-optimum-int8", file_suffix=None
    )


def openings(workload: Workload, articles: list[str], tokens: int) -> list[str]:
    """Each article's first tokens, as text."""
    split = checkpoints.load_vocabulary(workload.checkpoints["prompts"]).split(articles)
    return [article[: offsets[:tokens][-1][1]] for article, (_, offsets) in zip(articles, split, strict=True)]


def inputs(workload: Workload, name: str, claim: str | None, lengths: list[int], count: int) -> list[list[Tokens]]:
    """For each length, pieces of the text that fill it."""
    vocabulary = checkpoints.load_vocabulary(workload.checkpoints[name])
    text = " ".join(workload.statements)
    longer = " ".join([text] * (1 + 8 * max(lengths) * count // len(text)))
    return [vocabulary.frame(longer[: 8 * length * count], length, claim)[:count] for length in lengths]
