"""What a search needs of a network, and what it gives back.

A network is a few named functions from arrays to arrays: ONNX graphs in a model folder, or methods of a
PyTorch module during training. The first axis of every array is the row. Beam search uses two of them:

    start(pooled, grid)              -> memory_*, state_*, and optionally presence [rows, vocabulary]
    step(tokens, memory_*, state_*)  -> log_probs [rows, vocabulary], next_state_*, and optionally attention

Our own decoder's `start` also takes `typicality` [rows].

`memory_*` stays fixed while a caption grows, and `next_state_x` is the next step's `state_x`. These three
kinds may stay on the network's device: a search only picks their rows, with `array[rows]`. All other outputs are NumPy.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

CARRIED = ("memory_", "state_", "next_state_")


class Graphs(Protocol):
    def run(self, graph: str, /, **inputs: Any) -> dict[str, Any]: ...


@dataclass
class Candidate:
    """One caption that a search found."""

    ids: list[int]  # without the start and end tokens
    log_prob: float  # natural log, the end token included
    attention: np.ndarray | None = None  # [pieces, grid cells]
    doubt: float = 0.0  # how far its pieces fall short of being likely for the picture
    agreement: float = 0.0  # its expected likeness to the other candidates
    votes: float = 0.0  # its expected likeness to the captions of the nearest training pictures
    phrases: list[dict[str, Any]] | None = None  # phrase search: phrase, perplexity, used
