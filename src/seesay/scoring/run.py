"""One set of tokenised captions, and how each metric measures it."""

import unicodedata
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from seesay.errors import note, warn
from seesay.language.identify import is_english
from seesay.language.phones import phone_set
from seesay.metrics.bleu import bleu_statistics
from seesay.metrics.chair import chair
from seesay.metrics.chrf import chrf_statistics
from seesay.metrics.cider import cider, cider_of
from seesay.metrics.edit_distances import error_rate_statistics, rouge_l
from seesay.metrics.meteor.english import EnglishTables, find_english_tables
from seesay.metrics.meteor.score import meteor_statistics
from seesay.metrics.ngrams import Sentences
from seesay.metrics.statistics import Statistics
from seesay.scoring.joining import Items
from seesay.scoring.tokens import Side, caption_text

if TYPE_CHECKING:
    from seesay.scoring.scorer import Scorer


class UndefinedError(Exception):
    """A metric has no value for these captions. The message says why."""


@dataclass
class Run:
    options: "Scorer"
    items: Items  # the captions as they were given
    hypotheses: Side
    references: list[Side]
    documents: list[Side] | None  # for CIDEr's frequencies
    settings: dict[str, str] = field(default_factory=dict)  # what the metrics add to the signature

    @cached_property
    def in_pairs(self) -> "Run":
        """The same captions, with an item for each pair of a hypothesis and one reference."""
        owners = [n for n, group in enumerate(self.references) for _ in group]
        references = [[tokens] for group in self.references for tokens in group]
        hypotheses = [self.hypotheses[n] for n in owners]
        return replace(self, items=self.items.in_pairs(), hypotheses=hypotheses, references=references)

    @cached_property
    def _sentences(self) -> Sentences:
        return Sentences(self.hypotheses, self.references)

    @property
    def _typed_references(self) -> list[list[str]]:
        return [[caption_text(c, self.options.unit) for c in group] for group in self.items.references or []]

    def bleu(self, order: int) -> Statistics:
        return bleu_statistics(self._sentences, order)

    def rouge_l(self) -> Statistics:
        return Statistics.of_mean(rouge_l(self._sentences))

    def chair(self) -> Statistics:
        return Statistics.of_mean(chair(self.hypotheses, self.references))

    def error_rate(self, name: str) -> Statistics:
        self.settings[name] = self.options.error_rule
        return error_rate_statistics(self._sentences, self.options.error_rule)

    def similarity(self, name: str) -> Statistics:
        measure = self.options.similarity.measure
        values, self.settings[name] = measure(name, self.items, self.hypotheses, self.references)
        return Statistics.of_mean(values)

    def cider(self) -> Statistics:
        groups = self.references if self.documents is None else self.documents
        first = set(map(tuple, groups[0]))
        if all(set(map(tuple, group)) == first for group in groups):
            raise UndefinedError(
                "CIDEr is undefined here: it weighs each n-gram by how few pictures have it, and there is only "
                "one picture (or one set of references). Score more pictures, or take frequencies from --idf CORPUS."
            )
        if self.documents is None:
            self.settings["idf"] = "references"
            return Statistics.of_mean(cider_of(self._sentences))
        self.settings["idf"] = f"corpus-{len(self.documents)}"
        return Statistics.of_mean(cider(self.hypotheses, self.references, self.documents))

    def chrf(self) -> Statistics:
        """Spelled captions count as they were typed. Phones count once they are in one notation."""
        unit = self.options.unit
        self.settings["chrf"] = "c6-w2-" + ("phones" if unit == "phones" else "as-typed")
        if unit == "phones":
            groups = [list(map(" ".join, group)) for group in self.references]
            return chrf_statistics(list(map(" ".join, self.hypotheses)), groups)
        texts = [caption_text(caption, unit) for caption in self.items.hypotheses]
        groups = self._typed_references
        typed = chrf_statistics(texts, groups)
        composed_texts, composed_groups = _composed(texts), list(map(_composed, groups))
        if (composed_texts == texts) != (composed_groups == groups):
            composed = chrf_statistics(composed_texts, composed_groups).corpus()
            if composed > typed.corpus() + 0.001:
                warn(
                    "Only one side writes accents as separate characters, and chrF++ takes captions as "
                    f"they were typed. With accents composed on both sides it would be {100 * composed:.2f}."
                )
        return typed

    def meteor(self) -> Statistics:
        tables = self._english_tables()
        self.settings["meteor"] = "1.5-english" if tables else "1.5-neutral"
        return meteor_statistics(self.hypotheses, self.references, tables)

    def _english_tables(self) -> EnglishTables | None:
        unit, language = self.options.unit, self.options.language
        if unit == "phones":
            flat = [tokens for group in self.references for tokens in group]
            if not is_english(language or "en") or phone_set(flat) not in ("cmu", "janus"):
                return None
        elif unit == "chars":
            return None
        elif not self.options.tokenizer.is_english([text for group in self._typed_references for text in group]):
            if language is None:
                note("The references do not look English, so METEOR ran in its language-neutral form (see --language).")
            return None
        tables = find_english_tables(self.options.meteor_data)
        if tables is None:
            note(
                "METEOR's English tables were not found, so it ran in its language-neutral form, whose scores do "
                "not compare with published ones. Install pycocoevalcap, or pass --meteor-data FOLDER."
            )
        return tables


def _composed(texts: list[str]) -> list[str]:
    return [unicodedata.normalize("NFC", text) for text in texts]
