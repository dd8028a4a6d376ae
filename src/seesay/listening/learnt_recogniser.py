"""A recogniser that is learnt from a corpus's own transcriptions, and writes in their symbols."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load, save

from seesay.consent import Ids, ids_in, ids_of, mark, note_made, require
from seesay.errors import SeesayError, first_fault, note
from seesay.files.atomic import atomic_folder
from seesay.files.audio import Audio, AudioError
from seesay.files.downloads import never_a_path, portable_name
from seesay.files.text import read_bytes, read_json
from seesay.listening.alignment import Aligner, learn_alignment
from seesay.listening.ctc_search import SymbolModel, best_symbols, count_grams
from seesay.listening.hmm import STATES, Gaussians
from seesay.listening.orthography import Orthography
from seesay.listening.speech_models import LONGEST_PIECE, RATE, HiddenFrames, require_networks
from seesay.speech.detection import near_speech
from seesay.speech.recorded.melody import split_tone, tone_of
from seesay.speech.recorded.signal import mfcc, pitch, running_median
from seesay.speech.utterances import Utterance, Words, each_usable

if TYPE_CHECKING:
    from seesay.listening.ctc_network import CtcNetwork

INFO_FILE, ARRAYS_FILE = "recogniser.json", "recogniser.safetensors"

_BLANK, _BREAK = "", " "


class LearnSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    speech_model: str = "openai/whisper-base"  # multilingual, with a quick encoder
    speech_layer: int | None = Field(None, ge=1)
    seed: int = Field(0, ge=0, lt=2**31)


class RecogniserInfo(BaseModel):
    """What `recogniser.json` holds."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = 1
    speech_model: str
    speech_layer: int
    speech_width: int
    script: Orthography
    symbols: list[str]  # the network's
    sounds: dict[str, int]  # the aligner's
    arrays_sha256: str = ""
    rows: list[str] = []  # a `row_digest` for each transcribed row of its corpus


def row_digest(utterance: Utterance, script: Orthography) -> str:
    """Tells a row from others, also after its folder is moved."""
    recording = utterance.recording
    row = recording.path.name, float(recording.start or 0), script.typed(utterance)
    return hashlib.sha256(ascii(row).encode()).hexdigest()[:12]


