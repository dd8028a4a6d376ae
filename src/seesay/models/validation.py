"""Which pictures a model learnt from, and how it does on held-out ones, beside one fixed caption for them all."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from seesay.errors import SeesayError
from seesay.files.atomic import write_text
from seesay.files.checksums import file_checksum
from seesay.files.text import read_json
from seesay.metrics.chrf import chrf
from seesay.metrics.cider import best_by_cider, cider
from seesay.metrics.pairwise import Rarity, pairwise_chrf, pairwise_cider
from seesay.models.folder import damaged

_FILE = "learnt.json"


def picture_key(path: Path) -> str:
    """The start of the file's SHA-256, so that a moved or renamed picture is still known. Empty if unreadable."""
    try:
        return file_checksum(path)[:16]
    except OSError:
        return ""


class Transcript(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    pieces: list[list[str]] = []
    text: str | None = None
    recording: int | None = None  # its number, in a model that holds it

    @property
    def tokens(self) -> list[str]:
        return [token for piece in self.pieces for token in piece]


class TrainingPictures(BaseModel):
    """Pictures go by their `picture_key`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    pictures: list[str] = []
    said: dict[str, Transcript] = {}  # by a model that was trained without the picture's fold
    fixed: dict[str, Transcript] = {}  # the best fixed caption of the other folds

    @classmethod
    def load(cls, folder: Path) -> "TrainingPictures":
        """A model of format 1 does not know its pictures."""
        if not (folder / _FILE).exists():
            return cls()
        try:
            return cls.model_validate(read_json(folder / _FILE))
        except (SeesayError, ValidationError) as error:
            raise damaged(folder, f"{_FILE} cannot be read") from error

    def save(self, folder: Path) -> None:
        write_text(folder / _FILE, self.model_dump_json(exclude_defaults=True))


Groups = Sequence[Sequence[Transcript]]  # each picture's captions

_ONE_OFF_SHARE = 0.25  # of running words; above it, whole words match too seldom for CIDEr
_MOST_COMPARED = 1000
FEWEST_JUDGED = 5
_NEVER = 2.0  # no new picture is so familiar
_CLEAR = 1.65  # standard errors: one chance in twenty of so large a lead by luck


@dataclass(frozen=True)
class Measure:
    """The metric by which a corpus's captions are compared."""

    by_letters: bool

    @property
    def name(self) -> str:
        return "chrF++" if self.by_letters else "CIDEr"

    @classmethod
    def of(cls, kind: str, groups: Groups) -> "Measure":
        """chrF++ for words that seldom come twice, as in a language of long words. Otherwise CIDEr."""
        counts = Counter(token for group in groups for caption in group for token in caption.tokens)
        once = sum(count == 1 for count in counts.values())
        return cls(kind == "words" and once > _ONE_OFF_SHARE * counts.total())

    def scores(self, said: Sequence[Transcript], references: Groups) -> np.ndarray:
        """Each caption's score, times 100."""
        if not self.by_letters:
            return 100 * cider([one.tokens for one in said], _tokens(references))
        return 100 * chrf(_texts(said), list(map(_texts, references)))

    def pairwise(self, groups: Groups) -> np.ndarray:
        """[i, j]: the i-th of all the captions against the j-th, from 0 to 1."""
        captions = [caption for group in groups for caption in group]
        if not self.by_letters:
            return pairwise_cider([caption.tokens for caption in captions], Rarity.count(_tokens(groups)))
        return pairwise_chrf(_texts(captions))

    def best_fixed(self, groups: Groups) -> Transcript:
        """The caption that agrees best with the others."""
        captions = [caption for group in groups for caption in group]
        if not self.by_letters:
            return captions[best_by_cider(_tokens(groups))]
        few = captions[:: 1 + len(captions) // _MOST_COMPARED]
        agreement = self.pairwise([few])
        return few[int((agreement.sum(axis=1) - agreement.diagonal()).argmax())]


def _tokens(groups: Groups) -> list[list[list[str]]]:
    return [[caption.tokens for caption in group] for group in groups]


def _texts(captions: Sequence[Transcript]) -> list[str]:
    return [caption.text or " ".join(caption.tokens) for caption in captions]


@dataclass(frozen=True)
class Verdict:
    metric: str  # "CIDEr" or "chrF++", as a mean over the pictures, times 100
    score: float
    fixed_score: float  # of the best fixed caption
    pictures: int
    cross_validated: bool  # or else the pictures are the corpus's dev split
    better: bool  # than the fixed caption, by more than luck
    sure_from: float = -1.0  # the familiarity from which a picture's answer clearly beats the fixed caption

    def __str__(self) -> str:
        which = "pictures that were held out in turn" if self.cross_validated else "dev pictures"
        figures = (
            f"On {self.pictures:,} {which}, its {self.metric} is {self.score:.1f}; "
            f"the best fixed caption's is {self.fixed_score:.1f}."
        )
        if self.better:
            return f"The model does better than saying one fixed caption for every picture. {figures}"
        does = "is not clearly better" if self.score > self.fixed_score else "does no better"
        return (
            f"The model {does} than saying one fixed caption for every picture. {figures} "
            f"{'So it is unsure of every new picture. ' if self.sure_from == _NEVER else ''}"
            "Describe more pictures, and pictures like those that it will see."
        )


@dataclass(frozen=True)
class Trial:
    """What was said of a picture by a model that had not seen it."""

    said: Transcript
    fixed: Transcript
    references: Sequence[Transcript]
    familiarity: float  # of the picture, to that model


def weigh(measure: Measure, trials: Sequence[Trial], cross_validated: bool) -> Verdict | None:
    """None if there are too few pictures to tell."""
    if len(trials) < FEWEST_JUDGED:
        return None
    references = [trial.references for trial in trials]
    own = measure.scores([trial.said for trial in trials], references)
    baseline = measure.scores([trial.fixed for trial in trials], references)
    lead = own - baseline
    better = bool(lead.mean() > _CLEAR * lead.std(ddof=1) / np.sqrt(len(lead)))
    limit = sure_from(np.array([min(trial.familiarity, 1) for trial in trials]), lead) if better else _NEVER
    return Verdict(measure.name, float(own.mean()), float(baseline.mean()), len(trials), cross_validated, better, limit)


def sure_from(familiarity: np.ndarray, lead: np.ndarray) -> float:
    """Fit a line from familiarity to the lead over the fixed caption, and find where it is a standard error above 0.

    That is at most the median, since the lead is clear on average.
    """
    x = familiarity - familiarity.mean()
    spread = x @ x + 1e-9
    expected = lead.mean() + x * max(x @ lead / spread, 0)
    error = (lead - expected).std(ddof=2) * np.sqrt(1 / len(x) + x**2 / spread)
    unclear = (expected <= error) & (familiarity < np.median(familiarity))
    return float(familiarity[unclear].max(initial=-1))
