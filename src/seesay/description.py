"""What a model says of one picture."""

from collections.abc import Callable, Iterator
from dataclasses import InitVar, dataclass, field
from typing import TYPE_CHECKING, Any

from seesay.errors import SeesayError

if TYPE_CHECKING:
    import numpy as np

    from seesay.files.audio import Audio


@dataclass
class Description:
    """The keys of `describe --json`, as attributes. Those that do not apply are None."""

    id: str | None = None  # the file's name
    image: str | None = None  # its path
    tokens: list[str] = field(default_factory=list)  # words, characters, single phones or units
    text: str | None = None
    phones: str | None = None
    ipa: str | None = None
    confidence: float | None = None
    unsure: bool = False
    kind: str | None = None  # "photo", "screenshot", "document", "chart", "drawing", "blank" or "dark"
    audio: str | None = None  # where the command saved the speech
    alternatives: list["Description"] = field(default_factory=list)  # the next best, when asked for
    phrases: list[dict[str, Any]] | None = None  # phi-LSTM's
    error: str | None = None  # why the picture could not be read; only from `describe_many`
    pieces: list[list[str]] = field(default_factory=list, repr=False)  # the tokens, as the network grouped them
    attention: "np.ndarray | None" = field(default=None, repr=False, compare=False)  # [pieces, grid cells]
    _speak: InitVar[Callable[[float], "Audio"] | None] = None  # no field, so that `asdict` gives data alone
    spoken: str | None = None  # all that the speech says, with its doubt
    things: list[dict[str, Any]] = field(default_factory=list)  # name and confidence, the surest first
    writing: list[str] = field(default_factory=list)  # the sure lines read in the picture, in reading order
    advice: str | None = None  # "blurred", "glare", "dark" or "covered"
    source: str | None = None  # for a stored description, the picture that it was given for
    remarks: str | None = None  # what seesay adds to the sentence: a closer name, advice, writing
    marked_phones: str | None = None  # with | between words, if the model learnt its language's word breaks
    lines: list[dict[str, Any]] = field(default_factory=list)  # every line: text ("" for a gap) and unsure
    speaker_ids: str | None = None  # salted ids of the speakers whom the model learnt from

    def __post_init__(self, _speak: Callable[[float], "Audio"] | None) -> None:
        vars(self)["_speak"] = _speak

    @property
    def declined(self) -> bool:
        """Whether there is no description, and `text` only says why. A stored recording needs no tokens."""
        return not (self.tokens or self.source)

    def speak(self, rate: float = 1.0) -> "Audio":
        """The description as speech, in memory. A rate of 2 is twice as fast."""
        if (say := vars(self)["_speak"]) is None:
            raise SeesayError(f"There is nothing to say: {self.error}")
        return say(rate)

    def stream(self, rate: float = 1.0) -> Iterator["Audio"]:
        """As `speak`, a phrase at a time, so that a long text can start to play at once."""
        say = vars(self)["_speak"]
        return say.phrases(rate) if hasattr(say, "phrases") else iter([self.speak(rate)])

    def to_json(self) -> dict[str, Any]:
        if self.error:
            return self._pick("id", "image", "error")
        found = self._pick("id", "image", "tokens", "text", "phones", "ipa", "confidence", "unsure", "kind", "audio")
        found |= self._pick("spoken", "things", "writing", "lines", "advice", "source")
        if self.marked_phones:
            found["marked_phones"] = self.marked_phones
        if self.speaker_ids:
            found["speaker_ids"] = self.speaker_ids
        if self.phrases is not None:
            found["phrases"] = self.phrases
        if self.alternatives:
            keys = ("tokens", "text", "phones", "ipa", "confidence", "source")
            found["alternatives"] = [other._pick(*keys) for other in self.alternatives]
        return found

    def _pick(self, *keys: str) -> dict[str, Any]:
        return {key: getattr(self, key) for key in keys}

    def __str__(self) -> str:
        said = self.error or self.text or self.ipa or self.phones or " ".join(self.tokens)
        return said or (f"[the recording for {self.source}]" if self.source else "")
