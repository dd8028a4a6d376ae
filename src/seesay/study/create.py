"""Making a study: lists, controls and examples, with their pictures and sounds, in one file."""

import hashlib
import itertools
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from seesay.consent import Ids, format_ids, ids_of, note_made, require
from seesay.corpus.corpus import Caption
from seesay.errors import SeesayError, UsageError, note, recorded, warn
from seesay.files.audio import Audio, read_audio
from seesay.files.locks import sole_writer
from seesay.files.pictures import picture_bytes
from seesay.files.progress import track
from seesay.files.text import escaped
from seesay.language.identify import is_english
from seesay.language.phones import split_phone_words
from seesay.language.vocabulary import are_units
from seesay.models.folder import DEFAULT_MODEL, open_model
from seesay.models.narrator import narrator_of
from seesay.speech.narrator import Narrator
from seesay.speech.voice_names import ESPEAK
from seesay.study.controls import ControlMaker
from seesay.study.database import AGAIN, Study, new_study, study_file
from seesay.study.inputs import Inputs
from seesay.study.records import EXAMPLES, Item, Pair, Role
from seesay.study.settings import StudySettings
from seesay.study.style import in_one_style

_MOST_TURNS = 20  # ways of seating one picture's captions that are tried

_RATE = 22_050
_LOUDNESS = 0.1  # root mean square
_PEAK = 0.95

_LONGEST_SIDE = 1024
_DRAWING = ""  # the picture id of the built-in example
_ENDS: tuple[Role, Role] = ("good", "bad")


def deal(pairs: list[Pair], list_size: int, chance: random.Random) -> list[list[Pair]]:
    """Split the pairs into as few lists as hold them, of sizes that differ by one at most.

    Pairs are dealt like cards, a picture's captions one after another. So no list shows a picture twice,
    unless it has more captions than there are lists. The systems take turns, so each list has its share.
    """
    count = math.ceil(len(pairs) / list_size)
    by_picture: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        by_picture[pair.picture].append(pair)
    groups = list(by_picture.values())
    chance.shuffle(groups)

    lists: list[list[Pair]] = [[] for _ in range(count)]
    shares: dict[tuple[int, str], int] = defaultdict(int)
    places = itertools.cycle(range(count))
    for group in groups:
        chance.shuffle(group)
        seats = list(itertools.islice(places, len(group)))
        turns = [group[shift:] + group[:shift] for shift in range(min(len(group), _MOST_TURNS))]
        crowding = [sum(shares[seat, pair.system] for seat, pair in zip(seats, turn, strict=True)) for turn in turns]
        fairest = turns[crowding.index(min(crowding))]
        for seat, pair in zip(seats, fairest, strict=True):
            lists[seat].append(pair)
            shares[seat, pair.system] += 1
    return lists


def levelled(audio: Audio) -> Audio:
    """At one sampling rate and loudness, so that neither tells one source of captions from another."""
    samples = audio.resample(_RATE).samples
    if audio.silent:
        return Audio(samples, _RATE)
    gain = min(_LOUDNESS / np.sqrt(np.square(samples).mean()), _PEAK / np.abs(samples).max())
    return Audio((gain * samples).astype(np.float32), _RATE)


class Sound:
    """Plays recordings if every caption has one and no voice was chosen. Otherwise one voice says them all.

    One voice for all keeps raters from telling the systems, or the controls, by ear.
    """

    def __init__(self, captions: list[Caption], language: str, model: str | None, voice: str | None) -> None:
        self._narrator: Narrator | None = None
        self.ids: Ids = frozenset()  # of the speakers whose takes went into the model
        if not (model or voice) and all(caption.audio for caption in captions):
            note("Raters will hear the captions' own recordings. With --model, one voice says them and the controls.")
            return
        if model or (is_english(language) and voice != ESPEAK):
            folder = open_model(model or DEFAULT_MODEL)
            folder.require("share")
            self._narrator, self.ids = narrator_of(folder, voice), folder.ids
        else:
            self._narrator = Narrator(None, "words", language, voice)  # no folder, and so no lexicon
        unspeakable = [caption for caption in captions if not self.fits(caption)]
        if not all(caption.audio for caption in unspeakable):
            raise UsageError(f"{model} speaks only its own sound units. Choose another --model for these captions.")
        if unspeakable:
            warn(f"{len(unspeakable):,} captions are recordings and the others are synthetic speech. Raters can tell.")

    def fits(self, caption: Caption) -> bool:
        """Whether the caption can be made to sound like the others."""
        if self._narrator is None:
            return caption.audio is not None
        if self._narrator.kind == "units":
            return are_units((caption.phones or "").split())
        return bool(caption.text or caption.phones)

    def of(self, caption: Caption) -> Audio:
        narrator = self._narrator
        if caption.audio and (narrator is None or not self.fits(caption)):
            return read_audio(caption.audio.path, None, caption.audio.start, caption.audio.end)
        assert narrator is not None
        if caption.phones and narrator.kind == "units":
            return narrator.speak([caption.phones.split()])
        if caption.phones and (narrator.kind == "phones" or not caption.text):
            return narrator.speak_phones(split_phone_words(caption.phones))
        return narrator.speak_text((caption.text or "").rstrip(" .") + ".")


@dataclass(frozen=True)
class SpeechOptions:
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


def create_study(inputs: Inputs, settings: StudySettings, path: Path, speech: SpeechOptions | None = None) -> None:
    speech = speech or SpeechOptions()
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


def _fill_lists(
    inputs: Inputs, settings: StudySettings, presentable: Callable[[Caption], bool]
) -> dict[int, list[Pair]]:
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
    settings: StudySettings,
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
