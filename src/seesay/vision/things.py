"""The things that seesay can name, as a tree from general words to kinds, and how well a picture fits each.

A thing is a row. A row with no name stands for one look of its general word, such as a kind of
mushroom, and is never said.
"""

import functools
from pathlib import Path

import numpy as np

from seesay.arrays import unit_length

THINGS_FILE = Path(__file__).with_name("things.npz")  # made by tools/thing_vectors.py

# Chosen on real/things.
_SHARPNESS = 100  # from cosines to logits
_NONE_OF_THESE = 0.065  # the cosine that a thing must beat
_MOST_CHANCE = 0.97  # the best match is sometimes a look-alike that the list lacks


class Things:
    def __init__(self) -> None:
        with np.load(THINGS_FILE) as stored:
            self.names: list[str] = stored["names"].item().decode().split("\n")
            self.plurals: list[str] = stored["plurals"].item().decode().split("\n")
            self.plural, self.pictures = stored["plural"], stored["pictures"]
            self.parents = stored["parents"].astype(np.intp)  # -1 at the top
            self._articles = stored["articles"]
            self._vectors, self._scales, self._biases = stored["vectors"], stored["scales"], stored["biases"]
            self.cues = {key[4:]: stored[key].astype(np.float32) for key in stored if key.startswith("cue_")}
        self.width = self._vectors.shape[1]
        self.named = np.array([bool(name) for name in self.names])
        self._levels = [np.flatnonzero(self.parents < 0)]
        while len(below := np.flatnonzero(np.isin(self.parents, self._levels[-1]))):
            self._levels.append(below)

    @property
    def vectors(self) -> np.ndarray:
        """[things, 768]: unit vectors in the space of SigLIP's pooled ones."""
        return self._vectors * self._scales[:, None]

    @functools.cached_property
    def _spread(self) -> tuple[np.ndarray, float]:
        vectors = self.vectors
        return vectors.mean(axis=0), float(vectors.std(axis=0).mean())

    def standardised(self, thing: int) -> np.ndarray:
        """Its vector, with what all things share taken off, and values of about 1."""
        mean, deviation = self._spread
        return (self._vectors[thing] * self._scales[thing] - mean) / deviation

    def matches(self, pooled: np.ndarray) -> np.ndarray:
        """[things]: each one's cosine with a picture's pooled vector, less its bias."""
        # einsum, because a matrix product would wake BLAS threads that then spin beside ONNX Runtime's.
        return np.einsum("td,d->t", self._vectors, unit_length(pooled)) * self._scales - self._biases

    def cue(self, name: str, pooled: np.ndarray) -> float:
        """The best cosine with the prompts of a cue, such as "writing". The tool lists them."""
        return float(np.einsum("pd,d->p", self.cues[name], unit_length(pooled)).max())

    def chances(self, matches: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
        """[things]: the chance that the picture mainly shows each, or one of its kinds."""
        odds = np.exp(_SHARPNESS * (matches.astype(np.float64) - _NONE_OF_THESE)) * among
        return self.gathered(_MOST_CHANCE * odds / (1 + odds.sum()), np.add)

    def gathered(self, values: np.ndarray, how: np.ufunc) -> np.ndarray:
        """Each thing's value, combined with those of all its kinds."""
        values = values.copy()
        for level in reversed(self._levels[1:]):
            how.at(values, self.parents[level], values[level])
        return values

    def under(self, *names: str) -> np.ndarray:
        """[things]: whether each is one of these, or a kind of one."""
        return self.kinds_of(np.isin(np.arange(len(self.names)), list(map(self.names.index, names))))

    def kinds_of(self, chosen: np.ndarray) -> np.ndarray:
        """The same, for the things that are True in `chosen`."""
        inside = chosen.copy()
        for level in self._levels[1:]:
            inside[level] |= inside[self.parents[level]]
        return inside

    def lineage(self, thing: int) -> list[int]:
        """The thing, and then ever more general words for it."""
        return [thing, *self.lineage(int(self.parents[thing]))] if thing >= 0 else []

    def article(self, thing: int) -> str:
        return self._articles[thing].decode()

    def is_mass(self, thing: int) -> bool:
        """Whether it cannot be counted, as rice."""
        return not (self.article(thing) or self.plural[thing])

    def phrase(self, thing: int) -> str:
        """Its name with the article."""
        return f"{self.article(thing)} {self.names[thing]}".strip()


@functools.cache
def known_things() -> Things:
    return Things()
