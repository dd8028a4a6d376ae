"""`seesay voice`: giving a model the voice of someone's recordings: choosing them, and timing their sounds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from seesay.consent import (
    ALL_SPEAKERS,
    NO_SPEAKER,
    choose_voice,
    consenting,
    ids_of,
    may_share,
    note_made,
    settled_across,
)
from seesay.consent.uses import S
from seesay.corpus.corpus import Caption
from seesay.errors import SeesayError, UsageError, counted, first_few, note, warn
from seesay.files.atomic import atomic_folder, restore_backup, write_text
from seesay.files.roles import RoleMap, mapped
from seesay.files.text import read_text
from seesay.language.phones import strip_stress
from seesay.language.vocabulary import SPECIALS, are_units
from seesay.listening.alignment import NotAlignedError, learn_alignment
from seesay.listening.timed_labels import PhoneReader, transcribed_speech
from seesay.listening.units import CODEBOOK, Codebook, codebook_beside, label_units
from seesay.models.folder import BUNDLED, ModelFolder, open_model, write_info
from seesay.models.info import CARD_FILE
from seesay.models.narrator import narrator_of
from seesay.speech.recorded.voice import FOLDER, RecordedVoice, VoiceInfo
from seesay.speech.utterances import Utterance, Words, unbroken
from seesay.speech.voice_names import RECORDED
from seesay.training.voice.build import DEFAULT_MINUTES, MOST_MINUTES, NOTICE_OPENING, build_voice, voice_notice

_SMOOTH_MINUTES = 5  # a voice of less speech is choppy


def corpus_voice(
    captions: Sequence[Caption],
    phones_of: Callable[[Caption], Sequence[Sequence[str]]],
    folder: Path,
    speaker: str | None = None,
    minutes: float = DEFAULT_MINUTES,
) -> list[str]:
    """Give the model in `folder` the voice of its transcribed, recorded captions. Returns paragraphs for its card.

    Where no voice can be made, it says why, writes nothing and returns none.
    """
    recorded = [caption for caption in captions if caption.audio and (caption.text or caption.phones)]
    if not recorded or speaker == NO_SPEAKER:
        return []
    # A wrong name is the user's to mend. Several speakers and no choice among them only gives the warning below.
    can_choose = speaker or all(caption.consent is not None for caption in recorded)
    if can_choose and (agreeing := choose_voice(recorded, speaker, "--set speaker=", one=True)):
        recorded, speaker = agreeing, ALL_SPEAKERS
    try:
        chosen = _of_one_speaker(consenting(recorded, "voice", "The corpus"), speaker, "--set speaker=")
        said = [replace(Utterance.of(caption), said=_words(phones_of(caption))) for caption in chosen]
        _, timed = learn_alignment([utterance for utterance in said if utterance.said])
    except SeesayError as error:
        warn(f"The model does not get its speaker's voice. {error}")
        return []
    with atomic_folder(folder / FOLDER) as draft:
        info = build_voice(timed, draft, minutes)
    _report(info, "The model")
    return [voice_notice(info)]


def voice(
    sources: str | Path | Iterable[str | Path],
    model: str | Path,
    *,
    speaker: str | None = None,
    minutes: float = DEFAULT_MINUTES,
    overwrite: bool = False,
    map: RoleMap = None,
) -> None:
    """Build a voice from the speaker's training recordings, and make it the model's own."""
    if not 0 < minutes <= MOST_MINUTES:
        raise UsageError(f"--minutes must be above 0 and at most {MOST_MINUTES:g}.")
    paths = [Path(sources)] if isinstance(sources, str | Path) else [Path(source) for source in sources]
    folder = open_model(Path(model))
    if folder.path.resolve().is_relative_to(BUNDLED.resolve()):
        raise UsageError(f"A bundled model cannot be changed. Copy {folder.path} and name the copy.")
    restore_backup(folder.path / FOLDER)
    if (folder.path / FOLDER).exists() and not overwrite:
        raise SeesayError(f"{folder.path} has a recorded voice already. To replace it, add --overwrite.")
    in_units = folder.info.kind == "units"
    codebook = _codebook(paths, folder) if in_units else None
    inventory = folder.info.writing.inventory if folder.info.writing else None
    with mapped(map) as roles:
        given = settled_across([transcribed_speech(source, inventory, roles) for source in paths])
    found = [u for source, own in zip(paths, given, strict=True) for u in _for_voice(source, own)]
    found = _of_one_speaker(found, speaker, "--speaker ")
    utterances = _timed_units(found, codebook) if in_units else _timed_phones(found, folder)
    if in_units != all(are_units(utterance.labels) for utterance in utterances):
        wanted = "units" if in_units else "phones"
        raise SeesayError(
            f"{folder.path} is a model of {folder.info.kind}, so its voice needs {wanted} alone. "
            "Make them with seesay transcribe."
        )

    with atomic_folder(folder.path / FOLDER) as draft:
        info = build_voice(utterances, draft, minutes, codebook.stand_ins if codebook else None)
        _check_coverage(RecordedVoice.load(draft), folder)
        _tell_on_card(folder, info)  # first, so that the speech is never there unannounced
    if codebook:
        codebook.save(folder.path / CODEBOOK)
    added = (FOLDER, CODEBOOK) if codebook else (FOLDER,)
    files = folder.info.files and tuple(sorted({*folder.info.files, *added}))  # no list means every file
    # Training again must neither drop this voice for an earlier `none`, nor choose another speaker's.
    is_named = folder.info.speakers or speaker not in (None, ALL_SPEAKERS)
    changes = {
        "voice": RECORDED,
        "shareable": may_share(found, folder.info.shareable),
        "speakers": "named" if is_named else None,
        "files": files,
    }
    write_info(folder.path, folder.info.model_copy(update=changes))
    note_made("voice", folder.path, ids_of(utterances))
    _report(info, str(folder.path))


def _report(info: VoiceInfo, name: str) -> None:
    note(f"{name} now speaks with {info.minutes:.1f} minutes of a real person's speech. Its card says so.")
    if info.minutes < _SMOOTH_MINUTES:
        note(f"A voice of under {_SMOOTH_MINUTES} minutes is choppy. More recordings make it clearer.")


def _codebook(sources: Sequence[Path], model: ModelFolder) -> Codebook | None:
    paths = [path for path in (model.path / CODEBOOK, *map(codebook_beside, sources)) if path.is_file()]
    codebooks = [Codebook.load(path) for path in paths]
    for path, other in zip(paths, codebooks, strict=True):
        if not other.has_units_of(codebooks[0]):
            raise SeesayError(f"{path} has other units than {paths[0]}. Transcribe again with --codebook {paths[0]}")
    return codebooks[0] if codebooks else None


def _for_voice(source: Path, utterances: Sequence[Utterance]) -> list[Utterance]:
    """What may go into a voice: by its speakers' consent, and not marked dev or test."""
    found = [utterance for utterance in utterances if not utterance.held_out]
    if not found:
        raise SeesayError(f"{source} has only dev and test recordings, which go into no voice. Check the splits.")
    return consenting(found, "voice", source)


