"""Make the table of Praat's backslash trigraphs, by asking Praat to convert every candidate.

pip install praat-parselmouth
python tools/praat_trigraphs.py > src/seesay/files/tiers/trigraphs.json
"""

import json
from itertools import product

import parselmouth
from parselmouth.praat import call


def main() -> None:
    grid = parselmouth.TextGrid(0, 1, "tier", "")
    printable = list(map(chr, range(32, 127)))
    table = {}
    for first in printable:
        trigraphs = ["\\" + a + b for a, b in product(first, printable)]
        call(grid, "Set interval text", 1, 1, "\t\t\t".join(trigraphs))
        call(grid, "Convert to Unicode")
        letters = call(grid, "Get label of interval", 1, 1).split("\t\t\t")
        table |= {old: new for old, new in zip(trigraphs, letters, strict=True) if len(new) == 1}
    # Praat also takes "\a " for "a". Nobody types that, and X-SAMPA is full of it.
    kept = {old: new for old, new in table.items() if old[2] != " " or old[1] in '%#^_$"'}
    print(json.dumps(kept, ensure_ascii=False))


if __name__ == "__main__":
    main()
