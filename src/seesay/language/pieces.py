"""Word-like pieces, and pieces of words, learnt by byte-pair encoding."""

from collections import Counter
from collections.abc import Sequence

from tokenizers import Tokenizer, models, trainers

from seesay.language.letters import graphemes
from seesay.language.vocabulary import JOIN

_FIRST_LETTER = 0xF0000  # each symbol stands in as one private-use character
_SHORT_WORD = 8  # letters
_SPELLING_PIECES = 1000


class Pieces:
    def __init__(self, sentences: Sequence[Sequence[str]], size: int, longest: int, min_count: int) -> None:
        """Learn at most `size` pieces, of at most `longest` symbols, each merged `min_count` times or more."""
        self._symbols = sorted({symbol for sentence in sentences for symbol in sentence})
        self._letters = {symbol: chr(_FIRST_LETTER + n) for n, symbol in enumerate(self._symbols)}
        self._tokenizer = Tokenizer(models.BPE())
        trainer = trainers.BpeTrainer(
            vocab_size=size, min_frequency=min_count, max_token_length=longest, show_progress=False
        )
        self._tokenizer.train_from_iterator(map(self._spell, sentences), trainer)

    def _spell(self, sentence: Sequence[str]) -> str:
        return "".join(self._letters[symbol] for symbol in sentence)

    def _name(self, letters: str) -> str:
        return " ".join(self._symbols[ord(letter) - _FIRST_LETTER] for letter in letters)

    def split(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """Each sentence as pieces, and each piece as its symbols joined by spaces."""
        names = {number: self._name(letters) for letters, number in self._tokenizer.get_vocab().items()}
        encodings = self._tokenizer.encode_batch([self._spell(sentence) for sentence in sentences])
        return [[names[number] for number in encoding.ids] for encoding in encodings]


def phone_entries(
    sentences: Sequence[Sequence[Sequence[str]]], size: int, longest: int, min_count: int
) -> list[list[str]]:
    """Sentences of words of phones as a vocabulary's entries. No piece crosses a word break."""
    words = [word for sentence in sentences for word in sentence]
    split = iter(Pieces(words, size, longest, min_count).split(words))
    return [[entry for _ in sentence for entry in _marked(next(split), f"{JOIN} ")] for sentence in sentences]


def word_entries(sentences: Sequence[Sequence[str]], min_count: int) -> list[list[str]]:
    """Sentences of written words as a vocabulary's entries. A rare word is cut into pieces, and none is lost."""
    counts = Counter(word for sentence in sentences for word in sentence)
    letters = {word: graphemes(word) or [word] for word in counts}
    rare = [word for word, count in counts.items() if _is_rare(letters[word], count, min_count)]
    pieces = Pieces(list(letters.values()), _SPELLING_PIECES, _SHORT_WORD, 2)
    cut = {}
    for word, own in zip(rare, pieces.split([letters[word] for word in rare]), strict=True):
        cut[word] = _marked([piece.replace(" ", "") for piece in own], JOIN)
    return [[entry for word in sentence for entry in cut.get(word, [word])] for sentence in sentences]


def _is_rare(letters: Sequence[str], count: int, min_count: int) -> bool:
    return count < min_count or (count == 1 and len(letters) > _SHORT_WORD)


def _marked(pieces: Sequence[str], mark: str) -> list[str]:
    return [*pieces[:1], *(mark + piece for piece in pieces[1:])]
