"""Turning a model's tokens into text, phones, IPA and speech."""

import re
import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from seesay.errors import MissingExtraError, SeesayError, UsageError, warn
from seesay.files.audio import Audio
from seesay.language import espeak, ipa
from seesay.language.arpabet import as_arpabet, is_english_ipa
from seesay.language.lexicon import VOICE_ACCENT, Lexicon
from seesay.language.lexicon_files import LEXICON_FILE, read_lexicon
from seesay.language.phones import fold_to_cmu, is_arpabet, strip_stress, to_ipa
from seesay.language.pronounce import is_english, pronounce_words, spoken_words
from seesay.language.sentences import as_sentence, written_words
from seesay.language.transducer import MAX_PHONES, Segment, Transducer, show, word_model_beside
from seesay.speech.effects import after_doubt, check_rate, joined
from seesay.speech.language_files import DOUBT
from seesay.speech.phrasing import ipa_words, sayable, split_into_pieces
from seesay.speech.piper import PiperVoice
from seesay.speech.recorded.voice import RecordedVoice, has_voice
from seesay.speech.voice_names import RECORDED
from seesay.speech.voices import Voice, default_voice, load_voice

MAX_CHARACTERS = 20_000  # some twenty minutes of speech

Pieces = Sequence[Sequence[str]]

_CLAUSE = re.compile(r"(.+?)(?:([,;:.!?])[,;:.!?\"'”’)]*(?:\s+|$)|$)")


@dataclass(frozen=True)
class Reading:
    text: str | None
    phones: str | None
    ipa: str | None


