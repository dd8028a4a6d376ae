"""What the user asked to train. It can be checked without importing PyTorch."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from seesay.errors import SeesayError, UsageError, first_few
from seesay.files.atomic import put_back
from seesay.listening.units import CODEBOOK
from seesay.model.folder import open_model
from seesay.model.info import INFO_FILE, WITHDRAWN_FILE
from seesay.speech.recorded.voice import FOLDER as VOICE_FOLDER

OWN_NETWORKS = ("words", "phones", "units")
RECIPES = ("nearest", *OWN_NETWORKS, "nic", "phi-lstm", "image2speech")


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

    def check(self) -> None:
        if self.recipe not in (None, *RECIPES):
            raise UsageError(f"There is no recipe '{self.recipe}'. Choose from: {', '.join(RECIPES)}.")
        if not self.corpora:
            raise UsageError("Name a corpus to train on.")
        if self.captions and len(self.corpora) > 1:
            raise UsageError("--captions replaces the captions of one corpus. Give one corpus with it.")
        if self.text and self.recipe not in (None, "words", "phones"):
            raise UsageError("--text works with the recipes 'words' and 'phones'. Leave it out, or choose one of them.")
        put_back(self.out)
        if (self.out / INFO_FILE).is_file():
            if not self.overwrite:
                raise SeesayError(f"{self.out} holds a finished model. Choose another --out, or add --overwrite.")
            own = {*open_model(self.out).info.files, VOICE_FOLDER, CODEBOOK, WITHDRAWN_FILE, ".DS_Store", "Thumbs.db"}
            if others := sorted(path for path in self.out.iterdir() if path.name not in own):
                raise SeesayError(
                    f"Training did not write {first_few(others)}, so it will not replace this folder. "
                    "Move that out, or choose another --out."
                )
        elif self.out.exists() and (not self.out.is_dir() or any(self.out.iterdir())):
            raise SeesayError(f"{self.out} is there already, and is not a model folder. Give --out a new folder.")

    def command(self, corpus_names: list[str]) -> str:
        """The command for the model card, without the user's folders or any speaker's name."""
        words = ["seesay", "train", *corpus_names, "--recipe", str(self.recipe), "--out", self.out.name]
        words += ["--encoder", self.encoder] if self.encoder else []
        words += ["--captions", self.captions.name] if self.captions else []
        for path in self.text:
            words += ["--text", path.name]
        for key, value in self.settings.items():
            private = "NAME" if "speaker" in key else re.split(r"[/\\]", value.rstrip("/\\"))[-1]
            is_file = Path(value).is_absolute() or Path(value).exists()
            words += ["--set", f"{key}={private if is_file or 'speaker' in key else value}"]
        return shlex.join(words)
