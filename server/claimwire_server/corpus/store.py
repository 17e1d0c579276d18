"""The corpus's SQLite file: the truth that both indexes are derived from."""

import json
import secrets
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from claimwire_protos import v1
from claimwire_server.corpus.vectors import to_codes, to_int8
from claimwire_server.errors import BusyError, SetupError
from claimwire_server.text.sentences import Range
from claimwire_server.text.words import fingerprint

FORMAT_VERSION = 1
DATABASE_FILE = "corpus.sqlite"
_LOCK_SECONDS = 60

# Passages are numbered from 0 and no number is used twice, so a number is also a row of the codes.
_SCHEMA = (
    "CREATE TABLE corpus (id TEXT, encoder TEXT, weights_id TEXT, width INTEGER)",
    """CREATE TABLE revisions (number INTEGER PRIMARY KEY, token TEXT, documents INTEGER,
        passages INTEGER, next_passage INTEGER, codes BLOB)""",
    """CREATE TABLE documents (number INTEGER PRIMARY KEY, id TEXT UNIQUE, title TEXT, url TEXT,
        published TEXT, generated INTEGER, fingerprint BLOB, zipped_text BLOB)""",
    """CREATE TABLE passages (number INTEGER PRIMARY KEY, document INTEGER, start INTEGER,
        stop INTEGER, vector BLOB, text TEXT)""",
    "CREATE TABLE removals (revision INTEGER, passage INTEGER, PRIMARY KEY (revision, passage)) WITHOUT ROWID",
    "CREATE INDEX passages_by_document ON passages (document)",
    "CREATE INDEX documents_by_url ON documents (url)",
    "CREATE INDEX documents_by_fingerprint ON documents (fingerprint)",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_AMONG = "IN (SELECT value FROM json_each(?))"
_PASSAGES = "passages AS p JOIN documents AS d ON d.number = p.document"


class EncoderIdentity(NamedTuple):
    source: str
    weights_id: str
    width: int


class Revision(NamedTuple):
    number: int = 0
    token: str = ""
    """Random, so that a revision of a restored or recreated corpus is not taken for this one."""
    documents: int = 0
    passages: int = 0
    next_passage: int = 0


class EncodedDocument(NamedTuple):
    document: v1.Document
    passages: list[Range]
    vectors: NDArray[np.float32]


@contextmanager
def reading(folder: Path) -> Iterator["Store | None"]:
    """One consistent view of the corpus, or None if nothing was ever added."""
    if not (folder / DATABASE_FILE).exists():
        yield None
        return
    with _transaction(folder, "BEGIN") as connection:
        yield Store(connection) if _has_schema(connection, folder) else None


@contextmanager
def writing(folder: Path, encoder: EncoderIdentity) -> Iterator["Store"]:
    """The only writer, until the block ends; its changes are then on disk, all or none."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"cannot create the corpus folder {folder}: {error.strerror}") from error
    with _transaction(folder, "BEGIN IMMEDIATE") as connection:
        if not _has_schema(connection, folder):
            for statement in _SCHEMA:
                connection.execute(statement)
            connection.execute("INSERT INTO corpus VALUES (?, ?, ?, ?)", (secrets.token_hex(8), *encoder))
        yield Store(connection)


@contextmanager
def _transaction(folder: Path, begin: str) -> Iterator[sqlite3.Connection]:
    # The rollback journal, not WAL: it leaves one file, which can be read from a read-only folder.
    try:
        with closing(sqlite3.connect(folder / DATABASE_FILE, _LOCK_SECONDS, isolation_level=None)) as connection:
            connection.execute("PRAGMA synchronous = EXTRA")
            connection.execute(begin)
            yield connection
            connection.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        kind = BusyError if error.sqlite_errorcode == sqlite3.SQLITE_BUSY else SetupError
        raise kind(f"corpus {folder}: {error}") from error


def _has_schema(connection: sqlite3.Connection, folder: Path) -> bool:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise SetupError(
            f"corpus {folder} has format {version}, but this version reads {FORMAT_VERSION}. Upgrade claimwire."
        )
    return bool(version)


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute
        self.id, *encoder = self._run("SELECT * FROM corpus").fetchone()
        self.encoder = EncoderIdentity(*encoder)
        self.head = self._revision("ORDER BY number DESC LIMIT 1")

    def revision(self, number: int, token: str) -> Revision:
        """That revision, or the empty one if it is not in this corpus's past."""
        return self._revision("WHERE number = ? AND token = ?", number, token)

    def _revision(self, clause: str, *values: object) -> Revision:
        row = self._run(f"SELECT {', '.join(Revision._fields)} FROM revisions {clause}", values).fetchone()
        return Revision(*row or ())

    def info(self) -> v1.CorpusInfo:
        return v1.CorpusInfo(
            id=self.id,
            documents=self.head.documents,
            passages=self.head.passages,
            revision=self.head.number,
            encoder=self.encoder.source,
            format_version=FORMAT_VERSION,
        )

    def document(self, id_: str) -> v1.Document | None:
        row = self._run(
            "SELECT title, url, published, generated, zipped_text FROM documents WHERE id = ?", (id_,)
        ).fetchone()
        if row is None:
            return None
        title, url, published, generated, zipped = row
        text = zlib.decompress(zipped).decode()
        return v1.Document(id=id_, text=text, title=title, url=url, published=published, generated=bool(generated))

    def put(self, documents: Sequence[EncodedDocument]) -> int:
        """Writes one revision, and returns how many of the documents replaced another."""
        number, passage = self.head.number + 1, self.head.next_passage
        replaced, removed = self._remove([encoded.document.id for encoded in documents], number)
        for document, passages, vectors in documents:
            fields = document.id, document.title, document.url, document.published, document.generated
            row = self._run(
                "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                (*fields, fingerprint(document.text), zlib.compress(document.text.encode())),
            ).lastrowid
            for (start, end), vector in zip(passages, to_int8(vectors), strict=True):
                values = passage, row, start, end, vector.tobytes(), document.text[start:end]
                self._run("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)", values)
                passage += 1
        self.head = Revision(
            number,
            secrets.token_hex(8),
            self.head.documents + len(documents) - replaced,
            self.head.passages + passage - self.head.next_passage - removed,
            passage,
        )
        codes = b"".join(to_codes(encoded.vectors).tobytes() for encoded in documents)
        self._run("INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?)", (*self.head, codes))
        return replaced

    def _remove(self, ids: Sequence[str], revision: int) -> tuple[int, int]:
        among = json.dumps(ids)
        self._run(f"INSERT INTO removals SELECT ?, p.number FROM {_PASSAGES} WHERE d.id {_AMONG}", (revision, among))
        passages = self._run(
            "DELETE FROM passages WHERE number IN (SELECT passage FROM removals WHERE revision = ?)", (revision,)
        ).rowcount
        return self._run(f"DELETE FROM documents WHERE id {_AMONG}", (among,)).rowcount, passages

    def codes_after(self, revision: Revision) -> Iterator[NDArray[np.uint8]]:
        for (codes,) in self._run("SELECT codes FROM revisions WHERE number > ? ORDER BY number", (revision.number,)):
            yield np.frombuffer(codes, np.uint8).reshape(-1, self.encoder.width // 8)

    def removed_after(self, revision: Revision) -> list[int]:
        return [
            number for (number,) in self._run("SELECT passage FROM removals WHERE revision > ?", (revision.number,))
        ]

    def texts_after(self, revision: Revision) -> Iterator[tuple[int, str, str]]:
        """The number, title and text of each passage that was added since and is still there."""
        return self._run(
            f"SELECT p.number, d.title, p.text FROM {_PASSAGES} WHERE p.number >= ?", (revision.next_passage,)
        )

    def passages_of(self, article: v1.Document) -> set[int]:
        """The passages of any document that is this article, by its URL or by its text."""
        rows = self._run(
            f"SELECT p.number FROM {_PASSAGES} WHERE d.url = ? OR d.fingerprint = ?",
            (article.url or None, fingerprint(article.text)),
        )
        return {number for (number,) in rows}

    def vectors(self, passages: Iterable[int]) -> tuple[list[int], NDArray[np.int8]]:
        rows = self._run(
            f"SELECT number, vector FROM passages WHERE number {_AMONG} ORDER BY number", (json.dumps(list(passages)),)
        ).fetchall()
        joined = b"".join(vector for _, vector in rows)
        return [number for number, _ in rows], np.frombuffer(joined, np.int8).reshape(-1, self.encoder.width)

    def evidence(self, passage: int) -> v1.Evidence:
        id_, title, url, published, generated, start, end, text = self._run(
            "SELECT d.id, d.title, d.url, d.published, d.generated, p.start, p.stop, p.text "
            f"FROM {_PASSAGES} WHERE p.number = ?",
            (passage,),
        ).fetchone()
        return v1.Evidence(
            document_id=id_,
            title=title,
            url=url,
            published=published,
            generated=bool(generated),
            start=start,
            end=end,
            text=text,
        )
