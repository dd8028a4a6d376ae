"""The earlier home of `scored_corpus` and `without_refused`."""

from seesay.scoring.sources import scored_corpus, without_refused

__all__ = ["scored_corpus", "without_refused"]
