"""Sends items to the server a few at a time, and prints the results in the order of the input."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from queue import Queue
from threading import Thread
from typing import TypeVar

import typer

import claimwire
from claimwire_cli.output import Printer, Result
from claimwire_cli.readers.items import Item, Unreadable
from claimwire_cli.terminal import as_text, printable
from claimwire_protos import v1

_IN_FLIGHT = min(max(8, 2 * (os.cpu_count() or 1)), 64)
Given = TypeVar("Given")
Made = TypeVar("Made")


def run_job(
    items: Iterable[Item],
    connect: Callable[[], claimwire.Client],
    call: Callable[[claimwire.Client, v1.Document], Result],
    result_type: type[Result],
    as_json: bool,
) -> None:
    """Ends with status 1 if any item failed. No server is started until an item can be read."""
    printer, items = Printer(as_json), iter(items)

    def result_of(item: Item) -> Result:
        try:
            if isinstance(item, v1.Document):
                return call(client, item)
            reason = item.reason
        except (claimwire.UnavailableError, claimwire.NotReadyError):
            raise  # Every other item would fail alike.
        except claimwire.ClaimwireError as error:
            reason = f"{item.id}: {error}"
        return result_type(id=as_text(item.id), status=v1.STATUS_FAILED, reason=printable(reason))

    for first in items:
        if not isinstance(first, Unreadable):
            with connect() as client:
                for result in in_order(result_of, chain([first], items)):
                    printer.show(result)
            break
        printer.show(result_of(first))
    printer.summarise()
    sys.stdout.flush()
    if printer.statuses[v1.STATUS_FAILED]:
        raise typer.Exit(1)


def in_order(work: Callable[[Given], Made], items: Iterable[Given], in_flight: int = _IN_FLIGHT) -> Iterator[Made]:
    """A concurrent `map` that reads only a little ahead, and never holds a result back for input."""
    pending: Queue[Future[Made] | None] = Queue(in_flight)
    pool = ThreadPoolExecutor(in_flight)

    def feed() -> None:
        try:
            for item in items:
                pending.put(pool.submit(work, item))
        except Exception as error:
            failed: Future[Made] = Future()
            failed.set_exception(error)
            pending.put(failed)
        pending.put(None)

    Thread(target=feed, daemon=True).start()
    try:
        while future := pending.get():
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
