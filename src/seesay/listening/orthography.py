"""How a corpus is transcribed, so that drafts are written in the same way."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, ConfigDict

from seesay.errors import note
from seesay.language.letters import graphemes
from seesay.language.phones import is_unspaced, phone_tokens, split_phones
from seesay.language.spelling import Spelling
from seesay.speech.utterances import Utterance, Words


class Orthography(BaseModel):
    """A spelling, unspaced IPA, or spaced phones."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    column: Literal["caption", "phones"]
    kind: Literal["letters", "phones"]  # phones have spaces between them
    spelling: Spelling

    @classmethod
    def of(cls, utterances: Sequence[Utterance]) -> "Orthography":
        cells = [phone_tokens(utterance.phones) for utterance in utterances if utterance.phones]
        texts = [utterance.text for utterance in utterances if utterance.text]
        in_phones = 2 * len(cells) > len(texts)
        is_spaced = in_phones and 2 * sum(map(is_unspaced, cells)) <= len(cells)
        if cells and texts:
            taken, other = ("phones", "caption") if in_phones else ("caption", "phones")
            note(f"Learning from the {taken} and not the {other}. For the reverse, add --map {taken}=none.")
        return cls(
            column="phones" if in_phones else "caption",
            kind="phones" if is_spaced else "letters",
            spelling=Spelling.learn(texts),
        )

    def typed(self, utterance: Utterance) -> str | None:
        return utterance.phones if self.column == "phones" else utterance.text

    def read(self, utterance: Utterance) -> Words:
        typed = unicodedata.normalize("NFC", self.typed(utterance) or "")
        if self.column == "caption":
            words = [graphemes(self.spelling.folded(word)) for word in self.spelling.words(typed)]
        elif self.kind == "letters":
            words = [graphemes(word.strip("/[]")) for word in phone_tokens(typed) if split_phones(word)]
        else:
            parts = f" {typed} ".replace(" # ", " | ").split(" | ")
            words = [[phone for phone in part.split() if split_phones(phone)] for part in parts]
        return tuple(tuple(word) for word in words if word)

    def text(self, said: Words) -> str:
        """The way back from `read`."""
        if self.kind == "phones":
            return " | ".join(map(" ".join, said))
        words = list(map("".join, said))
        return self.spelling.sentence(words) if self.column == "caption" else " ".join(words)

    def keep(self, utterance: Utterance, aligned: Utterance) -> Utterance:
        """With its own transcription, once: of two like columns, only one would be corrected."""
        if utterance.text == utterance.phones and self.column == "phones":
            utterance = replace(utterance, text=None)
        elif utterance.text == utterance.phones:
            utterance = replace(utterance, phones=None)
        return replace(utterance, sounds=aligned.sounds, words=aligned.words)

    def write(self, utterance: Utterance) -> Utterance:
        """With what it `said` as its transcription."""
        utterance = replace(utterance, is_draft=True, given=self.typed(utterance))
        if self.column == "caption":
            return replace(utterance, text=self.text(utterance.said))
        return replace(utterance, phones=self.text(utterance.said))
