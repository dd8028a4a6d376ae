"""What `en` says of generated screenshots, documents, charts, drawings, blanks and dark frames.

python -m benchmarks.describing.doubt [COUNT]
"""

import sys

import seesay
from benchmarks.describing.not_photos import generate


def main(count: int = 48) -> None:
    kinds, pictures = zip(*generate(count, seed=1), strict=True)
    found = list(seesay.load().describe_many(pictures))
    for kind, description in sorted(zip(kinds, found, strict=True), key=lambda pair: pair[0]):
        print(f"{kind}\t{description.kind}\t{description.spoken}")
    photos, sure = sum(one.kind == "photo" for one in found), sum(not one.unsure for one in found)
    print(f"Of {count}, {photos} are taken for photos, and {sure} get a name without doubt.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
