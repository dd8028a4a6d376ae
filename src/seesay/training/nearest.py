"""Recipe `nearest`: a model that answers with its corpus's own descriptions and recordings. It needs no PyTorch."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Literal

import numpy as np

from seesay.consent import choose_voice, ids_of, mark
from seesay.corpus.corpus import Caption, Corpus, Picture
from seesay.errors import MissingExtraError, SeesayError, UsageError, counted, first_few, note, warn
from seesay.files.atomic import atomic_folder
from seesay.files.audio import Audio, AudioError, read_audio
from seesay.files.locks import sole_writer
from seesay.files.progress import track
from seesay.language.identify import is_english
from seesay.language.vocabulary import SPECIALS
from seesay.model.english import TERMS
from seesay.model.info import ModelInfo
from seesay.model.learnt import Said
from seesay.model.overrides import checked
from seesay.model.stored import RECORDINGS, Stored, recording_path, save_descriptions
from seesay.model.viewer import Viewer
from seesay.search.settings import SearchSettings
from seesay.speech.language_files import write_language_files
from seesay.speech.voice_names import RECORDED
from seesay.speech.voices import default_voice
from seesay.training.card import Card
from seesay.training.english_captions import english_captions
from seesay.training.model_writer import Trained, complete, count_sources, learnt_kinds
from seesay.training.nearest_trial import text_measure, try_nearest
from seesay.training.neighbours import Item, fit_chooser
from seesay.training.request import Request
from seesay.training.retraining import keep_voice, standing_corrections, with_repeated_words
from seesay.training.selection import (
    Selection,
    all_captions,
    choose_pictures,
    refuse_heavy_loss,
    training_captions,
    warn_of_unreadable,
)
from seesay.training.settings import SPEAKER_OPTION, SharedSettings
from seesay.training.transcription import Transcription, given_units, transcription_of
from seesay.vision.cache import cached_features
from seesay.vision.settings import DEFAULT_ENCODER, encoder_settings

_MOST_CAPTIONS = 12_000  # every one is compared with every other
_QUIET = 0.05  # of a recording's peak
_SUMMARY = "It answers with the stored description that fits a picture best, and never makes up a sentence."


class NearestSettings(SharedSettings):
    start: Literal["en", "none"] = "en"  # none: compare pictures without `en`'s presence head
    unit: Literal["words", "chars", "phones"] | None = None


@dataclass(frozen=True)
class _Entry:
    caption: Caption
    item: Item


def train_nearest(request: Request, corpora: list[Corpus]) -> Trained:
    settings = checked(NearestSettings, request.settings)
    encoder = encoder_settings(request.encoder or DEFAULT_ENCODER, precision=settings.precision)
    if encoder.name != DEFAULT_ENCODER:
        raise UsageError("The recipe nearest compares pictures by SigLIP. Leave out --encoder.")
    selection = choose_pictures(corpora, use_all=True, most=settings.pictures)
    corpora, pictures = selection.corpora, selection.pictures
    training = training_captions(corpora)
    if len(training) > _MOST_CAPTIONS:
        raise UsageError(f"The recipe nearest holds at most {_MOST_CAPTIONS:,} descriptions. Add --set pictures=N.")
    transcription = _transcription(corpora, settings)
    in_voice = choose_voice(training, settings.speaker, SPEAKER_OPTION)

    with sole_writer(request.out):
        features = cached_features([picture.path for picture in pictures], encoder)
        warn_of_unreadable(features.failed)
        pooled = features.pooled()
        entries = _entries(selection, transcription, _lengths(in_voice), set(features.failed))
        dev = [entry.item for entry in entries if pictures[entry.item.picture].split == "dev"]
        entries = [entry for entry in entries if pictures[entry.item.picture].split == "train"]
        items = [entry.item for entry in entries]
        _refuse_too_little(request, corpora, items, in_voice)

        viewer = Viewer.bundled(with_english=settings.start == "en")
        kind = transcription.kind if transcription else "phones"
        measure = text_measure(items, kind)
        learnt, verdict = try_nearest(pooled, viewer, measure, selection.keys, items, dev)
        answers = [entry for entry in entries if entry.item.is_answer]
        language = transcription.language if transcription else settings.language or "und"
        only_plays = all(entry.item.seconds for entry in answers) and not is_english(language)
        voice = RECORDED if request.keep_voice or only_plays else default_voice(language)
        info = ModelInfo(
            recipe="nearest",
            answerer="nearest",
            kind=kind,
            language=language,
            writing=transcription.writing if transcription else None,
            voice=settings.voice or voice,
            encoder=encoder,
            search=SearchSettings(),
            picture_kinds=learnt_kinds(pooled[sorted({item.picture for item in items})]),
            graphs={},
            vocabulary=SPECIALS,
        )
        sources = count_sources(selection.corpus_names, [item.picture for item in items])
        card = Card(_SUMMARY, sources, _remarks(answers, viewer.has_english))
        with atomic_folder(request.out) as draft:
            english = partial(english_captions, features) if viewer.has_english else None
            chooser = fit_chooser(pooled, viewer, items, measure, english)
            chooser.save(draft)
            learnt.save(draft)
            _store(draft, answers, pictures, chooser.owners)
            if transcription:
                with suppress(MissingExtraError):  # then it has no IPA, and says so if it must pronounce
                    spelled = transcription.spelled([entry.caption for entry in answers])
                    write_language_files(draft, kind, language, spelled, info.writing)
            if request.keep_voice:
                card.remarks += keep_voice(request, draft)
            complete(draft, request, corpora, info, card, verdict)
    for remark in card.remarks:
        note(remark.replace("**", ""))
    return Trained(request.out, "nearest", verdict)


def _transcription(corpora: Sequence[Corpus], settings: NearestSettings) -> Transcription | None:
    captions = all_captions(corpora)
    phoned = sum(bool(c.phones) and not given_units(c) for c in captions)
    written = sum(bool(caption.text) for caption in captions)
    if not (phoned or written):
        return None
    kind = settings.unit or ("phones" if phoned >= written else None)
    return transcription_of(corpora, kind, settings.language, settings.inventory)


def _sound(caption: Caption) -> Audio:
    assert caption.audio is not None
    audio = read_audio(caption.audio.path, None, caption.audio.start, caption.audio.end)
    if audio.silent:
        raise AudioError(f"{caption.audio.path} is silent. Check the recording.")
    return audio


def _spoken_seconds(audio: Audio) -> float:
    loud = np.flatnonzero(np.abs(audio.samples) >= _QUIET * np.abs(audio.samples).max())
    return float(loud[-1] - loud[0] + 1) / audio.rate


def _lengths(captions: Sequence[Caption]) -> dict[Caption, float]:
    """The seconds of each recording that can be played, without the silence at its ends."""
    lengths = {}
    for caption in track(captions, "Checking the recordings"):
        try:
            lengths[caption] = _spoken_seconds(_sound(caption))
        except AudioError as error:
            warn(f"Skipped: {error}")
    return lengths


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

    entries, numbers = [], count()
    is_spelled = transcription and transcription.kind != "phones"
    for row, caption, pieces in usable:
        is_answer = rank(caption) == best[selection.keys[row]]
        number = next(numbers) if is_answer and caption in lengths else None
        text = caption.text if pieces and is_spelled else None
        said = Said(pieces=pieces, text=text, recording=number)
        entries.append(_Entry(caption, Item(row, said, lengths.get(caption), is_answer)))
    return entries


def _refuse_too_little(
    request: Request, corpora: Sequence[Corpus], items: Sequence[Item], in_voice: Sequence[Caption]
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


def _store(folder: Path, answers: Sequence[_Entry], pictures: Sequence[Picture], owners: np.ndarray) -> None:
    import soundfile

    descriptions = []
    for entry, owner in zip(track(answers, "Storing the descriptions"), owners.tolist(), strict=True):
        said = entry.item.said
        descriptions.append(Stored(source=pictures[entry.item.picture].id, picture=owner, **said.model_dump()))
        if said.recording is not None:
            audio, stream = _sound(entry.caption), io.BytesIO()
            soundfile.write(stream, audio.samples.clip(-1, 1), audio.rate, "PCM_16", format="FLAC")
            (folder / RECORDINGS).mkdir(exist_ok=True)
            recording_path(folder, said.recording).write_bytes(stream.getvalue())
    mark(folder / RECORDINGS, ids_of(entry.caption for entry in answers if entry.item.said.recording is not None))
    save_descriptions(folder, descriptions)


def _remarks(answers: Sequence[_Entry], uses_english: bool) -> list[str]:
    seconds = [entry.item.seconds for entry in answers if entry.item.seconds]
    holds = f"It holds {counted(len(answers), 'description')} as they were given, and the names of their pictures."
    if seconds:
        holds = (
            f"**This model holds real people's recordings:** {len(seconds):,} of them, {sum(seconds) / 60:.1f} minutes "
            f"of speech, which anyone can play (`{RECORDINGS}/`). Share it only with their agreement. {holds}"
        )
    return [holds, TERMS] if uses_english else [holds]
