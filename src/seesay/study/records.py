"""The things that a study is made of."""

from dataclasses import dataclass, field
from typing import Literal

from seesay.corpus.corpus import Caption

Role = Literal["pair", "good", "bad"]  # a caption under study, or a very good or very bad control
Status = Literal["open", "accepted", "rejected", "surplus"]
Ratings = dict[tuple[str, str], int]  # (item key, question) -> point on the scale

EXAMPLES = 0  # the number of the list that holds the examples; real lists count from 1


@dataclass(frozen=True)
class Pair:
    """A picture and a caption, before they have a place in a study."""

    picture: str
    caption: Caption
    system: str = ""
    role: Role = "pair"


@dataclass(frozen=True)
class Item:
    """A pair in its list. Nothing that raters get to see (key, media names) tells its role or system."""

    key: str
    list: int
    position: int
    role: Role
    system: str
    picture: str
    text: str | None
    phones: str | None
    image: str
    audio: str | None

    @property
    def caption(self) -> Caption:
        return Caption(self.text, self.phones)


@dataclass
class Assignment:
    """One rater's work on one list. A surplus one was finished after the list had enough raters."""

    key: str
    rater: str
    list: int
    status: Status
    reason: str = ""
    details: dict[str, str] = field(default_factory=dict)  # what Prolific or Mechanical Turk said of it
    ratings: Ratings = field(default_factory=dict)

    @property
    def verdict(self) -> str:
        """The status, as the owner is told it."""
        return "unfinished" if self.status == "open" else self.status
