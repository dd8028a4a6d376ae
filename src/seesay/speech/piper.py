"""Piper voices, run in ONNX Runtime: IPA -> ids -> audio."""

import importlib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, AliasPath, BaseModel, Field, ValidationError

from seesay.errors import MissingExtraError, SeesayError, UsageError, first_fault, warn
from seesay.files.audio import Audio
from seesay.files.downloads import fetch
from seesay.files.text import read_json
from seesay.language import espeak
from seesay.language.identify import is_english
from seesay.language.inventories import packaged_table
from seesay.language.lexicon import VOICE_ACCENT, Lexicon
from seesay.speech.effects import at_rate
from seesay.speech.fitting import Fitter
from seesay.speech.phrasing import Words, sayable
from seesay.speech.voice_names import PACKED_VOICES, PIPER_NAME

VOICES_REPO = "rhasspy/piper-voices"

_PAD, _START, _END = "_", "^", "$"
# Every voice has an id for all of the IPA, but an English one has only ever heard these.
_ENGLISH_SYMBOLS = "abdefhijklmnopstuvwzæðŋɐɑɒɔəɛɜɡɪɹʃʊʌʒθˈˌː"
_AMERICAN_SYMBOLS = "ɚɾᵻʔ\u0329"
_LONGEST_RUN = 200  # symbols in one pass: memory grows with the square of it
_PAUSE_SECONDS = 0.2
_PEAK = 0.95

_Scale = Annotated[float, Field(ge=0, le=10)]


def _plain_type(name: str) -> str:
    """One of Piper's exporters wrote Python's name for the type: PhonemeType.ESPEAK."""
    return name.lower().removeprefix("phonemetype.")


class _Config(BaseModel):
    sample_rate: int = Field(validation_alias=AliasPath("audio", "sample_rate"), ge=4000, le=192_000)
    accent: str = Field("en-us", validation_alias=AliasPath("espeak", "voice"))
    noise_scale: _Scale = Field(0.667, validation_alias=AliasPath("inference", "noise_scale"))
    length_scale: _Scale = Field(1.0, validation_alias=AliasPath("inference", "length_scale"))
    noise_w: _Scale = Field(0.8, validation_alias=AliasPath("inference", "noise_w"))
    phoneme_type: Annotated[str, AfterValidator(_plain_type)] = "espeak"
    phoneme_id_map: dict[str, list[int]]
    num_speakers: int = 1
    default_speaker_id: int | None = Field(None, ge=0)
    speaker_id_map: dict[str, int] = {}
    vowel_clusters: list[list[str]] | None = None


