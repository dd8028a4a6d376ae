"""How well seesay tells photos from other pictures.

    python -m benchmarks.describing.picture_kinds CORPUS... [--split test] [--count 360]

The dev split goes with the generator's seed 0 and shows other margins too. The test split goes with seed 1.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

from benchmarks.describing import not_photos
from seesay.corpus.read import read_corpus
from seesay.vision import kinds
from seesay.vision.cache import cached_features
from seesay.vision.encoder import prepare_picture
from seesay.vision.settings import encoder_settings


def inputs(paths):
    settings = encoder_settings()
    pixels = [prepare_picture(path, settings.preprocessing) for path in paths]
    return list(zip(cached_features(paths, settings).pooled(), pixels, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--count", type=int, default=360)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        paths = not_photos.write(Path(folder), arguments.count, seed=int(arguments.split == "test"))
        truth, pictures = [path.name.split("-")[0] for path in paths], inputs(paths)
    for corpus in map(read_corpus, arguments.corpora):
        paths = [picture.path for picture in corpus.split(arguments.split)]
        truth += ["photo"] * len(paths)
        pictures += inputs(paths)

    for margin in [-0.01, 0, 0.01, 0.02, 0.03] * (arguments.split == "dev") + [kinds.PHOTO_MARGIN]:
        with mock.patch.object(kinds, "PHOTO_MARGIN", margin):
            found = [kinds.picture_kind(*picture) for picture in pictures]
        pairs = Counter((true == "photo", kind == "photo") for true, kind in zip(truth, found, strict=True))
        print(
            f"margin {margin:5.2f}: photos kept {pairs[True, True]}/{truth.count('photo')}, "
            f"others declined {pairs[False, False]}/{arguments.count}"
        )
    for row in dict.fromkeys(truth):
        taken_for = Counter(kind for true, kind in zip(truth, found, strict=True) if true == row)
        print(f"{row:11}", ", ".join(f"{kind} {count}" for kind, count in taken_for.most_common()))


if __name__ == "__main__":
    main()
