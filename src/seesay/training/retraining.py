"""What a model that is trained again keeps of the one that it replaces: terms, language, units, voice and answers."""

import hashlib
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from seesay.captioner.corrections import answer_checksum
from seesay.consent import NO_SPEAKER, allows, may_share
from seesay.corpus.corpus import Caption, Corpus
from seesay.errors import SeesayError, UsageError, note
from seesay.files.cache import cache_folder
from seesay.files.tables import write_table
from seesay.listening.units import CODEBOOK, Codebook
from seesay.models.folder import ModelFolder, holds_speech, read_model
from seesay.models.info import INFO_FILE
from seesay.models.validation import TrainingPictures
from seesay.speech.recorded.voice import FOLDER as VOICE_FOLDER
from seesay.speech.voice_names import RECORDED
from seesay.speech.voices import default_voice
from seesay.training.card import stated_terms, voice_paragraphs
from seesay.training.request import Request
from seesay.training.selection import all_captions
from seesay.training.transcription import Transcription, given_units

_RECOGNISED = ("en", "cmn", "und")  # the languages that are told from the captions


def earlier_model(request: Request) -> ModelFolder | None:
    return read_model(request.out) if (request.out / INFO_FILE).is_file() else None


def carried_over(request: Request, captions: Sequence[Caption]) -> Request:
    """The request, with the earlier model's choices where it makes none of its own."""
    earlier = earlier_model(request)
    if earlier is None:
        return request
    kept = _earlier_settings(request, earlier, captions)
    terms = request.terms or stated_terms(earlier.path)
    names = kept.keys() - request.settings.keys()
    if terms != request.terms:
        names.add("terms")
    if names:
        note(f"Keeping the {', '.join(sorted(names))} of the model in {request.out}.")
    request = replace(request, settings=kept | request.settings, terms=terms)
    request = replace(request, keep_voice=_can_keep_voice(request, earlier, captions))
    several = len({caption.speaker for caption in captions if caption.audio}) > 1
    is_asked = "speaker" in request.settings or (request.keep_voice and request.recipe != "nearest")
    if earlier.info.speakers == "named" and several and not is_asked:
        raise UsageError(
            f"The model in {request.out} holds the speech of speakers whom you named, and it keeps no names. "
            "Name them again: --set speaker=NAME (or all, or none)."
        )
    return request


def _earlier_settings(request: Request, earlier: ModelFolder, captions: Sequence[Caption]) -> dict[str, str]:
    info, kept = earlier.info, {}
    is_units, was_units = request.recipe == "units", info.kind == "units"
    if info.voice not in (RECORDED, default_voice(info.language)) and not is_units:
        kept["voice"] = info.voice
    if info.speakers == "none":
        kept["speaker"] = NO_SPEAKER
    if is_units == was_units:
        if info.language not in _RECOGNISED:
            kept["language"] = info.language
        if info.writing and info.writing.inventory:
            kept["inventory"] = str(_as_file(info.writing.inventory))
    # Corrections name the earlier model's units, so the recordings must be heard in those too.
    corrects_units = any(given_units(caption) for caption in captions if caption.corrected)
    if is_units and corrects_units and (earlier.path / CODEBOOK).is_file():
        kept["codebook"] = str(earlier.path / CODEBOOK)
    return kept


def _as_file(inventory: Mapping[str, str]) -> Path:
    rows = list(inventory.items())
    folder = cache_folder("inventories", hashlib.sha256(repr(rows).encode()).hexdigest()[:12])
    write_table(folder / "inventory.tsv", ["letter", "ipa"], rows)
    return folder / "inventory.tsv"


