"""Make the names and vectors by which the bundled models name things: python -m tools.thing_vectors

They ship with seesay, so that describing a picture never loads SigLIP's text side. Texts are cached,
so a change to the lists encodes only what is new. Run tools.bundled_models afterwards.
It needs `pip install inflect`.
"""

from itertools import zip_longest

import inflect
import numpy as np
from safetensors.numpy import load_file

from seesay.files.atomic import atomic_path
from seesay.models.folder import BUNDLED
from seesay.vision.things import THINGS_FILE
from tools.english.reading import text_vectors
from tools.thing_list import Entry, read_entries

# Some names, such as "jam" and "ice", match every picture a little. This share of a name's mean match
# with `en`'s training pictures is taken off. All of it would count against dogs and people.
CORRECTION = 0.25

DEPICTED = ["a man", "a woman", "people", "an animal", "a landscape", "a building", "an object"]
CUES = {
    "writing": ["a photo of printed text", "a close-up of a label with words on it", "a sign with writing on it"],
    "glare": ["an overexposed photo", "a washed out photo with bright glare from a flash"],
    "finger": ["a photo partly blocked by a blurry finger"],
    "hand": ["a photo of a hand holding something", "a photo of a hand holding a piece of paper"],
    "painting": [f"a painting of {subject}" for subject in DEPICTED] + ["an oil painting"],
    "drawing": [f"a drawing of {subject}" for subject in DEPICTED] + ["an old engraving", "an illustration"],
    "photo": [f"a photograph of {subject}" for subject in DEPICTED] + ["an old black and white photograph"],
}


_ENGLISH = inflect.engine()
_TAKE_S = ("burrito", "Doberman", "Lhasa apso", "gecko", "banjo")  # which inflect does not know


def prompt(entry: Entry) -> str:
    named = f"{entry.phrase} ({entry.hint})" if entry.hint else entry.phrase
    return named if entry.heading == "PICTURES" else f"a photo of {named}"


def plural(entry: Entry) -> str:
    if entry.mark or entry.name in _TAKE_S:
        return entry.name if entry.mark else f"{entry.name}s"
    lower = _ENGLISH.plural_noun(entry.name.lower())  # it takes a word with a capital for a person's name
    return "".join(old if old.lower() == new else new for old, new in zip_longest(entry.name, lower, fillvalue=""))


def main() -> None:
    entries = read_entries()
    vectors = text_vectors([prompt(entry) for entry in entries])
    usual = (load_file(BUNDLED / "en" / "familiar.safetensors")["centres"] @ vectors.T).mean(axis=0)
    scales = np.abs(vectors).max(axis=1) / 127
    with atomic_path(THINGS_FILE) as draft:
        np.savez_compressed(
            draft,
            names="\n".join("" if entry.hidden else entry.name for entry in entries).encode(),
            plurals="\n".join("" if entry.hidden else plural(entry) for entry in entries).encode(),
            articles=[entry.article.encode() for entry in entries],
            plural=[entry.mark == "+" for entry in entries],
            pictures=[entry.heading == "PICTURES" for entry in entries],
            parents=np.array([entry.parent for entry in entries], np.int16),
            vectors=np.round(vectors / scales[:, None]).astype(np.int8),
            scales=scales,
            biases=(CORRECTION * (usual - usual.mean())).astype(np.float32),
            **{f"cue_{name}": text_vectors(texts).astype(np.float16) for name, texts in CUES.items()},
        )
    print(f"{sum(not entry.hidden for entry in entries)} names and {len(entries)} vectors in {THINGS_FILE}")


if __name__ == "__main__":
    main()
