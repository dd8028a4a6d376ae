"""The last step of every recipe: what all model folders hold, and the checks before one replaces another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seesay.consent import ALL_SPEAKERS, NO_SPEAKER, ids_of, mark, may_share, require
from seesay.corpus.corpus import Caption, Corpus
from seesay.corpus.credits import credit_lines
from seesay.files.atomic import write_text
from seesay.model.folder import read_model, voice_ids, write_info
from seesay.model.info import CARD_FILE, INFO_FILE, ModelInfo
from seesay.training.card import Card, card_text
from seesay.training.request import Request
from seesay.training.retraining import holds_speech, refuse_losing_voice
from seesay.training.selection import all_captions
from seesay.training.verdict import Verdict
from seesay.vision.kinds import picture_kind

_LEARNT_KIND_SHARE = 0.05


@dataclass(frozen=True)
class Trained:
    path: Path  # of the model folder
    recipe: str
    verdict: Verdict | None = None  # None if there was too little to score it on
    written: bool = True  # False in all but the first of several processes


def learnt_kinds(pooled: np.ndarray) -> tuple[str, ...]:
    """Photos, and any other kind that training saw enough of: elicitation often uses drawings."""
    counts = Counter(picture_kind(row) for row in pooled)
    common = {kind for kind, n in counts.items() if n >= _LEARNT_KIND_SHARE * len(pooled)}
    return tuple(sorted({"photo", *common}))


def count_sources(names: Sequence[str], rows: Sequence[int]) -> list[tuple[str, int | str, int]]:
    """For the card. `names` has each picture's corpus, and `rows` each caption's picture."""
    pictures, captions = Counter(names[row] for row in set(rows)), Counter(names[row] for row in rows)
    return [(name, pictures[name], count) for name, count in captions.items()]


def complete(
    draft: Path,
    request: Request,
    corpora: Sequence[Corpus],
    info: ModelInfo,
    card: Card,
    verdict: Verdict | None,
    bare: Sequence[Caption] = (),
) -> None:
    """Add the card and `model.json` to a folder that holds all else. It raises if that must not replace `out`."""
    if not holds_speech(draft):
        refuse_losing_voice(request)
    captions = [*all_captions(corpora), *bare]
    names = [corpus.name for corpus in corpora]
    card.credits = credit_lines(captions)
    write_text(draft / CARD_FILE, card_text(request, names, info, card, verdict))
    ids = ids_of(captions)
    mark(draft, ids)
    files = sorted([INFO_FILE, *(path.name for path in draft.iterdir())])
    shareable = may_share(captions)
    speaker = request.settings.get("speaker", ALL_SPEAKERS)
    speakers = {ALL_SPEAKERS: None, NO_SPEAKER: "none"}.get(speaker, "named")
    if request.keep_voice:
        earlier = read_model(request.out).info
        shareable, speakers = may_share(captions, earlier.shareable), earlier.speakers
    changes = {"files": tuple(files), "shareable": shareable, "speakers": speakers}
    write_info(draft, info.model_copy(update=changes))
    request.check_out()  # again, since hours may have passed
    what, again = f"Nothing was written, since {request.out}", "run the same command with --overwrite."
    require(ids, "train", what, again)
    require(voice_ids(draft), "voice", what, again)
    if request.shareable:
        require(ids | voice_ids(draft), "share", what, again)
