"""Making a study: lists, controls and examples, with their pictures and sounds, in one file."""

import hashlib
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw

from seesay.consent import format_ids, ids_of, note_made, require
from seesay.corpus.corpus import Caption
from seesay.errors import SeesayError, UsageError, recorded, warn
from seesay.files.audio import read_audio
from seesay.files.locks import sole_writer
from seesay.files.pictures import picture_bytes
from seesay.files.progress import track
from seesay.files.text import escaped
from seesay.study.controls import ControlMaker
from seesay.study.database import AGAIN, Study, new_study, study_file
from seesay.study.design import deal
from seesay.study.inputs import Inputs
from seesay.study.records import EXAMPLES, Item, Pair, Role
from seesay.study.settings import Settings
from seesay.study.sound import Sound, levelled
from seesay.study.style import in_one_style

_LONGEST_SIDE = 1024
_DRAWING = ""  # the picture id of the built-in example
_ENDS: tuple[Role, Role] = ("good", "bad")


@dataclass(frozen=True)
class Speech:
    """For raters who listen: what speaks the captions, and a recording of the instructions."""

    model: str | None = None
    voice: str | None = None
    instructions: Path | None = None


@contextmanager
def claimed_place(out: Path, overwrite: bool) -> Iterator[Path]:
    """The file that the study will be, which no other process may make meanwhile."""
    path = study_file(out)
    with sole_writer(path):
        if path.exists() and not overwrite:
            raise SeesayError(f"{path} exists. Give --out another name, or add --overwrite.")
        _refuse_rated(path)
        yield path


def _refuse_rated(path: Path) -> None:
    """Ratings are never overwritten, nor is a file that is no study."""
    if path.exists():
        with Study(path) as old:
            if old.has_ratings():
                raise SeesayError(f"{path} holds ratings. Give --out another name, or delete it yourself.")


def create_study(inputs: Inputs, settings: Settings, path: Path, speech: Speech | None = None) -> None:
    speech = speech or Speech()
    captions = [pair.caption for pair in inputs.pairs + inputs.controls + inputs.examples]
    if not settings.listen and not all(caption.text for caption in captions):
        raise UsageError(
            "Some captions are phones or recordings, which raters cannot read. Add --listen, "
            "or turn phones into words with `seesay words`."
        )
    with recorded() as warnings:
        sound = Sound(captions, settings.language, speech.model, speech.voice) if settings.listen else None
        lists = _fill_lists(inputs, settings, sound.fits if sound else lambda caption: bool(caption.text))

    with new_study(path, settings) as draft:

        @cache
        def image(picture: str) -> str:
            source = _drawing() if picture == _DRAWING else inputs.pictures[picture]
            return draft.add_media(picture_bytes(source, _LONGEST_SIDE), ".jpg")

        @cache
        def audio(caption: Caption) -> str | None:
            return draft.add_media(levelled(sound.of(caption)).to_wav_bytes(), ".wav") if sound else None

        draft.add_fact("warnings", escaped("\n".join(inputs.warnings + warnings)))
        if speech.instructions:
            spoken = levelled(read_audio(speech.instructions)).to_wav_bytes()
            draft.add_fact("spoken_instructions", draft.add_media(spoken, ".wav"))
        places = [(n, place, pair) for n, pairs in lists.items() for place, pair in enumerate(pairs, 1)]
        for number, place, pair in track(places, "Storing pictures" + " and speech" * settings.listen):
            said = (pair.picture, pair.caption.text, pair.caption.phones)
            key = "i" + hashlib.sha256(repr((number, place, pair.system, said)).encode()).hexdigest()[:12]
            media = (image(pair.picture), audio(pair.caption))
            draft.add_item(Item(key, number, place, pair.role, pair.system, *said, *media))
        held = [pair.caption for _, _, pair in places]
        for picture in dict.fromkeys(pair.picture for pair in inputs.pairs):
            for caption in inputs.references.get(picture, []):
                draft.add_reference(picture, caption)
                held.append(caption)
        ids = ids_of(held) | (sound.ids if sound else frozenset())
        draft.add_fact("speaker_ids", format_ids(ids))
        require(ids, "share", "Nothing was written, since the study", AGAIN)
        _refuse_rated(path)  # the study that this replaces may have been served meanwhile
    note_made("study", path, ids)


def _fill_lists(inputs: Inputs, settings: Settings, presentable: Callable[[Caption], bool]) -> dict[int, list[Pair]]:
    chance, inputs = random.Random(settings.seed), replace(inputs, pairs=in_one_style(inputs.pairs))
    usable = {name: list(filter(presentable, own)) for name, own in inputs.references.items()}
    references = {picture: own for picture, own in usable.items() if own}
    maker = ControlMaker(inputs.pairs, references, inputs.controls, chance)
    examples = inputs.examples or _examples(inputs, settings, references, maker, presentable, chance)
    shown = {pair.picture for pair in examples}  # with their answer, so that they would test nothing
    roles = [role for role in _ENDS if maker.can_make(role, shown)]
    if settings.controls and len(roles) < 2:
        lacking = " or ".join(f"very {role}" for role in _ENDS if role not in roles)
        instead = f"every control is a very {roles[0]} one" if roles else "the lists have no controls"
        warn(
            f"There is no {lacking} caption to use as a control, so {instead}. "
            "Add --references with people's captions of these pictures, or --control-file."
        )
    lists = {EXAMPLES: examples}
    for number, pairs in enumerate(deal(inputs.pairs, settings.list_size, chance), 1):
        for turn in range(settings.controls if roles else 0):
            pairs.append(maker.make(roles[turn % len(roles)], {pair.picture for pair in pairs}, shown))
        chance.shuffle(pairs)
        lists[number] = pairs
    return lists


def _examples(
    inputs: Inputs,
    settings: Settings,
    references: dict[str, list[Caption]],
    controls: ControlMaker,
    presentable: Callable[[Caption], bool],
    chance: random.Random,
) -> list[Pair]:
    """Examples from the two ends of the scale, on pictures that nobody will rate where there are any.

    None takes the last picture that a kind of control could have.
    """
    maker = ControlMaker(inputs.pairs, references, [], chance)
    drawn = Pair(_DRAWING, Caption(settings.say("drawing")), role="good")
    examples: list[Pair] = []
    needed = [role for role in _ENDS if settings.controls and controls.can_make(role, set())]
    rated = {pair.picture for pair in inputs.pairs}
    for turn in range(settings.examples):
        role, taken = _ENDS[turn % 2], {pair.picture for pair in inputs.controls + examples}
        example = maker.make(role, rated, taken) if maker.can_make(role, taken) else None
        if example and all(controls.can_make(kind, taken | {example.picture}) for kind in needed):
            examples.append(example)
        elif turn == 0 and presentable(drawn.caption) and drawn.caption.text:
            examples.append(drawn)
    return examples


def _drawing() -> Image.Image:
    picture = Image.new("RGB", (2048, 1536), "#8cc8f0")
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 900, 2048, 1536), "#55a444")
    pen.ellipse((790, 1170, 1350, 1290), "#3c7d31")
    pen.ellipse((740, 680, 1300, 1240), "#d7312a")
    pen.ellipse((860, 780, 990, 890), "#ee8078")
    return picture
