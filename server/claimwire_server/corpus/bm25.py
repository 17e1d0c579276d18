"""BM25 over the passages, in a tantivy index that is kept beside the SQLite file."""

import logging
import shutil
from pathlib import Path

import tantivy
from filelock import FileLock

from claimwire_server.corpus.store import Revision, Store
from claimwire_server.text.titles import under_title
from claimwire_server.text.words import words

_FOLDER = "bm25"
_WRITER_BYTES = 50_000_000
# The index holds one entry that is no passage: it names the revision, and is committed with it.
_MARKER = -1

log = logging.getLogger(__name__)
_ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    .filter(tantivy.Filter.remove_long(60))
    .filter(tantivy.Filter.ascii_fold())
    .filter(tantivy.Filter.stopword("english"))
    .filter(tantivy.Filter.stemmer("english"))
    .build()
)
_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_integer_field("passage", indexed=True, fast=True)
    .add_text_field("words", tokenizer_name="english", index_option="freq")
    .add_text_field("revision", stored=True, tokenizer_name="raw")
    .build()
)


class Bm25Index:
    def __init__(self, corpus: Path) -> None:
        self._folder = corpus / _FOLDER
        self._in_memory: tantivy.Index | None = None
        self._searcher: tantivy.Searcher | None = None
        self._at = Revision()

    def catch_up(self, store: Store) -> None:
        if self._at == store.head:
            return
        try:
            self._searcher = self._on_disk(store)
        except (OSError, ValueError) as error:
            if self._in_memory is None:
                log.warning("%s cannot be brought up to date, so it is rebuilt in memory: %s", self._folder, error)
                self._in_memory = _open(None)
            self._searcher = _update(self._in_memory, store)
        self._at = store.head

    def search(self, query: str, count: int) -> dict[int, float]:
        """Scores by passage. The query is never parsed, so nothing in it is an operator."""
        terms = dict.fromkeys(_ANALYZER.analyze(" ".join(words(query))))
        if self._searcher is None or not terms:
            return {}
        clauses = [(tantivy.Occur.Should, tantivy.Query.term_query(_SCHEMA, "words", term, "freq")) for term in terms]
        hits = self._searcher.search(tantivy.Query.boolean_query(clauses), count, count=False).hits
        passages = self._searcher.fast_field_values("passage", [address for _, address in hits])
        return {int(passage or 0): score for passage, (score, _) in zip(passages, hits, strict=True)}

    def _on_disk(self, store: Store) -> tantivy.Searcher:
        try:
            index = _open(self._folder)
            if _revision(index.searcher(), store) == store.head:
                return index.searcher()
        except ValueError:
            pass  # Missing or damaged: settled below, under the lock.
        with FileLock(self._folder.with_suffix(".lock")):
            try:
                return _update(_open(self._folder), store)
            except ValueError:
                shutil.rmtree(self._folder, ignore_errors=True)
                self._folder.mkdir()
                return _update(_open(self._folder), store)


def _open(folder: Path | None) -> tantivy.Index:
    index = tantivy.Index(_SCHEMA, None if folder is None else str(folder))
    index.config_reader("manual")
    index.register_tokenizer("english", _ANALYZER)
    return index


def _revision(searcher: tantivy.Searcher, store: Store) -> Revision:
    for _, address in searcher.search(tantivy.Query.term_query(_SCHEMA, "passage", _MARKER), 1).hits:
        number, token = searcher.doc(address)["revision"][0].split()
        return store.revision(int(number), token)
    return Revision()


def _update(index: tantivy.Index, store: Store) -> tantivy.Searcher:
    known = _revision(index.searcher(), store)
    if known != store.head:
        writer = index.writer(_WRITER_BYTES, 1)
        if not known.number:
            writer.delete_all_documents()
        for passage in (_MARKER, *store.removed_after(known)):
            writer.delete_documents_by_query(tantivy.Query.term_query(_SCHEMA, "passage", passage))
        for passage, title, text in store.texts_after(known):
            writer.add_document(_entry(passage, words=" ".join(words(under_title(title, text)))))
        writer.add_document(_entry(_MARKER, revision=f"{store.head.number} {store.head.token}"))
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
    return index.searcher()


def _entry(passage: int, **fields: str) -> tantivy.Document:
    return tantivy.Document.from_dict({"passage": passage, **fields}, _SCHEMA)
