"""Make a corpus of pictures and synthetic speech, with no text, by having Piper voices read captions.

    python -m benchmarks.training.spoken_corpus $SEESAY_DATA/flickr8k --out spoken

Each picture gets one recording, of the caption that agrees best with its others. A second run adds what is missing.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import numpy as np

from seesay.corpus.read import read_corpus
from seesay.files.audio import Audio
from seesay.files.progress import track
from seesay.files.tables import write_table
from seesay.speech.piper import PiperVoice

RATE = 16_000


def most_typical(captions):
    """The words of the caption that shares most of its 1- to 3-grams with the others."""
    sentences = [re.findall(r"[a-z0-9]+(?:[-'][a-z]+)*", c.text.lower().replace(" 's", "'s")) for c in captions]
    grams = [Counter(tuple(s[i : i + n]) for n in (1, 2, 3) for i in range(len(s) - n + 1)) for s in sentences]
    shared = [sum((a & b).total() / (a.total() + b.total()) for b in grams if b is not a) for a in grams]
    return " ".join(sentences[np.argmax(shared)])


def with_noise(samples, decibels, seed):
    """Add pink noise, that many decibels below the speech."""
    spectrum = np.fft.rfft(np.random.default_rng(seed).standard_normal(len(samples)))
    noise = np.fft.irfft(spectrum / np.sqrt(np.fft.rfftfreq(len(samples), 1 / RATE).clip(50)), len(samples))
    mixed = samples + noise * samples.std() / noise.std() / 10 ** (decibels / 20)
    return (0.9 * mixed / np.abs(mixed).max()).astype(np.float32)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--pictures", type=int, help="only the first so many of train")
    parser.add_argument("--dev-pictures", type=int, default=200)
    parser.add_argument("--voices", default="en_US-ljspeech-medium", help="with commas; they take turns")
    parser.add_argument("--snr", type=float, help="add noise this many dB below the speech")
    arguments = parser.parse_args()

    corpus, voices, rows = read_corpus(arguments.corpus), list(map(PiperVoice, arguments.voices.split(","))), []
    for voice in voices:  # an even reading: about half the usual variation
        voice.config.noise_scale, voice.config.noise_w = 0.333, 0.2
    pictures = corpus.split("dev")[: arguments.dev_pictures] + corpus.split("train")[: arguments.pictures]
    for number, picture in enumerate(track(pictures, "Speaking")):
        voice, name = voices[number % len(voices)], f"audio/{picture.path.stem}.wav"
        if not (arguments.out / name).exists():
            spoken = voice.speak_text(most_typical(picture.captions) + ".", 1.0)
            samples = Audio(np.trim_zeros(spoken.samples), spoken.rate).resample(RATE).samples
            noisy = samples if arguments.snr is None else with_noise(samples, arguments.snr, number)
            Audio(noisy, RATE).save(arguments.out / name)
        rows.append([picture.path, name, voice.name, picture.split])
    write_table(arguments.out / "corpus.tsv", ["image", "audio", "speaker", "split"], rows)


if __name__ == "__main__":
    main()
