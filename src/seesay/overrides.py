"""`--set key=value`: checking a user's settings before any work starts."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from seesay.errors import UsageError, first_fault

M = TypeVar("M", bound=BaseModel)


def parse_assignments(assignments: Iterable[str]) -> dict[str, str]:
    values = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise UsageError(f"--set takes key=value, such as beam=3, not '{assignment}'.")
        values[key.strip().replace("-", "_")] = value.strip()
    return values


def checked(settings_type: type[M], values: Mapping[str, Any]) -> M:
    """Settings of that type, or a usage error that names the first wrong one."""
    for key in values:
        if key not in settings_type.model_fields:
            raise UsageError(f"There is no setting '{key}'. Choose from: {', '.join(settings_type.model_fields)}.")
    try:
        return settings_type.model_validate(dict(values))
    except ValidationError as error:
        key, fault = first_fault(error)
        raise UsageError(f"Setting {key}={error.errors()[0]['input']}: {fault}. Give it another value.") from error


def override(settings: M, values: Mapping[str, Any]) -> M:
    return checked(type(settings), settings.model_dump() | dict(values))
