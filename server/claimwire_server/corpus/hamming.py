"""Exact Hamming search over the passages' codes, in memory."""

import faiss
import numpy as np
from numpy.typing import NDArray

from claimwire_server.corpus.store import Revision, Store
from claimwire_server.corpus.vectors import to_codes


class HammingIndex:
    def __init__(self, width: int) -> None:
        self._index = faiss.IndexBinaryFlat(width)
        self._removed: list[int] = []
        self._filter: faiss.SearchParameters | None = None
        self._at = Revision()

    def catch_up(self, store: Store) -> None:
        if self._at == store.head:
            return
        known = store.revision(self._at.number, self._at.token)
        self._at = Revision()  # If this fails half way, the next call starts afresh.
        if not known.number:
            self._index.reset()
            self._removed = []
        for codes in store.codes_after(known):
            self._index.add(codes)
        self._removed += store.removed_after(known)
        gone = faiss.IDSelectorBatch(np.array(self._removed, np.int64))
        self._filter = faiss.SearchParameters(sel=faiss.IDSelectorNot(gone)) if self._removed else None  # type: ignore[call-arg]
        self._at = store.head

    def search(self, query: NDArray[np.float32], count: int) -> list[int]:
        faiss.omp_set_num_threads(1)  # One query gives a second thread nothing to do but spin.
        _, rows = self._index.search(to_codes(query[None]), count, params=self._filter)
        return [row for row in rows[0].tolist() if row >= 0]  # -1 stands for a missing neighbour.
