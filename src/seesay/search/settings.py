"""How a model searches for its captions. These settings are part of `model.json`."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Guards(BaseModel):
    """What makes a caption loop or stop short, as learnt from the training captions."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    loop: int = Field(3, ge=2, le=12)  # a run of this many pieces may not come twice...
    repeatable: tuple[tuple[int, ...], ...] = ()  # ...unless it is one of these
    doubles: tuple[int, ...] = ()  # pieces that may follow themselves
    once: tuple[int, ...] = ()  # pieces that may not come twice at all, as in "a sandwich next to a sandwich"
    non_final: tuple[int, ...] = ()  # pieces that may not end a caption

    def pieces(self) -> set[int]:
        return {*self.doubles, *self.once, *self.non_final}.union(*self.repeatable)


class SearchSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    method: Literal["beam", "phrases"] = "beam"
    beam: int = Field(5, ge=1, le=100)
    max_length: int = Field(20, ge=1, le=1000)  # pieces, or phi-LSTM's units, in a caption
    length_penalty: float = Field(1.0, ge=0, le=3)  # log probability is divided by length to this power
    consensus: float = Field(0.0, ge=0, le=1000)  # weight of a candidate's agreement with the others
    check: float = Field(0.0, ge=0, le=1000)  # weight of the doubt that the picture casts on a candidate's pieces
    steer: float = Field(0.0, ge=0, le=1000)  # weight of that doubt while the beam is still growing
    # Ask for a caption this many deviations more like other people's than usual.
    typicality: float | None = Field(None, ge=-100, le=100)
    guards: Guards | None = None
    samples: int = Field(0, ge=0, le=1000)  # captions that are drawn, to choose by their consensus
    temperature: float = Field(1.0, ge=0.05, le=2)  # of those draws
    new_words: bool = False  # whether pieces may join into forms that no training caption has

    # Phrase search only.
    phrases: int = Field(6, ge=1, le=100)  # the paper's K
    threshold: float = Field(6.5, gt=0)  # the paper's T
    phrase_length: int = Field(10, ge=1, le=100)
    selection: bool = True
