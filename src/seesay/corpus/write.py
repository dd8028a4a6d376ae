"""Writing a corpus as a table, from which it can be read again."""

from pathlib import Path
from typing import Any

from seesay.consent import table_columns
from seesay.corpus.corpus import NO_PICTURE, Caption, Corpus, Picture
from seesay.corpus.names import seen_from
from seesay.files.tables import write_table


def write_corpus(corpus: Corpus, path: Path) -> None:
    """One row a caption, without the columns that would be empty."""
    made = any(picture.split != "train" and not picture.held_out for picture in corpus.pictures)
    rows = [_row(picture, caption, path, made) for picture in corpus.pictures for caption in picture.captions]
    for name, cells in table_columns(corpus.captions).items():
        for row, cell in zip(rows, cells, strict=True):
            row[name] = cell
    filled = [name for name in rows[0] if any(row[name] is not None for row in rows)]
    write_table(path, filled, ([row[name] for name in filled] for row in rows))


def _row(picture: Picture, caption: Caption, table: Path, made_splits: bool) -> dict[str, Any]:
    audio = caption.audio
    return {
        "image": None if picture.path == NO_PICTURE else seen_from(table, picture.path),
        "split": picture.split,
        "speaker": caption.speaker,
        "audio": audio and seen_from(table, audio.path),
        "start": audio and audio.start,
        "end": audio and audio.end,
        "phones": caption.phones,
        "caption": caption.text,
        "translation": caption.translation,
        "credit": caption.credit,
        "licence": caption.licence,
        "consent": None,  # it is asked for last of all
        "corrected": "yes" if caption.corrected else None,
        "verdict": caption.verdict and caption.verdict.word,
        "recorded": caption.verdict and caption.verdict.recorded,
        "repeats": (caption.verdict and caption.verdict.repeats) or None,
        # While `split` equals this, the split is seesay's doing, and the picture is not held out.
        "auto_split": picture.split if made_splits and not picture.held_out else None,
    }
