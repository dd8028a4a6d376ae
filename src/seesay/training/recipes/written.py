"""Telling which language written captions are in, as far as that is safe."""

from collections.abc import Sequence
from itertools import islice

from seesay.corpus.corpus import Corpus
from seesay.language.identify import guess_language as guess_language


def sample_texts(corpora: Sequence[Corpus]) -> list[str]:
    texts = (caption.text for corpus in corpora for picture in corpus.pictures for caption in picture.captions)
    return list(islice(filter(None, texts), 2000))
