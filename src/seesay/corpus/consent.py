"""The earlier home of `seesay.consent`."""

from collections.abc import Sequence

from seesay import consent
from seesay.consent import USES, Consent, Use, allows, consenting, format_consent, may_share, parse_consent
from seesay.consent.uses import S, Spoken
from seesay.corpus.corpus import Corpus

__all__ = ["USES", "Consent", "S", "Use", "allows", "consenting", "format_consent", "may_share", "parse_consent"]


def settled(items: Sequence[Spoken], warnings: list[str], earlier: Sequence[Spoken] = ()) -> list[Consent]:
    return [item.consent for item in consent.settled(items, warnings, earlier)]


def with_consent(corpus: Corpus, use: Use) -> Corpus:
    return corpus.allowing(use)
