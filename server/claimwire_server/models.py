"""The models that one server holds."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from claimwire_protos import v1
from claimwire_server.errors import SetupError
from claimwire_server.runtime.batcher import Batcher
from claimwire_server.runtime.bundle import Bundle
from claimwire_server.runtime.served import ServedEncoder, TextModel
from claimwire_server.runtime.session import usable_cores


class Models:
    def __init__(self, encoders: Mapping[str, TextModel], descriptions: Mapping[str, v1.Model]) -> None:
        self._encoders = encoders
        self.descriptions = descriptions

    def __contains__(self, name: str) -> bool:
        return name in self.descriptions

    def encoder(self, name: str) -> TextModel:
        if name not in self._encoders:
            raise self.missing(name)
        return self._encoders[name]

    def missing(self, name: str) -> SetupError:
        return SetupError(f"this server does not hold the model {name}. Add it to `claimwire serve --models`.")

    def provenance(self, *names: str, corpus: v1.CorpusInfo | None = None) -> v1.Provenance:
        corpus = corpus or v1.CorpusInfo()
        return v1.Provenance(models=[self.descriptions[name] for name in names], corpus_id=corpus.id, corpus_revision=corpus.revision)


@contextmanager
def load_models(folders: Mapping[str, Path]) -> Iterator[Models]:
    """Takes a bundle's folder for each role."""
    import os
    workers, threads = map(int, os.environ.get("WT", f"{usable_cores()},1").split(","))
    bundles = {name: Bundle.open(folder, name) for name, folder in folders.items()}
    with closing(Batcher(workers)) as batcher:
        encoders = {name: ServedEncoder(bundle, batcher, threads) for name, bundle in bundles.items()}
        yield Models(encoders, {name: bundle.describe() for name, bundle in bundles.items()})
