"""claimwire verify"""

from typing import Annotated

from typer import Argument

from claimwire_cli import options


def verify(
    claim: Annotated[str | None, Argument(help="A sentence that stands by itself.")] = None,
    file: options.File = None,
    verifier: options.VerifierOption = options.Verifier.NLI,
    explainer: options.ExplainerOption = options.Explainer.QUOTES,
    corpus: options.Corpus = None,
    server: options.Server = None,
    bundles: options.Bundles = None,
    precision: options.PrecisionOption = options.Precision.INT8,
    device: options.DeviceOption = options.Device.CPU,
    as_json: options.Json = False,
) -> None:
    """Give a verdict on a claim, or on each claim of a file."""
    from claimwire_cli.connection import open_client
    from claimwire_cli.jobs import run_job
    from claimwire_cli.readers import one_or_file
    from claimwire_protos import v1

    run_job(
        one_or_file("claim", claim, file),
        lambda: open_client(["retriever", verifier], server, corpus, bundles, precision),
        lambda client, item: client.verify(item.text, verifier=verifier, id=item.id),
        v1.VerifyClaimResponse,
        as_json,
    )
