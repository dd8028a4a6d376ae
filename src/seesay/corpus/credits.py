"""Who made a corpus's pictures and words, and under which licence. Whatever shares them must say so."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from seesay.corpus.corpus import Caption
from seesay.corpus.detect import list_folder
from seesay.corpus.folder import Folder
from seesay.errors import SeesayError
from seesay.files.pictures import PICTURE_SUFFIXES
from seesay.files.roles import NO_ROLES


def credit_lines(captions: Iterable[Caption]) -> list[str]:
    """Each different credit once, with its licence: "Drawn by Ana (CC BY 4.0)"."""
    pairs = dict.fromkeys((caption.credit, caption.licence) for caption in captions)
    lines = (f"{credit} ({licence})" if credit and licence else credit or licence for credit, licence in pairs)
    return [" ".join(line.split()) for line in lines if line]


def folder_credits(path: Path) -> dict[Path, list[str]]:
    """The credits that a table in a folder gives its pictures, by their resolved paths."""
    folder, captions = Folder(path), defaultdict(list)
    with suppress(SeesayError):  # a folder of pictures need not be a corpus
        for entry in list_folder(folder, NO_ROLES).entries:
            for picture in folder.find(entry.picture, entry.source, PICTURE_SUFFIXES):
                captions[picture.resolve()].append(entry.caption)
    return {picture: credit_lines(own) for picture, own in captions.items()}