class Narrator:
    def __init__(self, folder: Path | None, kind: str, language: str, voice: str | None = None) -> None:
        self.folder, self.kind, self.language = Path(folder) if folder else None, kind, language
        self.voice_name = voice or default_voice(language)
        self._is_recorded = self.voice_name == RECORDED or has_voice(Path(self.voice_name))
        self._loading = threading.Lock()
        self._has_warned = False

    def __reduce__(self) -> tuple[type["Narrator"], tuple[Path | None, str, str, str]]:
        """A copy loads its voice again when it first speaks."""
        return Narrator, (self.folder and self.folder.absolute(), self.kind, self.language, self.voice_name)

    @cached_property
    def lexicon(self) -> Lexicon | None:
        path = self.folder and self.folder / LEXICON_FILE
        return read_lexicon(path) if path and path.is_file() else None

    @cached_property
    def _transducer(self) -> Transducer | None:
        if self.folder is None or self.lexicon is None:
            return None
        return Transducer(self.lexicon, word_model_beside(self.folder / LEXICON_FILE))

    @cached_property
    def _loaded_voice(self) -> Voice | RecordedVoice:
        if self._is_recorded:
            return RecordedVoice.load(
                self.folder if self.folder and self.voice_name == RECORDED else Path(self.voice_name)
            )
        if self.kind == "units":
            raise UsageError("A model of sound units speaks only in its recorded voice. Leave out --voice.")
        voice = load_voice(self.voice_name, self.language)
        voice.preload()
        return voice

    def preload(self) -> None:
        """Load the voice now. This may run in a thread, while a picture is described."""
        with self._loading:
            _ = self._loaded_voice

    @property
    def voice(self) -> Voice | RecordedVoice:
        self.preload()
        return self._loaded_voice

    def read(self, pieces: Pieces) -> Reading:
        """A piece is one word, one character, or a word-like run of phones or units."""
        tokens = [token for piece in pieces for token in piece]
        if self.kind == "units":
            return Reading(None, None, None)
        if self.kind == "chars":
            return Reading("".join(tokens), None, None)
        if self.kind == "words":
            words = written_words(tokens)
            ways = [self.lexicon.variants(word) if self.lexicon else [] for word in words]
            text = as_sentence(words, self.language)
            if not all(ways):
                return Reading(text, None, None)
            phones = [variants[0] for variants in ways]
            return Reading(text, " ".join(strip_stress(p for word in phones for p in word)), _ipa_text(phones))
        if self._transducer is None:
            return Reading(None, " ".join(tokens), _ipa_text(pieces))
        segments = self._transducer.words(tokens)
        text = as_sentence(show(segments), self.language)
        return Reading(text, " ".join(tokens), _ipa_text([self._stressed(segment) for segment in segments]))

    def _stressed(self, segment: Segment) -> Sequence[str]:
        """The segment's phones, with the lexicon's stress if they are exactly a word."""
        ways = self.lexicon.variants(segment.word) if self.lexicon and segment.word else []
        return next((way for way in ways if tuple(fold_to_cmu(way)) == segment.phones), segment.phones)

    def speak(self, pieces: Pieces, rate: float = 1.0, unsure: bool = False) -> Audio:
        """Say a description. Doubt is put in words where the lexicon has them, and else is a short tone."""
        check_rate(rate)
        tokens = [token for piece in pieces for token in piece]
        if not tokens:
            silence = joined([])
            return after_doubt(silence) if unsure else silence
        in_words = unsure and is_english(self.language) and bool(self.lexicon) and not self._is_recorded
        opening = DOUBT if in_words else ""
        if self.kind in ("words", "chars"):
            text = "".join(tokens) if self.kind == "chars" else " ".join(written_words(tokens))
            audio = self.speak_text(f"{opening} {text}", rate)
        elif not self._is_recorded and self.kind == "phones" and self._transducer:
            audio = self._speak_segments(self._transducer.words(tokens), rate, opening)
        else:
            audio = self.speak_as_given(pieces, rate)
        return after_doubt(audio) if unsure and not in_words else audio

    def speak_phones(self, words: Pieces, rate: float = 1.0, pieces: Collection[str] = ()) -> Audio:
        """Say a user's phones. Word breaks and stress come from the lexicon if it fits, or else from `pieces`."""
        check_rate(rate)
        phones = [phone for word in words for phone in word]
        if len(phones) > MAX_PHONES:
            raise SeesayError(f"There are {len(phones):,} phones, over {MAX_PHONES:,}. Speak them in parts.")
        arpabet = as_arpabet(phones)
        if strays := [phone for phone in dict.fromkeys(arpabet or ()) if not is_arpabet([phone])]:
            raise SeesayError(f"These are not ARPABET phones: {' '.join(strays[:10])}. Mend them, or write IPA.")
        is_bare = len(words) == 1 or (arpabet is not None and strip_stress(arpabet) == arpabet)
        if is_bare and not self._is_recorded and self.lexicon and self._transducer:
            # The phones are meant as they stand, so a word that is one slip away does not replace them.
            segments = [s._replace(word=None) if s.slips else s for s in self._transducer.words(phones)]
            is_english_word = is_english_ipa(to_ipa(phones)) and all(segment.word for segment in segments)
            if arpabet or is_english_word or not self.lexicon.is_arpabet:
                return self._speak_segments(segments, rate, "")
        if len(words) == 1 and (learnt := split_into_pieces(phones, pieces)) and len(learnt) < len(phones):
            words = learnt
        return self.speak_as_given(words, rate)

    def speak_as_given(self, words: Pieces, rate: float = 1.0) -> Audio:
        """Say words of phones or units with no help from the lexicon."""
        check_rate(rate)
        voice = self.voice
        if isinstance(voice, RecordedVoice):
            return voice.speak([token for word in words for token in word], rate)
        return voice.speak_phones(sayable(words), rate)

    def _speak_segments(self, segments: Sequence[Segment], rate: float, opening: str) -> Audio:
        voice, words = self.voice, [segment.word or "" for segment in segments]
        if words and all(words):
            return self.speak_text(f"{opening} {' '.join(words)}", rate)
        if isinstance(voice, PiperVoice) and self._knows_accent(voice) and self.lexicon:
            spoken = [
                form or voice.spell(sayable([segment.phones]))[0]
                for form, segment in zip(self.lexicon.voice_ipa(words), segments, strict=True)
            ]
            return voice.speak_symbols(f"{self._from_lexicon(opening)[0]} {' '.join(spoken)}.", rate)
        audio = self.speak_as_given([self._stressed(segment) for segment in segments], rate)
        return after_doubt(audio) if opening else audio

    def speak_text(self, text: str, rate: float = 1.0) -> Audio:
        """Say written words: from the lexicon if it has them all, and else as espeak-ng pronounces them."""
        check_rate(rate)
        if len(text) > MAX_CHARACTERS:
            raise SeesayError(f"The text has more than {MAX_CHARACTERS:,} characters. Speak it in parts.")
        text, voice = " ".join(text.split()), self.voice
        if isinstance(voice, RecordedVoice):
            if self.kind == "units":
                raise UsageError("A recorded voice of sound units cannot read text. Choose another model.")
            return self.speak_as_given(pronounce_words(text, self.language), rate)
        if isinstance(voice, PiperVoice) and self._knows_accent(voice):
            symbols, missing = self._from_lexicon(text)
            if not missing:
                return voice.speak_symbols(symbols, rate)
            if not espeak.is_installed():
                listed = ", ".join(f"'{word}'" for word in list(dict.fromkeys(missing))[:10])
                raise MissingExtraError(f"The model's lexicon lacks {listed}. Pronouncing other words", "phones")
        if not espeak.knows(self.language):  # a practical orthography is close to the IPA
            self._warn_of_spelling()
            return self.speak_as_given([strip_stress(ipa.segment(word)) for word in text.lower().split()], rate)
        return voice.speak_text(text, rate)

    def _warn_of_spelling(self) -> None:
        if not self._has_warned:
            warn(f"espeak-ng has no language '{self.language}', so the letters are read as IPA.")
        self._has_warned = True

    def _knows_accent(self, voice: PiperVoice) -> bool:
        """Whether the lexicon's IPA suits the voice. Without espeak-ng, it must do for any English voice."""
        if not (self.lexicon and self.lexicon.voice_forms and voice.accent):
            return False
        return voice.accent == VOICE_ACCENT or (is_english(voice.accent) and not espeak.is_installed())

    def _from_lexicon(self, text: str) -> tuple[str, list[str]]:
        """The text in the voice's IPA, and the words that the lexicon lacks."""
        lexicon = self.lexicon or Lexicon({})
        clauses, missing = [], []
        for clause, mark in _CLAUSE.findall(text):
            chunks = clause.lower().split()
            words = [w for chunk in chunks for w in ([chunk] if chunk in lexicon.entries else spoken_words(chunk))]
            forms = lexicon.voice_ipa(words)
            missing += [word for word, form in zip(words, forms, strict=True) if form is None]
            clauses.append(" ".join(filter(None, forms)) + (mark or "."))
        return " ".join(clauses), missing


def _ipa_text(words: Pieces) -> str:
    return " ".join(map("".join, ipa_words(words)))