@dataclass(frozen=True, eq=False)
class LearntRecogniser:
    """The aligner finds the rows that fit and times them; a CTC network then learns from those."""

    info: RecogniserInfo
    aligner: Aligner
    network: "CtcNetwork"
    grams: np.ndarray
    ids: Ids  # of the speakers whom it learnt from

    @classmethod
    def learn(
        cls, utterances: Sequence[Utterance], script: Orthography, settings: LearnSettings
    ) -> tuple["LearntRecogniser", list[Utterance]]:
        """Learn from what the utterances `said`. Also returns those that fit their sound, timed."""
        require_networks()
        from seesay.listening.ctc_network import Example, learn_network

        aligner, timed = learn_alignment(utterances)  # first: it refuses too little speech, with no download
        hidden = HiddenFrames(settings.speech_model, settings.speech_layer)
        symbols = [_BLANK, _BREAK, *sorted({label for each in timed for label in each.labels})]
        numbers = {symbol: number for number, symbol in enumerate(symbols)}
        examples = []
        for utterance, (times, frames) in each_usable(timed, "Listening closely", partial(_frames, hidden)):
            aligned = np.zeros(len(times), int)
            for start, end, label in utterance.sounds:
                aligned[slice(*np.searchsorted(times, (start, end)))] = numbers[label]
            said = [numbers[symbol] for word in utterance.said for symbol in (_BREAK, *word)][1:]
            examples.append(Example(frames, said, aligned))
        minutes = sum(len(example.frames) for example in examples) * hidden.frame_seconds / 60
        note(f"Learning {len(symbols) - 2} symbols from {minutes:.1f} minutes of speech.")
        info = RecogniserInfo(
            speech_model=portable_name(settings.speech_model),
            speech_layer=hidden.layer,
            speech_width=hidden.source.width,
            script=script,
            symbols=symbols,
            sounds=aligner.sounds,
        )
        network = learn_network(examples, _parts(symbols), settings.seed)
        grams = count_grams(example.symbols for example in examples)
        return cls(info, aligner, network, grams, ids_of(utterances)), timed

    def require_consent(self) -> None:
        require(self.ids, "train", "The recogniser", "seesay transcribe --learn CORPUS --save DIR --overwrite")

    def save(self, folder: Path) -> None:
        self.require_consent()
        arrays = self.network.arrays() | vars(self.aligner.model) | {"grams": self.grams}
        data = save({name: np.ascontiguousarray(array) for name, array in arrays.items()})
        info = self.info.model_copy(update={"arrays_sha256": hashlib.sha256(data).hexdigest()})
        with atomic_folder(folder) as draft:
            (draft / ARRAYS_FILE).write_bytes(data)
            (draft / INFO_FILE).write_text(info.model_dump_json(indent=1), "utf-8")
            mark(draft, self.ids)
        note_made("recogniser", folder, self.ids)

    @classmethod
    def load(cls, folder: Path) -> "LearntRecogniser":
        require_networks()
        from seesay.listening.ctc_network import CtcNetwork

        try:
            info = RecogniserInfo.model_validate(read_json(folder / INFO_FILE))
        except ValidationError as error:
            where, fault = first_fault(error)
            if where == "format":
                raise SeesayError(f"{folder} was saved by a later seesay. Upgrade seesay.") from error
            raise _damaged(folder, f"{where}: {fault}") from error
        data = read_bytes(folder / ARRAYS_FILE)
        try:
            arrays = load(data)
            if hashlib.sha256(data).hexdigest() != info.arrays_sha256 or len(info.symbols) != len(arrays["parts"]):
                raise ValueError(f"{ARRAYS_FILE} does not belong to {INFO_FILE}")
            if not all(0 <= STATES * sound < len(arrays["firsts"]) - STATES for sound in info.sounds.values()):
                raise ValueError("the aligner lacks a sound")
            aligner = Aligner(info.sounds, Gaussians(arrays["rotation"], arrays["weights"], arrays["firsts"]))
            return cls(info, aligner, CtcNetwork.of(arrays), arrays["grams"], ids_in(folder))
        except (SafetensorError, KeyError, RuntimeError, ValueError) as error:
            raise _damaged(folder, str(error)) from error

    def transcribe(self, utterances: Sequence[Utterance]) -> list[Utterance]:
        """Each with what it `said`, timed. One in which nothing is heard is named and left out."""
        self.require_consent()
        heard = each_usable(utterances, "Transcribing", self._recognise)
        timed = self.aligner.align([replace(each, said=said) for each, said in heard])
        self.require_consent()  # that may have taken an hour
        return timed

    def _recognise(self, utterance: Utterance) -> Words:
        _, frames = _frames(self._hidden, utterance)
        words: list[list[str]] = [[]]
        for number in best_symbols(self.network.log_probabilities(frames), self._expected):
            if self.info.symbols[number] == _BREAK:
                words.append([])
            else:
                words[-1].append(self.info.symbols[number])
        if not any(words):
            raise AudioError(f"The recogniser hears no speech in {utterance.name}. Check the recording.")
        return tuple(tuple(word) for word in words if word)

    @cached_property
    def _hidden(self) -> HiddenFrames:
        hidden = HiddenFrames(never_a_path(self.info.speech_model), self.info.speech_layer)
        if hidden.source.width != self.info.speech_width:
            raise SeesayError(
                f"{self.info.speech_model} is no longer the model that this recogniser was learnt with. "
                "Put that one back, or learn the recogniser again."
            )
        return hidden

    @cached_property
    def _expected(self) -> SymbolModel:
        return SymbolModel(self.grams, len(self.info.symbols))


def _damaged(folder: Path, fault: str) -> SeesayError:
    return SeesayError(f"{folder} is damaged ({fault}). Copy it again, or make it again with --learn and --save.")


def _frames(source: HiddenFrames, utterance: Utterance) -> tuple[np.ndarray, np.ndarray]:
    """The times [T] and features [T, D] of the frames that are in or near speech."""
    times, frames = [], []
    for at, audio in utterance.pieces(RATE, LONGEST_PIECE):
        hidden = source(audio)
        middles = (np.arange(len(hidden)) + 0.5) * source.frame_seconds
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
