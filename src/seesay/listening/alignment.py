"""Aligning any language: an acoustic model is learnt from the transcribed recordings themselves."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from seesay.errors import SeesayError, counted, warn
from seesay.files.audio import AudioError
from seesay.files.progress import track
from seesay.language import ipa
from seesay.listening.hmm import PAUSE, STATES, AlignmentInput, Gaussians, best_paths, chain_of
from seesay.listening.sources import read_whole
from seesay.speech.recorded.melody import split_tone
from seesay.speech.utterances import Utterance, Words, each_usable

_LEAST_SPEECH = 20.0  # seconds, pauses aside
_FRAMES_A_SECOND = 100
_LONGEST = 180.0  # seconds under one transcription
_MIXTURES = [1] * 8 + [2] * 3 + [4] * 3  # Gaussians a state, in each round of learning
_MOST_FRAMES = 200_000  # that the model is learnt from
_FOLDS = 4
_RARE = 8  # occurrences
_SHORTEST_PAUSE = 12  # frames; a shorter one is the closure of the next sound
# A row's misfit is its shortfall (see `best_paths`) divided by that of its text backwards:
# near 1 for a wrong text, and 0.3 for a right one.
_WRONG_ROW, _WRONG_CORPUS = 0.7, 0.72
_SUSPECT, _HOPELESS = 1.5, 2.6  # times the median row's shortfall for each frame of speech
_CHANCE = 25.0  # shortfall that any row may have; without it, single words are refused too often


class NotAlignedError(SeesayError):
    """Nothing can be learnt: there is too little speech, or the transcriptions are not of it."""


@dataclass(frozen=True, eq=False)
class _Row:
    utterance: Utterance
    heard: AlignmentInput
    chain: np.ndarray


@dataclass(frozen=True, eq=False)
class Aligner:
    sounds: dict[str, int]  # numbers for the symbols without their tones
    model: Gaussians

    def align(self, utterances: Sequence[Utterance]) -> list[Utterance]:
        """Give times to what each utterance `said`, whether or not it fits."""
        return self._timed(_rows(_listen(utterances), self.sounds))

    def _timed(self, rows: Sequence[_Row]) -> list[Utterance]:
        paths, _ = best_paths(self.model, [row.heard for row in rows], [row.chain for row in rows])
        return [_with_times(row, path) for row, path in zip(rows, paths, strict=True)]


def learn_alignment(
    utterances: Sequence[Utterance], teachers: Sequence[Utterance] = ()
) -> tuple[Aligner, list[Utterance]]:
    """Learn the language's sounds, and time what each utterance `said`.

    One that does not fit is named and left out. The teachers are only learnt from.
    """
    heard = _listen(utterances)
    wanted = len(heard)  # the teachers come after these
    for teacher in teachers:
        with suppress(AudioError):  # what is wrong with it is told where it is used
            heard.append((teacher, _hear(teacher)))
    sounds = _numbered([utterance.said for utterance, _ in heard])
    rows = _rows(heard, sounds)
    seconds = sum(np.count_nonzero(~row.heard.quiet) for row in rows) / _FRAMES_A_SECOND
    if seconds < _LEAST_SPEECH or len(rows) < _FOLDS:
        raise NotAlignedError(
            f"{seconds:.0f} seconds of transcribed speech in {counted(len(rows), 'recording')} are too little to "
            f"learn its sounds from. Give at least {_LEAST_SPEECH:.0f} seconds in {_FOLDS} parts; ten minutes do well."
        )
    count = 1 + STATES * (len(sounds) + 1)  # the last sound stands for any that was never seen
    sample = _sample(rows)
    states = [row.heard.evenly(row.chain) for row in sample]
    for mixture in track(_MIXTURES, "Learning the sounds"):
        states = _states(_fit(sample, states, count, mixture), sample)
    fitting = _fitting(rows, sample, states, count, sounds)
    kept = [number for number, row in enumerate(sample) if row in fitting]
    model = _fit([sample[n] for n in kept], [states[n] for n in kept], count, _MIXTURES[-1])
    aligner = Aligner(sounds, model)
    for row in rows[:wanted]:
        if row not in fitting:
            warn(f"Skipped: {_does_not_fit(row.utterance)}")
    return aligner, aligner._timed([row for row in rows[:wanted] if row in fitting])


def _numbered(said: Sequence[Words]) -> dict[str, int]:
    """A number for each symbol without its tone. A rare one shares that of the commonest with its letters."""
    counts = Counter(split_tone(symbol)[0] for words in said for word in words for symbol in word)
    sounds: dict[str, int] = {}
    by_letters: dict[str, int] = {}
    for symbol, count in counts.most_common():
        new = len(set(sounds.values()))
        like = by_letters.setdefault(ipa.letters(symbol).lower() or symbol, new)
        sounds[symbol] = like if count < _RARE else new
    return sounds


def _listen(utterances: Sequence[Utterance]) -> list[tuple[Utterance, AlignmentInput]]:
    return list(each_usable(utterances, "Listening", _hear))


def _hear(utterance: Utterance) -> AlignmentInput:
    heard = AlignmentInput.of(read_whole(utterance, _LONGEST))
    if len(heard.frames) < STATES * sum(map(len, utterance.said)):
        raise AudioError(_does_not_fit(utterance))
    return heard


def _does_not_fit(utterance: Utterance) -> str:
    said = " ".join(map("".join, utterance.said))
    return f"{utterance.name} does not fit its text, '{said[:60]}'. Check that they belong together."


def _rows(heard: Sequence[tuple[Utterance, AlignmentInput]], sounds: dict[str, int]) -> list[_Row]:
    return [_Row(utterance, frames, _chain(utterance.said, sounds)) for utterance, frames in heard]


def _chain(said: Words, sounds: dict[str, int]) -> np.ndarray:
    words = [[sounds.get(split_tone(symbol)[0], len(sounds)) for symbol in word] for word in said]
    if len(words) == 1:  # it may be a sentence without word breaks, so a pause may fall anywhere
        words = [[sound] for sound in words[0]]
    return chain_of(words)


def _sample(rows: list[_Row]) -> list[_Row]:
    """The rows to learn from: all of a small corpus, and rows from all over a large one."""
    frames = sum(len(row.heard.frames) for row in rows)
    count = min(len(rows), max(len(rows) * _MOST_FRAMES // frames, _FOLDS))
    return [rows[number * len(rows) // count] for number in range(count)]


def _fit(rows: Sequence[_Row], states: Sequence[np.ndarray], count: int, mixture: int) -> Gaussians:
    frames = np.concatenate([row.heard.frames for row in rows])
    return Gaussians.fit(frames, np.concatenate(states), count, mixture)


def _states(model: Gaussians, rows: Sequence[_Row]) -> list[np.ndarray]:
    paths, _ = best_paths(model, [row.heard for row in rows], [row.chain for row in rows])
    return [row.chain[path] for row, path in zip(rows, paths, strict=True)]


def _fitting(
    rows: list[_Row], sample: list[_Row], states: list[np.ndarray], count: int, sounds: dict[str, int]
) -> set[_Row]:
    """The rows that fit their sound. Each is judged by a model that was not learnt from it."""
    misfits, shortfalls = np.zeros((2, len(rows)))
    for fold in range(_FOLDS):
        judged = rows[fold::_FOLDS]
        held_out = set(judged)
        others = [n for n, row in enumerate(sample) if row not in held_out] or range(len(sample))
        model = _fit([sample[n] for n in others], [states[n] for n in others], count, _MIXTURES[-1])
        heard = [row.heard for row in judged]
        mirrored = (tuple(word[::-1] for word in row.utterance.said[::-1]) for row in judged)
        backwards = [_chain(said, sounds) for said in mirrored]
        own = best_paths(model, heard, [row.chain for row in judged])[1]
        misfits[fold::_FOLDS] = (own + 1) / (best_paths(model, heard, backwards)[1] + 1)
        spoken = [np.count_nonzero(~each.quiet) for each in heard]
        shortfalls[fold::_FOLDS] = (own - _CHANCE) / spoken
    if np.median(misfits) > _WRONG_CORPUS:
        raise NotAlignedError(
            "The transcriptions do not fit the recordings, or are too few to learn their sounds from. "
            "If they are translations, choose the transcription with --map caption=NAME."
        )
    usual = max(np.median(shortfalls), 1.0)
    wrong = shortfalls > _HOPELESS * usual
    wrong |= (shortfalls > _SUSPECT * usual) & (misfits > _WRONG_ROW)
    return {row for row, is_wrong in zip(rows, wrong, strict=True) if not is_wrong}


def _with_times(row: _Row, path: np.ndarray) -> Utterance:
    """`path` has each frame's place in the row's chain."""
    places = np.flatnonzero(row.chain != PAUSE)[::STATES]  # of each sound's first state
    firsts = row.heard.numbers[np.searchsorted(path, places)]
    lasts = row.heard.numbers[np.searchsorted(path, places + STATES) - 1] + 1
    firsts[1:] = np.where(firsts[1:] - lasts[:-1] < _SHORTEST_PAUSE, lasts[:-1], firsts[1:])
    # Nothing in the sound says where the first of two like vowels ends, so they get half each.
    for n in np.flatnonzero((np.diff(row.chain[places]) == 0) & (firsts[1:] == lasts[:-1])):
        lasts[n] = firsts[n + 1] = (firsts[n] + lasts[n + 1]) // 2
    times = (row.utterance.recording.start or 0) + np.column_stack([firsts, lasts]) / _FRAMES_A_SECOND
    return row.utterance.timed(times.round(3).tolist())