class PiperVoice:
    def __init__(
        self,
        name: str,
        scales: tuple[float, float, float] | None = None,
        lexicon: Lexicon | None = None,
        folder: Path | None = None,
    ) -> None:
        """`name` is a hub name such as en_US-john-medium, or a .onnx file; NAME#SPEAKER chooses a speaker."""
        self.name = name
        source, speaker = (name, "") if Path(name).exists() or "#" not in name else name.rsplit("#", 1)
        self._graph, config_path = voice_files(source, folder)
        try:
            self.config = _Config.model_validate(read_json(config_path))
        except ValidationError as error:
            place = first_fault(error)[0] or "its content"
            raise SeesayError(
                f"{config_path} is not a Piper voice's config: {place} is missing or wrong. Get it again."
            ) from None
        if not {_PAD, _START, _END} <= self.config.phoneme_id_map.keys():
            raise SeesayError(f"{config_path} has no ids for _, ^ and $. Get the voice again.")
        if self.config.phoneme_type not in ("espeak", "text"):
            raise SeesayError(
                f"The voice {name} reads {self.config.phoneme_type}, which seesay cannot write. "
                "Choose a voice whose phoneme_type is espeak or text."
            )
        if scales:
            self.config.noise_scale, self.config.length_scale, self.config.noise_w = scales
        self._speaker = self._speaker_number(speaker)
        self.accent = self.config.accent if self.config.phoneme_type == "espeak" else None
        # What is asked for again, perhaps at another rate, comes at once and is the same speech.
        self._remembered = lru_cache(maxsize=8)(self._synthesise)
        # Without espeak-ng, a lexicon's British IPA must do for any English voice.
        suits = self.accent == VOICE_ACCENT or (is_english(self.accent or "") and not espeak.is_installed())
        self._lexicon = lexicon if suits and lexicon and lexicon.voice_forms else None

    def _speaker_number(self, speaker: str) -> int:
        names, count = self.config.speaker_id_map, self.config.num_speakers
        if speaker in names or not speaker:
            return names.get(speaker, self.config.default_speaker_id or 0)
        if speaker.isdecimal() and int(speaker) < count:
            return int(speaker)
        choices = ", ".join(list(names)[:10]) or f"0 to {count - 1}"
        raise UsageError(f"The voice {self.name} has no such speaker. Choose from: {choices}.")

    @cached_property
    def _session(self) -> Any:
        from seesay.files.onnx_sessions import open_session

        # A voice draws its durations at random. With a seed, each run says a text alike.
        importlib.import_module("onnxruntime").set_seed(0)
        return open_session(self._graph, keep_optimised=True)

    def preload(self) -> None:
        _ = self._session

    @cached_property
    def _fitter(self) -> Fitter:
        symbols = {key for key in self.config.phoneme_id_map if len(key) == 1}  # not the clusters
        symbols -= set("_^$gX0123456789!\"#'(),-.:;? ")
        if {"c", "\u0327"} <= symbols:
            symbols.add("ç")
        if not is_english(self.config.accent):
            return Fitter(self.name, symbols)
        american = self.config.accent.lower() == "en-us"
        notation = {row[0]: row[2 if american else 1] for row in packaged_table("english_voices")}
        heard = _ENGLISH_SYMBOLS + (_AMERICAN_SYMBOLS if american else "")
        return Fitter(self.name, symbols & set(heard), notation)

    def spell(self, words: Words) -> list[str]:
        """Words of IPA phones in the voice's own symbols."""
        if self.accent is None:
            raise SeesayError(f"The voice {self.name} reads spelling, not phones. Choose another voice.")
        return ["".join(word) for word in self._fitter.fit(words)]

    def symbols(self, text: str) -> str:
        """A text in the voice's symbols: from the lexicon if it has all the words, and else from espeak-ng."""
        if self._lexicon:
            symbols, missing = self._lexicon.voice_text(text)
            if not missing:
                return symbols
            if not espeak.is_installed():
                listed = ", ".join(f"'{word}'" for word in list(dict.fromkeys(missing))[:10])
                raise MissingExtraError(f"The model's lexicon lacks {listed}. Pronouncing other words", "phones")
        return espeak.voice_ipa(text, self.accent) if self.accent else text.lower()

    def speak_phones(self, words: Words, rate: float, spellings: Sequence[str] = ()) -> Audio:
        if self._lexicon and spellings:
            forms = zip(self._lexicon.voice_ipa(spellings), words, strict=True)
            spoken = [form or self.spell(sayable([word]))[0] for form, word in forms]
        else:
            spoken = self.spell(sayable(words))
        return self.speak_symbols(" ".join(spoken) + ".", rate)

    def speak_text(self, text: str, rate: float) -> Audio:
        return self.speak_symbols(self.symbols(text), rate)

    def speak_symbols(self, symbols: str, rate: float) -> Audio:
        """Speak a string that is already in the voice's symbols, sentence by sentence."""
        pause = np.zeros(round(_PAUSE_SECONDS * self.config.sample_rate), np.float32)
        runs = [self._remembered(tuple(self.ids(run))) for run in _runs(symbols)]
        samples = np.concatenate([part for run in runs for part in (run, pause)] or [pause])
        samples *= _PEAK / max(float(np.abs(samples).max()), 1e-4)
        # Piper's own length scale stops at one frame a symbol, which is little over twice the speed.
        return at_rate(Audio(samples, self.config.sample_rate), rate)

    def ids(self, symbols: str) -> list[int]:
        table = self.config.phoneme_id_map
        clusters = sorted(map("".join, self.config.vowel_clusters or []), key=len, reverse=True)
        one_unit = "|".join([*map(re.escape, clusters), "."])
        units = re.findall(one_unit, unicodedata.normalize("NFD", symbols))
        if missing := {unit for unit in units if unit not in table and unit.isalpha()}:
            if self.accent is None:
                warn(f"The voice {self.name} cannot read these letters: {' '.join(sorted(missing))}.")
            else:
                units = [u for unit in units for u in (self.spell([[unit]])[0] if unit in missing else [unit])]
        padded = [part for unit in [_START, *units] if unit in table for part in (unit, _PAD)]
        return [number for unit in [*padded, _END] for number in table[unit]]

    def _synthesise(self, ids: tuple[int, ...]) -> np.ndarray:
        config, session = self.config, self._session
        inputs = {
            "input": np.array([ids], np.int64),  # [1, symbols]
            "input_lengths": np.array([len(ids)], np.int64),
            "scales": np.array([config.noise_scale, config.length_scale, config.noise_w], np.float32),
        }
        if config.num_speakers > 1:
            inputs["sid"] = np.array([self._speaker], np.int64)
        try:
            return np.nan_to_num(session.run(None, inputs)[0].reshape(-1).astype(np.float32))  # [samples]
        except Exception as error:  # ONNX Runtime's errors share no narrower base class
            raise SeesayError(
                f"{self._graph} is not a Piper voice, or does not fit its config. Get both files again."
            ) from error


def voice_files(source: str, folder: Path | None = None) -> tuple[Path, Path]:
    """The graph and the config of a voice. A packed model's `folder` has its own copy."""
    if folder and PIPER_NAME.fullmatch(source):
        packed = folder / PACKED_VOICES / f"{source}.onnx"
        if packed.is_file():
            return packed, Path(f"{packed}.json")
    path = Path(source.removesuffix(".json")).expanduser()
    graphs = sorted(path.glob("*.onnx")) if path.is_dir() else [path, Path(f"{path}.onnx")]
    if graph := next(filter(Path.is_file, graphs), None):
        return graph, Path(f"{graph}.json")
    if match := PIPER_NAME.fullmatch(source):
        stem = f"{match[2]}/{match[1]}/{match[3]}/{match[4]}/{source}.onnx"
        config = fetch(VOICES_REPO, stem + ".json")
        return fetch(VOICES_REPO, stem), config
    raise SeesayError(
        f"There is no voice '{source}'. Give a Piper voice's name, such as en_US-john-medium, "
        "the path of its .onnx file, or espeak."
    )


def _runs(symbols: str) -> Iterator[str]:
    """Sentences; one that is too long for a pass is cut at a comma or a space."""
    for sentence in re.split(r"(?<=[.!?])\s+", symbols.strip()):
        while len(sentence) > _LONGEST_RUN:
            head = sentence[:_LONGEST_RUN]
            cut = head.rfind(", ", _LONGEST_RUN // 2) + 1 or head.rfind(" ") + 1 or _LONGEST_RUN
            yield sentence[:cut].strip()
            sentence = sentence[cut:].strip()
        if sentence:
            yield sentence
