"""Sound units: learning a codebook from recordings, and labelling speech with it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from seesay.arrays import unit_length
from seesay.consent import Ids, format_ids, ids_of, parse_ids, require
from seesay.corpus.corpus import Caption
from seesay.errors import SeesayError, note
from seesay.files.atomic import write_bytes
from seesay.files.downloads import never_a_path, portable_name
from seesay.files.tiers import Interval
from seesay.listening.clusters import closeness, k_means
from seesay.listening.speech_models import LONGEST_PIECE, RATE, HiddenFrames
from seesay.speech.utterances import Utterance, each_usable

CODEBOOK = "units.safetensors"  # inside a model folder

_SAMPLE = 100_000  # frames that k-means sees
_FRAMES_A_UNIT = 10  # at least
_PRIOR_FRAMES = 1500  # a speaker's own mean counts for half after this many: 30 seconds


def steady_path(scores: np.ndarray, penalty: float) -> np.ndarray:
    """The best unit for each frame of scores [T, K] when every change of unit costs `penalty`.

    Plain nearest centres flicker, and the decoder would have to learn the flicker.
    """
    totals = scores.astype(np.float64)  # [T, K] of the best path that ends in each unit
    for frame in range(1, len(totals)):
        totals[frame] += np.maximum(totals[frame - 1], totals[frame - 1].max() - penalty)
    leaders, floors = totals.argmax(axis=1), totals.max(axis=1) - penalty
    path = leaders.copy()
    for frame in range(len(path) - 2, -1, -1):
        if totals[frame, path[frame + 1]] > floors[frame]:
            path[frame] = path[frame + 1]
    return path


def merge_repeats(path: np.ndarray) -> list[tuple[int, int, int]]:
    """(value, first frame, frame after the last) for each run of equal values."""
    edges = [0, *(np.flatnonzero(np.diff(path)) + 1).tolist(), len(path)]
    return [(int(path[first]), first, last) for first, last in pairwise(edges)]


@dataclass(frozen=True, eq=False)
class Codebook:
    """All that is needed to find the same units in other recordings."""

    speech_model: str
    layer: int
    steadiness: float
    mean: np.ndarray  # [D] of the frames that it was learnt from
    scale: np.ndarray  # [D]
    centres: np.ndarray  # [K, D]
    ids: Ids = frozenset()  # of the speakers whom it was learnt from

    def require_consent(self) -> None:
        require(
            self.ids, "train", "The codebook of units", "seesay transcribe CORPUS --units N, or train the model again"
        )

    @property
    def names(self) -> list[str]:
        return [f"u{number}" for number in range(len(self.centres))]

    def has_units_of(self, other: "Codebook") -> bool:
        return np.array_equal(self.centres, other.centres)

    def label(self, frames: np.ndarray, speaker_mean: np.ndarray) -> np.ndarray:
        """The unit of each frame [T, D]."""
        points = unit_length((frames.astype(np.float32) - speaker_mean) / self.scale)
        return steady_path(closeness(points, self.centres), self.steadiness)

    def stand_ins(self, heard: Iterable[str]) -> dict[str, str]:
        """For each unit that is not among those heard, the nearest that is."""
        names = self.names
        present = np.flatnonzero(np.isin(names, list(heard)))
        nearest = present[closeness(self.centres, self.centres[present]).argmax(axis=1)]
        return {names[unit]: names[other] for unit, other in enumerate(nearest) if unit not in present}

    def save(self, path: Path) -> None:
        from safetensors.numpy import save

        arrays = {"mean": self.mean, "scale": self.scale, "centres": self.centres}
        settings = json.dumps([portable_name(self.speech_model), self.layer, self.steadiness])
        speakers = {"speaker_ids": format_ids(self.ids)} if self.ids else {}
        write_bytes(path, save(arrays, metadata={"settings": settings, **speakers}))

    @classmethod
    def load(cls, path: Path) -> "Codebook":
        from safetensors import SafetensorError, safe_open

        try:
            with safe_open(path, "numpy") as file:
                name, layer, steadiness = json.loads(file.metadata()["settings"])
                ids = parse_ids(file.metadata().get("speaker_ids", ""))
                mean, scale, centres = map(file.get_tensor, ("mean", "scale", "centres"))
            if not centres.size or not mean.shape == scale.shape == centres.shape[1:]:
                raise ValueError("its arrays do not fit together")
            return cls(never_a_path(str(name)), int(layer), float(steadiness), mean, scale, centres, ids)
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise SeesayError(
                f"{path} is missing, or is not a codebook of units. "
                "Give the one that seesay transcribe --units or the units recipe wrote."
            ) from error


def codebook_beside(out: Path) -> Path:
    """Where the codebook of a transcription in units is kept."""
    return out / CODEBOOK if out.is_dir() else out.with_name(f"{out.stem}.{CODEBOOK}")


class UnitSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    speech_model: str = "facebook/wav2vec2-base-960h"
    speech_layer: int | None = Field(None, ge=1)  # by default just below the middle
    units: int = Field(100, ge=2, le=4096)
    steadiness: float = Field(0.1, ge=0, le=10)  # the cost of a change of unit; more gives longer units
    seed: int = Field(0, ge=0, lt=2**31)


class _Survey:
    """One pass over the recordings: which can be read, each speaker's mean frame, and a sample of frames."""

    def __init__(self, utterances: Sequence[Utterance], frames: HiddenFrames, sample: int, seed: int = 0) -> None:
        self._frames, self._size, self._random = frames, sample, np.random.default_rng(seed)
        self.sums: dict[str | None, np.ndarray] = {}
        self.counts: dict[str | None, int] = {}
        self._kept: list[tuple[str | None, np.ndarray, np.ndarray]] = []  # speaker, frames, a random number each
        self._held, self._bar = 0, 1.0  # a frame is kept while its random number is under the bar
        self.usable = [utterance for utterance, _ in each_usable(utterances, "Listening", self._add)]

    def _add(self, utterance: Utterance) -> None:
        speaker = utterance.speaker
        for _, audio in utterance.pieces(RATE, LONGEST_PIECE):
            frames = self._frames(audio)
            self.sums[speaker] = self.sums.get(speaker, 0) + frames.sum(axis=0, dtype=np.float64)
            self.counts[speaker] = self.counts.get(speaker, 0) + len(frames)
            if self._size:
                lots = self._random.random(len(frames))
                self._kept.append((speaker, frames[lots < self._bar], lots[lots < self._bar]))
                self._held += len(self._kept[-1][2])
                if self._held > 1.5 * self._size:
                    self._thin()

    def _thin(self) -> None:
        bar = self._bar = self._bar * self._size / self._held
        self._kept = [(who, frames[lots < bar], lots[lots < bar]) for who, frames, lots in self._kept]
        self._held = sum(len(lots) for _, _, lots in self._kept)

    def speaker_mean(self, speaker: str | None, overall: np.ndarray) -> np.ndarray:
        """Taking this away keeps the units from telling people apart instead of sounds."""
        total = self.sums[speaker] + _PRIOR_FRAMES * overall
        return (total / (self.counts[speaker] + _PRIOR_FRAMES)).astype(np.float32)

    def centred_sample(self, overall: np.ndarray) -> np.ndarray:
        return np.concatenate([frames - self.speaker_mean(who, overall) for who, frames, _ in self._kept])


