"""Phone recognition with any wav2vec2-like CTC model."""

from dataclasses import replace

import numpy as np

from seesay.errors import SeesayError
from seesay.files.audio import AudioError
from seesay.files.tiers import Interval
from seesay.language.espeak_ipa import is_espeak_row, real_ipa
from seesay.listening.speech_models import LONGEST_PIECE, RATE, SpeechNetwork
from seesay.listening.timed_labels import shared
from seesay.listening.units import merge_repeats
from seesay.speech.utterances import Utterance

DEFAULT_RECOGNISER = "facebook/wav2vec2-lv-60-espeak-cv-ft"
_WORD_BREAKS = ("|", " ")
_LONGEST_TAIL = 0.2  # seconds; a longer wait for the next symbol is a pause
_TAIL = 0.06  # seconds given to a symbol before a pause


class Recogniser:
    def __init__(self, name: str = DEFAULT_RECOGNISER) -> None:
        self._source = SpeechNetwork(name)
        numbers = self._source.settings("vocab.json")
        if any(isinstance(value, dict) for value in numbers.values()):  # one vocabulary a language
            numbers = numbers.get(self._source.settings("tokenizer_config.json").get("target_lang") or "eng", {})
        if not numbers or "ForCTC" not in str(self._source.config.get("architectures")):
            raise SeesayError(
                f"{name} is not a CTC recogniser. Name one, such as {DEFAULT_RECOGNISER}, or use --units."
            )
        blank = self._source.config.get("pad_token_id")
        symbols = {n: s for s, n in numbers.items() if n != blank and not (len(s) > 2 and s[0] in "<[")}
        # Capital letters would be taken for ARPABET.
        letters = all(len(symbol) == 1 and not symbol.islower() for symbol in symbols.values())
        self._symbols = {n: symbol.lower() if letters else symbol for n, symbol in symbols.items()}
        self._is_espeak = is_espeak_row(list(symbols.values()))
        self._network = self._source.load("AutoModelForCTC")

    def transcribe(self, utterance: Utterance) -> Utterance:
        sounds: list[Interval] = []
        words: list[Interval] = []
        for at, audio in utterance.pieces(RATE, LONGEST_PIECE):
            path = self._source.run(self._network, audio).argmax(axis=1)
            for word in read_ctc_path(path, self._symbols, at, self._source.hop / RATE):
                if self._is_espeak:
                    word = [part for sound in word for part in shared(sound, real_ipa(sound.label))]
                if word:
                    sounds += word
                    words.append(Interval(word[0].start, word[-1].end, "".join(sound.label for sound in word)))
        if not sounds:
            raise AudioError(f"The recogniser hears no speech in {utterance.recording.path}. Check the recording.")
        has_words = any(symbol in _WORD_BREAKS for symbol in self._symbols.values())
        return replace(utterance, sounds=tuple(sounds), words=tuple(words) if has_words else ())


def read_ctc_path(path: np.ndarray, symbols: dict[int, str], offset: float, step: float) -> list[list[Interval]]:
    """The timed symbols of each word. CTC marks only an instant, so a symbol is taken to last until the next."""
    runs = [(symbols[number], first, last) for number, first, last in merge_repeats(path) if number in symbols]
    starts = iter([first for symbol, first, _ in runs if symbol not in _WORD_BREAKS][1:])
    words: list[list[Interval]] = [[]]
    for symbol, first, last in runs:
        if symbol in _WORD_BREAKS:
            words.append([])
            continue
        end = next(starts, len(path))
        if (end - last) * step > _LONGEST_TAIL:
            end = last + round(_TAIL / step)
        words[-1].append(Interval(round(offset + first * step, 3), round(offset + end * step, 3), symbol))
    return [word for word in words if word]
