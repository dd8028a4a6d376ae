"""What is said of the writing in a picture."""

import unicodedata
from itertools import pairwise
from statistics import median

from seesay.vision.layout import Line, alike

UNREAD = "There is writing. Use the read option to hear it."

_BRIEF_WORDS = 16
_MOST_CHARACTERS = 15_000  # a narrator takes little more
_LINE_GAP = 0.7  # in line heights: a wider gap ends a passage


def writing_remarks(lines: list[Line] | None, whole: bool, expected: bool) -> list[str]:
    """The largest writing, or with `whole` all of it in order. That some is unreadable comes first.

    `lines` is None if the picture was not read. `expected` is whether it looks as if it has writing.
    """
    if lines is None:
        return [UNREAD] if expected else []
    sure = [line for line in lines if line.sure]
    sayable = [line for line in sure if _is_latin(line.text)]
    if not sure:
        return ["There is writing that I cannot read."] if expected or _any_lost(lines) else []
    remarks = ["Some of the writing is unreadable."] if _any_lost(lines) else []
    if not sayable or any(len(line.text) > 1 for line in sure if line not in sayable):
        remarks.append("There is writing in a script that I cannot say.")
    passages = _passages(lines, sayable)
    if whole:
        said, rest = _within(passages, _MOST_CHARACTERS // 8), "The rest is too long to say."
    else:
        worded = [passage for passage in passages if any(len(line.text) > 1 for line in passage)]
        by_size = sorted(worded or passages, key=_prominence, reverse=True)
        said, rest = _within(by_size, _BRIEF_WORDS), "Use read all to hear the rest."
    if said:
        remarks.append("It says: " + " ".join(map(_sentence, said))[:_MOST_CHARACTERS])
    if any(len(line.text) > 1 and not any(line in passage for passage in said) for line in sayable):
        remarks.append(rest)
    return remarks


def _any_lost(lines: list[Line]) -> bool:
    """A single doubtful mark is mostly a logo or a crease, unless there is other writing."""
    doubtful = [line.text for line in lines if not line.sure]
    return any(len(text) > 1 for text in doubtful) or 0 < len(doubtful) < len(lines)


def _is_latin(text: str) -> bool:
    letters = (unicodedata.name(mark, "") for mark in text if mark.isalpha())
    return all(name.startswith(("LATIN", "MICRO", "MASCULINE", "FEMININE")) for name in letters)


def _passages(lines: list[Line], sayable: list[Line]) -> list[list[Line]]:
    """Lines of one size that follow each other closely. They are said together, so that none loses its "not"."""
    passages = [lines[:1]]
    for above, line in pairwise(lines):
        near = abs(line.top - above.bottom) < _LINE_GAP * line.height
        if near and alike(above, line) and above in sayable and line in sayable:
            passages[-1].append(line)
        else:
            passages.append([line])
    return [passage for passage in passages if passage[0] in sayable]


def _prominence(passage: list[Line]) -> float:
    """Its size, where bare numbers and scraps count for less than words."""
    has_words = sum(mark.isalpha() for line in passage for mark in line.text) > 3
    return median(line.height for line in passage) * (1 if has_words else 0.5)


def _within(passages: list[list[Line]], words: int) -> list[list[Line]]:
    """The first passages, until so many words are said. One that is far too long is cut after a line."""
    taken: list[list[Line]] = []
    for passage in passages:
        if words <= 0:
            break
        taken.append([])
        for line in passage:
            if words > -_BRIEF_WORDS:
                taken[-1].append(line)
                words -= len(line.text.split())
    return taken


def _sentence(passage: list[Line]) -> str:
    """A pause between lines, but not where a sentence runs on."""
    text = passage[0].text
    for line in passage[1:]:
        runs_on = line.text[0].islower() or not text[-1].isalnum()
        text += f"{'' if runs_on else ','} {line.text}"
    return text if text.endswith((".", "!", "?")) else f"{text}."
