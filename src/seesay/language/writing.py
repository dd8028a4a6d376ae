"""What a model knows of its language's writing. English models and models of units have none."""

from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict, Field

from seesay.language import espeak
from seesay.language.inventories import MAX_INVENTORY_PHONES, Inventory
from seesay.language.letters import letter_phones, word_phones
from seesay.language.pronounce import pronounce_words
from seesay.language.spelling import Spelling


class Writing(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    spelling: Spelling = Spelling()
    inventory: Inventory = Field(default_factory=dict, max_length=MAX_INVENTORY_PHONES)
    by_letters: bool = True  # False: espeak-ng pronounces the language
    word_breaks: bool = True  # False: the corpus had none, and a piece is no word

    @classmethod
    def learn(cls, texts: Sequence[str], language: str, inventory: Inventory) -> "Writing":
        by_letters = bool(inventory) or not espeak.has_language(language)
        return cls(
            spelling=Spelling.learn(texts, language, inventory),
            inventory=inventory,
            by_letters=by_letters,
        )

    def phones(self, text: str, language: str) -> list[list[str]]:
        """The phones of each word of a written text."""
        if self.by_letters:
            return letter_phones(text, self.inventory, self.spelling)
        return pronounce_words(text, language)

    def word_phones(self, word: str, language: str) -> list[str]:
        """The phones of a word that may stand anywhere in a sentence."""
        if self.by_letters:
            return word_phones(self.spelling.folded(word), self.inventory)
        return [phone for part in pronounce_words(word, language) for phone in part]
