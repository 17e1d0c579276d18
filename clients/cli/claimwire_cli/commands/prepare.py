"""claimwire prepare"""

from claimwire_cli import options


def prepare(
    models: options.Models = options.ALL_MODELS,
    precision: options.PrecisionOption = options.Precision.INT8,
    device: options.DeviceOption = options.Device.CPU,
) -> None:
    """Export the default models ahead of time, and print where their bundles are."""
    from claimwire_cli.bundles import ready_bundles

    for model, folder in ready_bundles(options.model_names(models), precision, {}).items():
        print(f"{model}={folder}")
