"""claimwire eval"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from claimwire_cli import extras, options
from claimwire_server.errors import InputError


def evaluate(
    role: Annotated[options.Role, Argument()],
    data: options.Data,
    models: Annotated[str | None, Option(metavar="NAMES", help="Which of the role's models. By default, all.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Only the first items.")] = None,
    baselines: Annotated[bool, Option(help="Also score the papers' untuned baselines.")] = True,
    agreement: Annotated[
        bool, Option("--agreement", help="Also run the shipped checkpoints in PyTorch, and compare.")
    ] = False,
    bundles: options.Bundles = None,
    precision: options.PrecisionOption = options.Precision.INT8,
    device: options.DeviceOption = options.Device.CPU,
    as_json: options.Json = False,
) -> None:
    """Measure a role's accuracy on labelled data."""
    names = (
        [options.model_of(role, name) for name in options.model_names(models)] if models else options.MODELS_OF[role]
    )
    own = options.own_bundles(bundles)
    if agreement and own:
        raise InputError("--agreement compares the shipped checkpoints, so it does not go with --model")
    extras.require("checkpoints", "claimwire eval")
    from claimwire_bench.accuracy.evaluation import Evaluation
    from claimwire_cli.bundles import ready_bundles
    from claimwire_cli.output import print_tables
    from claimwire_training import datasets

    def bundle(model: str, checkpoint: str | None) -> Path:
        return ready_bundles(
            [model], precision, {} if checkpoint else own, {model: checkpoint} if checkpoint else None
        )[model]

    evaluation = Evaluation(datasets.load(data, "test"), names, bundle, limit, baselines, agreement)
    print_tables(getattr(evaluation, role)(), as_json)
