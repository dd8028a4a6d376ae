"""How well Whisper understands a voice that is built from untimed phones.

    python -m benchmarks.speech.learnt_voice $SEESAY_DATA/flickr8k --out read --minutes 30

A Piper voice reads training captions. The voice is built from that synthetic speech and its IPA, as for an
unknown language, and says captions of other pictures. A second run reuses the recordings in --out.
"""

import argparse
import re
from pathlib import Path

from benchmarks.speech.whisper import listen, word_error_rate
from seesay.corpus.corpus import Caption, Recording
from seesay.corpus.read import read_corpus
from seesay.files.audio import audio_seconds
from seesay.language.phones import split_phone_words, strip_stress, to_ipa
from seesay.language.pronounce import pronounce_words
from seesay.speech.piper import PiperVoice
from seesay.speech.recorded.voice import RecordedVoice
from seesay.training.voice.add import corpus_voice

READER = "en_US-ljspeech-medium"


def first_captions(corpus, split):
    texts = (picture.captions[0].text.lower().replace(" 's", "'s") for picture in corpus.split(split))
    return [" ".join(re.findall(r"[a-z0-9']+", text)) for text in texts]


def in_ipa(text):
    """Phones without stress, with | between words."""
    return " | ".join(" ".join(strip_stress(to_ipa(word))) for word in pronounce_words(text, "en"))


def read_aloud(texts, folder, minutes):
    """Captions with a recording and phones, and no text."""
    reader, captions, seconds = PiperVoice(READER), [], 0.0
    for number, text in enumerate(texts):
        path = folder / f"{number}.wav"
        if not path.exists():
            reader.speak_text(f"{text}.", 1.0).save(path)
        seconds += audio_seconds(path)
        if seconds > 60 * minutes:
            break
        captions.append(Caption(phones=in_ipa(text), audio=Recording(path)))
    return captions


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--split", default="test")
    parser.add_argument("--count", type=int, default=100, help="captions to say")
    arguments = parser.parse_args()
    corpus = read_corpus(arguments.corpus)
    texts = first_captions(corpus, arguments.split)[: arguments.count]
    captions = read_aloud(first_captions(corpus, "train"), arguments.out / "audio", arguments.minutes)
    corpus_voice(captions, lambda caption: split_phone_words(caption.phones), arguments.out)
    voice = RecordedVoice.load(arguments.out)
    clips = [voice.speak(in_ipa(text).split()) for text in texts]
    print(f"A voice of {voice.info.minutes:.1f} minutes, from {len(captions)} captions")
    heard = listen(clips)
    print(*(f"said:  {a}\nheard: {b}" for a, b in zip(texts[:10], heard, strict=False)), sep="\n")
    print(f"{word_error_rate(texts, heard):.1f}% word errors in {len(texts)} {arguments.split} captions")


if __name__ == "__main__":
    main()
