"""claimwire search"""

from typing import Annotated

from typer import Argument, Option

from claimwire_cli import options
from claimwire_protos import limits


def search(
    query: Annotated[str | None, Argument(help="Plain words, or a claim.")] = None,
    file: options.File = None,
    top_k: Annotated[
        int, Option(min=1, max=limits.MAX_TOP_K, help="At most this many passages.")
    ] = limits.DEFAULT_TOP_K,
    corpus: options.Corpus = None,
    server: options.Server = None,
    bundles: options.Bundles = None,
    precision: options.PrecisionOption = options.Precision.INT8,
    device: options.DeviceOption = options.Device.CPU,
    as_json: options.Json = False,
) -> None:
    """Find the passages of the corpus that match a query best."""
    from claimwire_cli.connection import open_client
    from claimwire_cli.jobs import run_job
    from claimwire_cli.readers import one_or_file
    from claimwire_protos import v1

    run_job(
        one_or_file("query", query, file),
        lambda: open_client(["retriever"], server, corpus, bundles, precision),
        lambda client, item: client.search(item.text, top_k=top_k, id=item.id),
        v1.SearchEvidenceResponse,
        as_json,
    )
