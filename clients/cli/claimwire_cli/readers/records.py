"""JSON Lines, streamed. A JSON file with one record or a list of them, and JSON Feed, are read whole."""

import io
import json
from collections.abc import Iterator
from typing import Any, BinaryIO

from claimwire_cli.readers.dates import iso_date
from claimwire_cli.readers.items import FormatError, Item, Unreadable
from claimwire_cli.readers.sources import MAX_FILE_BYTES
from claimwire_protos import v1


def read(stream: BinaryIO, name: str) -> Iterator[Item]:
    # A line that is not UTF-8 should fail by itself, so its bytes are let through until then.
    text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape")
    first = True
    for number, line in enumerate(iter(lambda: text.readline(MAX_FILE_BYTES), ""), start=1):
        if len(line) == MAX_FILE_BYTES:
            raise FormatError(f"line {number} is longer than the limit of {MAX_FILE_BYTES // 2**20} MiB")
        if "\0" in line[:8] and first:
            raise FormatError("it holds NUL bytes, so it is not UTF-8 text. Save it as UTF-8.")
        if not line.strip():
            continue
        if first and (line.strip() == "{" or (line.lstrip().startswith("[") and not line.rstrip().endswith("]"))):
            line += text.read(MAX_FILE_BYTES)  # One value, laid out over many lines.
        first = False
        yield from _items(line, name, number)


def _items(written: str, name: str, line: int) -> Iterator[Item]:
    place = f"{name}:{line}"
    try:
        value = json.loads(written)
    except json.JSONDecodeError as error:
        at = line + written.rstrip().count("\n", 0, error.pos)
        yield Unreadable(place, f"{name}, line {at}: not valid JSON ({error.msg})")
        return
    except (RecursionError, ValueError):
        yield Unreadable(place, f"{name}, line {line}: the JSON is nested too deeply, or holds too long a number")
        return
    if isinstance(value, dict) and "jsonfeed.org" in str(value.get("version")):
        from claimwire_cli.readers.feed import read_json_feed

        yield from read_json_feed(value, name)
    elif isinstance(value, list):
        for number, record in enumerate(value, start=1):
            yield _item(record, f"{place}#{number}", f"{name}, record {number}")
    else:
        yield _item(value, place, f"{name}, line {line}")


def _item(record: Any, default_id: str, place: str) -> Item:
    if not isinstance(record, dict):
        return Unreadable(default_id, f'{place}: a record must be an object with "text"')
    fields = {key.strip().lower(): value for key, value in record.items()}
    id_ = default_id
    try:
        id_ = _string(fields, "id") or default_id
        if "text" not in fields:
            raise FormatError(f'there is no "text" among its fields ({", ".join(record)[:200]})')
        title = _string(fields, "title").strip()
        if not (text := _string(fields, "text")).strip() and not (text := title):
            raise FormatError('"text" is empty')
        return v1.Document(
            id=id_,
            text=text,
            title=title,
            url=_string(fields, "url").strip(),
            published=iso_date(_string(fields, "published")),
            generated=fields.get("generated") is True,
        )
    except FormatError as error:
        return Unreadable(id_, f"{place}: {error}")
    except UnicodeEncodeError:
        return Unreadable(id_, f"{place}: it is not valid UTF-8. Save the file as UTF-8.")


def _string(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    if isinstance(value, bool | list | dict):
        raise FormatError(f'"{key}" must be a string')
    return "" if value is None else str(value)
