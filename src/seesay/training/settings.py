"""The keys of `--set` that every recipe has, and whose speech they let a model hold."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from seesay.model.info import PlainName
from seesay.speech.voice_names import is_voice_name

SPEAKER_OPTION = "--set speaker="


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
