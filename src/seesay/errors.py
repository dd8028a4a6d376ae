"""The errors and warnings that seesay shows to people, and the phrases that they are made of."""

import importlib
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import ValidationError

_LOG = logging.getLogger("seesay")
_RECORDS: ContextVar[tuple[list[str], ...]] = ContextVar("records", default=())


class SeesayError(Exception):
    """Bad input or a missing resource. The message names the cause and what to do next."""


class UsageError(SeesayError):
    """Arguments or settings that make no sense together."""


class MissingExtraError(SeesayError):
    """An optional part of seesay is not installed."""

    def __init__(self, purpose: str, extra: str) -> None:
        super().__init__(f"{purpose} needs the '{extra}' extra. In seesay's folder, run: pip install \".[{extra}]\"")


def require(module: str, extra: str, purpose: str) -> Any:
    """Import an optional module, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(purpose, extra) from error


def warn(message: str) -> None:
    """Tell the user of something that may be wrong. It goes to the `seesay` logger."""
    _tell(logging.WARNING, message)


def note(message: str) -> None:
    """Tell the user what is going on. The command line shows it on stderr."""
    _tell(logging.INFO, message)


@contextmanager
def recorded() -> Iterator[list[str]]:
    """Collect the block's warnings and notes, for a report. Each is still shown, but only once."""
    messages: list[str] = []
    token = _RECORDS.set((*_RECORDS.get(), messages))
    try:
        yield messages
    finally:
        _RECORDS.reset(token)


def _tell(level: int, message: str) -> None:
    message = message.encode("utf-8", "backslashreplace").decode()  # a name may not be Unicode
    if not any(message in messages for messages in _RECORDS.get()):
        _LOG.log(level, message)
    for messages in _RECORDS.get():
        if message not in messages:
            messages.append(message)


def place(source: Path, line: int | None) -> str:
    return f"{source}, line {line}" if line else str(source)


def first_few(names: Sequence[object]) -> str:
    """For a message about many things: "a, b, c and 9 more"."""
    shown = ", ".join(map(str, names[:3]))
    return f"{shown} and {len(names) - 3:,} more" if len(names) > 3 else shown


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def first_fault(error: "ValidationError") -> tuple[str, str]:
    """The setting that pydantic first found wrong, and what is wrong with it. Items of lists count from 1."""
    first = error.errors()[0]
    where = ".".join(str(part + 1) if isinstance(part, int) else part for part in first["loc"])
    return where, "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
