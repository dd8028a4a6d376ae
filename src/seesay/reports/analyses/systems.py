"""The systems under analysis: models, or files of their captions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from seesay.captioner import Captioner
from seesay.corpus.caption_files import read_captions
from seesay.corpus.corpus import Corpus
from seesay.corpus.names import NameMatcher
from seesay.errors import SeesayError, first_few, note
from seesay.scoring.evaluation import describe_pictures, pictures_of
from seesay.scoring.joining import join


@dataclass(frozen=True)
class System:
    """One caption for each picture of a split, from a model or a file."""

    name: str
    captions: dict[str, str]  # by picture id


def load_system(source: str, corpus: Corpus, split: str) -> System:
    """The captions in a file, or those that a model gives for the split's pictures."""
    pictures, path = pictures_of(corpus, split), Path(source)
    if not path.is_file():
        descriptions, _ = describe_pictures(Captioner(source), pictures)
        return System(path.name, {key: (d.text or "") if d.tokens else "" for key, d in descriptions.items()})
    given = read_captions(path)
    names = NameMatcher(given)
    found = {p.id: given[key] for p in pictures if (key := names.find(p.id)) is not None}
    if not found:
        raise SeesayError(
            f"{path} describes no picture of the {split} split. It names {first_few(list(given)) or 'none'}, "
            f"and the split has {first_few([p.id for p in pictures])}. Check --split."
        )
    if len(found) < max(len(given), len(pictures)):
        note(f"{path} describes {len(found):,} of the {len(pictures):,} {split} pictures. Only those are counted.")
    items = join(found, None)
    return System(path.stem, {key: c.text or "" for key, c in zip(items.ids, items.hypotheses, strict=True)})


def by_name(systems: Sequence[System]) -> dict[str, System]:
    """Systems whose names are alike, or like a split's, get their number too."""
    names = Counter([*(system.name for system in systems), "train", "dev", "test", "all"])
    return {s.name if names[s.name] == 1 else f"{s.name} ({n})": s for n, s in enumerate(systems, 1)}
