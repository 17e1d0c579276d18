"""Puts a server together: its bundles, its corpus and its address."""

import asyncio
import hashlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from claimwire_cli.bundles import ready_bundles
from claimwire_cli.demo import STARTER_CORPUS, starter_documents
from claimwire_cli.folders import DEMO_CORPUS, cache_folder, corpus_folder
from claimwire_server.engine import Engine
from claimwire_server.models import Models, load_models
from claimwire_server.rpc.server import require_private, serve


def run_server(
    address: str,
    names: Sequence[str],
    corpus: str | None,
    own: Mapping[str, Path],
    precision: str,
    on_ready: Callable[[str], None],
) -> None:
    require_private(address)

    async def run(models: Models) -> None:
        starter = corpus == DEMO_CORPUS and "retriever" in models
        engine = await _starter_engine(models) if starter else Engine(models, corpus_folder(corpus))
        await serve(engine, address, on_ready)

    with load_models(ready_bundles(names, precision, own)) as models:
        asyncio.run(run(models))


async def _starter_engine(models: Models) -> Engine:
    """The starter corpus is built in the cache, once for each retriever."""
    key = hashlib.sha256(STARTER_CORPUS.read_bytes() + models.descriptions["retriever"].fingerprint.encode())
    refusal = "the starter corpus cannot be changed. For a folder called demo, write --corpus ./demo."
    engine = Engine(models, cache_folder() / f"starter-corpus-{key.hexdigest()[:12]}", refuse_changes=refusal)
    await engine.retriever.add(starter_documents())
    return engine
