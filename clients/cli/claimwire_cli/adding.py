"""Streams documents into a corpus, in batches that are each stored whole."""

import hashlib
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import claimwire
from claimwire_cli.jobs import in_order
from claimwire_cli.progress import progress_bar
from claimwire_cli.readers import read_inputs
from claimwire_cli.readers.items import Item, Unreadable
from claimwire_cli.readers.sources import is_url
from claimwire_cli.terminal import printable
from claimwire_protos import v1
from claimwire_server import validation
from claimwire_server.errors import InputError

_BATCH_DOCUMENTS = 500
_BATCH_BYTES = 500_000


def add_inputs(inputs: Sequence[str], connect: Callable[[], claimwire.Client]) -> tuple[v1.AddDocumentsResponse, int]:
    """The sum of the server's answers, and how many documents failed."""
    # A file's path is its id, and report.txt in one folder must not replace that of another.
    names = [
        name if name in ("", "-") or is_url(name) or not Path(name).exists() else str(Path(name).resolve())
        for name in inputs
    ]
    totals, screen = v1.AddDocumentsResponse(), _Screen()
    batches = _batches(screen.passed(read_inputs(names)))
    if first := next(batches, None):
        with connect() as client, progress_bar() as bar:
            task = bar.add_task("Adding documents", total=None)
            for answer in in_order(client.add_documents, chain([first], batches), in_flight=1):
                totals.added += answer.added
                totals.replaced += answer.replaced
                totals.unchanged += answer.unchanged
                totals.corpus.CopyFrom(answer.corpus)
                bar.advance(task, answer.added + answer.replaced + answer.unchanged)
    return totals, screen.failed


class _Screen:
    """Reports the documents that cannot be added, so that they do not fail their batch."""

    def __init__(self) -> None:
        self.failed = 0
        self._digests: dict[str, bytes] = {}

    def passed(self, items: Iterable[Item]) -> Iterator[v1.Document]:
        for item in items:
            try:
                if isinstance(item, Unreadable):
                    raise InputError(item.reason)
                if self._is_new(item):
                    yield item
            except InputError as error:
                self.failed += 1
                print(f"error: {printable(str(error))}", file=sys.stderr)

    def _is_new(self, document: v1.Document) -> bool:
        validation.documents([document])
        digest = hashlib.blake2b(document.SerializeToString(), digest_size=8).digest()
        if document.id.partition(":")[0].partition("#")[0] == "-":  # Standard input has no lasting name.
            document.id = f"stdin-{digest.hex()}"
        if (earlier := self._digests.get(document.id)) not in (None, digest):
            raise InputError(f"two different documents have the id {document.id}; the first was kept")
        self._digests[document.id] = digest
        return earlier is None


def _batches(documents: Iterable[v1.Document]) -> Iterator[list[v1.Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += document.ByteSize()
        if len(batch) == _BATCH_DOCUMENTS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
