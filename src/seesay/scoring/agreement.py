"""How well metrics agree with people's ratings of captions: what `seesay correlate` does."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any, Unpack

from seesay.corpus.corpus import Caption, Corpus, Picture
from seesay.corpus.names import NameMatcher
from seesay.errors import SeesayError, counted, first_few, note, recorded, warn
from seesay.files.roles import RoleMap, mapped
from seesay.files.tables import write_table
from seesay.metrics.correlation import Correlation, correlation
from seesay.scoring.joining import Items
from seesay.scoring.outputs import check_outputs
from seesay.scoring.ratings import Rated, Ratings, read_ratings
from seesay.scoring.registry import default_metrics
from seesay.scoring.results import Scores
from seesay.scoring.scorer import Scorer, TokenOptions
from seesay.scoring.sources import scored_corpus
from seesay.scoring.tokens import says_the_same

_FEWEST_PAIRS = 3


@dataclass(frozen=True)
class Agreement:
    correlations: dict[str, Correlation]
    scores: Scores  # of the rated captions, in the order of `rated`
    rated: list[Rated] = field(repr=False)
    warnings: list[str] = field(default_factory=list)  # every warning and note that the run gave

    def __getitem__(self, metric: str) -> Correlation:
        return self.correlations[metric]

    def rows(self) -> list[list[Any]]:
        """For each rated caption: its picture, the caption, its mean rating and its scores."""
        return [
            [key, one.caption.text or one.caption.phones, fmean(one.ratings), *own]
            for key, one, own in zip(self.scores.ids, self.rated, self.scores.rows(), strict=True)
        ]

    def to_json(self) -> dict[str, Any]:
        found = self.correlations.items()
        return {
            "count": self.scores.count,
            "metrics": {name: one.coefficients() for name, one in found},
            "pearson_p": {name: one.pearson_p for name, one in found},
            "intervals": {name: one.intervals for name, one in found},
            "signature": self.scores.signature,
        }


def correlate(
    ratings: str | Path,
    corpus: str | Path | Corpus,
    *,
    captions: str | Path | None = None,
    unit: str = "words",
    metrics: str | Iterable[str] | None = None,
    model: str | Path | None = None,
    language: str | None = None,
    column: str | None = None,
    question: str | None = None,
    references: bool = True,
    map: RoleMap = None,
    per_caption: str | Path | None = None,
    **options: Unpack[TokenOptions],
) -> Agreement:
    """Correlate each metric's scores with a file of ratings. The corpus has the pictures and their references.

    `column` names the ratings, and `question` picks one experiment. With `references=False`,
    picturesim sees only the picture.
    """
    check_outputs([], [ratings, corpus, captions, *options.values()], per_caption)
    with recorded() as warnings:
        with mapped(map) as roles:
            rated = read_ratings(Path(ratings), column, question, roles)
            corpus = scored_corpus(corpus, captions, roles)
        names = metrics or (default_metrics(unit) if references else "picturesim")
        images = {picture.id: picture.path for picture in corpus.pictures}
        scorer = Scorer(unit, names, model, images, language, **options)
        result = _agreement(rated, corpus, scorer, references)
    if per_caption:
        write_table(Path(per_caption), ["id", "caption", "rating", *result.scores.scores], result.rows())
    return replace(result, warnings=warnings)


def _agreement(ratings: Ratings, corpus: Corpus, scorer: Scorer, use_references: bool) -> Agreement:
    """Score each rated caption against its picture's captions, all in one run, and correlate with the ratings.

    A caption is never its own reference. As in published work, the expert ratings of a picture's own captions
    are left out, and a caption that the crowd rated against its own picture is no reference for any of that
    picture's rows. In other files it leaves the references of its own row only.
    """
    pairs = _resolved(ratings, corpus)
    if ratings.layout == "table":
        pairs = _each_pair_once(pairs)
    elif ratings.layout == "flickr8k-expert":
        others = [(rated, picture) for rated, picture in pairs if rated.caption not in picture.captions]
        note(f"Left out {counted(len(pairs) - len(others), 'caption')} rated against their own picture.")
        pairs = others
    elif ratings.layout == "flickr8k-crowd":
        own = {rated.caption for rated, picture in pairs if rated.caption in picture.captions}
        pairs = [(rated, replace(p, captions=tuple(c for c in p.captions if c not in own))) for rated, p in pairs]
    groups = [_references(rated.caption, picture, scorer.unit) for rated, picture in pairs]
    if use_references and not all(groups):
        warn(f"Left out {counted(groups.count([]), 'rated caption')} with no reference in {scorer.unit}.")
        pairs = [pair for pair, group in zip(pairs, groups, strict=True) if group]
        groups = list(filter(None, groups))
    if len(pairs) < _FEWEST_PAIRS:
        raise SeesayError(
            f"A correlation needs at least {_FEWEST_PAIRS} rated captions, and {ratings.path} gives {len(pairs)}. "
            "Rate more, or give --corpus a corpus that has the rated pictures."
        )
    ids, rated = [picture.id for _, picture in pairs], [one for one, _ in pairs]
    hypotheses = [one.caption for one in rated]
    scores = scorer.measure(Items(ids, hypotheses, groups if use_references else None, len(ids)))
    if scores.count < len(ids):
        raise SeesayError(
            "Some rated pictures have only empty references. Mend their captions, or delete their ratings."
        )
    values = [one.ratings for one in rated]
    correlations = {name: correlation(own.per_caption(), values, ids) for name, own in scores.statistics.items()}
    if flat := [name for name, found in correlations.items() if found.pearson is None]:
        warn(f"No correlation for {', '.join(flat)}: the scores, or the ratings, are the same for every caption.")
    return Agreement(correlations, scores, rated)


def _resolved(ratings: Ratings, corpus: Corpus) -> list[tuple[Rated, Picture]]:
    """Each rated pair, with its caption's text and its picture from the corpus."""
    ids = {picture.id: picture for picture in corpus.pictures}
    paths = {picture.path.as_posix(): picture for picture in corpus.pictures}
    pictures, by_id, by_path = paths | ids, NameMatcher(ids), NameMatcher(paths)
    captions = {
        f"{p.id}#{n}": caption for p in corpus.pictures for n, caption in enumerate(p.captions) if not caption.key
    }
    captions |= {caption.key: caption for p in corpus.pictures for caption in p.captions if caption.key}
    pairs, unknown = [], []
    for rated in ratings.rated:
        picture = pictures.get(by_id.find(rated.picture) or by_path.find(rated.picture) or "")
        caption = captions.get(rated.caption.key) if rated.caption.key else rated.caption
        if picture and caption:
            pairs.append((replace(rated, caption=caption), picture))
        else:
            unknown.append(f"{rated.caption.key if picture else rated.picture} (line {rated.line})")
    if not pairs:
        raise SeesayError(f"{corpus.name} lacks what {ratings.path} rates: {first_few(unknown)}. Check --corpus.")
    if unknown:
        warn(f"Left out {counted(len(unknown), 'rated caption')}, since {corpus.name} lacks {first_few(unknown)}.")
    return pairs


def _each_pair_once(pairs: list[tuple[Rated, Picture]]) -> list[tuple[Rated, Picture]]:
    """Rows that write a picture's name, or a caption's accents, in two ways still rate one caption."""
    found: dict[tuple[str, Caption], tuple[Rated, Picture]] = {}
    for rated, picture in pairs:
        caption = replace(rated.caption, text=unicodedata.normalize("NFC", rated.caption.text or ""))
        first, _ = found.setdefault((picture.id, caption), (replace(rated, ratings=[]), picture))
        first.ratings += rated.ratings
    return list(found.values())


def _references(rated: Caption, picture: Picture, unit: str) -> list[Caption]:
    """The picture's captions, without the rated one. Where some are in phones, phones and text are not mixed."""
    if rated.key:
        same = (c for c in picture.captions if c.key == rated.key)
    else:
        same = (c for c in picture.captions if says_the_same(c, rated))
    own = next(same, None)
    in_phones = unit == "phones" and any(caption.phones for caption in picture.captions)
    return [c for c in picture.captions if c is not own and (c.phones if in_phones else c.text)]
