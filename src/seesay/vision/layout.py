"""Putting pieces of writing into lines and rows, and those into reading order."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import mean, median

GAP = "…"  # in a text, for writing that could not be read

_SPACE = 0.5  # in line heights: the widest gap between two words of a sentence
_ASKEW = 0.3  # and how far the cells of a row may be from level
_SIMILAR_HEIGHTS = 1.6
_PROSE_WORDS = 3.5  # a line
_WRAPPED = 0.8  # the step to a cell's second line, against the step from one row to the next


@dataclass(frozen=True)
class Line:
    """Writing and its place on the upright page, in pixels."""

    text: str
    sure: bool
    left: float
    right: float
    middle: float
    height: float
    cut: frozenset[str] = frozenset()  # the sides of the picture that it runs over: left, right, top, bottom
    is_row: bool = False  # of a table

    @property
    def is_gap(self) -> bool:
        return GAP in self.text and not any(map(str.isalnum, self.text))

    @property
    def top(self) -> float:
        return self.middle - self.height / 2

    @property
    def bottom(self) -> float:
        return self.middle + self.height / 2


def alike(one: Line, other: Line) -> bool:
    return max(one.height, other.height) < _SIMILAR_HEIGHTS * min(one.height, other.height)


def in_reading_order(pieces: list[Line]) -> list[Line]:
    """Row by row, but for columns that are no table: those are read one after the other."""
    if len(pieces) < 2:
        return pieces
    if columns := _columns(pieces):
        return [line for column in columns for line in in_reading_order(column)]
    rows = _rows(pieces)
    # A title or a footer may run across the columns of the other rows.
    for count in range(1, min(len(rows), 4)):
        for cut in (count, -count):
            above, below = ([piece for row in part for piece in row] for part in (rows[:cut], rows[cut:]))
            if _columns(below if cut > 0 else above):
                return in_reading_order(above) + in_reading_order(below)
    rows = _unwrapped([_cells(row) for row in rows])
    lines = [_row(row, rows) for row in rows]
    for number in range(1, len(rows) - 1):
        if _lacks_a_cell(*rows[number - 1 : number + 2]):
            lines[number] = replace(lines[number], sure=False)
    return lines


def _columns(pieces: list[Line]) -> tuple[list[Line], list[Line]] | None:
    """Split at the first upright gap that has running text on both sides, or whose sides share few rows."""
    pieces = sorted(pieces, key=lambda piece: piece.left)
    reach = pieces[0].right
    for place in range(1, len(pieces)):
        sides = pieces[:place], pieces[place:]
        if pieces[place].left > reach and all(map(_has_words, sides)):
            fewer, more = sorted(sides, key=len)
            level = mean(any(_is_level(piece, other, _ASKEW) for other in more) for piece in fewer)
            beside = max(min(p.top for p in side) for side in sides) < min(
                max(p.bottom for p in side) for side in sides
            )
            if beside and (level < 0.5 or all(map(_is_prose, sides))):
                return sides
        reach = max(reach, pieces[place].right)
    return None


def _has_words(pieces: list[Line]) -> bool:
    """Whether it has lines of words, and begins with one. Prices belong to what is left of them."""
    worded = [piece for piece in pieces if sum(map(str.isalpha, piece.text)) > 4]
    return len(worded) > 1 and worded[0] is pieces[0]


def _is_prose(pieces: list[Line]) -> bool:
    """Whether it has sentences that run on from line to line, as the cells of a table do not."""
    texts = [piece.text for piece in sorted(pieces, key=lambda piece: piece.middle)]
    runs_on = mean(above[-1] not in ".!?" and below[0].islower() for above, below in pairwise(texts))
    has_sentences = any(re.search(r"[^\W\d]{3}[.!?]( |$)", text) for text in texts)
    return has_sentences and runs_on >= 0.25 and median(len(text.split()) for text in texts) >= _PROSE_WORDS


def _is_level(one: Line, other: Line, heights: float) -> bool:
    return abs(one.middle - other.middle) < heights * min(one.height, other.height)


def _overlap(one: Line, other: Line) -> float:
    return min(one.right, other.right) - max(one.left, other.left)


def _rows(pieces: list[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        row = rows[-1] if rows else []
        level = any(_is_level(piece, other, 0.55) for other in row)
        if level and all(_overlap(piece, other) < piece.height for other in row):
            row.append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def _joined(first: Line, second: Line, between: str = " ") -> Line:
    text, sure = first.text + between + second.text, first.sure and second.sure
    return replace(first, text=text, sure=sure, right=max(first.right, second.right), cut=first.cut | second.cut)


def _cells(row: list[Line]) -> list[Line]:
    cells = row[:1]
    for piece in row[1:]:
        near = piece.left - cells[-1].right < _SPACE * piece.height
        cells.append(_joined(cells.pop(), piece) if near else piece)
    return cells


def _unwrapped(rows: list[list[Line]]) -> list[list[Line]]:
    """A cell that goes on below is put together, so that its neighbour does not come between its halves."""
    steps = [below[0].middle - above[0].middle for above, below in pairwise(rows)]
    whole = rows[:1]
    for number, (step, row) in enumerate(zip(steps, rows[1:], strict=True)):
        above = whole[-1]
        homes = [[n for n, cell in enumerate(above) if _overlap(cell, piece) > 0] for piece in row]
        close = step < 1.3 * row[0].height and all(piece.text[0].islower() for piece in row)
        tight = step < _WRAPPED * max(steps[max(0, number - 2) : number + 3])
        wrapped = all(
            len(home) == 1 and _is_full(above[home[0]], piece, rows) for home, piece in zip(homes, row, strict=True)
        )
        if len(above) > 1 and close and wrapped and (tight or len(row) < len(above)):
            whole[-1] = above = list(above)
            for (home,), piece in zip(homes, row, strict=True):
                above[home] = _joined(above[home], piece)
        else:
            whole.append(row)
    return whole


def _is_full(cell: Line, below: Line, rows: list[list[Line]]) -> bool:
    """Whether the next word would have made the cell the longest of its column."""
    column = [other for row in rows for other in row if len(row) > 1 and _overlap(cell, other) > 0]
    return all(len(cell.text) + len(below.text.split()[0]) >= len(other.text) for other in column)


def _lacks_a_cell(above: list[Line], row: list[Line], below: list[Line]) -> bool:
    """Whether it has nothing in a column that both its neighbours fill. The detector may have missed a cell."""
    filled = [cell for cell in above if any(_overlap(cell, other) > 0 for other in below)]
    is_table = len(above) == len(below) == len(filled) > len(row)
    return is_table and not all(any(_overlap(cell, own) > 0 for own in row) for cell in filled)


def _row(cells: list[Line], rows: list[list[Line]]) -> Line:
    """One line, which is sure only if all of its cells are."""
    others = [cell for row in rows if row is not cells for cell in row[1:]]
    line = cells[0]
    for before, cell in pairwise(cells):
        if alike(before, cell) and not _is_level(before, cell, _ASKEW):  # it may belong to another row
            line = replace(line, sure=False)
        # Outside a table, a wide space in the middle of a sentence is a word that was lost.
        if cell.text[0].islower() and not any(_overlap(cell, other) > 0 for other in others):
            line = replace(_joined(line, cell), sure=False)
        else:
            line = replace(_joined(line, cell, ", " if line.text[-1] not in ",:;" else " "), is_row=True)
    return line
