"""How fast speech is at each --rate, and how well Whisper understands it.

    python -m benchmarks.speech.rates

The texts are the first captions of Flickr8k's test pictures. Whisper
hears five captions at a time. SEESAY_DATA names the folder of corpora.
"""

import argparse
import os
from pathlib import Path

import numpy as np

from benchmarks.speech.whisper import listen, word_error_rate
from seesay.corpus.read import read_corpus
from seesay.models.folder import open_model
from seesay.models.narrator import narrator_of
from seesay.speech.effects import joined

GROUP = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--voice")
    parser.add_argument("--count", type=int, default=25, help="captions for Whisper")
    parser.add_argument("--heard", type=float, nargs="*", default=[1, 2], help="the rates that Whisper hears")
    arguments = parser.parse_args()
    pictures = read_corpus(Path(os.environ["SEESAY_DATA"], "flickr8k")).split("test")[: arguments.count]
    texts = [picture.captions[0].text for picture in pictures]
    narrator = narrator_of(open_model("en"), arguments.voice)
    usual = np.array([narrator.speak_text(text).seconds for text in texts[:GROUP]])
    for rate in (0.5, 2, 3, 4):
        speeds = usual / [narrator.speak_text(text, rate).seconds for text in texts[:GROUP]]
        print(f"rate {rate}: {speeds.min():.2f} to {speeds.max():.2f} times the speed", flush=True)
    groups = [texts[at : at + GROUP] for at in range(0, len(texts), GROUP)]
    for rate in arguments.heard:
        clips = [joined(narrator.speak_text(text, rate) for text in group) for group in groups]
        errors = word_error_rate(list(map(" ".join, groups)), listen(clips))
        print(f"rate {rate}: {errors:.1f}% word errors in {len(texts)} captions", flush=True)


if __name__ == "__main__":
    main()
