"""A recogniser that is learnt from a corpus's own transcriptions, and writes in their symbols."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from seesay.errors import note
from seesay.files.audio import Audio, AudioError
from seesay.listening.alignment import learn_alignment
from seesay.listening.ctc_search import SymbolModel, best_symbols
from seesay.listening.speech_models import LONGEST_PIECE, RATE, HiddenFrames
from seesay.speech.recorded.signal import mfcc, near_speech, pitch, running_median
from seesay.speech.recorded.tones import split_tone, tone_of
from seesay.speech.utterances import Utterance, Words, each_usable

_BLANK, _BREAK = "", " "


class LearnSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    speech_model: str = "openai/whisper-base"  # multilingual, with a quick encoder
    speech_layer: int | None = Field(None, ge=1)
    seed: int = Field(0, ge=0, lt=2**31)


class LearntRecogniser:
    """The aligner finds the rows that fit and times them; a CTC network then learns from those."""

    def __init__(self, utterances: Sequence[Utterance], settings: LearnSettings) -> None:
        """Learn from what the utterances `said`."""
        self._hidden = HiddenFrames(settings.speech_model, settings.speech_layer)
        from seesay.listening.ctc_network import Example, learn_network

        self.aligner, self.aligned = learn_alignment(utterances)
        labels = {label for each in self.aligned for label in each.labels}
        self._symbols = [_BLANK, _BREAK, *sorted(labels)]
        numbers = {symbol: number for number, symbol in enumerate(self._symbols)}
        examples = []
        for utterance, (times, frames) in each_usable(self.aligned, "Listening closely", self._frames):
            aligned = np.zeros(len(times), int)
            for start, end, label in utterance.sounds:
                aligned[slice(*np.searchsorted(times, (start, end)))] = numbers[label]
            symbols = [numbers[symbol] for word in utterance.said for symbol in (_BREAK, *word)][1:]
            examples.append(Example(frames, symbols, aligned))
        minutes = sum(len(example.frames) for example in examples) * self._hidden.frame_seconds / 60
        note(f"Learning {len(self._symbols) - 2} symbols from {minutes:.1f} minutes of speech.")
        self._network = learn_network(examples, _parts(self._symbols), settings.seed)
        self._expected = SymbolModel((example.symbols for example in examples), len(self._symbols))

    def transcribe(self, utterances: Sequence[Utterance]) -> list[Utterance]:
        """Each with what it `said`, timed. One in which nothing is heard is named and left out."""
        heard = each_usable(utterances, "Transcribing", self._recognise)
        return self.aligner.align([replace(each, said=said) for each, said in heard])

    def _recognise(self, utterance: Utterance) -> Words:
        _, frames = self._frames(utterance)
        words: list[list[str]] = [[]]
        for number in best_symbols(self._network.log_probabilities(frames), self._expected):
            if self._symbols[number] == _BREAK:
                words.append([])
            else:
                words[-1].append(self._symbols[number])
        if not any(words):
            raise AudioError(f"The recogniser hears no speech in {utterance.name}. Check the recording.")
        return tuple(tuple(word) for word in words if word)

    def _frames(self, utterance: Utterance) -> tuple[np.ndarray, np.ndarray]:
        """The times [T] and features [T, D] of the frames that are in or near speech."""
        times, frames = [], []
        for at, audio in utterance.pieces(RATE, LONGEST_PIECE):
            hidden = self._hidden(audio)
            middles = (np.arange(len(hidden)) + 0.5) * self._hidden.frame_seconds
            kept = near_speech(audio, 0.2).take((100 * middles).astype(int), mode="clip")
            times.append(at + middles[kept])
            plain = _plain_features(audio, middles[kept])
            frames.append(np.hstack([plain, hidden[kept]], dtype=np.float16))
        return np.concatenate(times), np.concatenate(frames)


def _plain_features(audio: Audio, times: np.ndarray) -> np.ndarray:
    """Cepstra and pitch, which carry the tones that a speech model may have learnt to ignore."""
    samples, centres = audio.samples / np.abs(audio.samples).max(), (times * audio.rate).astype(int)
    shifts = (-audio.rate // 200, audio.rate // 200)
    cepstra = np.hstack([mfcc(samples, audio.rate, centres + shift) for shift in shifts])
    octaves = pitch(samples, audio.rate, centres)
    voiced, melody = ~np.isnan(octaves), np.zeros(len(times))
    if voiced.any():
        filled = np.interp(times, times[voiced], octaves[voiced])
        melody = running_median(filled, 3) - np.median(octaves[voiced])
    slope = np.diff(melody, prepend=melody[0]).clip(-0.1, 0.1)
    return np.column_stack([cepstra - cepstra.mean(axis=0), melody, slope, voiced])


def _parts(symbols: Sequence[str]) -> np.ndarray:
    """[symbols, parts] A symbol is itself, its sound and its tone, so ó learns from o and á."""
    own = [{("symbol", s), ("sound", split_tone(s)[0]), ("tone", str(tone_of(s)))} for s in symbols]
    every = sorted(set().union(*own))
    return np.array([[part in parts for part in every] for parts in own])
