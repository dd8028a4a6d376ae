"""How well Whisper understands a model's speech for Flickr8k's test pictures.

    python -m benchmarks.speech.understood en en-phones

Speech is compared with the description's text, which for a phone model is what `seesay words` reads in its
phones. A model with no text is compared in phones: Whisper's transcript is pronounced, so give --language.
Each picture is heard alone. SEESAY_DATA names the folder of corpora.
"""

import argparse
import os
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from benchmarks.speech.whisper import listen, word_error_rate
from seesay.captioner import Captioner
from seesay.corpus.read import read_corpus
from seesay.files.progress import track
from seesay.language.pronounce import pronounce_all
from seesay.vision.cache import cached_features


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--count", type=int, default=100, help="the first so many pictures")
    parser.add_argument("--split", default="test")
    parser.add_argument("--voice")
    parser.add_argument("--language", default="en", help="the language that Whisper listens for")
    parser.add_argument("--show", action="store_true", help="print what was said and heard")
    arguments = parser.parse_args()
    pictures = read_corpus(Path(os.environ["SEESAY_DATA"], "flickr8k")).split(arguments.split)[: arguments.count]
    for model in arguments.models:
        captioner = Captioner(model, arguments.voice, any_kind=True)
        features = cached_features([picture.path for picture in pictures], captioner.folder.info.encoder)
        descriptions = captioner.describe_features(features.take(range(len(pictures))))
        clips = [captioner.narrator.speak(description.pieces) for description in track(descriptions, "Speaking")]
        heard = listen(clips, arguments.language)
        if arguments.show:
            print(
                *(f"said:  {d.text or d.ipa}\nheard: {h}" for d, h in zip(descriptions, heard, strict=True)), sep="\n"
            )
        if all(description.text for description in descriptions):
            result = f"{word_error_rate([d.text for d in descriptions], heard):.1f}% word errors"
        else:
            pairs = list(zip([d.tokens for d in descriptions], pronounce_all(heard, arguments.language), strict=True))
            edits = sum(Levenshtein.distance(said, found) for said, found in pairs)
            result = f"{100 * edits / sum(len(said) for said, _ in pairs):.1f}% phone errors"
        print(f"{model}, voice {captioner.narrator.voice_name}, {len(clips)} pictures: {result}", flush=True)


if __name__ == "__main__":
    main()
