"""`seesay.train`: the steps from corpora to a model folder, which are the same for every recipe."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from seesay import consent
from seesay.consent import ALL_SPEAKERS, NO_SPEAKER, ids_of, mark, may_share, settled_across
from seesay.corpus.caption_files import read_captions
from seesay.corpus.corpus import Caption, Corpus, Picture
from seesay.corpus.credits import credit_lines
from seesay.corpus.read import read_corpus
from seesay.errors import SeesayError, counted, note, recorded, require, warn
from seesay.files.atomic import atomic_folder, write_text
from seesay.files.roles import RoleMap, Roles, mapped
from seesay.models.folder import holds_speech, note_model, read_model, voice_ids, write_info
from seesay.models.info import CARD_FILE, INFO_FILE, ModelInfo
from seesay.models.nearest import are_labels
from seesay.models.validation import Verdict
from seesay.speech.voice_names import RECORDED
from seesay.training.card import Card, card_text
from seesay.training.recipes import RECIPES
from seesay.training.recipes.base import Job, Recipe
from seesay.training.recipes.nearest import NearestSettings
from seesay.training.request import Request
from seesay.training.retraining import (
    carried_over,
    earlier_model,
    keep_voice,
    refuse_corrections_alone,
    refuse_losing_voice,
)
from seesay.training.selection import all_captions, available, refuse_missing_pictures, with_something_to_learn
from seesay.training.transcription import given_units

File = str | PathLike[str]

_NETWORK_PICTURES = 100  # with fewer, a network's lead is small
_UNITS_PICTURES = 3000  # with recordings alone, it needs far more


@dataclass(frozen=True)
class Trained:
    path: Path  # of the model folder
    recipe: str
    verdict: Verdict | None = None  # None if there was too little to score it on
    written: bool = True  # False in all but the first of several processes


def train(
    corpora: File | Iterable[File],
    out: File,
    *,
    recipe: str | None = None,
    encoder: str | None = None,
    epochs: int | None = None,
    language: str | None = None,
    captions: File | None = None,
    text: File | Iterable[File] = (),
    settings: Mapping[str, Any] | None = None,
    terms: str | Iterable[str] = (),
    overwrite: bool = False,
    allow_loss: bool = False,
    shareable: bool = False,
    map: RoleMap = None,
) -> Trained:
    """Train a model, or finish a run that was stopped. `settings` holds the keys of `--set`."""
    named = {"epochs": epochs, "language": language}
    chosen = dict(settings or {}) | {key: value for key, value in named.items() if value is not None}
    request = Request(
        corpora=_paths(corpora),
        recipe=recipe,
        out=Path(out),
        encoder=encoder,
        captions=Path(captions) if captions else None,
        text=_paths(text),
        settings={key: str(value) for key, value in chosen.items() if value is not None},
        terms=[terms] if isinstance(terms, str) else list(terms),
        overwrite=overwrite,
        allow_loss=allow_loss,
        shareable=shareable,
    )
    request.check_out()
    with mapped(map) as roles:
        given = [read_corpus(path, request.captions, withdrawn=True, roles=roles) for path in request.corpora]
        if not allow_loss:
            refuse_missing_pictures(given)
        given += [_without_pictures(path, roles) for path in request.text]
    settled = settled_across([corpus.captions for corpus in given])
    given = [corpus.with_captions(own) for corpus, own in zip(given, settled, strict=True)]
    allowed = [corpus.allowing("train") for corpus in given]
    if shareable:
        allowed = [corpus.allowing("share") for corpus in allowed]
    count = len(request.corpora)
    read, texts = with_something_to_learn(allowed[:count]), allowed[count:]
    if recipe is None:
        recipe, reason = choose_recipe(request, read)
        note(f"Recipe {recipe}: {reason}. --recipe chooses another.")
    request = replace(request, recipe=recipe, out=request.out.resolve())
    request = carried_over(request, all_captions(given[:count]))
    refuse_corrections_alone(request, read)
    trained = _run(request, read, [list(group.captions) for text in texts for group in text.pictures])
    if trained.written:
        note_model("model", read_model(request.out))
    return replace(trained, path=Path(out))


def _paths(given: File | Iterable[File]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(one) for one in given]


def _without_pictures(path: Path, roles: Roles) -> Corpus:
    """A file of `--text`, as a corpus, so that its record of consent is obeyed like any other."""
    groups = read_captions(path, withdrawn=True, roles=roles)
    if not groups:
        raise SeesayError(f"{path} holds no captions. Give --text a table with id and caption columns.")
    pictures = (Picture(name, Path(name), "train", tuple(own)) for name, own in groups.items())
    return Corpus(path.name, "table", tuple(pictures))


def _run(request: Request, corpora: list[Corpus], bare: list[list[Caption]]) -> Trained:
    for module in () if request.recipe == "nearest" else ("torch", "accelerate"):
        require(module, "train", f"The recipe {request.recipe}, unlike --recipe nearest,")
    recipe_type: type[Recipe[Any]] = resolve_name(RECIPES[str(request.recipe)])
    settings, encoder, selection = recipe_type.prepare(request, corpora)
    recipe, job = recipe_type(settings, selection.corpora), Job(request, selection, bare, encoder)
    with recipe.fitted(job) as write:
        if write is None:
            return Trained(request.out, recipe.name, written=False)
        with atomic_folder(request.out) as draft, recorded():  # recordings and voice give the same notes
            kept = keep_voice(request, draft) if request.keep_voice else []
            info, card = write(draft)
            card.remarks += kept
            _complete(draft, job, info, card)
    _report(info, card)
    return Trained(request.out, recipe.name, card.verdict)


def _report(info: ModelInfo, card: Card) -> None:
    writing, is_spelled = info.writing, info.kind in ("words", "chars")
    if is_spelled and writing and writing.by_letters and not writing.inventory and info.voice != RECORDED:
        cause = f"espeak-ng has no language '{info.language}'"
        warn(
            f"{'The captions do not look English' if info.language == 'und' else cause}, so a synthetic voice will "
            "read the letters as IPA wherever the model has no recording. For better speech, list their sounds "
            "(--set inventory=FILE), or name a language that espeak-ng has (--language de)."
        )
    (warn if card.verdict and not card.verdict.better else note)(card.outcome)


def _complete(draft: Path, job: Job, info: ModelInfo, card: Card) -> None:
    """Add the card and `model.json` to a folder that holds all else. It raises if that must not replace `out`."""
    request, corpora = job.request, job.selection.corpora
    if not holds_speech(draft):
        refuse_losing_voice(request)
    captions = [*all_captions(corpora), *(caption for group in job.bare for caption in group)]
    names = [corpus.name for corpus in corpora]
    card.credits = credit_lines(captions)
    write_text(draft / CARD_FILE, card_text(request, names, info, card))
    ids = ids_of(captions)
    mark(draft, ids)
    files = sorted([INFO_FILE, *(path.name for path in draft.iterdir())])
    shareable = may_share(captions)
    speaker = request.settings.get("speaker", ALL_SPEAKERS)
    speakers = {ALL_SPEAKERS: None, NO_SPEAKER: "none"}.get(speaker, "named")
    if request.keep_voice:
        earlier = read_model(request.out).info
        shareable, speakers = may_share(captions, earlier.shareable), earlier.speakers
    changes = {"files": tuple(files), "shareable": shareable, "speakers": speakers}
    write_info(draft, info.model_copy(update=changes))
    request.check_out()  # again, since hours may have passed
    what, again = f"Nothing was written, since {request.out}", "run the same command with --overwrite."
    consent.require(ids, "train", what, again)
    consent.require(voice_ids(draft), "voice", what, again)
    if request.shareable:
        consent.require(ids | voice_ids(draft), "share", what, again)


def choose_recipe(request: Request, corpora: Sequence[Corpus]) -> tuple[str, str]:
    """The recipe, and why."""
    pictures = available(corpora)
    captions = [caption for picture in pictures for caption in picture.captions]
    earlier = earlier_model(request)
    if any(map(given_units, captions)):
        return "units", "the captions are written in sound units"
    if earlier and earlier.info.recipe != "nearest" and any(caption.corrected for caption in captions):
        return earlier.info.recipe, "that is the recipe of the model whose descriptions were corrected"

    phoned = [caption.phones for caption in captions if caption.phones]
    written = [caption.text for caption in captions if caption.text]
    if 2 * max(len(phoned), len(written)) < len(captions):
        network, form, texts = "units", "recordings that are mostly not transcribed", []
    elif 2 * len(phoned) >= len(captions) and 2 * len(phoned) > len(written):
        network, form, texts = "phones", "captions in phones", phoned
    else:
        network, form, texts = "words", "written captions", written
    count = len({p.path for p in pictures if not texts or any(c.text or c.phones for c in p.captions)})
    holds = f"the corpus has {counted(count, 'picture')} with {form}"

    network_settings = request.settings.keys() - NearestSettings.model_fields.keys()
    if request.text or request.encoder or network_settings:
        return network, f"{holds}, and the options are for a network"
    if count < (_UNITS_PICTURES if network == "units" else _NETWORK_PICTURES):
        return "nearest", f"{holds}, too few to learn new sentences from"
    if are_labels(texts, network == "phones"):
        return "nearest", f"{holds}, and they are names, not sentences"
    return network, f"{holds}, enough for a network"
