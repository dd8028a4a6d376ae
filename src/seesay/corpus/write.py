"""Writing a corpus as a table, from which it can be read again."""

from pathlib import Path

from seesay.corpus.corpus import Corpus
from seesay.corpus.names import seen_from
from seesay.files.tables import write_table

_COLUMNS = ("image", "split", "speaker", "audio", "start", "end", "phones", "caption")


def write_corpus(corpus: Corpus, path: Path) -> None:
    """One row a caption, without the columns that would be empty."""
    rows = []
    for picture in corpus.pictures:
        for caption in picture.captions:
            audio = caption.audio
            sound = (seen_from(path, audio.path), audio.start, audio.end) if audio else (None, None, None)
            image = seen_from(path, picture.path)
            rows.append((image, picture.split, caption.speaker, *sound, caption.phones, caption.text))
    filled = [index for index in range(len(_COLUMNS)) if any(row[index] is not None for row in rows)]
    write_table(path, [_COLUMNS[index] for index in filled], ([row[index] for index in filled] for row in rows))
