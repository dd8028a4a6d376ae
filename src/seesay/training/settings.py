"""The keys of `--set` that every recipe has, and whose speech they let a model hold."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from seesay.corpus.consent import allows
from seesay.corpus.corpus import Caption
from seesay.corpus.names import person_key
from seesay.errors import UsageError, first_few, note, warn
from seesay.model.info import PlainName
from seesay.speech.utterances import ALL_SPEAKERS, NO_SPEAKER, UNNAMED, speaker_filter
from seesay.speech.voice_names import is_voice_name


def _voice_name(name: str) -> str:
    if not is_voice_name(name):
        raise ValueError("a model's voice is recorded, espeak, or a Piper voice's name, such as en_US-john-medium")
    return name


class SharedSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", validate_assignment=True, allow_inf_nan=False)

    pictures: int | None = Field(None, ge=1)  # train on a seeded sample of this many
    precision: Literal["float32", "int8"] | None = None  # of the encoder; by default its own
    language: PlainName | None = None  # an espeak-ng or ISO 639-3 code; English and Chinese are recognised
    voice: Annotated[str, AfterValidator(_voice_name)] | None = None
    inventory: Path | None = None  # the language's letters, each with its sound
    speaker: str | None = Field(None, exclude=True)  # whose speech the model may hold; never written down


def voice_captions(captions: Sequence[Caption], speaker: str | None, one: bool = False) -> list[Caption]:
    """The recorded captions whose speech the model may hold, by their consent and the setting `speaker`.

    Among several speakers with no record of consent, the user must choose. Otherwise all who agree
    are taken, or with `one` the speaker who has the most recordings.
    """
    recorded = [caption for caption in captions if caption.audio]
    if speaker == NO_SPEAKER or not recorded:
        return []
    allowed = [caption for caption in recorded if allows(caption, "voice")]
    if refusing := sorted({c.speaker or UNNAMED for c in recorded if not allows(c, "voice")}):
        if speaker and person_key(speaker) in map(person_key, refusing):
            raise UsageError(f"{speaker} has not agreed to be a model's voice. Choose another speaker.")
        warn(f"The model will not hold the speech of {first_few(refusing)}, for lack of consent to be its voice.")
    if not allowed:
        return []
    if speaker is None and all(caption.consent is not None for caption in allowed):
        counts = Counter(caption.speaker or UNNAMED for caption in allowed)
        speaker = counts.most_common(1)[0][0] if one else ALL_SPEAKERS
        if one and len(counts) > 1:
            note(f"The voice is that of {speaker}, who has the most recordings. --set speaker=NAME chooses another.")
    elif speaker is None and not any(caption.speaker for caption in allowed):
        note("The recordings name no speaker, so they are taken to be by one person, who agrees to be its voice.")
    speakers = [caption.speaker for caption in allowed]
    names = [speaker]
    if speaker and speaker not in speakers:  # a name may itself have a comma
        names = [name.strip() for name in speaker.split(",")]
    tests = [speaker_filter(speakers, name, "--set speaker=") for name in names]
    return [caption for caption in allowed if any(test(caption.speaker) for test in tests)]
