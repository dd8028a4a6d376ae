"""Which pictures a model learnt from, and what it said of them while they were held out."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from seesay.errors import SeesayError
from seesay.files.atomic import write_text
from seesay.files.checksums import file_checksum
from seesay.files.text import read_json
from seesay.model.folder import damaged

_FILE = "learnt.json"


def picture_key(path: Path) -> str:
    """The start of the file's SHA-256, so that a moved or renamed picture is still known. Empty if unreadable."""
    try:
        return file_checksum(path)[:16]
    except OSError:
        return ""


class Said(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    pieces: list[list[str]] = []
    text: str | None = None
    recording: int | None = None  # its number, in a model that holds it

    @property
    def tokens(self) -> list[str]:
        return [token for piece in self.pieces for token in piece]


class Learnt(BaseModel):
    """Pictures go by their `picture_key`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    pictures: list[str] = []
    said: dict[str, Said] = {}  # by a model that was trained without the picture's fold
    fixed: dict[str, Said] = {}  # the best fixed caption of the other folds

    @classmethod
    def load(cls, folder: Path) -> "Learnt":
        """A model of format 1 does not know its pictures."""
        if not (folder / _FILE).exists():
            return cls()
        try:
            return cls.model_validate(read_json(folder / _FILE))
        except (SeesayError, ValidationError) as error:
            raise damaged(folder, f"{_FILE} cannot be read") from error

    def save(self, folder: Path) -> None:
        write_text(folder / _FILE, self.model_dump_json(exclude_defaults=True))
