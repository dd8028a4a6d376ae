"""Recipe `nearest`: which of a corpus's descriptions and recordings a model stores. It needs no PyTorch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from seesay.consent import choose_voice
from seesay.corpus.corpus import Caption, Corpus, Picture
from seesay.errors import MissingExtraError, SeesayError, UsageError, counted, first_few, note, warn
from seesay.files.locks import sole_writer
from seesay.language.identify import is_english
from seesay.language.vocabulary import SPECIALS
from seesay.models.english import TERMS, english_captions
from seesay.models.gallery import PictureEmbedder
from seesay.models.info import ModelInfo, SureFrom
from seesay.models.nearest import (
    StoredDescription,
    TrainingDescription,
    are_labels,
    are_sentences,
    fit_ranker,
    save_descriptions,
)
from seesay.models.validation import Measure, TrainingPictures, Transcript, Trial, Verdict, weigh
from seesay.overrides import checked
from seesay.search.settings import SearchSettings
from seesay.speech.language_files import write_language_files
from seesay.speech.recorded.voice import FOLDER as VOICE_FOLDER
from seesay.speech.voice_names import RECORDED
from seesay.speech.voices import default_voice
from seesay.training.card import Card
from seesay.training.recipes.base import SPEAKER_OPTION, Job, Recipe, SharedSettings, Writer, count_sources
from seesay.training.request import Request
from seesay.training.retraining import standing_corrections, with_repeated_words
from seesay.training.selection import (
    Selection,
    all_captions,
    choose_pictures,
    refuse_heavy_loss,
    training_captions,
    warn_of_unreadable,
)
from seesay.training.stored import playable, recordings_notice, store_recordings
from seesay.training.transcription import Transcription, given_units, transcription_of
from seesay.training.voice.add import corpus_voice
from seesay.vision.cache import FeatureSet, cached_features
from seesay.vision.settings import DEFAULT_ENCODER, EncoderSettings, encoder_settings

_MOST_CAPTIONS = 12_000  # every one is compared with every other
_SAME_THING = 0.6  # the overlap with a dictionary's picture from which its word is sure
_NAMES = "its descriptions are names of things, so one that is held out has no match among the others"
_UNWRITTEN = "its recordings are not transcribed"


class NearestSettings(SharedSettings):
    start: Literal["en", "none"] = "en"  # none: compare pictures without `en`'s presence head
    unit: Literal["words", "chars", "phones"] | None = None


@dataclass(frozen=True)
class _Entry:
    caption: Caption
    heard: Caption | None  # the one whose recording it is played in
    item: TrainingDescription


class NearestRecipe(Recipe[NearestSettings]):
    name = "nearest"
    summary = "It answers with the stored description that fits a picture best, and never makes up a sentence."

    def __init__(self, settings: NearestSettings, corpora: Sequence[Corpus]) -> None:
        super().__init__(settings, corpora)
        training = training_captions(corpora)
        if len(training) > _MOST_CAPTIONS:
            raise UsageError(f"The recipe nearest holds at most {_MOST_CAPTIONS:,} descriptions. Add --set pictures=N.")
        self._transcription = found = _transcription(corpora, settings)
        self._in_voice = choose_voice(training, settings.speaker, SPEAKER_OPTION)
        self.kind, self.language = "phones", settings.language or "und"
        if found:
            self.kind, self.language, self.writing = found.kind, found.language, found.writing

    @classmethod
    def prepare(cls, request: Request, corpora: Sequence[Corpus]) -> tuple[NearestSettings, EncoderSettings, Selection]:
        settings = checked(NearestSettings, request.settings)
        encoder = encoder_settings(request.encoder or DEFAULT_ENCODER, precision=settings.precision)
        if encoder.name != DEFAULT_ENCODER:
            raise UsageError("The recipe nearest compares pictures by SigLIP. Leave out --encoder.")
        return settings, encoder, choose_pictures(corpora, use_all=True, most=settings.pictures)

    @contextmanager
    def fitted(self, job: Job) -> Iterator[Writer]:
        with sole_writer(job.request.out):
            features = cached_features([picture.path for picture in job.selection.pictures], job.encoder)
            warn_of_unreadable(features.failed)
            entries = _entries(job.selection, self._transcription, playable(self._in_voice), set(features.failed))
            yield partial(self._write, job, features, entries)

    def _write(self, job: Job, features: FeatureSet, entries: list[_Entry], draft: Path) -> tuple[ModelInfo, Card]:
        selection, pictures, pooled = job.selection, job.selection.pictures, features.pooled()
        dev = [entry.item for entry in entries if pictures[entry.item.picture].split == "dev"]
        entries = [entry for entry in entries if pictures[entry.item.picture].split == "train"]
        items, answers = [entry.item for entry in entries], [entry for entry in entries if entry.item.is_answer]
        _refuse_too_little(job.request, self.corpora, items, self._in_voice)

        embedder = PictureEmbedder.bundled(with_english=self.settings.start == "en")
        measure = text_measure(items, self.kind)
        learnt, verdict = try_nearest(pooled, embedder, measure, selection, items, dev)
        english = partial(english_captions, features) if embedder.has_english else None
        ranker = fit_ranker(pooled, embedder, items, measure, english)
        ranker.save(draft)
        learnt.save(draft)
        remarks = _store(draft, answers, pictures, ranker.owners) + [TERMS] * embedder.has_english
        if self._transcription:
            with suppress(MissingExtraError):  # then it has no IPA, and says so if it must pronounce
                spelled = self._transcription.spelled([entry.caption for entry in answers])
                write_language_files(draft, self.kind, self.language, spelled, self.writing)
        for remark in remarks:
            note(remark.replace("**", ""))

        rows = [item.picture for item in items]
        card = Card(self.summary, count_sources(selection.corpus_names, rows), remarks, verdict=verdict)
        sure_from = SureFrom(familiarity=verdict.sure_from) if verdict else SureFrom()
        if measure is None:
            card.unscored = _NAMES if _written(items) else _UNWRITTEN
            if _written(items) or not are_sentences([item.seconds for item in items]):
                sure_from = SureFrom(overlap=_SAME_THING)
        info = self.model_info(
            job,
            pooled[sorted(set(rows))],
            answerer="nearest",
            voice=self.settings.voice or self._voice(job.request, answers, draft, card),
            search=SearchSettings(),
            sure_from=sure_from,
            graphs={},
            vocabulary=SPECIALS,
        )
        return info, card

    def _voice(self, request: Request, answers: Sequence[_Entry], draft: Path, card: Card) -> str:
        """The voice of the answers that have no recording. If need be, it is built from the recordings."""
        if request.keep_voice:
            return RECORDED
        unheard = sum(entry.heard is None for entry in answers)
        if is_english(self.language) or not self._in_voice:
            return default_voice(self.language)
        if unheard and self._transcription:
            card.remarks += corpus_voice(self._in_voice, self._transcription.phones, draft, self.settings.speaker)
        if not unheard or (draft / VOICE_FOLDER).is_dir():
            return RECORDED
        voice = default_voice(self.language)
        warn(f"The synthetic voice {voice} will say {counted(unheard, 'description')} that nobody has recorded.")
        return voice


def _transcription(corpora: Sequence[Corpus], settings: NearestSettings) -> Transcription | None:
    captions = all_captions(corpora)
    phoned = sum(bool(c.phones) and not given_units(c) for c in captions)
    written = sum(bool(caption.text) for caption in captions)
    if not (phoned or written):
        return None
    kind = settings.unit or ("phones" if phoned >= written else None)
    return transcription_of(corpora, kind, settings.language, settings.inventory)


def _entries(
    selection: Selection,
    transcription: Transcription | None,
    lengths: dict[Caption, float],
    failed: set[int],
) -> list[_Entry]:
    """Each usable description. Those of a picture that are not its answers only vote."""
    usable, lost = [], []
    repeated = with_repeated_words(all_captions(selection.corpora), transcription) if transcription else {}
    lengths = {repeated.get(caption, caption): seconds for caption, seconds in lengths.items()}
    for row, picture in enumerate(selection.pictures):
        for given in () if row in failed else picture.captions:
            caption = repeated.get(given, given)
            pieces = transcription.pieces(caption) if transcription else []
            if pieces or caption in lengths:
                usable.append((row, caption, pieces))
            elif caption.text or caption.phones:
                lost.append(picture.id)
    if lost and transcription:
        warn(f"Left out {counted(len(lost), 'caption')} with no {transcription.kind}, of {first_few(lost)}.")

    standing = set(map(id, standing_corrections([(selection.keys[row], one) for row, one, _ in usable])))

    def rank(caption: Caption) -> tuple[bool, bool]:
        """A picture answers with its corrections, or else with its recordings."""
        return id(caption) in standing, caption in lengths

    best: dict[str, tuple[bool, bool]] = {}
    for row, caption, _ in usable:
        key = selection.keys[row]
        best[key] = max(rank(caption), best.get(key, (False, False)))

    def words(pieces: list[list[str]]) -> tuple[str, ...]:
        tokens = (token for piece in pieces for token in piece)
        return tuple(map(writing.spelling.folded, tokens) if writing and is_spelled else tokens)

    is_spelled = transcription and transcription.kind != "phones"
    writing = transcription.writing if transcription else None
    # A description that was only written is played in any recording of the same words.
    recorded = {words(pieces): caption for _, caption, pieces in reversed(usable) if pieces and caption in lengths}
    entries: list[_Entry] = []
    numbers: dict[Caption, int] = {}
    for row, caption, pieces in usable:
        is_answer = rank(caption) == best[selection.keys[row]]
        heard = caption if caption in lengths else recorded.get(words(pieces))
        number = numbers.setdefault(heard, len(numbers)) if is_answer and heard else None
        text = caption.text if pieces and is_spelled else None
        said = Transcript(pieces=pieces, text=text, recording=number)
        entries.append(
            _Entry(caption, heard, TrainingDescription(row, said, lengths[heard] if heard else None, is_answer))
        )
    return entries


def _refuse_too_little(
    request: Request, corpora: Sequence[Corpus], items: Sequence[TrainingDescription], in_voice: Sequence[Caption]
) -> None:
    if not items:
        raise SeesayError(
            "No picture has a written description, or a recording that the model may hold. "
            "`seesay check` shows what was read."
        )
    # Leaving out another speaker's recordings was asked for.
    allowed = set(in_voice)
    unwanted = sum(not (c.text or c.phones or c in allowed) for c in training_captions(corpora))
    if not request.allow_loss:
        refuse_heavy_loss(corpora, len(items), "Mend the files named above.", unwanted)


def _store(folder: Path, answers: Sequence[_Entry], pictures: Sequence[Picture], owners: np.ndarray) -> list[str]:
    """Returns paragraphs for the card."""
    descriptions = [
        StoredDescription(source=pictures[entry.item.picture].id, picture=owner, **entry.item.said.model_dump())
        for entry, owner in zip(answers, owners.tolist(), strict=True)
    ]
    save_descriptions(folder, descriptions)
    lengths = {entry.heard: entry.item.seconds or 0 for entry in answers if entry.heard}  # in their numbers' order
    store_recordings(folder, list(lengths))
    holds = f"It holds {counted(len(answers), 'description')} as they were given, and the names of their pictures."
    return [*recordings_notice(lengths.values()), holds]


def text_measure(items: Sequence[TrainingDescription], kind: str) -> Measure | None:
    """What the descriptions' texts are compared by. None for names of things: no two are alike."""
    groups = list(_written(items).values())
    texts = [said.text or " ".join(said.tokens) for group in groups for said in group]
    if not texts or are_labels(texts, kind == "phones"):
        return None
    return Measure.of(kind, groups)


