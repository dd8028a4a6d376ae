"""espeak-ng, from its wheel: the IPA of a text in over a hundred languages, and a plain voice."""

import ctypes
import importlib.util
import locale
import os
import re
import sys
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from seesay.errors import SeesayError, require
from seesay.language.identify import base_language, language_code
from seesay.language.inventories import packaged_table

_SYNCHRONOUS, _DONT_EXIT = 2, 0x8000
_UTF8, _PHONEME_INPUT = 1, 0x100
_OWN_NAMES, _IPA = 0, 0x02
_RATE_PARAMETER, _WORDS_A_MINUTE = 1, 160
_GREEK_SYMBOLS = "αβγδλμπΔΩ"  # in units and formulas, their names are what is meant
_SEPARATOR = "\u00a6"
_LANGUAGE_SWITCH = re.compile(r"\([a-z][\w-]*\)")
_CLAUSE_END = re.compile(r"([,;:.!?])[,;:.!?]*(?:\s+|$)")
_SamplesCallback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.c_void_p)


class _VoiceQuery(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("languages", ctypes.c_char_p), ("rest", ctypes.c_char * 32))


def _path_for_c(path: str) -> bytes:
    """On Windows, C opens files in the system's code page. A short name fits any code page."""
    if sys.platform != "win32":
        return os.fsencode(path)
    short = ctypes.create_unicode_buffer(1024)
    ctypes.windll.kernel32.GetShortPathNameW(path, short, len(short))
    return (short.value or path).encode(locale.getencoding(), "replace")


class _Engine:
    """The C library, which has one global state: use it only inside `_speaking`."""

    def __init__(self) -> None:
        loader = require("espeakng_loader", "phones", "espeak-ng")
        self.library = ctypes.CDLL(loader.get_library_path())
        data = loader.get_data_path()
        self.rate = self.library.espeak_Initialize(_SYNCHRONOUS, 0, _path_for_c(data), _DONT_EXIT)
        if self.rate <= 0:
            raise SeesayError(f"espeak-ng cannot read {data}. Install seesay in a shorter path, without accents.")
        self.library.espeak_TextToPhonemes.restype = ctypes.c_char_p
        self.language: str | None = None
        self.samples = bytearray()
        self._callback = _SamplesCallback(self._collect)
        self.library.espeak_SetSynthCallback(self._callback)

    def _collect(self, samples: ctypes.c_void_p, count: int, _events: int) -> int:
        if count > 0:
            self.samples += ctypes.string_at(samples, 2 * count)
        return 0

    def choose(self, language: str) -> None:
        if language == self.language:
            return
        self.language = None
        code = language_code(language)
        if re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]{1,12}){0,3}", code):
            for name in (code, code.split("-")[0]):
                query = ctypes.byref(_VoiceQuery(languages=name.encode()))
                by_name = self.library.espeak_SetVoiceByName(name.encode())
                if by_name == 0 or self.library.espeak_SetVoiceByProperties(query) == 0:
                    self.language = language
                    return
        raise UnknownLanguageError(
            f"espeak-ng has no language '{language}'. Give a code such as en, de, fr, es, sw or cmn, "
            "or give phones, or an inventory of the letters' sounds."
        )


class UnknownLanguageError(SeesayError):
    """espeak-ng has no rules for the language."""


class UnreadableScriptError(SeesayError):
    """espeak-ng would say the names of the letters, such as "Chinese letter", for the word."""


_LOCK = threading.RLock()
_engine = cache(_Engine)


@contextmanager
def _speaking(language: str) -> Iterator[_Engine]:
    with _LOCK:
        engine = _engine()
        engine.choose(language)
        yield engine


def is_installed() -> bool:
    return importlib.util.find_spec("espeakng_loader") is not None


def knows(language: str) -> bool:
    try:
        with _speaking(language):
            return True
    except UnknownLanguageError:
        return False


def has_language(language: str) -> bool:
    """As `knows`, but it answers without espeak-ng too, for the common languages."""
    is_listed = any(row[0] == base_language(language) for row in packaged_table("languages"))
    return is_listed or (language != "und" and is_installed() and knows(language))


def _encode(text: str) -> bytes:
    return re.sub(r"[\x00-\x1f]", " ", text).encode("utf-8", "ignore")


