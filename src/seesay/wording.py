"""Phrases that messages are made of."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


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