def try_nearest(
    pooled: np.ndarray,
    embedder: PictureEmbedder,
    measure: Measure | None,
    selection: Selection,
    items: Sequence[TrainingDescription],
    dev: Sequence[TrainingDescription],
) -> tuple[TrainingPictures, Verdict | None]:
    """Try it on the dev split, or else on each fold in turn."""
    key_of = {item.picture: selection.keys[item.picture] for item in items}
    pictures = sorted(set(key_of.values()))
    if measure is None:
        return TrainingPictures(pictures=pictures), None
    cross_validated = not _written(dev)
    references = _written(items if cross_validated else dev)
    trials: dict[int, Trial] = {}
    for fold in map(set, selection.folds(key_of) if cross_validated else [list(references)]):
        kept = [item for item in items if item.picture not in fold]
        tried = sorted(fold & references.keys())
        if not (tried and _written(kept)):
            continue
        answers = [item.said for item in kept if item.is_answer]
        ranker = fit_ranker(pooled, embedder, kept, measure)
        chosen, familiar = ranker.ranking(pooled[tried])[:, 0], ranker.gallery.familiarity(pooled[tried])
        best_fixed = measure.best_fixed(list(_written(kept).values()))
        for row, best, familiarity in zip(tried, chosen, familiar.tolist(), strict=True):
            if answers[best].tokens:  # a recording alone cannot be scored
                trials[row] = Trial(answers[best], best_fixed, references[row], familiarity)

    held_out = list(trials) if cross_validated else []
    learnt = TrainingPictures(
        pictures=pictures,
        said={key_of[row]: trials[row].said for row in held_out},
        fixed={key_of[row]: trials[row].fixed for row in held_out},
    )
    return learnt, weigh(measure, list(trials.values()), cross_validated)


def _written(items: Sequence[TrainingDescription]) -> dict[int, list[Transcript]]:
    groups: dict[int, list[Transcript]] = {}
    for item in items:
        if item.said.tokens:
            groups.setdefault(item.picture, []).append(item.said)
    return groups
