"""`seesay transcribe`: recordings to timed phones or units, written for a linguist to correct."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from seesay.consent import IDS_FILE, allows, confirm, consenting, settled_across, without_withdrawn
from seesay.errors import SeesayError, UsageError, counted, first_few, note
from seesay.files.locks import sole_writer
from seesay.files.overwriting import refuse_foreign_in
from seesay.files.roles import RoleMap, mapped
from seesay.files.tables import TABLE_SUFFIXES
from seesay.files.tiers import TIER_SUFFIXES
from seesay.language.identify import looks_english
from seesay.listening import drafting
from seesay.listening.english import EnglishAligner
from seesay.listening.learnt_recogniser import ARRAYS_FILE, INFO_FILE, LearnSettings, LearntRecogniser
from seesay.listening.recogniser import DEFAULT_RECOGNISER, Recogniser
from seesay.listening.sources import find_utterances, in_pieces
from seesay.listening.transcripts import write_tiers, write_transcript_table
from seesay.listening.units import CODEBOOK, Codebook, UnitSettings, codebook_beside, discover_units, label_units
from seesay.models.folder import open_model
from seesay.models.info import INFO_FILE as MODEL_FILE
from seesay.overrides import checked
from seesay.speech.utterances import Utterance, each_usable

_FORMATS = {"textgrid": ".TextGrid", "eaf": ".eaf"}


def transcribe(
    sources: str | Path | Iterable[str | Path] = (),
    out: str | Path | None = None,
    *,
    format: str | None = None,
    learn: str | Path | None = None,
    save: str | Path | None = None,
    text: str | None = None,
    recogniser: str | Path | None = None,
    units: int | None = None,
    settings: Mapping[str, Any] | None = None,
    codebook: str | Path | None = None,
    captions: str | Path | None = None,
    overwrite: bool = False,
    map: RoleMap = None,
) -> int:
    """Write the transcription of all that can be read. Returns how many utterances could not.

    With no method named, English text is aligned and other speech is recognised.
    """
    paths = [Path(sources)] if isinstance(sources, str | Path) else [Path(source) for source in sources]
    out, save = Path(out) if out else None, Path(save) if save else None
    if sum(method is not None for method in (text, recogniser, units, codebook, learn)) > 1:
        raise UsageError("Give only one of --text, --recogniser, --units, --codebook and --learn.")
    if settings and units is None and learn is None:
        raise UsageError("--set goes with --units or --learn. Add one, or leave it out.")
    discovery = None if units is None else checked(UnitSettings, {**(settings or {}), "units": units})
    learning = checked(LearnSettings, settings) if learn and settings else LearnSettings()
    if bool(paths) != bool(out) or not (out or save):
        raise UsageError("Name the recordings and where to write: seesay transcribe AUDIO --out draft.tsv")
    if save and not learn:
        raise UsageError("--save keeps the recogniser that --learn makes. Add --learn CORPUS.")
    if save:
        _check_place(save, overwrite, out)
    with mapped(map) as roles:
        utterances = find_utterances(paths, Path(captions) if captions else None, roles) if paths else []
        lessons = drafting.read_lessons(Path(learn), roles) if learn else []
    if not out:
        drafting.draft([], _learnt(lessons, learning, save)[0], lessons)  # for its errors on dev
        return 0
    utterances, lessons = settled_across([utterances, lessons])
    saved = Path(recogniser) if recogniser and _holds_recogniser(Path(recogniser)) else None
    keeps_rows = bool(lessons or saved) and out.suffix.lower() in TABLE_SUFFIXES
    utterances = _allowed(without_withdrawn(utterances, first_few(paths)), first_few(paths), keeps_rows)
    if text is not None:
        if len(utterances) > 1:
            raise UsageError("--text is for one recording. For several, use a table with 'audio' and 'caption'.")
        utterances = [replace(utterances[0], text=text)]
    targets = _targets(utterances, out, format)
    used_codebook = _given_codebook(Path(codebook)) if codebook else None
    written = list(dict.fromkeys(targets.values()))
    if discovery or (used_codebook and not overwrite and not _is_saved(used_codebook, codebook_beside(out))):
        written.append(codebook_beside(out))
    with sole_writer(out):
        if not overwrite and (taken := [path for path in written if path.exists()]):
            raise SeesayError(
                f"{first_few(taken)}: already there, and may hold corrections. Use another --out, or --overwrite."
            )
        utterances = [piece for utterance in utterances for piece in in_pieces(utterance)]
        kind = "units" if used_codebook or discovery else "phones"
        if used_codebook:
            done = label_units(utterances, used_codebook)
        elif discovery:
            used_codebook, done = _in_new_units(utterances, discovery)
        elif lessons:
            learnt, timed = _learnt(lessons, learning, save)
            kind, done = learnt.info.script.kind, drafting.draft(utterances, learnt, lessons, timed)
        elif saved:
            learnt = LearntRecogniser.load(saved)
            kind, done = learnt.info.script.kind, drafting.draft(utterances, learnt)
        else:
            work = _in_phones(utterances, text, recogniser)
            done = [result for _, result in each_usable(utterances, "Transcribing", work)]
        confirm([utterance for utterance in done if allows(utterance, "any")], "any", out)
        if used_codebook:
            used_codebook.require_consent()
        _write(done, targets, kind)
        if used_codebook:
            used_codebook.save(codebook_beside(out))
    also = f", and their codebook to {codebook_beside(out)}" if used_codebook else ""
    note(f"Wrote {counted(len(done), 'utterance')} to {out}{also}.")
    return len(utterances) - len(done)


def _allowed(utterances: list[Utterance], source: str, keeps_rows: bool) -> list[Utterance]:
    """Nobody who allows nothing is listened to. With `keeps_rows`, what the linguist typed of them stays."""
    typed = {u for u in utterances if keeps_rows and (u.text or u.phones) and not allows(u, "any")}
    kept = typed.union(consenting([u for u in utterances if u not in typed], "any", source))
    return [utterance for utterance in utterances if utterance in kept]


def _holds_recogniser(folder: Path) -> bool:
    return any((folder / name).is_file() for name in (INFO_FILE, ARRAYS_FILE))


def _check_place(save: Path, overwrite: bool, out: Path | None) -> None:
    """Saving replaces the whole folder, so nothing else may be in it."""
    if out and out.resolve().is_relative_to(save.resolve()):
        raise UsageError(f"{save} is for the recogniser alone. Put --out somewhere else.")
    refuse_foreign_in(save, (INFO_FILE, ARRAYS_FILE, IDS_FILE), "Give --save a new folder.")
    if _holds_recogniser(save) and not overwrite:
        raise SeesayError(f"{save} holds a recogniser already. Use it with --recogniser, or add --overwrite.")


def _learnt(
    lessons: Sequence[Utterance], settings: LearnSettings, save: Path | None
) -> tuple[LearntRecogniser, list[Utterance]]:
    with sole_writer(save) if save else nullcontext():
        recogniser, timed = drafting.learn(lessons, settings)
        if save:
            recogniser.save(save.resolve())
            note(f"Saved the recogniser. Draft more with: seesay transcribe AUDIO --recogniser {save} --out FILE")
    return recogniser, timed


def _write(done: Sequence[Utterance], targets: dict[Path, Path], kind: str) -> None:
    if not done:
        raise SeesayError("No recording could be transcribed, so nothing was written. Mend those named above.")
    files = defaultdict(list)
    for utterance in done:
        files[targets[utterance.recording.path]].append(utterance)
    for path, group in files.items():
        write = write_tiers if path.suffix.lower() in TIER_SUFFIXES else write_transcript_table
        write(path, group, kind)


def _targets(utterances: Sequence[Utterance], out: Path, tier_format: str | None) -> dict[Path, Path]:
    """The file that each recording's transcription goes to."""
    recordings = list(dict.fromkeys(utterance.recording.path for utterance in utterances))
    suffix = out.suffix.lower()
    if tier_format is not None:
        if tier_format.lower() not in _FORMATS or suffix in (*TIER_SUFFIXES, *TABLE_SUFFIXES):
            raise UsageError("--format is textgrid or eaf, and goes with a folder: --out FOLDER --format eaf.")
        targets = {path: out / (path.stem + _FORMATS[tier_format.lower()]) for path in recordings}
        if len({path.name.casefold() for path in targets.values()}) < len(targets):
            raise SeesayError("Two recordings have the same name. Transcribe their folders one by one, or to a table.")
        return targets
    if suffix in TIER_SUFFIXES and len(recordings) > 1:
        raise UsageError(
            f"A {out.suffix} file is for one recording. For {len(recordings)}: --out FOLDER --format {suffix[1:]}"
        )
    if suffix not in (*TIER_SUFFIXES, *TABLE_SUFFIXES):
        raise UsageError(f"End --out in {', '.join(TABLE_SUFFIXES)}, .TextGrid or .eaf, or give a folder and --format.")
    return dict.fromkeys(recordings, out)


