"""Recipe `units`: our decoder on sounds discovered in the recordings, which also give it its voice."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from pydantic import Field

from seesay.consent import choose_voice
from seesay.corpus.corpus import Caption, Corpus
from seesay.errors import SeesayError, UsageError, note
from seesay.listening.units import CODEBOOK, Codebook, UnitSettings, discover_units, label_units
from seesay.speech.recorded.voice import FOLDER
from seesay.speech.utterances import Utterance
from seesay.speech.voice_names import RECORDED
from seesay.training.networks.plan import Examples
from seesay.training.recipes.base import SPEAKER_OPTION
from seesay.training.recipes.phones import PiecesRecipe, PiecesSettings
from seesay.training.selection import training_captions
from seesay.training.transcription import given_units
from seesay.training.voice.build import build_voice, voice_notice


class UnitsSettings(PiecesSettings, UnitSettings):
    longest: int = Field(1000, ge=1)
    pieces: int = Field(2000, ge=1)
    piece_length: int = Field(16, ge=2)
    codebook: Path | None = None  # use these units instead of finding new ones


def _utterances(captions: Sequence[Caption]) -> list[Utterance]:
    return [Utterance(caption.audio, caption.speaker, ids=caption.ids) for caption in captions if caption.audio]


class UnitsRecipe(PiecesRecipe[UnitsSettings]):
    name = "units"
    summary = "A small transformer decoder that gives sound units, which were found in recordings without any text."
    settings_type = UnitsSettings
    kind = "units"
    advice_on_loss = (
        "If some captions are written in units, the recordings of the others need the same units: "
        "--set codebook=MODEL/units.safetensors, from the model that wrote them."
    )

    def __init__(self, settings: UnitsSettings, corpora: Sequence[Corpus]) -> None:
        super().__init__(settings, corpora)
        if settings.voice not in (None, RECORDED):
            raise UsageError("Only the recordings' own voice can say their units. Leave the voice out.")
        self.language = settings.language or "und"
        self._heard: dict[Caption, Utterance | None] = {}
        self._training = captions = training_captions(corpora)
        given = [caption for caption in captions if given_units(caption)]
        if not (given or any(caption.audio for caption in captions)):
            raise SeesayError("The corpus has no recordings. Add an audio column, or choose another recipe.")
        # Units in a table have no times here, and only their own codebook hears other recordings alike.
        self._listens = not given or bool(settings.codebook)
        self._in_voice = set(
            choose_voice(captions, settings.speaker, SPEAKER_OPTION, one=True) if self._listens else []
        )

    def tokenize(self, captions: Sequence[Caption]) -> list[list[str]]:
        unwritten = [caption for caption in captions if not given_units(caption)]
        heard = dict(zip(unwritten, self._listen(unwritten), strict=True))
        return [given_units(c) or (own.labels if (own := heard[c]) else []) for c in captions]

    @cached_property
    def _codebook(self) -> Codebook | None:
        """The training recordings alone decide what the units are."""
        if self.settings.codebook:
            return Codebook.load(self.settings.codebook)
        if not self._listens:
            return None
        codebook, labelled = discover_units(_utterances(self._training), self.settings)
        self._remember(self._training, labelled)
        return codebook

    def _listen(self, captions: Sequence[Caption]) -> list[Utterance | None]:
        """Each caption's recording with its units. None is heard twice."""
        if self._codebook and (new := [c for c in captions if c.audio and c not in self._heard]):
            self._remember(new, label_units(_utterances(new), self._codebook))
        return [self._heard.get(caption) for caption in captions]

    def _remember(self, captions: Sequence[Caption], labelled: Sequence[Utterance]) -> None:
        found = {Utterance(one.recording, one.speaker): one for one in labelled}
        self._heard |= {c: found.get(Utterance(c.audio, c.speaker)) for c in captions if c.audio}

    def voice(self) -> str:
        return RECORDED

    def write_parts(self, folder: Path, examples: Examples) -> list[str]:
        paragraphs = []
        if self._codebook:
            self._codebook.save(folder / CODEBOOK)
            paragraphs.append(
                f"Its {len(self._codebook.centres)} units are clusters of layer {self._codebook.layer} of "
                f"{Path(self._codebook.speech_model).name}, which may hear best the languages it was trained on."
            )
        allowed = [caption for caption in examples.captions if caption in self._in_voice]
        utterances = list(filter(None, self._listen(allowed)))
        if not (utterances and self._codebook):
            if not (folder / FOLDER).is_dir():
                note("The model has no voice yet. Give it one with: seesay voice TABLE --model MODEL")
            return paragraphs
        info = build_voice(utterances, folder / FOLDER, self.settings.voice_minutes, self._codebook.stand_ins)
        return [*paragraphs, voice_notice(info)]
