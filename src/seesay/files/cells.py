"""What a table's cell holds: any value as text, and the items of a list."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

YES = ("yes", "y", "true", "1", "1.0")  # in small letters

_STRING = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_LIST = rf"[\[(]\s*+(?:{_STRING}\s*+,?\s*+)*+[\])]"  # NumPy leaves the commas out
_FLAT, _NESTED = re.compile(_LIST), re.compile(rf"\[\s*+(?:{_LIST}\s*+,?\s*+)++\]")


def as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None or value != value else str(value)  # NaN is pandas' empty cell


def cell_items(cell: str) -> list[str]:
    """The strings of a list as JSON, pandas or NumPy saves it; else the cell itself.

    An inner list holds the tokens of one item.
    """
    if not cell.startswith(("[", "('", '("')):
        return [cell]
    if _NESTED.fullmatch(cell):
        return [" ".join(cell_items(inner)) for inner in _FLAT.findall(cell[1:-1])]
    with suppress(ValueError, RecursionError):
        items = json.loads(cell, strict=False)
        if cell.startswith('["') and all(isinstance(item, str | None) for item in items):
            return [item or "" for item in items]
    if _FLAT.fullmatch(cell) and (cell[0] == "[" or re.search(r"""['"],""", cell)):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(item) for item in re.findall(_STRING, cell)]
    return [cell]
