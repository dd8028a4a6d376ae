"""What the user asked to train. It can be checked without importing PyTorch."""

import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from seesay.consent import ALL_SPEAKERS, IDS_FILE, NO_SPEAKER
from seesay.consent.made import WITHDRAWN_FILE
from seesay.errors import SeesayError, UsageError
from seesay.files.atomic import restore_backup
from seesay.files.overwriting import refuse_foreign_in
from seesay.listening.units import CODEBOOK
from seesay.models.folder import read_model
from seesay.models.info import INFO_FILE
from seesay.speech.recorded.voice import FOLDER as VOICE_FOLDER
from seesay.training.recipes import RECIPES


@dataclass(frozen=True)
class Request:
    corpora: list[Path]
    recipe: str | None  # None until one is chosen
    out: Path
    encoder: str | None = None
    captions: Path | None = None
    text: list[Path] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)
    terms: list[str] = field(default_factory=list)
    overwrite: bool = False
    allow_loss: bool = False
    shareable: bool = False
    keep_voice: bool = False  # the recorded one of the model that it replaces

    def __post_init__(self) -> None:
        if self.recipe not in (None, *RECIPES):
            raise UsageError(f"There is no recipe '{self.recipe}'. Choose from: {', '.join(RECIPES)}.")
        if not self.corpora:
            raise UsageError("Name a corpus to train on.")
        if self.captions and len(self.corpora) > 1:
            raise UsageError("--captions replaces the captions of one corpus. Give one corpus with it.")
        if self.text and self.recipe not in (None, "words", "phones"):
            raise UsageError("--text works with the recipes 'words' and 'phones'. Leave it out, or choose one of them.")

    def check_out(self) -> None:
        """Stop unless the model may be written to `out`."""
        restore_backup(self.out)
        if (self.out / INFO_FILE).is_file():
            self._check_replacing()
        else:
            refuse_foreign_in(self.out, (), "It is not a model folder. Give --out a new folder.")

    def _check_replacing(self) -> None:
        if not self.overwrite:
            raise SeesayError(f"{self.out} holds a finished model. Choose another --out, or add --overwrite.")
        try:
            written = read_model(self.out).info.files
        except SeesayError as error:
            raise SeesayError(f"{error} To train in its place, first delete that folder.") from error
        own = {*written, VOICE_FOLDER, CODEBOOK, IDS_FILE, WITHDRAWN_FILE}
        refuse_foreign_in(self.out, own, "Move that out, or choose another --out.")

    def command(self, corpus_names: list[str]) -> str:
        """The command for the model card, without the user's folders or any speaker's name."""
        words = ["seesay", "train", *corpus_names, "--recipe", str(self.recipe), "--out", self.out.name]
        words += ["--encoder", self.encoder] if self.encoder else []
        words += ["--captions", self.captions.name] if self.captions else []
        for path in self.text:
            words += ["--text", path.name]
        for key, value in self.settings.items():
            words += ["--set", f"{key}={_for_card(key, value)}"]
        words += ["--shareable"] if self.shareable else []
        return shlex.join(words)


def _for_card(key: str, value: str) -> str:
    if key == "speaker":
        return value if value in (ALL_SPEAKERS, NO_SPEAKER) else "NAME"
    return Path(value).name if os.path.isabs(value) or os.path.exists(value) else value
