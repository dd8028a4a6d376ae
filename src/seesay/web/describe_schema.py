"""What `seesay serve` answers, as its OpenAPI schema shows it."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Thing(BaseModel):
    name: str
    confidence: float


class LineOfWriting(BaseModel):
    text: str = Field(description="Empty for a gap: a line that could not be read.")
    unsure: bool


class Described(BaseModel):
    """The keys of `seesay describe --json`. Those that do not apply are null or empty."""

    model_config = ConfigDict(extra="allow")

    id: str | None = Field(description="The uploaded file's name.")
    image: str | None = Field(
        description="With `preview`, the picture as it was read: a JPEG in a data: URL.",
    )
    tokens: list[str] = Field(description="Words, characters, single phones or sound units.")
    text: str | None
    phones: str | None = Field(description="Separated by spaces.")
    ipa: str | None
    confidence: float | None = Field(
        description="From 0 to 1, as in `seesay describe`.",
    )
    unsure: bool
    kind: str | None = Field(
        description="photo, screenshot, document, chart, drawing, blank or dark.",
    )
    audio: str | None = Field(description="With `speak`, the speech: a WAV file in a data: URL.")
    spoken: str | None = Field(
        description="All that the speech says, with its doubt. Give this to a screen reader.",
    )
    things: list[Thing] = Field(description="The surest first.")
    writing: list[str] = Field(
        description="With `read`, the sure lines in the picture. Escape them before showing them.",
    )
    lines: list[LineOfWriting] = Field([], description="With `read`, every line in order, with its doubt.")
    advice: str | None = Field(description="Why to take it again: blurred, glare, dark or covered.")
    source: str | None = Field(
        description="For a stored description, the picture that it was given for.",
    )
    phrases: list[dict[str, Any]] | None = Field(None, description="Only from a phi-LSTM model.")
    marked_phones: str | None = Field(None, description="With | between words, if the model knows them.")
    alternatives: list[dict[str, Any]] | None = Field(
        None,
        description="Only with `best`: the next best.",
    )
    warning: str | None = Field(None, description="Why there is no audio, if it was asked for.")


class Health(BaseModel):
    status: str = Field(description="Always ok: the server listens only once its model is loaded.")
    version: str
    pictures: int = Field(description="Being described, or waiting.")
    capacity: int = Field(description="At this number of pictures, the next is refused.")


class Refusal(BaseModel):
    detail: str = Field(description="What is wrong, and what to do.")


_REASONS = {
    403: "A speaker has withdrawn their consent to the model.",
    413: "The picture is too large.",
    415: "It is no picture, or damaged.",
    422: "A field is missing or wrong.",
    501: "Reading is not installed.",
    503: "The queue is full.",
}
REFUSALS: dict[int | str, dict[str, Any]] = {
    code: {"model": Refusal, "description": why} for code, why in _REASONS.items()
}
