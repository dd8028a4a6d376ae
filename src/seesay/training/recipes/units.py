"""Recipe `units`: our decoder on sounds discovered in the recordings, which also give it its voice."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from pydantic import Field

from seesay.corpus.corpus import Caption, Corpus
from seesay.errors import SeesayError, UsageError, note
from seesay.language.vocabulary import Vocabulary, are_units
from seesay.listening.discovery import UnitSettings, discover_units, label_units
from seesay.listening.units import CODEBOOK, Codebook
from seesay.speech.recorded.build import DEFAULT_MINUTES, MOST_MINUTES, build_voice, voice_notice
from seesay.speech.recorded.voice import FOLDER
from seesay.speech.utterances import Utterance, speaker_filter
from seesay.speech.voice_names import RECORDED
from seesay.training.recipes.base import Examples
from seesay.training.recipes.pieces import PiecesRecipe, PiecesSettings

NO_SPEAKER = "none"


class UnitsSettings(PiecesSettings, UnitSettings):
    longest: int = Field(1000, ge=1)
    pieces: int = Field(2000, ge=1)
    piece_length: int = Field(16, ge=2)
    codebook: Path | None = None  # use these units instead of finding new ones
    speaker: str | None = Field(None, exclude=True)  # whose speech the voice may hold; never written down
    voice_minutes: float = Field(DEFAULT_MINUTES, gt=0, le=MOST_MINUTES)


def _utterance(caption: Caption) -> Utterance | None:
    return Utterance(caption.audio, caption.speaker) if caption.audio else None


class UnitsRecipe(PiecesRecipe[UnitsSettings]):
    name = "units"
    summary = "A small transformer decoder that gives sound units, which were found in recordings without any text."
    settings_type = UnitsSettings
    kind = "units"

    def __init__(self, settings: UnitsSettings, corpora: Sequence[Corpus]) -> None:
        super().__init__(settings, corpora)
        if settings.voice not in (None, RECORDED):
            raise UsageError("Only the recordings' own voice can say their units. Leave the voice out.")
        self.language = settings.language or "und"
        self._heard: dict[Caption, Utterance | None] = {}
        self._training = captions = [
            caption for corpus in corpora for p in corpus.split("train") for caption in p.captions
        ]
        self._given = any(are_units((caption.phones or "").split()) for caption in captions)
        speakers = [caption.speaker for caption in captions if caption.audio]
        if not (speakers or self._given):
            raise SeesayError("The corpus has no recordings. Add an audio column, or choose another recipe.")
        # Units in a table have no times here, so a voice needs their codebook to find them again.
        self._speaks = bool(speakers) and settings.speaker != NO_SPEAKER and not (self._given and not settings.codebook)
        self._may_use = speaker_filter(
            speakers if self._speaks else [], settings.speaker if self._speaks else None, "--set speaker="
        )

    def tokenize(self, captions: Sequence[Caption]) -> list[list[str]]:
        if self._given:
            found = [(caption.phones or "").split() for caption in captions]
            return [labels if are_units(labels) else [] for labels in found]
        return [heard.labels if heard else [] for heard in self._listen(captions)]

    @cached_property
    def _codebook(self) -> Codebook | None:
        """The training recordings alone decide what the units are."""
        if self.settings.codebook:
            return Codebook.load(self.settings.codebook)
        if self._given:
            return None
        codebook, labelled = discover_units(list(filter(None, map(_utterance, self._training))), self.settings)
        self._remember(self._training, labelled)
        return codebook

    def _listen(self, captions: Sequence[Caption]) -> list[Utterance | None]:
        """Each caption's recording with its units. None is heard twice."""
        if self._codebook and (new := [c for c in captions if c.audio and c not in self._heard]):
            self._remember(new, label_units(list(filter(None, map(_utterance, new))), self._codebook))
        return [self._heard.get(caption) for caption in captions]

    def _remember(self, captions: Sequence[Caption], labelled: Sequence[Utterance]) -> None:
        found = {Utterance(one.recording, one.speaker): one for one in labelled}
        self._heard |= {c: found.get(Utterance(c.audio, c.speaker)) for c in captions if c.audio}

    def voice(self) -> str:
        return RECORDED

    def spelled_sentences(self, examples: Examples, vocabulary: Vocabulary) -> list[list[str]]:
        return []

    def write_parts(self, folder: Path, examples: Examples) -> list[str]:
        paragraphs = []
        if self._codebook:
            self._codebook.save(folder / CODEBOOK)
            paragraphs.append(
                f"Its {len(self._codebook.centres)} units are clusters of layer {self._codebook.layer} of "
                f"{Path(self._codebook.speech_model).name}, which may hear best the languages it was trained on."
            )
        allowed = [caption for caption in examples.captions if self._speaks and self._may_use(caption.speaker)]
        utterances = list(filter(None, self._listen(allowed)))
        if not (utterances and self._codebook):
            note("The model has no voice yet. Give it one with: seesay voice TABLE --model MODEL")
            return paragraphs
        info = build_voice(utterances, folder / FOLDER, self.settings.voice_minutes, self._codebook.stand_ins)
        return [*paragraphs, voice_notice(info)]


RECIPE = UnitsRecipe
