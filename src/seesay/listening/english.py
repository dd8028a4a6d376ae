"""Forced alignment of English speech to its text, with pocketsphinx."""

from dataclasses import replace
from typing import Any, NamedTuple

from seesay.errors import require
from seesay.files.audio import Audio, AudioError
from seesay.files.tiers import Interval
from seesay.language.phones import strip_stress
from seesay.language.pronounce import pronunciations, spoken_words
from seesay.listening.sources import read_whole
from seesay.listening.speech_models import RATE
from seesay.speech.utterances import Utterance

_FRAMES_A_SECOND = 100
_LONGEST = 900  # seconds under one text
_PIECE = 20.0  # seconds; the memory of phone alignment grows with the square of the length


class _Search(NamedTuple):
    beam: float
    all_states: bool  # scores are then measured against the best of all states, and tell more
    least_score: float  # for each frame of the words; a worse fit is refused


# Right words score about -35 in the thorough search, and -48 in heavy noise; wrong ones -70 or less.
_QUICK_AND_THOROUGH = (_Search(1e-60, False, -20), _Search(1e-160, True, -60))


class EnglishAligner:
    def __init__(self) -> None:
        self._sphinx = require("pocketsphinx", "align", "Aligning English")
        self._decoders: dict[_Search, Any] = {}

    def align(self, utterance: Utterance) -> Utterance:
        """The utterance with timed words and CMU phones."""
        words = [word for word in spoken_words(utterance.text or "") if pronunciations(word)]
        if not words:
            raise AudioError(f"{utterance.name} has no text to be aligned to. Write its words, or use --recogniser.")
        audio, start = read_whole(utterance, _LONGEST), utterance.recording.start or 0.0
        for search in _QUICK_AND_THOROUGH:
            try:
                timed, phones = self._align(search, audio, words, start)
            except RuntimeError:
                continue
            return replace(utterance, words=tuple(timed), sounds=tuple(phones))
        raise AudioError(
            f"{utterance.name} does not fit its text, '{' '.join(words)[:60]}'. Check that they belong together. "
            "If the text is a translation, use --recogniser."
        )

    def _align(
        self, search: _Search, audio: Audio, words: list[str], start: float
    ) -> tuple[list[Interval], list[Interval]]:
        decoder = self._decoder(search)
        for word in words:
            if not decoder.lookup_word(word):
                decoder.add_word(word, " ".join(strip_stress(pronunciations(word)[0])), False)
        decoder.set_align_text(" ".join(words))
        _decode(decoder, audio)
        spans = [(s.start_frame, s.end_frame + 1) for s in decoder.seg() or () if _is_word(s.word)]
        if len(spans) != len(words):
            raise RuntimeError("the search did not reach the last word")
        timed: list[Interval] = []
        phones: list[Interval] = []
        if audio.seconds > _PIECE and len(words) > 1:  # halve it at the widest pause near the middle
            middle = range(max(len(words) // 3, 1), 2 * len(words) // 3 + 1)
            half = max(middle, key=lambda n: spans[n][0] - spans[n - 1][1])
            cut = (spans[half][0] + spans[half - 1][1]) // 2 * RATE // _FRAMES_A_SECOND
            timed, phones = self._align(search, Audio(audio.samples[:cut], RATE), words[:half], start)
            rest = self._align(search, Audio(audio.samples[cut:], RATE), words[half:], start + cut / RATE)
            return timed + rest[0], phones + rest[1]
        decoder.set_alignment()
        _decode(decoder, audio)
        score = frames = 0
        for word in decoder.get_alignment():
            if _is_word(word.name):
                score, frames = score + word.score, frames + word.duration
                timed.append(_interval(word, start))
                phones += [_interval(phone, start) for phone in word]
        if score < search.least_score * frames:
            raise RuntimeError("the words do not sound like the speech")
        return timed, phones

    def _decoder(self, search: _Search) -> Any:
        if search not in self._decoders:
            beams = dict.fromkeys(("beam", "pbeam", "wbeam"), search.beam)
            self._decoders[search] = self._sphinx.Decoder(
                samprate=RATE, lm=None, bestpath=False, compallsen=search.all_states, loglevel="FATAL", **beams
            )
        return self._decoders[search]


def _decode(decoder: Any, audio: Audio) -> None:
    decoder.start_utt()
    decoder.process_raw(audio.pcm(), full_utt=True)
    decoder.end_utt()


def _is_word(name: str) -> bool:
    return not name.startswith(("<", "[", "("))  # silence and noise


def _interval(entry: Any, offset: float) -> Interval:
    frames = entry.start, entry.start + entry.duration
    start, end = (round(offset + frame / _FRAMES_A_SECOND, 3) for frame in frames)
    return Interval(start, end, entry.name.partition("(")[0])
