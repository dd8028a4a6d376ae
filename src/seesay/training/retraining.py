"""What a model that is trained again keeps of the one that it replaces: its terms, its units and its voice."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from seesay.corpus.consent import allows
from seesay.corpus.corpus import Caption
from seesay.errors import SeesayError, note
from seesay.language.vocabulary import are_units
from seesay.listening.units import CODEBOOK
from seesay.model.folder import ModelFolder, open_model
from seesay.model.info import INFO_FILE, WITHDRAWN_FILE
from seesay.model.stored import RECORDINGS
from seesay.speech.recorded.voice import FOLDER as VOICE_FOLDER
from seesay.speech.utterances import NO_SPEAKER
from seesay.speech.voice_names import RECORDED
from seesay.speech.voices import default_voice
from seesay.training.card import stated_terms, voice_paragraphs
from seesay.training.request import Request


def _earlier(request: Request) -> ModelFolder | None:
    return open_model(request.out) if (request.out / INFO_FILE).is_file() else None


def carried_over(request: Request, captions: Sequence[Caption]) -> Request:
    """The request, with the earlier model's choices where it makes none of its own."""
    earlier = _earlier(request)
    if earlier is None:
        return request
    info, kept = earlier.info, {}
    if info.voice not in (RECORDED, default_voice(info.language)) and request.recipe != "units":
        kept["voice"] = info.voice
    # Corrections name the earlier model's units, so the recordings must be heard in those too.
    in_units = any(are_units((caption.phones or "").split()) for caption in captions if caption.corrected)
    if request.recipe == "units" and in_units and (earlier.path / CODEBOOK).is_file():
        kept["codebook"] = str(earlier.path / CODEBOOK)
    terms = request.terms or stated_terms(earlier.path)
    if names := [*(kept.keys() - request.settings.keys()), *["terms"] * (terms != request.terms)]:
        note(f"Keeping the {' and '.join(sorted(names))} of the model in {request.out}.")
    request = replace(request, settings=kept | request.settings, terms=terms)
    return replace(request, keep_voice=_can_keep_voice(request, earlier, captions))


def _chooses_voice(request: Request) -> bool:
    return request.settings.get("voice", RECORDED) != RECORDED or request.settings.get("speaker") == NO_SPEAKER


def _can_keep_voice(request: Request, earlier: ModelFolder, captions: Sequence[Caption]) -> bool:
    """Whether the earlier recorded voice says the new model's tokens, and nothing speaks against keeping it."""
    if not (earlier.path / VOICE_FOLDER).is_dir() or earlier.info.recipe != request.recipe:
        return False
    if "speaker" in request.settings or _chooses_voice(request):
        return False
    # A voice does not say whose it is, so anybody's refusal may be its speaker's.
    if (earlier.path / WITHDRAWN_FILE).exists() or not all(allows(caption, "voice") for caption in captions):
        return False
    if request.recipe != "units":
        return True
    own, new = earlier.path / CODEBOOK, request.settings.get("codebook")
    if new is None:  # then the units are found anew, unless the captions are written in them
        return all(are_units((caption.phones or "").split()) for caption in captions)
    return own.is_file() and Path(new).is_file() and Path(new).read_bytes() == own.read_bytes()


def keep_voice(request: Request, folder: Path) -> list[str]:
    """Copy the earlier voice into the new model's folder. Returns paragraphs for its card."""
    shutil.copytree(request.out / VOICE_FOLDER, folder / VOICE_FOLDER)
    note("The model keeps its recorded voice. To build that again from this corpus, add --set speaker=NAME or all.")
    return voice_paragraphs(request.out)


def holds_speech(folder: Path) -> bool:
    return (folder / VOICE_FOLDER).is_dir() or (folder / RECORDINGS).is_dir()


def refuse_losing_voice(request: Request) -> None:
    """Call this when the new model will hold nobody's speech."""
    asked = request.allow_loss or _chooses_voice(request) or (request.out / WITHDRAWN_FILE).exists()
    if holds_speech(request.out) and not asked:
        raise SeesayError(
            f"The model in {request.out} speaks in a recorded voice, and the new one would not. Name its recordings "
            "among the corpora, and its speaker with --set speaker=NAME. Or choose another --out, or add --allow-loss."
        )
