"""claimwire serve"""

import json
import sys
import tempfile
from typing import Annotated

import typer

from claimwire_cli import extras, options
from claimwire_cli.lifetime import end_with
from claimwire_protos import limits
from claimwire_server.errors import UserError


def serve(
    listen: Annotated[
        str, typer.Option(metavar="ADDRESS", help="A loopback HOST:PORT, or unix:PATH.")
    ] = limits.DEFAULT_ADDRESS,
    models: options.Models = options.ALL_MODELS,
    corpus: options.Corpus = None,
    bundles: options.Bundles = None,
    precision: options.PrecisionOption = options.Precision.INT8,
    device: options.DeviceOption = options.Device.CPU,
    parent: Annotated[int | None, typer.Option(hidden=True)] = None,
) -> None:
    """Serve the models over gRPC, after exporting those that are missing."""

    def run(address: str) -> None:
        extras.require("server", "running the models without --server")
        from claimwire_cli.serving import run_server

        run_server(address, options.model_names(models), corpus, options.own_bundles(bundles), precision, ready)

    def ready(address: str) -> None:
        if parent is None:
            print(f"Serving {models} on {address}", file=sys.stderr, flush=True)
        else:
            print(json.dumps({"address": address}), flush=True)

    if parent is None:
        run(listen)
        return
    # For `claimwire.local()`: the socket lies in a folder that only this user can enter.
    end_with(parent)
    with tempfile.TemporaryDirectory(prefix="claimwire-") as private:
        try:
            run(f"unix:{private}/socket")
        except (UserError, OSError) as error:
            print(json.dumps({"error": str(error)}), flush=True)
