"""Gives a command its client: of the named server, or of a private one."""

from collections.abc import Sequence

import claimwire
from claimwire_cli.options import Precision, own_bundles
from claimwire_server.errors import InputError


def open_client(
    models: Sequence[str], server: str | None, corpus: str | None, bundles: list[str] | None, precision: Precision
) -> claimwire.Client:
    if server is None:
        return claimwire.local(corpus, models=models, bundles=own_bundles(bundles), precision=precision)
    if corpus is not None or bundles or precision != Precision.INT8:
        raise InputError(
            "a running server has its own corpus and models, so leave out --corpus, --model and --precision."
        )
    return claimwire.connect(server)
