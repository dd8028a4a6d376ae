"""Progress reports, on stderr."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

from seesay.errors import note

T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 30


def track(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, with a bar on a terminal and an occasional line in a log file."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    if sys.stderr and sys.stderr.isatty():  # it is None when closed
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
            yield from bar.track(items, total=total, description=label)
        return
    last = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            note(f"{label}: {done} of {total}" if total else f"{label}: {done}")
