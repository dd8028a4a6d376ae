"""Which voice Whisper understands best, on Flickr8k's dev captions.

    python -m benchmarks.speech.choose_voice en_US-ljspeech-medium en_US-john-medium:0.333,1.1,0.333

After a colon come Piper's scales: noise, length and noise of durations. Five captions are heard at a time, which
is five times faster than one by one. SEESAY_DATA names the folder of corpora.
"""

import argparse
import os
import random
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.speech.whisper import listen, word_error_rate
from seesay.corpus.read import read_corpus
from seesay.files.audio import Audio
from seesay.language.espeak import voice_ipa
from seesay.language.pronounce import pronounce_all, pronounce_words
from seesay.language.words import tokenize_words
from seesay.speech.language_files import write_language_files
from seesay.speech.narrator import Narrator

TOGETHER = 5
ROUTES = {
    "lexicon": lambda speaker, text: speaker.speak([[word] for word in tokenize_words(text)]),
    "phones": lambda speaker, text: speaker.speak_phones(pronounce_all([text])),
    "word-breaks": lambda speaker, text: speaker.speak_as_given(pronounce_words(text)),
    "bare": lambda speaker, text: speaker.speak_as_given(pronounce_all([text])),
    "espeak-ipa": lambda speaker, text: speaker.voice.speak_symbols(voice_ipa(text, speaker.voice.accent), 1),
}


def joined(clips: list[Audio]) -> Audio:
    pause = np.zeros(clips[0].rate // 2, np.float32)
    return Audio(np.concatenate([part for clip in clips for part in (clip.samples, pause)]), clips[0].rate)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("voices", nargs="+")
    parser.add_argument("--route", choices=ROUTES, default="lexicon", help="how a caption reaches the voice")
    parser.add_argument("--count", type=int, default=80)
    parser.add_argument("--show", action="store_true", help="print what was said and heard")
    arguments = parser.parse_args()
    corpus = read_corpus(Path(os.environ["SEESAY_DATA"], "flickr8k"))
    short = [p.captions[0].text for p in corpus.split("dev") if len(p.captions[0].text) < 65]
    texts = [" ".join(tokenize_words(text)) for text in random.Random(0).sample(short, arguments.count)]
    starts = range(0, len(texts), TOGETHER)
    with tempfile.TemporaryDirectory() as folder:
        sentences = [tokenize_words(c.text) for p in corpus.split("train") for c in p.captions]
        write_language_files(Path(folder), "words", "en", sentences)
        for choice in arguments.voices:
            name, _, scales = choice.partition(":")
            speaker = Narrator(Path(folder), "words", "en", name)
            if scales:
                config = speaker.voice.config
                config.noise_scale, config.length_scale, config.noise_w = map(float, scales.split(","))
            clips = [ROUTES[arguments.route](speaker, text) for text in texts]
            heard = listen([joined(clips[at : at + TOGETHER]) for at in starts])
            meant = [". ".join(texts[at : at + TOGETHER]) for at in starts]
            if arguments.show:
                print(*(f"said:  {a}\nheard: {b}" for a, b in zip(meant, heard, strict=True)), sep="\n")
            print(f"{choice}, {arguments.route}: {word_error_rate(meant, heard):.1f}% word errors", flush=True)


if __name__ == "__main__":
    main()
