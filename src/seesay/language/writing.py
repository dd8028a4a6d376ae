"""What a model knows of its language's writing. English models and models of units have none."""

from pydantic import BaseModel, ConfigDict, Field

from seesay.language.inventories import MAX_INVENTORY_PHONES, Inventory
from seesay.language.letters import letter_phones
from seesay.language.pronounce import pronounce_words
from seesay.language.spelling import Spelling


class Writing(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    spelling: Spelling = Spelling()
    inventory: Inventory = Field(default_factory=dict, max_length=MAX_INVENTORY_PHONES)
    by_letters: bool = True  # False: espeak-ng pronounces the language
    word_breaks: bool = True  # False: the corpus had none, and a piece is no word

    def phones(self, text: str, language: str) -> list[list[str]]:
        """The phones of each word of a written text."""
        if self.by_letters:
            return letter_phones(text, self.inventory, self.spelling)
        return pronounce_words(text, language)
