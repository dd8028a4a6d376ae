"""The systems under analysis: models, or files of their captions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from seesay.captioner import Captioner
from seesay.corpus.caption_files import read_captions
from seesay.corpus.corpus import Caption, Corpus
from seesay.errors import SeesayError, first_few, note
from seesay.files.roles import RoleMap, mapped
from seesay.models.validation import TrainingPictures
from seesay.scoring.evaluation import describe_pictures, is_quotable
from seesay.scoring.held_out import fair_pictures, held_out_descriptions, pictures_of
from seesay.scoring.joining import for_pictures, join
from seesay.scoring.sources import scored_corpus


@dataclass(frozen=True)
class System:
    """One caption for each picture of a split, from a model or a file."""

    name: str
    captions: dict[str, str]  # by picture id
    quotable: bool = True  # False if they are the words of speakers who do not allow sharing


def load_systems(
    corpus: Path, captions: Path | None, sources: Sequence[str], split: str, roles: RoleMap = None
) -> tuple[Corpus, list[System]]:
    """The corpus, and for each source the captions in that file, or those that that model gives."""
    with mapped(roles) as chosen:
        read = scored_corpus(corpus, captions, chosen)
        files = {own: read_captions(Path(own), "hypothesis", roles=chosen) for own in sources if Path(own).is_file()}
    systems = [
        _of_file(Path(own), files[own], read, split) if own in files else _of_model(own, read, split) for own in sources
    ]
    for source, system in zip(sources, systems, strict=True):
        if not any(system.captions.values()):
            raise SeesayError(
                f"{source} gives no written caption, and these analyses count words. "
                "For phones, use `seesay score --unit phones --compare`."
            )
    return read, systems


def _of_model(model: str, corpus: Corpus, split: str) -> System:
    """What it says of the pictures that it did not learn from, or said while they were held out."""
    captioner = Captioner(model)
    learnt = TrainingPictures.load(captioner.folder.path)
    pictures, crossed = fair_pictures(corpus, split, learnt)
    if crossed:
        asked = {picture.id for picture in pictures_of(corpus, split)}
        pictures = [picture for picture in pictures if picture.id in asked]
        descriptions = held_out_descriptions(captioner, pictures, learnt.said)
    else:
        descriptions, _ = describe_pictures(captioner, pictures)
    captions = {key: (d.text or "") if d.tokens else "" for key, d in descriptions.items()}
    return System(Path(model).name, captions, is_quotable(captioner.folder))


def _of_file(path: Path, given: dict[str, list[Caption]], corpus: Corpus, split: str) -> System:
    pictures, known = pictures_of(corpus, split), for_pictures(given, corpus.pictures)
    found = {picture.id: known[picture.id] for picture in pictures if picture.id in known}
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
