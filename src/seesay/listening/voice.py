"""`seesay voice`: giving a model the voice of someone's recordings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from seesay.errors import SeesayError, UsageError, first_few, note, warn
from seesay.files.atomic import atomic_folder, put_back, write_text
from seesay.files.audio import AUDIO_SUFFIXES
from seesay.files.text import read_text
from seesay.language.vocabulary import SPECIALS, are_units
from seesay.listening.discovery import label_units
from seesay.listening.sources import find_utterances
from seesay.listening.timed_labels import read_timed_labels
from seesay.listening.transcribe import codebook_beside
from seesay.listening.units import CODEBOOK, Codebook
from seesay.model.folder import BUNDLED, ModelFolder, open_model, write_info
from seesay.speech.recorded.build import DEFAULT_MINUTES, MOST_MINUTES, NOTICE_OPENING, build_voice, voice_notice
from seesay.speech.recorded.voice import FOLDER, RecordedVoice, VoiceInfo
from seesay.speech.utterances import Utterance, speaker_filter
from seesay.speech.voice_names import RECORDED

_CARD = "README.md"


def add_voice(
    sources: Sequence[Path],
    folder: Path,
    speaker: str | None = None,
    minutes: float = DEFAULT_MINUTES,
    overwrite: bool = False,
) -> VoiceInfo:
    """Build a voice from the speaker's training recordings, and make it the model's own."""
    if not 0 < minutes <= MOST_MINUTES:
        raise UsageError(f"--minutes must be above 0 and at most {MOST_MINUTES:g}.")
    model = open_model(folder)
    if model.path.is_relative_to(BUNDLED):
        raise UsageError(f"A bundled model cannot be changed. Copy {model.path} and name the copy.")
    put_back(model.path / FOLDER)
    if (model.path / FOLDER).exists() and not overwrite:
        raise SeesayError(f"{model.path} has a recorded voice already. To replace it, add --overwrite.")
    codebook = _codebook(sources, model) if model.info.kind == "units" else None
    utterances = _utterances(sources, codebook, speaker)
    if (model.info.kind == "units") != all(are_units(utterance.labels) for utterance in utterances):
        wanted = "units" if model.info.kind == "units" else "phones"
        raise SeesayError(
            f"{model.path} is a model of {model.info.kind}, so its voice needs timed {wanted} alone. "
            "Make them with seesay transcribe."
        )

    with atomic_folder(model.path / FOLDER) as draft:
        info = build_voice(utterances, draft, minutes, codebook.stand_ins if codebook else None)
        _check_coverage(RecordedVoice.load(draft), model)
        _tell_on_card(model, info)  # first, so that the speech is never there unannounced
    if codebook:
        codebook.save(model.path / CODEBOOK)
    write_info(model.path, model.info.model_copy(update={"voice": RECORDED}))
    note(f"{model.path} now speaks with {info.minutes:.1f} minutes of a real person's speech. Its card says so.")
    return info


def _codebook(sources: Sequence[Path], model: ModelFolder) -> Codebook | None:
    paths = [path for path in (model.path / CODEBOOK, *map(codebook_beside, sources)) if path.is_file()]
    codebooks = [Codebook.load(path) for path in paths]
    for path, other in zip(paths, codebooks, strict=True):
        if not np.array_equal(other.centres, codebooks[0].centres):
            raise SeesayError(f"{path} has other units than {paths[0]}. Transcribe again with --codebook {paths[0]}")
    return codebooks[0] if codebooks else None


def _utterances(sources: Sequence[Path], codebook: Codebook | None, speaker: str | None) -> list[Utterance]:
    """The chosen speaker's timed speech. A model with a codebook finds its units in any recordings."""
    found: list[Utterance] = []
    for source in sources:
        timed = None if source.suffix.lower() in AUDIO_SUFFIXES else read_timed_labels(source)
        if timed is None and codebook is None:
            raise SeesayError(f"{source} has no timed phones or units. Make them first, with seesay transcribe.")
        if timed == []:
            raise SeesayError(
                f"No row of {source} has a recording and one time for each phone. Correct in Praat or ELAN."
            )
        found += find_utterances([source]) if timed is None else timed
    found = [utterance for utterance in found if not utterance.held_out]
    if not found:
        raise SeesayError(
            "There are no training recordings to build a voice from. Dev and test ones are not used. Check the splits."
        )
    may_use = speaker_filter((utterance.speaker for utterance in found), speaker, "--speaker ")
    timed = [utterance for utterance in found if may_use(utterance.speaker) and utterance.sounds]
    untimed = [utterance for utterance in found if may_use(utterance.speaker) and not utterance.sounds]
    return timed + label_units(untimed, codebook) if codebook and untimed else timed


def _check_coverage(voice: RecordedVoice, model: ModelFolder) -> None:
    if model.info.kind not in ("phones", "units"):
        return
    needed = sorted({label for piece in model.info.vocabulary[len(SPECIALS) :] for label in piece.split()})
    missing = voice.missing(needed)
    if 2 * len(missing) > len(needed):
        raise SeesayError(
            f"The recordings lack most of the model's sounds ({first_few(missing)}); they have "
            f"{first_few(voice.info.labels)}. Label them as the model's training captions were."
        )
    if missing:
        warn(f"The recordings have no {' '.join(missing)}. The voice will leave these out.")


def _tell_on_card(model: ModelFolder, info: VoiceInfo) -> None:
    card = model.path / _CARD
    text = read_text(card) if card.is_file() else f"# {model.path.name}"
    text = text.replace(f"Voice: `{model.info.voice}`", f"Voice: `{RECORDED}`")
    title, *rest = [part for part in text.strip().split("\n\n") if not part.startswith(NOTICE_OPENING)] or [""]
    write_text(card, "\n\n".join([title, voice_notice(info), *rest]) + "\n")
