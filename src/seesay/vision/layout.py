"""Putting pieces of writing into lines, and the lines into reading order."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median

_COLUMN_LETTERS = 10  # shorter pieces beside others are the cells of a table
_SPACE = 0.5  # in line heights: the widest gap between two words of a sentence
_SIMILAR_HEIGHTS = 1.6


@dataclass(frozen=True)
class Line:
    """Writing and its place on the upright page, in pixels."""

    text: str
    sure: bool
    left: float
    right: float
    middle: float
    height: float

    @property
    def top(self) -> float:
        return self.middle - self.height / 2

    @property
    def bottom(self) -> float:
        return self.middle + self.height / 2


def alike(one: Line, other: Line) -> bool:
    return max(one.height, other.height) < _SIMILAR_HEIGHTS * min(one.height, other.height)


def in_reading_order(pieces: list[Line]) -> list[Line]:
    """Column by column, and within a column row by row."""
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
    return [line for row in rows for line in _joined(row)]


def _columns(pieces: list[Line]) -> tuple[list[Line], list[Line]] | None:
    """Split at the first upright gap that has running text on both sides."""
    pieces = sorted(pieces, key=lambda piece: piece.left)
    reach = pieces[0].right
    for place in range(1, len(pieces)):
        sides = pieces[:place], pieces[place:]
        if pieces[place].left > reach and all(map(_is_column, sides)):
            return sides
        reach = max(reach, pieces[place].right)
    return None


def _is_column(pieces: list[Line]) -> bool:
    """Whether its lines are long and begin with words. Prices belong to what is left of them."""
    worded = [piece for piece in pieces if sum(map(str.isalpha, piece.text)) > 2]
    if len(worded) < 2 or worded[0] is not pieces[0]:
        return False
    return median(len(piece.text) for piece in worded) >= _COLUMN_LETTERS


def _rows(pieces: list[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        first = rows[-1][0] if rows else None
        if first and piece.middle - first.middle < min(piece.height, first.height) / 2:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def _joined(row: list[Line]) -> list[Line]:
    """Neighbours of one size are one line, which is sure only if all of them are."""
    lines = row[:1]
    for before, piece in pairwise(row):
        if alike(before, piece):
            line = lines.pop()
            # A gap in the middle of a sentence is a word lost to glare or a smudge.
            hole = piece.text[0].islower() and piece.left - line.right > _SPACE * line.height
            sure = line.sure and piece.sure and not hole
            piece = Line(f"{line.text} {piece.text}", sure, line.left, piece.right, line.middle, line.height)
        lines.append(piece)
    return lines