def _in_phones(
    utterances: Sequence[Utterance], text: str | None, recogniser: str | Path | None
) -> Callable[[Utterance], Utterance]:
    texts = [utterance.text for utterance in utterances if utterance.text]
    has_texts = recogniser is None and 2 * len(texts) > len(utterances)
    if text is not None or (has_texts and looks_english(texts)):
        note("Aligning to the English text. If that is a translation, use --recogniser instead.")
        return EnglishAligner().align
    if has_texts:
        note("The captions are not English. If they are transcriptions, --learn aligns them and drafts others.")
    name = str(recogniser or DEFAULT_RECOGNISER)
    note(f"Recognising with {name}.")
    return Recogniser(name).transcribe


def _given_codebook(path: Path) -> Codebook:
    if (path / MODEL_FILE).is_file():
        open_model(path).require("train")
    return Codebook.load(path / CODEBOOK if path.is_dir() else path)


def _is_saved(codebook: Codebook, path: Path) -> bool:
    return path.is_file() and Codebook.load(path).has_units_of(codebook)


def _in_new_units(utterances: Sequence[Utterance], settings: UnitSettings) -> tuple[Codebook, list[Utterance]]:
    allowed = consenting([u for u in utterances if not u.held_out], "train", "The corpus")
    codebook, done = discover_units(allowed, settings)
    others = [u for u in utterances if u.held_out or not allows(u, "train")]
    done += label_units(others, codebook)
    order = {utterance: number for number, utterance in enumerate(utterances)}
    return codebook, sorted(done, key=lambda u: order[replace(u, sounds=())])
