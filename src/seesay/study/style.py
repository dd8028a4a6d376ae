"""Capitals and full stops, which would tell a rater where a caption came from."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from statistics import mode

from seesay.corpus.corpus import Caption
from seesay.errors import note
from seesay.language.spelling import Spelling
from seesay.study.records import Pair

_FULL_STOPS = ".。।۔"


@dataclass(frozen=True)
class Style:
    lower_case: bool
    stop: str  # what ends a caption: "", "." or " .", for example
    dotless_i: bool = field(default=False, compare=False)  # as in Turkish

    @classmethod
    def of(cls, pairs: list[Pair]) -> "Style":
        """How most of these captions are written."""
        texts = [pair.caption.text for pair in pairs if pair.caption.text]
        stops = [text[len(text.rstrip(_FULL_STOPS + " ")) :] for text in texts]
        dotless_i = {"İ", "ı"} <= set("".join(texts))
        lower_case = 2 * sum(text == _lowered(text, dotless_i) for text in texts) > len(texts)
        return cls(lower_case, mode(stops) if stops else "", dotless_i)

    def apply(self, caption: Caption) -> Caption:
        if not caption.text:
            return caption
        text = caption.text.rstrip(_FULL_STOPS + " ") or caption.text
        if not self.stop.startswith(" "):  # undo the spaces of a tokeniser
            text = re.sub(r" (?=[.,](?: |$)|'s\b|n't\b)", "", text)
        if self.lower_case:
            text = _lowered(text, self.dotless_i)
        else:
            text = ("İ" if self.dotless_i and text[0] == "i" else text[0].title()) + text[1:]
        return replace(caption, text=text if text[-1] in "!?" else text + self.stop)


def _lowered(text: str, dotless_i: bool) -> str:
    """A capital inside a word stays: in some orthographies it is a letter of its own, as in kuTa."""
    return " ".join(map(Spelling(dotless_i=dotless_i).folded, text.split(" ")))


def in_one_style(pairs: list[Pair]) -> list[Pair]:
    """If the systems write in different styles, all take the commonest."""
    by_system = defaultdict(list)
    for pair in pairs:
        if pair.caption.text:
            by_system[pair.system].append(pair)
    if len(set(map(Style.of, by_system.values()))) < 2:
        return pairs
    note("The systems differ in capitals or full stops. So that raters cannot tell them, all are shown alike.")
    style = Style.of(pairs)
    return [replace(pair, caption=style.apply(pair.caption)) for pair in pairs]