def discover_units(utterances: Sequence[Utterance], settings: UnitSettings) -> tuple[Codebook, list[Utterance]]:
    """Learn units from the utterances, and label them. Those that cannot be read are named and left out."""
    frames = HiddenFrames(settings.speech_model, settings.speech_layer)
    survey = _Survey(utterances, frames, _SAMPLE, settings.seed)
    count = sum(survey.counts.values())
    if count < _FRAMES_A_UNIT * settings.units:
        raise SeesayError(
            f"{count * frames.frame_seconds:.1f} seconds of sound are too little to find {settings.units} units in. "
            "Give more recordings, or ask for fewer units."
        )
    note(f"Finding {settings.units} sound units in {count * frames.frame_seconds / 60:.1f} minutes of speech.")
    mean = (np.sum(list(survey.sums.values()), axis=0) / count).astype(np.float32)
    points = survey.centred_sample(mean)
    scale = points.std(axis=0) + 1e-5
    points /= scale
    centres = k_means(unit_length(points), settings.units, settings.seed)
    codebook = Codebook(
        settings.speech_model, frames.layer, settings.steadiness, mean, scale, centres, ids_of(survey.usable)
    )
    return codebook, _label(survey, frames, codebook)


def label_units(utterances: Sequence[Utterance], codebook: Codebook) -> list[Utterance]:
    """Label the utterances with units that were learnt before."""
    codebook.require_consent()
    frames = HiddenFrames(codebook.speech_model, codebook.layer)
    if frames.source.width != len(codebook.mean):
        raise SeesayError(
            f"{codebook.speech_model} is no longer the model that these units were learnt with. "
            "Put that one back, or learn new units."
        )
    return _label(_Survey(utterances, frames, sample=0), frames, codebook)


def _label(survey: _Survey, frames: HiddenFrames, codebook: Codebook) -> list[Utterance]:
    names, step = codebook.names, frames.frame_seconds

    def sounds(utterance: Utterance) -> tuple[Interval, ...]:
        mean = survey.speaker_mean(utterance.speaker, codebook.mean)
        found: list[Interval] = []
        for at, audio in utterance.pieces(RATE, LONGEST_PIECE):
            for unit, first, last in merge_repeats(codebook.label(frames(audio), mean)):
                start, end = round(at + first * step, 3), round(at + last * step, 3)
                if found and (found[-1].label, found[-1].end) == (names[unit], start):  # across two pieces
                    start = found.pop().start
                found.append(Interval(start, end, names[unit]))
        return tuple(found)

    labelled = each_usable(survey.usable, "Labelling", sounds)
    return [replace(utterance, sounds=found) for utterance, found in labelled]


def units_of(captions: Sequence[Caption], model: Path) -> list[list[str]]:
    """The units in each caption's recording; none for a caption that has no usable recording."""
    wanted = [Utterance(caption.audio, caption.speaker) for caption in captions if caption.audio]
    labelled = label_units(wanted, Codebook.load(model / CODEBOOK))
    heard = {utterance.recording: utterance.labels for utterance in labelled}
    return [heard.get(caption.audio, []) if caption.audio else [] for caption in captions]
