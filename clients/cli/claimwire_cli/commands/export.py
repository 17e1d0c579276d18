"""claimwire export"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from claimwire_cli import extras, options


def export(
    model: Annotated[str, Argument(help=f"The role: one of {options.ALL_MODELS}.")],
    checkpoint: Annotated[str, Argument(help="A folder, or a hub name with an optional @revision.")],
    out: Annotated[Path, Option(metavar="BUNDLE", help="The folder to create.")],
    precision: Annotated[options.Precision, Option()] = options.Precision.INT8,
) -> None:
    """Export a checkpoint to a bundle, and check it against PyTorch."""
    options.model_name(model)
    extras.require("checkpoints", "claimwire export")
    from claimwire_export.bundling import export_bundle

    error = export_bundle(model, checkpoint, precision, out).agreement["relative_error"]
    print(f"Wrote {out}, within {error:.2g} of PyTorch (relative error). Use it with --model {model}={out}")