def _of_one_speaker(items: Sequence[S], speaker: str | None, option: str) -> list[S]:
    if not (chosen := choose_voice(items, speaker, option, one=True)):
        raise UsageError(f"{option}{speaker} leaves no recording for a voice. Name a speaker.")
    if names := list(dict.fromkeys(item.speaker for item in chosen if item.speaker)):
        note(f"The voice is that of {first_few(names)}.")
    return chosen


def _timed_units(utterances: Sequence[Utterance], codebook: Codebook | None) -> list[Utterance]:
    """A model with a codebook finds its units in any recordings."""
    timed = [utterance for utterance in utterances if utterance.sounds]
    untimed = [utterance for utterance in utterances if not utterance.sounds]
    if codebook and untimed:
        return timed + label_units(untimed, codebook)
    if not timed:
        raise SeesayError("The recordings have no timed units. Make them first, with seesay transcribe --units.")
    _name_skipped(untimed, "timed units")
    return timed


def _timed_phones(utterances: Sequence[Utterance], model: ModelFolder) -> list[Utterance]:
    """The utterances with their own times, or else aligned to their transcription."""
    utterances = _with_symbols(utterances, model)
    timed = [utterance for utterance in utterances if utterance.sounds]
    untimed = [utterance for utterance in utterances if utterance.said and not utterance.sounds]
    if not (timed or untimed):
        raise SeesayError(
            "The recordings have no transcription. Name its column or tier with --map caption=NAME or "
            "--map phones=NAME, or draft one with seesay transcribe."
        )
    _name_skipped([u for u in utterances if not (u.said or u.sounds)], "transcription")
    if not untimed:
        return timed
    try:  # the timed rows teach the aligner too, and keep their own times
        teachers = [replace(part, said=(tuple(part.labels),)) for u in timed for part in unbroken(u)]
        _, aligned = learn_alignment(untimed, teachers)
    except NotAlignedError as error:
        if not timed:
            raise
        warn(str(error))
        _name_skipped(untimed, "times")
        return timed
    return timed + aligned


