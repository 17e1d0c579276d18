"""The models that one server holds."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from claimwire_protos import v1
from claimwire_server.errors import SetupError
from claimwire_server.runtime.batcher import Batcher
from claimwire_server.runtime.bundle import Bundle
from claimwire_server.runtime.decoding.served import ServedDecoder
from claimwire_server.runtime.probe import replay
from claimwire_server.runtime.served import ServedEncoder, TextModel
from claimwire_server.runtime.session import usable_cores


class Models:
    def __init__(self) -> None:
        self.descriptions: dict[str, v1.Model] = {}
        self._loaded: dict[str, TextModel | ServedDecoder] = {}

    def add(self, description: v1.Model, model: TextModel | ServedDecoder) -> None:
        self.descriptions[description.name], self._loaded[description.name] = description, model

    def __contains__(self, name: str) -> bool:
        return name in self._loaded

    def encoder(self, name: str) -> TextModel:
        if (model := self._loaded.get(name)) is None or isinstance(model, ServedDecoder):
            raise self.missing(name)
        return model

    def decoder(self, name: str) -> ServedDecoder:
        if not isinstance(model := self._loaded.get(name), ServedDecoder):
            raise self.missing(name)
        return model

    def missing(self, name: str) -> SetupError:
        return SetupError(f"this server does not hold the model {name}. Add it to `claimwire serve --models`.")

    def provenance(self, *names: str, corpus: v1.CorpusInfo | None = None) -> v1.Provenance:
        corpus = corpus or v1.CorpusInfo()
        return v1.Provenance(
            models=[self.descriptions[name] for name in names], corpus_id=corpus.id, corpus_revision=corpus.revision
        )


@contextmanager
def load_models(folders: Mapping[str, Path]) -> Iterator[Models]:
    """Takes a bundle's folder for each role. Every model is checked and warm when this returns."""
    cores, models = usable_cores(), Models()
    with ExitStack() as running:
        batcher = running.enter_context(closing(Batcher(workers=cores)))

        def load(name: str) -> tuple[v1.Model, TextModel | ServedDecoder]:
            bundle = Bundle.open(folders[name], name)
            source = bundle.manifest.source
            if "decoder" not in source.settings:
                return bundle.describe(), ServedEncoder(bundle, batcher)
            decoder = running.enter_context(
                closing(ServedDecoder(bundle.folder, source, bundle.vocabulary(), batcher, cores))
            )
            replay(bundle, decoder.probe)
            return bundle.describe(), decoder

        with ThreadPoolExecutor(cores) as loaders:
            for description, model in loaders.map(load, folders):
                models.add(description, model)
        yield models
