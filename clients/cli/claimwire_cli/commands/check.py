"""claimwire check"""

from claimwire_cli import options
from claimwire_protos import limits


def check(
    inputs: options.Inputs,
    max_claims: options.MaxClaims = limits.DEFAULT_CLAIMS,
    extractor: options.ExtractorOption = options.Extractor.SPANS,
    verifier: options.VerifierOption = options.Verifier.NLI,
    explainer: options.ExplainerOption = options.Explainer.QUOTES,
    corpus: options.Corpus = None,
    server: options.Server = None,
    bundles: options.Bundles = None,
    precision: options.PrecisionOption = options.Precision.INT8,
    device: options.DeviceOption = options.Device.CPU,
    as_json: options.Json = False,
) -> None:
    """Find each story's claims and check them against the corpus."""
    from claimwire_cli.connection import open_client
    from claimwire_cli.jobs import run_job
    from claimwire_cli.readers import read_inputs
    from claimwire_protos import v1

    run_job(
        read_inputs(inputs),
        lambda: open_client([extractor, "retriever", verifier], server, corpus, bundles, precision),
        lambda client, article: client.check(article, max_claims=max_claims, extractor=extractor, verifier=verifier),
        v1.CheckedArticle,
        as_json,
    )
