"""Fitting phones to the sounds that a voice has, and telling the user what changed."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence

from seesay.errors import warn
from seesay.language import ipa
from seesay.language.nearest import nearest_letter


class Fitter:
    def __init__(self, voice: str, symbols: Collection[str], notation: Mapping[str, str] | None = None) -> None:
        """`symbols` are the voice's letters and marks; `notation` is how it writes sounds that it does have."""
        self._voice, self._symbols, self._notation = voice, frozenset(symbols), notation or {}
        self._letters = frozenset(filter(ipa.is_letter, self._symbols))
        self._told: set[str] = set()

    def fit(self, words: Sequence[Sequence[str]]) -> list[list[str]]:
        """Each phone as the voice can say it. None is left out, and each change is reported once."""
        changes: dict[str, str] = {}
        fitted = [[self._fit(phone, changes) for phone in word] for word in words]
        if changes:
            self._told.update(changes)
            listed = ", ".join(f"{phone} as {substitute}" for phone, substitute in changes.items())
            warn(f"The voice {self._voice} lacks some sounds, and says the nearest that it has: {listed}.")
        return fitted

    def _fit(self, phone: str, changes: dict[str, str]) -> str:
        bare = phone.lstrip(ipa.STRESS_MARKS)
        stress = "".join(mark for mark in phone.removesuffix(bare) if mark in self._symbols)
        if bare in self._notation:
            return stress + self._notation[bare]
        # A cedilla makes another letter, and the tie bar and the mark of an off-glide change no sound.
        wanted = ipa.decompose(bare).replace("c\u0327", "ç").replace(ipa.TIE, "").replace("\u032f", "")
        said = "".join(map(self._nearest, wanted))
        if not ipa.letters(said):
            said = nearest_letter("ə", self._letters)
        if said != wanted and bare not in self._told:
            changes[bare] = unicodedata.normalize("NFC", said)
        return stress + said

    def _nearest(self, char: str) -> str:
        """A mark that the voice lacks is dropped."""
        if char in self._symbols:
            return char
        return nearest_letter(char, self._letters) if ipa.is_letter(char) else ""
