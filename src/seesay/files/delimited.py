"""Splitting CSV and its kin into cells.

The `csv` module either fails on a stray quotation mark or lets it swallow the rows that follow. Captions
and X-SAMPA are full of such marks, so here a cell counts as quoted only if it is also properly closed.
"""

import re
from collections.abc import Iterator

MAX_COLUMNS = 1_000
DELIMITERS = "\t,;|"

PADDING = DELIMITERS + '"'  # a spreadsheet may save thousands of empty columns
# How a row of captions begins: with a number or a file's name.
ROW_START = r"\n(?:\d+|[^\s,;|]{1,255}\.\w{3,4}(?:#\w+)*)"


def split_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line number and its cells. What lies past `MAX_COLUMNS` cells stays in one."""
    mark = re.escape(delimiter)
    cell = re.compile(rf' *+"([^"]*+(?:""[^"]*+)*+)" *+(?={mark}|\n|\Z)')
    plain_cell, rest_of_line = re.compile(rf"[^{mark}\n]*"), re.compile(r"[^\n]*")
    swallowed_row = re.compile(rf"{ROW_START}{mark}\S")
    start, line = 0, 1
    while start < len(text):
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        if text.find('"', start, end) < 0:
            cells = text[start:end].split(delimiter, MAX_COLUMNS)
        else:
            cells, end = [], start - 1
            while end < start or text[end : end + 1] == delimiter:
                quoted = cell.match(text, end + 1)
                if quoted and len(cells) < MAX_COLUMNS and not swallowed_row.search(quoted[1]):
                    cells.append(quoted[1].replace('""', '"'))
                    end = quoted.end()
                elif plain := (plain_cell if len(cells) < MAX_COLUMNS else rest_of_line).match(text, end + 1):
                    cells.append(plain[0])
                    end = plain.end()
        if len(cells) > MAX_COLUMNS and not cells[-1].strip(PADDING):
            cells = cells[: max((n for n, cell in enumerate(cells[:-1], 1) if cell), default=1)]
        yield line, cells
        line += 1 + text.count("\n", start, end)
        start = end + 1
