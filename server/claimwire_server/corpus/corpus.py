"""A corpus folder: documents and their vectors go in, and fused search results come out."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from claimwire_protos import v1
from claimwire_server.corpus.bm25 import Bm25Index
from claimwire_server.corpus.hamming import HammingIndex
from claimwire_server.corpus.store import EncodedDocument, EncoderIdentity, Store, reading, writing
from claimwire_server.corpus.vectors import cosines
from claimwire_server.errors import SetupError
from claimwire_server.text.words import fingerprint

_HAMMING_CANDIDATES = 200
_BM25_CANDIDATES = 100
_BM25_WEIGHT = 0.3


class Corpus:
    """Safe to share between threads, and beside other processes on the same folder."""

    def __init__(self, folder: Path, encoder: EncoderIdentity) -> None:
        self.folder = folder
        self._encoder = encoder
        self._hamming, self._bm25 = HammingIndex(encoder.width), Bm25Index(folder)
        # Also keeps this process's readers and its writer from waiting on SQLite's own lock.
        self._lock = threading.Lock()

    def info(self) -> v1.CorpusInfo:
        with self._reading() as store:
            return store.info() if store else v1.CorpusInfo()

    def warm_up(self) -> None:
        with self._reading() as store:
            if store:
                self._catch_up(store)

    def filled_info(self) -> v1.CorpusInfo:
        """Refuses an empty corpus."""
        with self._reading() as store:
            return self._filled(store).info()

    def changed(self, documents: Sequence[v1.Document]) -> list[v1.Document]:
        """Those that the corpus does not hold in just this form."""
        with self._reading() as store:
            return [document for document in documents if not store or store.document(document.id) != document]

    def put(self, documents: Sequence[EncodedDocument]) -> int:
        """Returns, once they are on disk, how many of the documents replaced another."""
        with self._lock, writing(self.folder, self._encoder) as store:
            self._check_encoder(store)
            replaced = store.put(documents)
        self.warm_up()
        return replaced

    def search(
        self, query: str, vector: NDArray[np.float32], top_k: int, article: v1.Document | None = None
    ) -> tuple[list[v1.Evidence], v1.CorpusInfo]:
        """The best passages, each text once and none of them `article`'s own."""
        with self._reading() as opened:
            store = self._filled(opened)
            self._catch_up(store)
            own = store.passages_of(article) if article else set()
            extra = len(own) + top_k
            while True:
                evidence = _distinct(store, self._ranked(store, query, vector, extra), own, top_k)
                if len(evidence) == top_k or extra >= store.head.passages:
                    return evidence, store.info()
                extra = 4 * extra + _HAMMING_CANDIDATES  # Copies of a few passages filled the list.

    def _ranked(self, store: Store, query: str, vector: NDArray[np.float32], extra: int) -> list[tuple[int, float]]:
        lexical = self._bm25.search(query, _BM25_CANDIDATES + extra)
        passages, levels = store.vectors({*lexical, *self._hamming.search(vector, _HAMMING_CANDIDATES + extra)})
        bm25 = np.array([lexical.get(passage, 0.0) for passage in passages]) / max(lexical.values(), default=1.0)
        scores = (1 - _BM25_WEIGHT) * cosines(vector, levels) + _BM25_WEIGHT * bm25
        return [(passages[at], float(scores[at])) for at in np.argsort(-scores, kind="stable")]

    @contextmanager
    def _reading(self) -> Iterator[Store | None]:
        with self._lock, reading(self.folder) as store:
            if store:
                self._check_encoder(store)
            yield store

    def _catch_up(self, store: Store) -> None:
        self._hamming.catch_up(store)
        self._bm25.catch_up(store)

    def _filled(self, store: Store | None) -> Store:
        if not store or not store.head.passages:
            raise SetupError(
                f"corpus {self.folder} is empty. Fill it with `claimwire corpus add FILE...`, "
                "or try the starter corpus with `--corpus demo`."
            )
        return store

    def _check_encoder(self, store: Store) -> None:
        if store.encoder.weights_id != self._encoder.weights_id:
            raise SetupError(
                f"corpus {self.folder} was built with the encoder {store.encoder.source}, but this server runs "
                f"{self._encoder.source}, with other weights. Pass the first one's bundle as "
                "`--model retriever=BUNDLE`, or add the documents to a new corpus."
            )


def _distinct(store: Store, ranked: list[tuple[int, float]], own: set[int], count: int) -> list[v1.Evidence]:
    found: dict[bytes, v1.Evidence] = {}
    for passage, score in ranked:
        if len(found) == count:
            break
        if passage not in own:
            evidence = store.evidence(passage)
            evidence.score = min(max(score, 0.0), 1.0)
            found.setdefault(fingerprint(evidence.text), evidence)
    return list(found.values())
