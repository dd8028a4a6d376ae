"""`en-phones`: the bundled `en` answers in words, and the captioner has them `pronounced`."""

from dataclasses import replace

from seesay.language.lexicon import Lexicon
from seesay.language.phones import strip_stress
from seesay.language.words import as_sentence, written_words
from seesay.models.folder import BUNDLED, DEFAULT_MODEL, ModelFolder, open_model
from seesay.models.kinds import Answer, open_answerer
from seesay.search.settings import SearchSettings
from seesay.vision.features import Features


class PronouncedModel:
    def __init__(self, model: ModelFolder, search: SearchSettings) -> None:
        words = open_model(BUNDLED / DEFAULT_MODEL)
        guarded = search.model_copy(update={"guards": words.info.search.guards})
        self._in_words = open_answerer(words, guarded)

    def answer(self, features: Features, best: int) -> list[list[Answer]]:
        return self._in_words.answer(features, best)


def pronounced(answer: Answer, lexicon: Lexicon) -> Answer:
    """An answer in words, with a piece of phones for each word."""
    words = written_words([word for (word,) in answer.pieces])
    pieces = [strip_stress(way) for word in words for way in lexicon.variants(word)[:1]]
    attention = answer.attention if len(pieces) == len(answer.pieces) else None
    return replace(answer, pieces=pieces, text=answer.text or as_sentence(words, "en"), attention=attention)
