"""Progress reports, on stderr: a bar on a terminal, and an occasional line in a log file."""

import math
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

from seesay.errors import note

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 30
_FEWEST_SECONDS = 3  # of work, before the rest is estimated


def _is_terminal() -> bool:
    return bool(sys.stderr and sys.stderr.isatty())  # it is None when closed


def _bar(*columns: Any) -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty())


def track(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, and report how many are done. Within `one_bar`, only the label shows."""
    if whole := _WHOLE.get():
        for item in items:
            whole.show(label)
            yield item
        return
    if total is None and isinstance(items, Sized):
        total = len(items)
    if _is_terminal():
        from rich.progress import MofNCompleteColumn, Progress

        with _bar(*Progress.get_default_columns(), MofNCompleteColumn()) as bar:
            yield from bar.track(items, total=total, description=label)
        return
    last = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            note(f"{label}: {done} of {total}" if total else f"{label}: {done}")


class _Whole:
    """Work in many steps. Its end is estimated from the pace since the first of them."""

    def __init__(self, name: str, total: float, bar: "Progress | None") -> None:
        self._name, self._total, self._bar = name, max(total, 1), bar
        self._task = bar.add_task(name, total=1) if bar else None
        self._done, self._last_line = 0.0, time.monotonic()
        self._first: tuple[float, float] | None = None  # the time, and what was done by then
        self._end: float | None = None

    def advance(self, amount: float) -> None:
        now, self._done = time.monotonic(), min(self._done + amount, self._total)
        self._first = began, before = self._first or (now, self._done)
        if now - began > _FEWEST_SECONDS and self._done > before:
            self._end = now + (now - began) * (self._total - self._done) / (self._done - before)

    def show(self, label: str) -> None:
        now, share = time.monotonic(), self._done / self._total
        left = "" if self._end is None else f", {_roughly(self._end - now)} left"
        text = f"{self._name}: {share:.0%}{left} ({label})"
        if self._bar and self._task is not None:
            self._bar.update(self._task, completed=share, description=text)
        elif now - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = now
            note(text)


_WHOLE: ContextVar[_Whole | None] = ContextVar("whole", default=None)


def _roughly(seconds: float) -> str:
    if seconds > 90:
        return f"about {round(seconds / 60):,} minutes"
    return f"about {10 * math.ceil(seconds / 10)} seconds" if seconds > 0 else "a moment"


@contextmanager
def one_bar(name: str, total: float) -> Iterator[None]:
    """Report all that the block does as one piece of work, with the time left. `advance` counts towards `total`."""
    with ExitStack() as stack:
        bar = None
        if _is_terminal():
            from rich.progress import BarColumn

            bar = stack.enter_context(_bar(BarColumn(20), "{task.description}"))
        stack.callback(_WHOLE.reset, _WHOLE.set(_Whole(name, total, bar)))
        yield


def advance(amount: float) -> None:
    """The first amount does not count for the pace, so it may be all that an earlier run did."""
    if whole := _WHOLE.get():
        whole.advance(amount)
