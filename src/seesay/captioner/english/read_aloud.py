"""What is said of the writing in a picture."""

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median

from seesay.vision.layout import GAP, Line, alike

UNREAD = "There is writing. Use the read option to hear it."

_BRIEF_WORDS = 16
_MOST_CHARACTERS = 15_000  # a narrator takes little more
_LINE_GAP = 0.7  # in line heights: a wider gap ends a passage
_MOVES = {"left": "to the left", "right": "to the right", "top": "up", "bottom": "down"}
_UNFINISHED = re.compile(r"([,:;&-]|\b(and|or|not|no|never|if|unless|than|with|for|of|to|the|in|under|over))$", re.I)
_SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.!?]) (?=[A-Z])")

Sentence = list[Line]  # or a row of a table; a line that holds two sentences has a part in each


@dataclass(frozen=True)
class _Passage:
    """Lines that belong together. It is said from its start, so that no line loses the "not" above it."""

    sentences: list[Sentence]
    prominence: float


def writing_remarks(lines: list[Line] | None, whole: bool, expected: bool) -> list[str]:
    """The largest writing, or with `whole` all of it, in order. Doubt and gaps are said where they fall.

    `lines` is None if the picture was not read. `expected` is whether it looks as if it has writing.
    """
    if lines is None:
        return [UNREAD] if expected else []
    if not lines:
        return ["I see no writing that I can read." if expected else "I see no writing."]
    remarks = _framing(lines)
    sayable = [replace(line, text=_sayable(line.text)) for line in lines]
    if any(line.sure and line.text != said.text for line, said in zip(lines, sayable, strict=True)):
        remarks.append("There is writing in a script that I cannot say.")
    elif all(line.is_gap for line in sayable):
        remarks.append("There is writing that I cannot read.")
    if all(line.is_gap for line in sayable):
        return remarks
    passages = _passages(sayable)
    sentences = [sentence for passage in passages for sentence in passage.sentences]
    said = _fitting(sentences) if whole else _brief(passages)
    left = [line for sentence in sentences if sentence not in said for line in sentence]
    if any(line.is_gap for line in left):
        remarks.append("Some of the writing is unreadable.")
    remarks += _told(said)
    if not all(line.is_gap for line in left):
        remarks.append("The rest is too long to say." if whole else "Use read all to hear the rest.")
    return remarks


def _framing(lines: list[Line]) -> list[str]:
    sides = [side for side in _MOVES if any(side in line.cut for line in lines)]
    if not sides:
        return []
    if {"left", "right"} <= set(sides) or {"top", "bottom"} <= set(sides):
        return ["The writing runs off the picture on both sides. Move the camera further away."]
    move = " and ".join(_MOVES[side] for side in sides)
    return [f"The writing runs off the picture at the {' and the '.join(sides)}. Move the camera {move}."]


def _sayable(text: str) -> str:
    """With a gap for other scripts than Latin. A Greek letter on its own is a sign, as in β-carotene."""

    def is_foreign(mark: str) -> bool:
        return mark.isalpha() and not unicodedata.name(mark, "").startswith(("LATIN", "MICRO", "MASC", "FEMININE"))

    runs = [(foreign, "".join(marks)) for foreign, marks in groupby(text, is_foreign)]
    parts = [f" {GAP} " if foreign and not re.fullmatch("[α-ωΑ-Ω]", run) else run for foreign, run in runs]
    return " ".join("".join(parts).split())


def _runs_on(above: Line, line: Line) -> bool:
    """Whether the two may be parts of one sentence. Of a gap, nothing says that it is not."""
    if above.is_row or line.is_row or above.text.endswith((".", "!", "?")):
        return False
    return bool(line.text[0].islower() or line.is_gap or above.is_gap or _UNFINISHED.search(above.text))


def _passages(lines: list[Line]) -> list[_Passage]:
    groups = [lines[:1]]
    for above, line in pairwise(lines):
        near = abs(line.top - above.bottom) < _LINE_GAP * line.height and alike(above, line)
        linked = (above.is_row and line.is_row) or (_runs_on(above, line) and not (above.is_gap or line.is_gap))
        if near or linked:
            groups[-1].append(line)
        else:
            groups.append([line])
    return [_Passage(_sentences(group), _prominence(group)) for group in groups]


def _sentences(lines: list[Line]) -> list[Sentence]:
    parts = []
    for line in lines:
        parts += [line] if line.is_row else [replace(line, text=text) for text in _SENTENCE_END.split(line.text)]
    sentences = [parts[:1]]
    for above, part in pairwise(parts):
        # After a long line with no full stop, even a capital or a digit is likely to go on with the sentence.
        wrapped = len(above.text.split()) > 4 and above.text[-1].isalnum() and not part.text[:2].istitle()
        if _runs_on(above, part) or (wrapped and not above.is_row):
            sentences[-1].append(part)
        else:
            sentences.append([part])
    return sentences


def _prominence(lines: list[Line]) -> float:
    """Its size, where bare numbers, scraps and doubtful lines count for less than sure words."""
    has_words = sum(mark.isalpha() for line in lines for mark in line.text) > 3
    has_more_than_marks = any(len(line.text.replace(GAP, "").strip()) > 1 for line in lines)
    weight = (1 if has_words else 0.5 if has_more_than_marks else 0.01) * (1 if any(x.sure for x in lines) else 0.7)
    return median(line.height for line in lines) * weight


def _words(sentences: list[Sentence]) -> int:
    return sum(len(line.text.split()) for sentence in sentences for line in sentence)


def _brief(passages: list[_Passage]) -> list[Sentence]:
    """The most prominent passages, in reading order. One that is far too long is cut after a sentence."""
    chosen: list[Sentence] = []
    for passage in sorted(passages, key=lambda passage: passage.prominence, reverse=True):
        if _words(chosen) >= _BRIEF_WORDS:
            break
        for sentence in passage.sentences:
            if _words(chosen) < 2 * _BRIEF_WORDS:
                chosen.append(sentence)
    return _fitting([sentence for passage in passages for sentence in passage.sentences if sentence in chosen])


def _fitting(sentences: list[Sentence]) -> list[Sentence]:
    while len(" ".join(_told(sentences))) > _MOST_CHARACTERS:
        sentences = sentences[: len(sentences) * 9 // 10]
    return sentences


def _told(sentences: list[Sentence]) -> list[str]:
    """Each run of sure writing, of doubtful writing and of gaps. Doubt in one line is doubt in its sentence."""
    parts = []
    for sentence in sentences:
        trust = "sure" if all(line.sure and GAP not in line.text for line in sentence) else "unsure"
        for is_gap, stretch in groupby(sentence, lambda line: line.is_gap):
            lines = list(stretch)
            parts += [("gap", GAP)] * len(lines) if is_gap else [(trust, _text(lines))]
    told: list[str] = []
    for trust, run in groupby(parts, lambda part: part[0]):
        texts = [text for _, text in run]
        if trust == "gap":
            count = "is a line" if len(texts) == 1 else f"are {len(texts)} lines"
            told.append(f"{'Then' if told else 'First'} there {count} that I cannot read.")
        elif trust == "sure":
            told.append(f"{'Then it' if told else 'It'} says: {' '.join(texts)}")
        else:
            told.append(f"{'Then ' if told else ''}I am not sure, but it may say: {' '.join(texts)}")
    return told


def _text(lines: list[Line]) -> str:
    text = " ".join(line.text for line in lines).replace(GAP, "(something unreadable)")
    return text if text.endswith((".", "!", "?")) else f"{text}."
