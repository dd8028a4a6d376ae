"""Hidden Markov models of a language's sounds: three states a sound, and one for pauses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seesay.files.audio import Audio
from seesay.listening.clusters import closeness
from seesay.speech.detection import loudness, near_speech
from seesay.speech.recorded.signal import mfcc

PAUSE, STATES = 0, 3  # the pause's state; sound n has the states 1 + 3n to 3 + 3n
_PAUSE_COST = 12.0  # log likelihood, for a pause inside an utterance
_QUIET_COST = 20.0  # for a sound in a quiet frame; else some sound learns to be silence
_PRIOR_FRAMES = 8  # a Gaussian with so few frames is half-way to its state's, or to all speech
_FRAMES_A_GAUSSIAN = 150  # at least
_PAUSE_MIXTURE = 12  # Gaussians: a pause holds breaths, clicks and the room
_BATCH_CELLS = 4_000_000  # frames times states that are searched at once
_NEVER = np.float32(-1e9)


@dataclass(frozen=True, eq=False)
class AlignmentInput:
    """A recording's frames of 10 ms, without the insides of long pauses."""

    frames: np.ndarray  # [T, D]
    numbers: np.ndarray  # [T] of each frame in the whole recording
    loud: np.ndarray  # [T] surely speech
    quiet: np.ndarray  # [T] surely a pause

    @classmethod
    def of(cls, audio: Audio) -> "AlignmentInput":
        """Cepstra and two derivatives. Only half their mean is taken away: a word may be short."""
        audio = Audio(audio.samples / np.abs(audio.samples).max(), audio.rate)
        loud, numbers = loudness(audio) > 0.5, np.flatnonzero(near_speech(audio, 0.25))
        cepstra = mfcc(audio.samples, audio.rate, (2 * numbers + 1) * audio.rate // 200)
        cepstra[:, 0] -= np.percentile(cepstra[:, 0], 95)
        cepstra[:, 1:] -= 0.5 * cepstra[loud[numbers], 1:].mean(axis=0)
        slopes = _slopes(cepstra)
        frames = np.hstack([cepstra, slopes, _slopes(slopes)])
        return cls(frames, numbers, loud[numbers], ~near_speech(audio, 0.1)[numbers])

    def evenly(self, chain: np.ndarray) -> np.ndarray:
        """A first guess at each frame's state: the sounds share the loud frames equally."""
        sounds, count = chain[chain != PAUSE], self.loud.sum()
        states = np.full(len(self.frames), PAUSE)
        states[self.loud] = sounds[np.arange(count) * len(sounds) // count]
        return states


def _slopes(frames: np.ndarray) -> np.ndarray:
    padded = np.pad(frames, ((2, 2), (0, 0)), "edge")
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10


def chain_of(words: Sequence[Sequence[int]]) -> np.ndarray:
    """The states that these words of numbered sounds pass through. Any pause may be skipped."""
    states = [PAUSE]
    for word in words:
        states += [1 + STATES * sound + part for sound in word for part in range(STATES)]
        states.append(PAUSE)
    return np.array(states)


@dataclass(frozen=True, eq=False)
class Gaussians:
    """A mixture for each state, with diagonal covariances in a space that decorrelates the frames."""

    rotation: np.ndarray  # [D, D]
    weights: np.ndarray  # [G, 2D + 1] of a frame, its squares and 1
    firsts: np.ndarray  # [states] where each state's Gaussians begin

    @classmethod
    def fit(cls, frames: np.ndarray, owners: np.ndarray, states: int, mixture: int) -> "Gaussians":
        """From frames [N, D] and the state of each. A state with no frames stands for any speech."""
        order = np.argsort(owners, kind="stable")
        groups = np.split(frames[order], np.searchsorted(owners[order], np.arange(1, states)))
        within = np.concatenate([group - group.mean(axis=0) for group in groups[1:] if len(group)])
        covariance = within.T @ within / len(within) + 1e-3 * np.eye(frames.shape[1])
        rotation = np.linalg.inv(np.linalg.cholesky(covariance)).T.astype(np.float32)
        speech = frames[owners != PAUSE] @ rotation
        any_speech = speech.mean(axis=0), speech.var(axis=0) + 1e-3
        weights: list[np.ndarray] = []
        firsts = []
        for state, group in enumerate(groups):
            group = group @ rotation
            whole = _moments(group, *any_speech)
            firsts.append(len(weights))
            for part in _parts(group, _PAUSE_MIXTURE if state == PAUSE else mixture):
                mean, variance = _moments(part, *whole)
                share = np.log((len(part) + 1) / (len(group) + 1))
                constant = share - 0.5 * np.sum(mean**2 / variance + np.log(variance))
                weights.append(np.hstack([mean / variance, -0.5 / variance, constant]))
        return cls(rotation, np.array(weights, np.float32), np.array(firsts))

    def scores(self, frames: np.ndarray) -> np.ndarray:
        """[T, states] log likelihoods, each by the state's best Gaussian, less the frame's highest."""
        rotated = frames @ self.rotation
        each = self.weights[:, :-1] @ np.hstack([rotated, rotated**2]).T + self.weights[:, -1:]
        best = np.maximum.reduceat(each, self.firsts).T
        return best - best.max(axis=1, keepdims=True)


def _moments(frames: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The frames' mean and variance, drawn towards the given ones as far as the frames are few."""
    count = len(frames) + _PRIOR_FRAMES
    centre = (frames.sum(axis=0) + _PRIOR_FRAMES * mean) / count
    spread = (np.square(frames - centre).sum(axis=0) + _PRIOR_FRAMES * variance) / count
    return centre, np.maximum(spread, 0.05)


def _parts(frames: np.ndarray, most: int) -> list[np.ndarray]:
    """The frames in up to so many clusters. Rough ones will do, and they are needed thousands of times."""
    count = min(most, len(frames) // _FRAMES_A_GAUSSIAN)
    if count < 2:
        return [frames]
    centres = frames[:: len(frames) // count][:count]
    for _ in range(3):
        nearest = closeness(frames, centres).argmax(axis=1)
        parts = [frames[nearest == number] for number in np.unique(nearest)]
        centres = np.array([part.mean(axis=0) for part in parts])
    return parts


def best_paths(
    model: Gaussians, recordings: Sequence[AlignmentInput], chains: Sequence[np.ndarray]
) -> tuple[list[np.ndarray], np.ndarray]:
    """Viterbi search: each frame's place in its chain, and each path's shortfall.

    That is how far its log likelihood lies below that of taking the best state for each frame.
    """
    paths, shortfalls = [np.zeros(0, int)] * len(chains), np.zeros(len(chains))
    waiting = sorted(range(len(chains)), key=lambda n: len(recordings[n].frames))
    while waiting:
        longest = waiting[-1]
        size = max(_BATCH_CELLS // (len(recordings[longest].frames) * len(chains[longest])), 1)
        waiting, batch = waiting[: -min(size, 64)], waiting[-min(size, 64) :]
        scores = [model.scores(recordings[n].frames) for n in batch]
        for n, each in zip(batch, scores, strict=True):
            each[recordings[n].quiet, PAUSE + 1 :] -= _QUIET_COST
        places, totals = _search(scores, [chains[n] for n in batch])
        for row, n in enumerate(batch):
            paths[n], shortfalls[n] = places[: len(recordings[n].frames), row], -totals[row]
    return paths, shortfalls


def _search(scores: list[np.ndarray], chains: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Places [T, B] and totals [B]. Each recording is followed by frames that only a pause fits."""
    rows, width = np.arange(len(chains)), max(map(len, chains))
    padded = np.full((max(map(len, scores)) + 1, len(rows), scores[0].shape[1]), _NEVER)
    padded[:, :, PAUSE] = 0
    states = np.zeros((len(rows), width), int)
    step_costs, skip_costs = np.zeros(states.shape, np.float32), np.full(states.shape, _NEVER)
    for row, chain in enumerate(chains):
        padded[: len(scores[row]), row] = scores[row]
        states[row, : len(chain)] = chain
        pauses = np.flatnonzero(chain == PAUSE)[1:-1]
        step_costs[row, pauses], skip_costs[row, pauses + 1] = -_PAUSE_COST, 0
    states += rows[:, None] * padded.shape[2]

    totals = np.full((len(rows), width + 2), _NEVER)  # with two places before the first
    totals[:, 2] = 0
    stepped, skipped = np.empty((2, len(padded), *states.shape), bool)
    for frame, likelihoods in enumerate(padded):
        stay, step, skip = totals[:, 2:], totals[:, 1:-1] + step_costs, totals[:, :-2] + skip_costs
        move = np.maximum(step, skip)
        np.greater(move, stay, out=stepped[frame])
        np.greater(skip, step, out=skipped[frame])
        totals[:, 2:] = np.maximum(stay, move) + likelihoods.take(states)

    at = np.array([len(chain) - 1 for chain in chains])
    ends, places = totals[rows, at + 2], np.empty((len(padded), len(rows)), int)
    for frame in range(len(padded) - 1, -1, -1):
        places[frame] = at
        at = at - stepped[frame, rows, at] * (1 + skipped[frame, rows, at])
    return places, ends