def refuse_corrections_alone(request: Request, corpora: Sequence[Corpus]) -> None:
    """Corrections add to a model's corpus. Without that, most of what it learnt would be lost."""
    pictures = [picture for corpus in corpora for picture in corpus.pictures]
    earlier = earlier_model(request)
    if request.allow_loss or not earlier or not all(c.corrected for c in all_captions(corpora)):
        return
    if 2 * len(pictures) < (before := len(TrainingPictures.load(earlier.path).pictures)):
        raise SeesayError(
            f"The model in {request.out} learnt from {before:,} pictures, and these corrections have "
            f"{len(pictures):,}. Name its corpus too, or add --allow-loss."
        )


def standing_corrections(captions: Sequence[tuple[str, Caption]]) -> list[Caption]:
    """Of captions with their picture's key, the corrections that no later "wrong" has overturned."""
    rejected: dict[str, float] = {}
    for key, caption in captions:
        if caption.verdict and caption.verdict.word == "wrong":
            rejected[key] = max(rejected.get(key, 0), _recorded(caption))
    return [caption for key, caption in captions if caption.corrected and _recorded(caption) >= rejected.get(key, 0)]


def _recorded(caption: Caption) -> float:
    try:
        return datetime.fromisoformat(caption.verdict.recorded if caption.verdict else "").timestamp()
    except ValueError:
        return 0


def with_repeated_words(captions: Sequence[Caption], transcription: Transcription) -> dict[Caption, Caption]:
    """For each untranscribed take that repeats a right answer: the same, with that answer's words."""
    written = [caption for caption in captions if caption.text or caption.phones]
    takes = {c: c.verdict.repeats for c in set(captions) - set(written) if c.verdict and c.verdict.repeats}
    answers = {answer_checksum(transcription.pieces(caption)): caption for caption in written} if takes else {}
    return {
        take: replace(take, text=answer.text, phones=answer.phones)
        for take, checksum in takes.items()
        if (answer := answers.get(checksum))
    }


def _chooses_voice(request: Request) -> bool:
    return request.settings.get("voice", RECORDED) != RECORDED or request.settings.get("speaker") == NO_SPEAKER


def _can_keep_voice(request: Request, earlier: ModelFolder, captions: Sequence[Caption]) -> bool:
    """Whether the earlier recorded voice says the new model's tokens, and nothing speaks against keeping it."""
    if not (earlier.path / VOICE_FOLDER).is_dir() or earlier.info.recipe != request.recipe:
        return False
    if "speaker" in request.settings or _chooses_voice(request):
        return False
    # A voice does not say whose it is, so anybody's refusal may be its speaker's.
    if not earlier.allows("voice", alone=True) or not all(allows(caption, "voice") for caption in captions):
        return False
    # Likewise a refusal to share, unless neither model is for sharing.
    stays_private = earlier.info.shareable is False and not request.shareable
    if may_share(captions, earlier.info.shareable) is False and not stays_private:
        return False
    if request.recipe != "units":
        return True
    own, new = earlier.path / CODEBOOK, request.settings.get("codebook")
    if new is None:  # then the units are found anew, unless the captions are written in them
        return all(map(given_units, captions))
    return own.is_file() and Codebook.load(own).has_units_of(Codebook.load(Path(new)))


def keep_voice(request: Request, folder: Path) -> list[str]:
    """Copy the earlier voice into the new model's folder. Returns paragraphs for its card."""
    shutil.copytree(request.out / VOICE_FOLDER, folder / VOICE_FOLDER)
    if (request.out / CODEBOOK).is_file():
        shutil.copy(request.out / CODEBOOK, folder)
    note("The model keeps its recorded voice. To build that again from this corpus, add --set speaker=NAME or all.")
    return voice_paragraphs(request.out)


def refuse_losing_voice(request: Request) -> None:
    """Call this when the new model will hold nobody's speech."""
    asked = request.allow_loss or _chooses_voice(request)
    if holds_speech(request.out) and not asked and read_model(request.out).allows("voice"):
        raise SeesayError(
            f"The model in {request.out} speaks in a recorded voice, and the new one would not. Name its recordings "
            "among the corpora, and its speaker with --set speaker=NAME. Or choose another --out, or add --allow-loss."
        )
