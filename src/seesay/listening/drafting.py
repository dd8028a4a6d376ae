"""`seesay transcribe --learn`: drafts in the symbols of a linguist's own transcriptions."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from seesay.corpus.consent import consenting
from seesay.errors import SeesayError, counted, note
from seesay.language.letters import graphemes
from seesay.language.phones import is_unspaced, phone_tokens, split_phones
from seesay.language.spelling import Spelling
from seesay.listening.learnt_recogniser import LearnSettings, LearntRecogniser
from seesay.listening.timed_labels import transcribed_speech
from seesay.speech.recorded.build import unbroken
from seesay.speech.recorded.tones import split_tone
from seesay.speech.utterances import Utterance, Words

# What counts as an error: the symbols of an utterance, three ways.
MEASURES: dict[str, Callable[[Words], list[str]]] = {
    "without tones and word breaks": lambda said: [split_tone(s)[0] for word in said for s in word],
    "with tones": lambda said: [symbol for word in said for symbol in word],
    "with word breaks too": lambda said: [symbol for word in said for symbol in (" ", *word)][1:],
}


class Script:
    """How a corpus is transcribed: in its spelling, in unspaced IPA, or in spaced phones."""

    def __init__(self, utterances: Sequence[Utterance]) -> None:
        cells = [phone_tokens(utterance.phones) for utterance in utterances if utterance.phones]
        texts = [utterance.text for utterance in utterances if utterance.text]
        self._in_phones = 2 * len(cells) > len(texts)
        is_spaced = self._in_phones and 2 * sum(map(is_unspaced, cells)) <= len(cells)
        self.kind = "phones" if is_spaced else "letters"
        self._spelling = Spelling.learn(texts)
        if cells and texts:
            taken, other = ("phones", "caption") if self._in_phones else ("caption", "phones")
            note(f"Learning from the {taken} and not the {other}. For the reverse, add --map {taken}=none.")

    def typed(self, utterance: Utterance) -> str | None:
        return utterance.phones if self._in_phones else utterance.text

    def read(self, utterance: Utterance) -> Words:
        typed = unicodedata.normalize("NFC", self.typed(utterance) or "")
        if not self._in_phones:
            words = [graphemes(self._spelling.folded(word)) for word in self._spelling.words(typed)]
        elif self.kind == "letters":
            words = [graphemes(word.strip("/[]")) for word in phone_tokens(typed) if split_phones(word)]
        else:
            parts = f" {typed} ".replace(" # ", " | ").split(" | ")
            words = [[phone for phone in part.split() if split_phones(phone)] for part in parts]
        return tuple(tuple(word) for word in words if word)

    def keep(self, utterance: Utterance, aligned: Utterance) -> Utterance:
        """With its own transcription, once: of two like columns, only one would be corrected."""
        if utterance.text == utterance.phones and self._in_phones:
            utterance = replace(utterance, text=None)
        elif utterance.text == utterance.phones:
            utterance = replace(utterance, phones=None)
        return replace(utterance, sounds=aligned.sounds, words=aligned.words)

    def write(self, utterance: Utterance) -> Utterance:
        """With what it `said` as its transcription."""
        utterance = replace(utterance, is_draft=True, given=self.typed(utterance))
        words = list(map("".join, utterance.said))
        if not self._in_phones:
            return replace(utterance, text=self._spelling.sentence(words))
        return replace(utterance, phones=" ".join(words) if self.kind == "letters" else None)


def read_lessons(corpus: Path) -> list[Utterance]:
    """The corpus's transcribed utterances. Timed phones that have no row of their own are cut at pauses."""
    lessons = []
    for utterance in transcribed_speech(corpus):
        if utterance.sounds and not utterance.phones:
            lessons += [replace(part, phones=part.marked_labels) for part in unbroken(utterance)]
        elif utterance.text or utterance.phones:
            lessons.append(utterance)
    if not lessons:
        raise SeesayError(
            f"{corpus} has no transcribed recording to learn from. "
            "Name the transcription's column or tier with --map caption=NAME or --map phones=NAME."
        )
    return [replace(lesson, sounds=(), words=()) for lesson in lessons]


def draft(
    utterances: Sequence[Utterance], lessons: Sequence[Utterance], settings: LearnSettings
) -> tuple[str, list[Utterance]]:
    """The kind of symbols, and the utterances transcribed. A lesson keeps its transcription."""
    allowed = consenting(lessons, "train", "The corpus")
    script = Script(allowed)

    def key(utterance: Utterance) -> tuple[Path, float, float | None, str | None]:
        recording = utterance.recording
        return recording.path.resolve(), recording.start or 0, recording.end, script.typed(utterance)

    transcribed = {key(lesson) for lesson in lessons if script.read(lesson)}
    lessons = [replace(lesson, said=said) for lesson in allowed if (said := script.read(lesson))]
    if all(lesson.held_out for lesson in lessons):
        raise SeesayError("Every transcribed recording is marked dev or test. To learn from them: --map split=none")
    recogniser = LearntRecogniser([lesson for lesson in lessons if not lesson.held_out], settings)
    dev = [lesson for lesson in lessons if lesson.held_out and lesson.split == "dev"]
    _report_errors(dev, recogniser)

    timed = {key(lesson): lesson for lesson in recogniser.aligned}
    new = [utterance for utterance in utterances if key(utterance) not in transcribed]
    drafts = {replace(each, said=(), sounds=(), words=()): each for each in recogniser.transcribe(new)}
    done = []
    for utterance in utterances:
        if utterance in drafts:
            done.append(script.write(drafts[utterance]))
        elif key(utterance) in transcribed:
            done.append(script.keep(utterance, timed.get(key(utterance), utterance)))
    kept = len(utterances) - len(new)
    note(f"Drafted {counted(len(drafts), 'utterance')}; {kept:,} kept their own transcription.")
    return script.kind, done


def error_rates(meant: Sequence[Words], heard: Sequence[Words]) -> dict[str, float]:
    """Edits for each 100 symbols that were meant, by each of the measures."""
    rates = {}
    for name, symbols in MEASURES.items():
        pairs = [(symbols(a), symbols(b)) for a, b in zip(meant, heard, strict=True)]
        edits = sum(Levenshtein.distance(a, b) for a, b in pairs)
        rates[name] = 100 * edits / sum(len(a) for a, _ in pairs)
    return rates


def _report_errors(dev: Sequence[Utterance], recogniser: LearntRecogniser) -> None:
    if not dev:
        note("To see how often the drafts are wrong, mark some transcribed rows dev in a column called split.")
        return
    heard = {each.recording: each.said for each in recogniser.transcribe(dev)}
    rates = error_rates([each.said for each in dev], [heard.get(each.recording, ()) for each in dev])
    listed = "; ".join(f"{rate:.1f}% {name}" for name, rate in rates.items())
    note(f"Errors in the symbols of {counted(len(dev), 'dev utterance')}: {listed}.")
