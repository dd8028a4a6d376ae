"""`seesay transcribe --learn`: drafts in the symbols of a linguist's own transcriptions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from seesay.consent import allows, consenting
from seesay.errors import SeesayError, counted, note
from seesay.files.roles import NO_ROLES, Roles
from seesay.listening.learnt_recogniser import LearnSettings, LearntRecogniser, row_digest
from seesay.listening.orthography import Orthography
from seesay.listening.timed_labels import transcribed_speech
from seesay.speech.recorded.melody import split_tone
from seesay.speech.utterances import Utterance, Words, unbroken

# What counts as an error: the symbols of an utterance, three ways.
MEASURES: dict[str, Callable[[Words], list[str]]] = {
    "without tones and word breaks": lambda said: [split_tone(s)[0] for word in said for s in word],
    "with tones": lambda said: [symbol for word in said for symbol in word],
    "with word breaks too": lambda said: [symbol for word in said for symbol in (" ", *word)][1:],
}


def read_lessons(corpus: Path, roles: Roles = NO_ROLES) -> list[Utterance]:
    """The corpus's transcribed utterances. Timed phones that have no row of their own are cut at pauses."""
    lessons = []
    for utterance in transcribed_speech(corpus, roles=roles):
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


def learn(lessons: Sequence[Utterance], settings: LearnSettings) -> tuple[LearntRecogniser, list[Utterance]]:
    """A recogniser, and the lessons that it learnt from, timed."""
    allowed = consenting(lessons, "train", "The corpus")
    script = Orthography.of(allowed)
    said = [replace(lesson, said=said) for lesson in allowed if not lesson.held_out and (said := script.read(lesson))]
    if all(lesson.held_out for lesson in allowed):
        raise SeesayError("Every transcribed recording is marked dev or test. To learn from them: --map split=none")
    recogniser, timed = LearntRecogniser.learn(said, script, settings)
    rows = sorted({row_digest(lesson, script) for lesson in lessons if allows(lesson, "any") and script.read(lesson)})
    return replace(recogniser, info=recogniser.info.model_copy(update={"rows": rows})), timed


def draft(
    utterances: Sequence[Utterance],
    recogniser: LearntRecogniser,
    lessons: Sequence[Utterance] = (),
    timed: Sequence[Utterance] = (),
) -> list[Utterance]:
    """The utterances transcribed. A row of the recogniser's corpus keeps its transcription.

    `lessons` and `timed` are those of `learn`, if the recogniser was learnt just now.
    """
    script, rows = recogniser.info.script, set(recogniser.info.rows)

    def key(utterance: Utterance) -> tuple[Path, float, float | None, str | None]:
        recording = utterance.recording
        return recording.path.resolve(), recording.start or 0, recording.end, script.typed(utterance)

    transcribed = [utterance for utterance in utterances if script.read(utterance)]
    own = [utterance for utterance in transcribed if row_digest(utterance, script) in rows]
    # Since the recogniser was saved, more of its corpus may have been transcribed or corrected.
    kept = set(map(key, transcribed if own and not lessons else own))
    kept |= {key(utterance) for utterance in utterances if not allows(utterance, "any")}
    new = [utterance for utterance in utterances if key(utterance) not in kept]
    dev = {
        key(each): each
        for each in (*lessons, *transcribed)
        if each.held_out and each.split == "dev" and allows(each, "any") and script.read(each)
    }
    wanted = dev | {key(utterance): utterance for utterance in new}
    drafts = {key(each): each for each in recogniser.transcribe(list(wanted.values()))}
    heard = {name: drafts[name].said if name in drafts else () for name in dev}
    _report_errors(list(map(script.read, dev.values())), list(heard.values()), bool(lessons))

    times = {key(lesson): lesson for lesson in timed}
    done = []
    for utterance in utterances:
        name = key(utterance)
        if name in kept:
            utterance = script.keep(utterance, times.get(name, utterance))
            done.append(replace(utterance, heard=script.text(heard[name]) if name in heard else None))
        elif found := drafts.get(name):
            done.append(script.write(replace(utterance, said=found.said, sounds=found.sounds, words=found.words)))
    if utterances:
        drafted = sum(utterance.is_draft for utterance in done)
        note(f"Drafted {counted(drafted, 'utterance')}; {len(done) - drafted:,} kept their own transcription.")
    return done


def error_rates(meant: Sequence[Words], heard: Sequence[Words]) -> dict[str, float]:
    """Edits for each 100 symbols that were meant, by each of the measures."""
    rates = {}
    for name, symbols in MEASURES.items():
        pairs = [(symbols(a), symbols(b)) for a, b in zip(meant, heard, strict=True)]
        edits = sum(Levenshtein.distance(a, b) for a, b in pairs)
        rates[name] = 100 * edits / sum(len(a) for a, _ in pairs)
    return rates


def _report_errors(meant: Sequence[Words], heard: Sequence[Words], is_new: bool) -> None:
    if meant:
        listed = "; ".join(f"{rate:.1f}% {name}" for name, rate in error_rates(meant, heard).items())
        note(f"Errors in the symbols of {counted(len(meant), 'dev utterance')}: {listed}.")
    elif is_new:
        note("To see how often the drafts are wrong, mark some transcribed rows dev in a column called split.")
