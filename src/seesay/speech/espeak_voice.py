"""espeak-ng as a voice: robotic, but it needs no download and has the sounds of many languages."""

import string
import textwrap
import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from seesay.files.audio import Audio
from seesay.language import espeak, ipa
from seesay.speech.effects import at_rate
from seesay.speech.fitting import Fitter
from seesay.speech.phrasing import Words, sayable
from seesay.speech.voice_names import ESPEAK

# espeak-ng names its phonemes in ASCII, and each language differently; these cover the usual names.
_VOWEL_NAMES = [*"aeiouyAEIOUYVW@03&8", "i#", "a#", "@-", 'u"', 'i"', "u-", "o-"]
_DIPHTHONG_NAMES = ["aI", "aU", "eI", "oU", "OI", "OY", "ai", "au", "ei", "ou", "oi"]
_CONSONANT_NAMES = [
    *(letter for letter in string.ascii_letters if letter not in _VOWEL_NAMES),
    *["?", "*", "tS", "dZ", "ts", "dz", "pF", "n^", "l^", "l#", "S;", "Z;", 'Q"', 'r"', "s.", "z.", "t.", "d.", "n."],
]
_STRESS_NAMES = {"ˈ": "'", "ˌ": ","}
_NO_STRESS = str.maketrans("", "", ipa.STRESS_MARKS + ipa.TIE)
_LONGEST_WORD, _LONGEST_CLAUSE = 20, 300  # phones and characters: espeak-ng drops what overruns its buffers
_WIDEST_LANGUAGE = "de"  # for phones of a language that espeak-ng lacks: it has plain vowels, and many


class EspeakVoice:
    name = ESPEAK

    def __init__(self, language: str) -> None:
        self._language = language if espeak.knows(language) else _WIDEST_LANGUAGE

    @cached_property
    def _names(self) -> dict[str, str]:
        """IPA -> espeak-ng's name, found by asking it what each name sounds like."""
        vowels = [*_VOWEL_NAMES, *_DIPHTHONG_NAMES, *(name + mark for name in _VOWEL_NAMES for mark in ":~")]
        # A consonant is tried before a vowel, because some change at the end of a word.
        probes = ["a", *vowels, *(f"{name}|a" for name in _CONSONANT_NAMES)]
        frame, *sounds = (
            ipa.decompose(sound).replace("c\u0327", "ç").translate(_NO_STRESS)
            for sound in espeak.mnemonic_sounds(probes, self._language)
        )
        sounds[len(vowels) :] = [sound.removesuffix(frame) for sound in sounds[len(vowels) :]]
        names: dict[str, str] = {"ː": ":"}
        for name, sound in zip([*vowels, *_CONSONANT_NAMES], sounds, strict=True):
            if ipa.letters(sound) and (sound not in names or name == sound):
                names[sound] = name
        for sound, name in list(names.items()):  # a vowel that the language has only long is said long
            names.setdefault(sound.removesuffix("ː") or sound, name)
        return names

    @cached_property
    def _fitter(self) -> Fitter:
        symbols = [sound for sound in self._names if len(sound) == 1] + list(_STRESS_NAMES)
        whole = {ipa.normalise(sound): sound for sound in self._names}
        return Fitter(self.name, symbols, whole)

    def _name(self, phone: str) -> str:
        sound = phone.translate(_NO_STRESS)
        name = self._names.get(sound) or "|".join(self._names[char] for char in sound[:_LONGEST_WORD])
        return _STRESS_NAMES.get(phone[0], "") + name

    def spell(self, words: Words) -> list[str]:
        """Words of IPA phones in espeak-ng's names."""
        named = [list(map(self._name, word)) for word in self._fitter.fit(words)]
        return ["|".join(word[at : at + _LONGEST_WORD]) for word in named for at in range(0, len(word), _LONGEST_WORD)]

    def speak_phones(self, words: Words, rate: float, spellings: Sequence[str] = ()) -> Audio:
        names = " ".join(self.spell(sayable(words)))
        clauses = textwrap.wrap(names, _LONGEST_CLAUSE, break_on_hyphens=False) or [""]
        parts = [espeak.say_mnemonics(clause.split(), self._language) for clause in clauses]
        return _as_audio(b"".join(pcm for pcm, _ in parts), parts[0][1], rate)

    def speak_text(self, text: str, rate: float) -> Audio:
        return _as_audio(*espeak.say_text(unicodedata.normalize("NFC", text), self._language), rate)


def _as_audio(pcm: bytes, sample_rate: int, rate: float) -> Audio:
    samples = np.frombuffer(pcm, np.int16).astype(np.float32) / 32768
    return at_rate(Audio(np.pad(samples, (0, sample_rate // 5)), sample_rate), rate)
