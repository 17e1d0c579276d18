"""claimwire train"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from claimwire_cli import extras, options
from claimwire_server.errors import InputError


def train(
    role: Annotated[options.Role, Argument()],
    data: options.Data,
    out: Annotated[Path, Option(metavar="CHECKPOINT", help="The folder to create. An unfinished run in it goes on.")],
    model: Annotated[str | None, Option(help="Which of the role's models. By default, the role's default.")] = None,
    base: Annotated[str | None, Option(metavar="CHECKPOINT", help="A folder or hub name to start from.")] = None,
    epochs: Annotated[
        int | None, Option(min=0, help="Passes over the data. For a verifier, 0 fits only the verdict step.")
    ] = None,
    full: Annotated[
        bool, Option("--full", help="Train all of the generator's weights instead of a LoRA adapter.")
    ] = False,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Train a checkpoint for a role."""
    model = options.model_of(role, model or options.MODELS_OF[role][0])
    if full and role != options.Role.GENERATOR:
        raise InputError("--full is for the generator only")
    extras.require("checkpoints", "claimwire train")
    from claimwire_training.recipes.run import run_recipe

    run_recipe(model, data, out, base, epochs, seed, full)
    print(f"Wrote {out}. Export it with `claimwire export {model} {out} --out BUNDLE`.")