def _transcribe(engine: _Engine, text: str, notation: int = _IPA) -> list[list[str]]:
    buffer = ctypes.create_string_buffer(_encode(text))
    cursor = ctypes.c_void_p(ctypes.addressof(buffer))
    clauses = []
    mode = notation | ord(_SEPARATOR) << 8
    while cursor.value:
        clause = engine.library.espeak_TextToPhonemes(ctypes.byref(cursor), _UTF8, mode)
        clauses.append(_LANGUAGE_SWITCH.sub("", (clause or b"").decode("utf-8", "ignore")))
    words = [[phone for phone in word.split(_SEPARATOR) if phone] for word in " ".join(clauses).split()]
    return [word for word in words if word]


@cache
def _scripts(language: str) -> tuple[str, ...]:
    """How the Unicode names of the letters begin that espeak-ng reads in a language."""
    own = [row[2] for row in packaged_table("languages") if row[0] == base_language(language)]
    return ("LATIN", *" ".join(own).split())


def _as_text(text: str, language: str) -> str:
    """Refuse a script that it cannot read. Double brackets would switch it to its own notation."""
    for word in re.findall(r"[^\W\d_]+", unicodedata.normalize("NFKC", text)):
        names = [unicodedata.name(char, "") for char in word if unicodedata.category(char) != "Lm"]
        foreign = [name for name in names if not name.startswith(_scripts(language))]
        is_symbol = len(word) <= 2 and word[0] in _GREEK_SYMBOLS
        if foreign and not is_symbol:
            script = "Chinese characters" if foreign[0].startswith("CJK") else "this script"
            hint = "Write it in kana" if base_language(language) == "ja" else "Name its language"
            raise UnreadableScriptError(
                f"espeak-ng cannot read {script} in the language '{language}': {word[:20]}. "
                f"{hint}, or give phones or an inventory."
            )
    return re.sub(r"[\[\]]", " ", text)


def can_read(text: str, language: str) -> bool:
    try:
        return any(phonemes(text, language))
    except UnreadableScriptError:
        return False


def phonemes(text: str, language: str) -> list[list[str]]:
    """The words of a text as espeak-ng's IPA phonemes, with stress marks. Some short words come fused."""
    with _speaking(language) as engine:
        return _transcribe(engine, _as_text(text, language))


def phonemes_with_tones(text: str, language: str) -> list[list[str]]:
    """As `phonemes`. Its IPA has only the first digit of a Mandarin tone, and its own names have all."""
    words = phonemes(text, language)
    if base_language(language) != "cmn":
        return words
    with _speaking(language) as engine:
        names = _transcribe(engine, _as_text(text, language), _OWN_NAMES)
    tones = re.findall(r"\d{2,3}\b", " ".join(name for word in names for name in word))
    places = [(word, at) for word in words for at, name in enumerate(word) if re.search(r".[1-5ɜ]$", name)]
    if len(places) == len(tones):
        for (word, at), tone in zip(places, tones, strict=True):
            word[at] = word[at][:-1] + tone
    return words


def voice_ipa(text: str, language: str) -> str:
    """A text as Piper voices learnt to read it: unspaced IPA words, and the mark that ends each clause."""
    parts = _CLAUSE_END.split(text + ".")
    clauses = [" ".join(map("".join, phonemes(clause, language))) for clause in parts[::2]]
    return " ".join(clause + mark for clause, mark in zip(clauses, [*parts[1::2], ""], strict=True) if clause)


def _synthesise(engine: _Engine, text: str) -> tuple[bytes, int]:
    engine.samples.clear()
    engine.library.espeak_SetParameter(_RATE_PARAMETER, _WORDS_A_MINUTE, 0)
    data = _encode(text)
    size, flags = ctypes.c_size_t(len(data) + 1), _UTF8 | _PHONEME_INPUT
    engine.library.espeak_Synth(data, size, 0, 1, 0, flags, None, None)
    return bytes(engine.samples), engine.rate


def say_text(text: str, language: str) -> tuple[bytes, int]:
    """16-bit samples and their rate."""
    with _speaking(language) as engine:
        return _synthesise(engine, _as_text(text, language))


def say_mnemonics(words: list[str], language: str) -> tuple[bytes, int]:
    """As `say_text`, for words in espeak-ng's own ASCII names of phonemes."""
    with _speaking(language) as engine:
        return _synthesise(engine, " ".join(f"[[{word}]]" for word in words))


def mnemonic_sounds(mnemonics: list[str], language: str) -> list[str]:
    """The IPA that espeak-ng gives each of its ASCII phoneme names in a language; "" for a name it lacks."""
    with _speaking(language) as engine:
        _synthesise(engine, "")  # only a call to speak turns the bracket notation on
        return ["".join(map("".join, _transcribe(engine, f"[[{name}]]"))) for name in mnemonics]
