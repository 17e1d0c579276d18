"""Reads files, folders, URLs and standard input into documents."""

import io
import re
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from itertools import chain
from pathlib import Path

from claimwire_cli.readers.items import FormatError, Item, Unreadable
from claimwire_cli.readers.sources import fetch, is_url
from claimwire_cli.terminal import as_text
from claimwire_protos import v1
from claimwire_server.errors import InputError

# Each value is a module beside this one, with a function `read(stream, name)`.
_BY_SUFFIX = {
    **dict.fromkeys((".txt", ".text", ".md"), "text"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "records"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "page"),
    **dict.fromkeys((".rss", ".atom", ".rdf", ".xml"), "feed"),
}
_NOT_READ = frozenset((".csv", ".tsv", ".pdf", ".parquet", ".opml", ".docx", ".xlsx", ".gz", ".zip", ".rtf"))
_FEED_ROOT = re.compile(rb"\s*(<\?[^>]*>\s*|<![^>]*>\s*)*<(\w+:)?(rss|feed|rdf)\b", re.IGNORECASE)
_JSON_START = re.compile(rb"\s*(\[\s*)?\{")


def read_inputs(inputs: Sequence[str], by_line: bool = False) -> Iterator[Item]:
    """Refuses a missing path at once, before any work. With `by_line`, each line of plain text is an item."""
    names = [name for given in inputs for name in _expand(given)]
    return chain.from_iterable(_read(name, by_line) for name in names)


def one_or_file(what: str, text: str | None, file: str | None) -> Iterator[Item]:
    """For the commands that take one claim or query, or a file of them."""
    if file is not None and text is None:
        return read_inputs([file], by_line=True)
    if file is not None or text is None:
        raise InputError(f"give either a {what} or --file")
    if not text.strip():
        raise InputError(f"the {what} is empty")
    return iter([v1.Document(id=what, text=as_text(text))])


def _expand(given: str) -> list[str]:
    if given == "-" or is_url(given):
        return [given]
    path = Path(given)
    if not given or not path.exists():
        raise InputError(f"{given}: no such file or folder")
    if not path.is_dir():
        return [given]
    found = sorted(
        str(file)
        for file in path.rglob("*")
        if file.is_file()
        and (file.suffix.lower() in _BY_SUFFIX or file.suffix.lower() in _NOT_READ)
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    if not found:
        raise InputError(f"{given} holds no file that claimwire reads ({', '.join(_BY_SUFFIX)})")
    return found


def _read(name: str, by_line: bool) -> Iterator[Item]:
    try:
        with _open(name) as stream:
            kind = _format(name, stream.peek(4096))
            reader = import_module(f"{__name__}.{'lines' if kind == 'text' and by_line else kind}")
            items = iter(reader.read(stream, as_text(name)))
            yield next(items, Unreadable(name, f"{name} is empty"))
            yield from items
    except OSError as error:
        yield Unreadable(name, f"{name}: {error.strerror or error}")
    except UnicodeDecodeError:
        yield Unreadable(name, f"{name} is not UTF-8 text. Save it as UTF-8.")
    except FormatError as error:
        yield Unreadable(name, f"{name}: {error}")


def _open(name: str) -> io.BufferedReader:
    if name == "-":
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return io.BufferedReader(io.BytesIO(fetch(name))) if is_url(name) else Path(name).open("rb")


def _format(name: str, head: bytes) -> str:
    """A file goes by its suffix, and anything else by how it starts."""
    suffix = "" if is_url(name) else Path(name).suffix.lower()
    head = head.removeprefix(b"\xef\xbb\xbf")
    if suffix in _NOT_READ or head.startswith(b"%PDF"):
        raise FormatError(f"{suffix or '.pdf'} files are not read. Give text, JSON Lines, HTML, RSS or Atom.")
    if not head:
        return "text"
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if _FEED_ROOT.match(head):
        return "feed"
    if head.lstrip().startswith(b"<"):
        return "page"
    return "records" if _JSON_START.match(head) else "text"
