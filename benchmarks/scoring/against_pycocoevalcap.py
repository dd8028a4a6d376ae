"""Score the captions that `seesay evaluate --save-captions FILE.json` wrote with pycocoevalcap. Needs Java.

python -m benchmarks.scoring.against_pycocoevalcap captions.json $SEESAY_DATA/flickr8k
"""

import json
import sys
from pathlib import Path

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from seesay.corpus.read import read_corpus


def main(captions: Path, corpus: Path) -> None:
    said = {str(entry["image_id"]): [entry] for entry in json.loads(captions.read_text("utf-8"))}
    pictures = [picture for picture in read_corpus(corpus).pictures if picture.id in said]
    references = PTBTokenizer().tokenize({p.id: [{"caption": c.text} for c in p.captions] for p in pictures})
    hypotheses = PTBTokenizer().tokenize({picture.id: said[picture.id] for picture in pictures})
    bleu = Bleu(4).compute_score(references, hypotheses, verbose=0)[0][3]
    cider = Cider().compute_score(references, hypotheses)[0]
    print(f"{len(pictures)} pictures: BLEU-4 {100 * bleu:.4f}, CIDEr {100 * cider:.4f}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