def _with_symbols(utterances: Sequence[Utterance], model: ModelFolder) -> list[Utterance]:
    """With what each `said`, in the symbols that the model will ask its voice for."""
    writing, cells = model.info.writing, [u.phones for u in utterances if u.phones]
    spells = model.info.kind != "phones" and any(u.text for u in utterances)
    if cells and not (spells and writing):  # beside phones, text is often a translation
        reader = PhoneReader(cells, writing.inventory if writing else None)
        return [replace(u, said=reader.words(u.phones or "")) for u in utterances]
    narrator = narrator_of(model)
    if cells:
        note("Using the spelled captions, as the model does, and not the phones.")
    return [replace(u, said=_words(narrator.phones_of(u.text)), sounds=()) if u.text else u for u in utterances]


def _words(words: Sequence[Sequence[str]]) -> Words:
    return tuple(tuple(strip_stress(word)) for word in words if word)


def _name_skipped(utterances: Sequence[Utterance], lack: str) -> None:
    if names := [utterance.name for utterance in utterances]:
        warn(f"Skipped {counted(len(names), 'recording')} with no {lack}: {first_few(names)}.")


def _check_coverage(voice: RecordedVoice, model: ModelFolder) -> None:
    if model.info.kind not in ("phones", "units"):
        return
    pieces = model.info.vocabulary[len(SPECIALS) :]
    needed = sorted({label for piece in pieces for label in piece.split()} - {"|"})
    missing = voice.missing(needed)
    if 2 * len(missing) > len(needed):
        raise SeesayError(
            f"The recordings lack most of the model's sounds ({first_few(missing)}); they have "
            f"{first_few(voice.info.labels)}. Label them as the model's training captions were."
        )
    if missing:
        instead = "leave these out" if model.info.kind == "units" else "say the nearest sounds that it has"
        warn(f"The recordings have no {' '.join(missing)}. The voice will {instead}.")


def _tell_on_card(model: ModelFolder, info: VoiceInfo) -> None:
    card = model.path / CARD_FILE
    text = read_text(card) if card.is_file() else f"# {model.path.name}"
    text = text.replace(f"Voice: `{model.info.voice}`", f"Voice: `{RECORDED}`")
    title, *rest = [part for part in text.strip().split("\n\n") if not part.startswith(NOTICE_OPENING)] or [""]
    write_text(card, "\n\n".join([title, voice_notice(info), *rest]) + "\n")
