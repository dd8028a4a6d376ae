"""How many utterances `seesay cut` finds in sessions made of Mboshi recordings.

    python -m benchmarks.fieldwork.cut $SEESAY_DATA/mboshi [--split train] [--sessions 5]

A session joins 60 utterances with pauses of 1 to 3 s, and adds simulated noise. An utterance is found if one
item holds 98% of its clean recording's energy, and under 1% of any other's. The baseline is one threshold on loudness.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from seesay.fieldwork.cut import cut_session, find_items, usual_limit
from seesay.files.audio import Audio, read_audio
from seesay.files.tables import read_table

RATE = 16_000
COUNT = 60
ROOMS = [("pink", 30), ("pink", 20), ("pink", 10), ("white", 20), ("village", 20)]  # and decibels under the speech


def noise(kind, length, chance):
    """Of power 1. A village has a generator's hum, knocks, and rain that doubles the noise halfway."""
    spectrum = np.fft.rfft(chance.standard_normal(1 << int(length).bit_length()))
    if kind != "white":
        spectrum /= np.sqrt(np.maximum(np.linspace(0, RATE / 2, len(spectrum)), 40))
    samples = np.fft.irfft(spectrum)[:length]
    samples /= samples.std()
    if kind == "village":
        time = np.arange(length) / RATE
        samples[length // 2 :] *= 2
        samples += sum(np.sin(2 * np.pi * 50 * n * time) / n for n in (1, 2, 3, 5))
        knock = np.exp(-np.arange(800) / 120)
        for at in chance.integers(0, length - 800, 30):
            samples[at : at + 800] += 20 * knock * chance.standard_normal(800)
    return samples / samples.std()


def session(pool, seed, kind, decibels):
    """The sound, and each utterance's first sample and share of energy up to each of its samples."""
    chance = np.random.default_rng(seed)
    parts, truth, power = [], [], []
    for index in chance.permutation(len(pool))[:COUNT]:
        parts.append(np.zeros(round(chance.uniform(1, 3) * RATE)))
        first = sum(map(len, parts))
        parts.append(read_audio(pool[index], RATE).samples)
        energy = np.cumsum(parts[-1].astype(float) ** 2)
        truth.append((first, energy / energy[-1]))
        power.append(np.mean(parts[-1] ** 2))
    samples = np.concatenate([*parts, np.zeros(RATE)])
    samples += noise(kind, len(samples), chance) * np.sqrt(np.mean(power)) * 10 ** (-decibels / 20)
    return Audio((0.9 * samples / np.abs(samples).max()).astype(np.float32), RATE), truth


def found(items, truth):
    edges = (np.array(items).reshape(-1, 2) * RATE).astype(int)
    held = np.hstack([np.diff(shares[np.clip(edges - first, 0, len(shares) - 1)]) for first, shares in truth])
    return int(((held.max(axis=1) >= 0.98) & ((held >= 0.01).sum(axis=1) == 1)).sum())


def by_cut(audio):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number in range(COUNT):
            Image.new("RGB", (8, 8)).save(folder / f"{number}.png")
        audio.save(folder / "session.wav")
        cut_session(folder / "session.wav", folder, folder / "items.tsv")
        table = read_table(folder / "items.tsv", {"start": (), "end": ()})
    return [(float(row["start"]), float(row["end"])) for row in table]


def by_loudness(audio):
    """Frames 6 dB above the quietest tenth, with the same rules for clicks, pauses and margins."""
    power = (audio.samples[: len(audio.samples) // 320 * 320].reshape(-1, 320) ** 2).mean(axis=1)
    edges = np.flatnonzero(np.diff(power > 4 * np.percentile(power, 10), prepend=False, append=False))
    sounds = [(first, last) for first, last in edges.reshape(-1, 2) / 50 if last - first >= 0.09]
    items = find_items(sounds, usual_limit(sounds))
    return [(item.start - 0.25, item.end + 0.25) for item in items]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mboshi", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--sessions", type=int, default=5)
    options = parser.parse_args()
    pool = sorted(options.mboshi.glob(f"audio/{options.split}-*"))
    for kind, decibels in ROOMS:
        results = defaultdict(list)
        for seed in range(options.sessions):
            audio, truth = session(pool, seed, kind, decibels)
            for method in by_cut, by_loudness:
                items = method(audio)
                results[method.__name__].append(f"{found(items, truth)}/{len(items)}")
        print(f"{kind}, {decibels} dB: utterances found/items written", dict(results), flush=True)


if __name__ == "__main__":
    main()
