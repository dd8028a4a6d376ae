"""The lexicon and the word model that training leaves in a model folder."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from seesay.language import espeak
from seesay.language.identify import is_english
from seesay.language.lexicon import LEXICON_FILE, MAX_WORD_PHONES, Lexicon, build_lexicon, write_lexicon
from seesay.language.pronounce import spoken_words
from seesay.language.spelling import Writing
from seesay.language.word_model import WORD_MODEL_FILE, train_word_model
from seesay.language.words import written_words

DOUBT = "I am not sure, but"
MOST_WORDS = 12_000

# Every English lexicon has the words of seesay's own remarks, so that the base install can say them.
_REMARKS = (
    f"{DOUBT} this seems to be a screenshot, document, chart, drawing, blank or very dark picture. "
    "It may be an image, photo or scan that I cannot describe. Hello, test."
)


def write_language_files(
    folder: Path,
    kind: str,
    language: str,
    sentences: Sequence[Sequence[str]],
    writing: Writing | None = None,
) -> None:
    """Write both files from the word tokens of the training captions, if their language can be pronounced."""
    inventory = writing.inventory if writing else {}
    if kind not in ("words", "phones") or not (inventory or is_english(language) or espeak.knows(language)):
        return
    if writing:
        texts = [list(filter(writing.spelling.is_word, sentence)) for sentence in sentences]
        counts = Counter(word for text in texts for word in text)
    else:
        texts = [written_words(sentence) for sentence in sentences]
        # A token counts too: a network may put "dog" alone, although the captions have only "dog's".
        tokens = (token for sentence in sentences for token in sentence)
        counts = Counter(token for token in tokens if token[:1].isalnum() and token != "n't")
        counts |= Counter(word for text in texts for word in text)
    if not counts:
        return
    words = [word for word, _ in counts.most_common(MOST_WORDS)]
    if writing and inventory:
        sounds = {word: writing.word_phones(word, language) for word in words}
        kept = [word for word in words if 0 < len(sounds[word]) <= MAX_WORD_PHONES]
        lexicon = Lexicon({word: [" ".join(sounds[word])] for word in kept}, is_arpabet=False)
    else:
        remarks = spoken_words(_REMARKS) if is_english(language) else []
        lexicon = build_lexicon(dict.fromkeys(words + remarks), language)
    if lexicon.entries:
        write_lexicon(folder / LEXICON_FILE, lexicon)
        train_word_model(texts, list(lexicon.entries)).save(folder / WORD_MODEL_FILE)
