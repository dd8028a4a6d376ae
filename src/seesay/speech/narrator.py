"""Saying a model's tokens: tokens -> text or phones (the reader) -> sound (the voice)."""

import threading
from collections.abc import Collection, Iterator
from pathlib import Path

from seesay.errors import SeesayError, UsageError
from seesay.files.audio import Audio
from seesay.language.arpabet import as_arpabet
from seesay.language.english_text import spelled_out
from seesay.language.identify import is_english
from seesay.language.lexicon import Lexicon
from seesay.language.phones import MAX_PHONES, is_arpabet, strip_stress
from seesay.language.spelling import Writing
from seesay.speech.effects import after_doubt, check_rate, joined
from seesay.speech.language_files import DOUBT
from seesay.speech.phrasing import Words, phrases, split_into_pieces
from seesay.speech.reader import OrthographyReader, Reader, Reading, SpelledPhones
from seesay.speech.voices import TextVoice, Voice, default_voice, load_voice

MAX_CHARACTERS = 20_000  # some twenty minutes of speech


class Narrator:
    def __init__(
        self,
        folder: Path | None,
        kind: str,
        language: str,
        voice: str | None = None,
        writing: Writing | None = None,
    ) -> None:
        self.folder = Path(folder) if folder else None
        self.kind, self.language, self.writing = kind, language, writing
        self.voice_name = voice or default_voice(language)
        self._reader = Reader(self.folder, kind, language)
        if writing:
            self._reader = OrthographyReader(self.folder, kind, language, writing)
        self._loading = threading.Lock()
        self._voice: Voice | None = None

    def __reduce__(self) -> tuple[type["Narrator"], tuple[object, ...]]:
        """A copy loads its voice again when it first speaks."""
        folder = self.folder and self.folder.absolute()
        return Narrator, (folder, self.kind, self.language, self.voice_name, self.writing)

    @property
    def lexicon(self) -> Lexicon | None:
        return self._reader.lexicon

    def preload(self) -> None:
        """Load the voice now. This may run in a thread, while a picture is described."""
        _ = self.voice

    @property
    def voice(self) -> Voice:
        with self._loading:
            self._voice = self._voice or load_voice(self.voice_name, self._reader)
        return self._voice

    def read(self, pieces: Words) -> Reading:
        """A piece is one word, one character, or a word-like run of phones or units."""
        return self._reader.read(pieces)

    def phones_of(self, text: str) -> list[list[str]]:
        """The phones of each word of a text, as a recorded voice is asked for them."""
        return list(map(list, self._reader.phones_of(text)))

    def speak(self, pieces: Words, rate: float = 1.0, unsure: bool = False) -> Audio:
        """Say a description. Doubt is put in words in English, and else is two short notes."""
        check_rate(rate)
        if not any(pieces):
            return after_doubt(joined([])) if unsure else joined([])
        has_words = is_english(self.language) and self.lexicon and not self.writing
        opening = DOUBT if unsure and has_words and isinstance(self.voice, TextVoice) else ""
        if (text := self._reader.text(pieces)) is not None:
            audio = self.speak_text(f"{opening} {text}", rate)
        else:
            audio = self._say(pieces, self._reader.script(pieces), rate, opening)
        return after_doubt(audio, rate) if unsure and not opening else audio

    def speak_phones(self, words: Words, rate: float = 1.0, pieces: Collection[str] = ()) -> Audio:
        """Say a user's phones. Breaks and stress come from the lexicon if it fits, else from `pieces`."""
        check_rate(rate)
        phones = [phone for word in words for phone in word]
        if len(phones) > MAX_PHONES:
            raise SeesayError(f"There are {len(phones):,} phones, over {MAX_PHONES:,}. Speak them in parts.")
        arpabet = as_arpabet(phones)
        if strays := [phone for phone in dict.fromkeys(arpabet or ()) if not is_arpabet([phone])]:
            raise SeesayError(f"These are not ARPABET phones: {' '.join(strays[:10])}. Mend them, or write IPA.")
        is_bare = len(words) == 1 or (arpabet is not None and strip_stress(arpabet) == arpabet)
        script = self._reader.exact_script(phones, arpabet is not None) if is_bare else None
        if len(words) == 1 and len(learnt := split_into_pieces(phones, pieces)) < len(phones):
            words = learnt
        return self._say(words, script, rate)

    def speak_as_given(self, words: Words, rate: float = 1.0) -> Audio:
        """Say words of phones or units with no help from the lexicon."""
        check_rate(rate)
        return self.voice.speak_phones(words, rate)

    def _say(self, words: Words, script: SpelledPhones | None, rate: float, opening: str = "") -> Audio:
        voice = self.voice
        if script is None or not isinstance(voice, TextVoice):
            return voice.speak_phones(words, rate)
        if all(script.spellings):
            return voice.speak_text(" ".join([opening, *script.spellings]).strip(), rate)
        audio = voice.speak_phones(script.phones, rate, script.spellings)
        return joined([voice.speak_text(opening, rate), audio]) if opening else audio

    def speak_text(self, text: str, rate: float = 1.0) -> Audio:
        """Say written words. A voice that cannot read them is given their phones."""
        return joined(self.stream_text(text, rate))

    def stream_text(self, text: str, rate: float = 1.0) -> Iterator[Audio]:
        """As `speak_text`, one phrase at a time."""
        check_rate(rate)
        if len(text) > MAX_CHARACTERS:
            raise SeesayError(f"The text has more than {MAX_CHARACTERS:,} characters. Speak it in parts.")
        if self.kind == "units":
            raise UsageError("A recorded voice of sound units cannot read text. Choose another model.")
        text, voice = " ".join(text.split()), self.voice
        by_letters = self._reader.reads_letters
        parts = phrases(spelled_out(text) if is_english(self.language) and not by_letters else text)
        if isinstance(voice, TextVoice) and not by_letters:
            return (voice.speak_text(phrase, rate) for phrase in parts)
        return (voice.speak_phones(self.phones_of(phrase), rate) for phrase in parts)
