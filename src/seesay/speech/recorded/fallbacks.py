"""Which of a recorded voice's phones say a phone that was never recorded."""

from collections.abc import Sequence

from seesay.language import ipa
from seesay.language.nearest import nearest_letter
from seesay.language.phones import to_ipa
from seesay.speech.recorded.tones import split_tone

_ENOUGH = 30  # examples of a phone in one tone


class Fallbacks:
    def __init__(self, labels: Sequence[str], counts: Sequence[int]) -> None:
        """The voice's phones, and how often each was recorded."""
        self._counts, self._bases = counts, [split_tone(label)[0] for label in labels]
        self._toneless: dict[str, list[int]] = {}
        self._plain: dict[str, int] = {}  # by its letters, the commonest of the phones with the fewest marks
        sounds = [split_tone(sound)[0] for sound in to_ipa(labels)]
        sizes = [len(ipa.decompose(sound)) for sound in sounds]
        for number in sorted(range(len(labels)), key=lambda n: (sizes[n], -counts[n])):
            self._toneless.setdefault(sounds[number], []).append(number)
            self._plain.setdefault(ipa.letters(sounds[number]), number)
        self._by_letter = {letters[0]: number for letters, number in self._plain.items() if letters}
        self._by_letter |= {letters: number for letters, number in self._plain.items() if len(letters) == 1}

    def helpers(self, number: int) -> list[int]:
        """For a phone that was seldom recorded, the same phone in its other tones."""
        if self._counts[number] >= _ENOUGH:
            return []
        own = self._bases[number]
        return [other for other, base in enumerate(self._bases) if base == own and other != number]

    def in_any_tone(self, sound: str) -> list[int]:
        """The numbers of the phones that differ from this IPA phone in tone alone."""
        return self._toneless.get(split_tone(sound)[0], [])

    def has_letters(self, sound: str) -> bool:
        return ipa.letters(sound) in self._plain

    def nearest(self, sound: str) -> list[int]:
        """The same letters with other marks; or else, for each of its letters in turn, the nearest phone."""
        letters = ipa.letters(sound)
        if letters in self._plain:
            return [self._plain[letters]]
        if not self._by_letter:
            return []
        found = (nearest_letter(letter, self._by_letter) for letter in letters or "ʔ")
        return [self._by_letter.get(letter, 0) for letter in found]
