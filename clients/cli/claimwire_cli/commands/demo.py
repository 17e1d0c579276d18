"""claimwire demo"""

from claimwire_cli import options
from claimwire_cli.commands.check import check
from claimwire_cli.demo import SAMPLE_FEED
from claimwire_cli.folders import DEMO_CORPUS


def demo(
    bundles: options.Bundles = None,
    precision: options.PrecisionOption = options.Precision.INT8,
    device: options.DeviceOption = options.Device.CPU,
    as_json: options.Json = False,
) -> None:
    """Check a sample feed of invented stories against the starter corpus."""
    check([str(SAMPLE_FEED)], corpus=DEMO_CORPUS, bundles=bundles, precision=precision, device=device, as_json=as_json)
