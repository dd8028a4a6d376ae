"""Units and a voice from real speech of a mostly unwritten language.

    python -m benchmarks.speech.mboshi_units $SEESAY_DATA/mboshi --out mboshi

Both are learnt on train and measured on dev. The respoken utterances are left in --out, to be listened to.
"""

import argparse
import shutil
import time
from pathlib import Path

import numpy as np
from scipy.signal import savgol_filter
from scipy.spatial.distance import cdist
from scipy.stats import entropy

from seesay.files.audio import read_audio
from seesay.listening.clusters import closeness, k_means
from seesay.listening.sources import find_utterances
from seesay.listening.timed_labels import read_timed_labels
from seesay.listening.units import UnitSettings, discover_units, label_units
from seesay.overrides import parse_assignments
from seesay.speech.recorded.signal import mfcc
from seesay.speech.recorded.voice import RecordedVoice
from seesay.training.voice.build import build_voice

RATE, HOP = 16_000, 160


def cepstra(audio):
    samples = audio.resample(RATE).samples
    return mfcc(samples / np.abs(samples).max(), RATE, np.arange(HOP // 2, len(samples), HOP))


def with_deltas(frames):
    """The usual 39 features: cepstra less their mean, and two derivatives, each fitted over five frames."""
    slopes = savgol_filter(frames, 5, 1, deriv=1, axis=0)
    return np.hstack([frames - frames.mean(axis=0), slopes, savgol_filter(slopes, 5, 1, deriv=1, axis=0)])


def frame_labels(sounds, count):
    labels = np.full(count, "", dtype=object)
    for start, end, label in sounds:
        labels[round(start * RATE / HOP) : round(end * RATE / HOP)] = label
    return labels


def pnmi(phones, units):
    """I(phone; unit) / H(phone), over the frames that have a phone (Hsu et al., 2021). Silence has none."""
    phones, units = np.concatenate(phones), np.concatenate(units)
    rows, columns = (np.unique(labels[phones != ""], return_inverse=True)[1] for labels in (phones, units))
    joint = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(joint, (rows, columns), 1)
    by_phone = entropy(joint.sum(axis=1))
    return (by_phone + entropy(joint.sum(axis=0)) - entropy(joint.ravel())) / by_phone


def without_silence(frames):
    """From the first to the last frame whose level is over half-way from the quietest to the loudest."""
    level = np.convolve(frames[:, 0] - frames[:, 0].min(), np.ones(9) / 9, "same")
    loud = np.flatnonzero(level > level.max() / 2)
    return frames[max(loud[0] - 2, 0) : loud[-1] + 3]


def dtw_distances(query, references, diagonal):
    """Dynamic time warping to each reference, divided by the two lengths. A diagonal step counts `diagonal` times."""
    lengths = np.array([len(reference) for reference in references])
    columns = np.minimum(np.arange(lengths.max()), lengths[:, None] - 1) + (np.cumsum(lengths) - lengths)[:, None]
    totals = np.full((len(references), lengths.max() + 1), np.inf)
    totals[:, 0] = 0
    for distances in cdist(query, np.concatenate(references)):
        costs = distances[columns]  # [references, frames]
        entering, along = np.minimum(totals[:, 1:] + costs, totals[:, :-1] + diagonal * costs), costs.cumsum(axis=1)
        totals[:, 0], totals[:, 1:] = np.inf, along + np.minimum.accumulate(entering - along, axis=1)
    return totals[np.arange(len(references)), lengths] / (len(query) + lengths)


def matched(queries, references, diagonal):
    """How many queries are nearest to their own reference, on cepstra 1 to 12 less their mean."""
    queries, references = ([(c - c.mean(axis=0))[:, 1:] for c in group] for group in (queries, references))
    return sum(dtw_distances(query, references, diagonal).argmin() == n for n, query in enumerate(queries))


def respeak(train, dev, originals, folder, stand_ins=None):
    """Build a voice on train, say each dev utterance from its labels alone, and look for its original."""
    shutil.rmtree(folder / "voice", ignore_errors=True)
    began = time.process_time()
    info = build_voice(train, folder / "voice", stand_ins=stand_ins)
    print(f"A voice of {info.minutes:.0f} minutes took {time.process_time() - began:.0f} s of CPU")
    voice, spoken, heard = RecordedVoice.load(folder), [], [cepstra(audio)[::2] for audio in originals]
    for utterance in dev:
        audio = voice.speak(utterance.labels)
        audio.save(folder / f"{utterance.recording.path.stem}.wav")
        spoken.append(cepstra(audio)[::2])
    trimmed = [list(map(without_silence, group)) for group in (spoken, heard)]
    for diagonal in (2, 1):
        print(f"Diagonal weight {diagonal}, speech only: {matched(*trimmed, diagonal)} of {len(dev)} matched")
        print(f"Diagonal weight {diagonal}, whole files: {matched(spoken, heard, diagonal)} of {len(dev)} matched")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--set", action="append", default=[], help="such as units=500")
    arguments = parser.parse_args()
    settings = UnitSettings(**parse_assignments(arguments.set))

    utterances = find_utterances([arguments.corpus / "utterances.tsv"])
    codebook, train = discover_units([u for u in utterances if not u.held_out], settings)
    dev = label_units([u for u in utterances if u.held_out], codebook)
    aligned = {u.recording.path: u.sounds for u in read_timed_labels(arguments.corpus / "alignments.tsv")}
    originals = [read_audio(u.recording.path, RATE) for u in dev]

    learnt = np.concatenate([with_deltas(cepstra(read_audio(u.recording.path, RATE))) for u in train])
    scale = learnt.std(axis=0)
    centres = k_means((learnt / scale).astype(np.float32), settings.units, settings.seed)
    clusters = [closeness(with_deltas(cepstra(audio)) / scale, centres).argmax(axis=1) for audio in originals]
    phones = [frame_labels(aligned[u.recording.path], len(c)) for u, c in zip(dev, clusters, strict=True)]
    ours = pnmi(phones, [frame_labels(u.sounds, len(c)) for u, c in zip(dev, clusters, strict=True)])
    baseline = pnmi(phones, clusters)
    print(f"PNMI of {settings.units} units {ours:.3f}, of MFCC clusters {baseline:.3f}: {ours / baseline:.2f} times")

    respeak(train, dev, originals, arguments.out, codebook.stand_ins)


if __name__ == "__main__":
    main()
