"""What a study asks, of how many people, and in which words."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from seesay.errors import UsageError, first_fault
from seesay.reports.kit.wording import LanguageTag, defaults_text, fill, read_toml

# A question's name heads its column in tables, beside these.
_TAKEN_NAMES = frozenset(
    {"rater", "list", "item", "id", "image", "system", "caption", "phones", "audio", "role", "status"}
    | {"assignment", "question", "rating", "reason", "details", "position", "picture"}
)


class Question(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
    text: Annotated[str, Field(min_length=1)]
    labels: Annotated[tuple[str, ...], Field(min_length=2, max_length=11)]

    @property
    def points(self) -> int:
        """The scale runs from 1 to this."""
        return len(self.labels)


class StudySettings(BaseModel):
    """`defaults.toml` explains each field."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    list_size: Annotated[int, Field(ge=1, le=1000)]
    controls: Annotated[int, Field(ge=0, le=100)]
    raters: Annotated[int, Field(ge=1, le=10_000)]
    examples: Annotated[int, Field(ge=0, le=20)]
    tolerance: Annotated[float, Field(ge=0, le=1)]
    strikes: Annotated[int, Field(ge=1, le=10_000)]
    lists_per_rater: Annotated[int, Field(ge=0, le=10_000)]
    timeout_minutes: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    listen: bool
    seed: int
    completion_code: str
    rater_parameter: Annotated[str, Field(min_length=1)]
    session_parameter: Annotated[str, Field(min_length=1)]
    language: LanguageTag
    direction: Literal["ltr", "rtl"]
    questions: Annotated[tuple[Question, ...], Field(min_length=1, max_length=20)]
    wording: dict[str, str]

    @field_validator("questions")
    @classmethod
    def _distinct(cls, questions: tuple[Question, ...]) -> tuple[Question, ...]:
        names = [question.name for question in questions]
        for name in names:
            if name in _TAKEN_NAMES or names.count(name) > 1:
                raise ValueError(f"the name '{name}' is taken; choose another")
        return questions

    def say(self, key: str, **blanks: object) -> str:
        return fill(self.wording[key], **blanks)

    def asking(self, names: list[str]) -> "StudySettings":
        """The same settings with only the named questions, in that order."""
        known = {question.name: question for question in self.questions}
        if not names or not set(names) <= set(known):
            raise UsageError(f"Choose questions among {', '.join(known)}, or write your own with --settings FILE.")
        return self.model_copy(update={"questions": tuple(known[name] for name in dict.fromkeys(names))})


def default_settings_text() -> str:
    return defaults_text("seesay.study", "defaults.toml")


def make_settings(**changes: Any) -> StudySettings:
    """The defaults with these changes. Wording is changed key by key."""
    defaults = tomllib.loads(default_settings_text())
    wording = changes.get("wording", {})
    if isinstance(wording, dict):
        if unknown := sorted(set(wording) - set(defaults["wording"])):
            raise UsageError(
                f"There is no wording called '{unknown[0]}'. Settings go above the [wording] line; "
                "`seesay study settings` prints them all."
            )
        changes["wording"] = defaults["wording"] | wording
    try:
        return StudySettings.model_validate(defaults | changes)
    except ValidationError as error:
        place, problem = first_fault(error)
        raise UsageError(f"Study setting '{place}': {problem}. `seesay study settings` prints them all.") from error


def read_settings(path: Path | None, **options: Any) -> StudySettings:
    """The defaults, changed by a TOML file and then by those options that are not None."""
    changes = read_toml(path, "`seesay study settings` prints a file to start from.") if path else {}
    return make_settings(**changes | {name: value for name, value in options.items() if value is not None})
