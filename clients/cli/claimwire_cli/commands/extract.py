"""claimwire extract"""

from claimwire_cli import options
from claimwire_protos import limits


def extract(
    inputs: options.Inputs,
    max_claims: options.MaxClaims = limits.DEFAULT_CLAIMS,
    extractor: options.ExtractorOption = options.Extractor.SPANS,
    server: options.Server = None,
    bundles: options.Bundles = None,
    precision: options.PrecisionOption = options.Precision.INT8,
    device: options.DeviceOption = options.Device.CPU,
    as_json: options.Json = False,
) -> None:
    """Find each story's claims, who made them and what they are about."""
    from claimwire_cli.connection import open_client
    from claimwire_cli.jobs import run_job
    from claimwire_cli.readers import read_inputs
    from claimwire_protos import v1

    run_job(
        read_inputs(inputs),
        lambda: open_client([extractor], server, None, bundles, precision),
        lambda client, article: client.extract(article, max_claims=max_claims, extractor=extractor),
        v1.CheckedArticle,
        as_json,
    )
