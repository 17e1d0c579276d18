"""Exports a checkpoint under a temporary name, checks it against PyTorch, and only then names it."""

import tempfile
from pathlib import Path

import torch

from claimwire_export.decoders import export_decoder
from claimwire_export.encoders import export_encoder
from claimwire_export.quantisation import safe_weight_bits
from claimwire_server.errors import SetupError
from claimwire_server.runtime.bundle import MANIFEST_FILE, TOKENIZER_FILE, Manifest, file_hash
from claimwire_training.checkpoints import load_tokenizer
from claimwire_training.decoders import DECODERS

# The largest relative error of an output that each precision is allowed.
TOLERANCES = {"fp32": 1e-3, "int8": 0.15}


def export_bundle(model: str, checkpoint: str, precision: str, out: Path) -> Manifest:
    if out.exists():
        raise SetupError(f"{out} already exists. Delete it, or choose another --out.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{out.name}-", dir=out.parent) as scratch, torch.no_grad():
        folder = Path(scratch, "bundle")
        folder.mkdir()
        export = export_decoder if model in DECODERS else export_encoder
        exported = export(model, checkpoint, safe_weight_bits() if precision == "int8" else None, folder)
        if not exported.error <= TOLERANCES[precision]:
            advice = " Try --precision fp32." if precision == "int8" else ""
            raise SetupError(
                f"{checkpoint} in {precision} is off from PyTorch by {exported.error:.2%}, "
                f"past the limit of {TOLERANCES[precision]:.1%}, so no bundle was written.{advice}"
            )
        load_tokenizer(checkpoint).backend_tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
        manifest = Manifest(
            model=model,
            source=exported.source,
            precision=precision,
            max_tokens=exported.max_tokens,
            agreement={"relative_error": exported.error},
            files={path.name: file_hash(path) for path in sorted(folder.iterdir())},
        )
        (folder / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=2) + "\n", "utf-8")
        folder.rename(out)
    return manifest
