"""Reading drawn labels, receipts and tables, beside plain RapidOCR: python -m benchmarks.describing.reading

Thresholds were chosen on seed 0. Texts are compared without spaces and without the commas between cells.
RapidOCR gives pieces and not rows, so a line of its counts as right if it is a run of its pieces.
"""

import argparse
import re
import time
from collections import Counter, defaultdict
from difflib import SequenceMatcher

import numpy as np
from matplotlib.path import Path as Polygon

from benchmarks.describing.drawn_labels import drawn
from seesay.files.onnx_sessions import thread_count
from seesay.vision.layout import GAP
from seesay.vision.writing import WritingReader


def plain_reader():
    """RapidOCR with its own settings. It returns texts and their boxes."""
    from rapidocr import RapidOCR

    settings = {"Global.log_level": "critical", "EngineConfig.onnxruntime.intra_op_num_threads": thread_count()}
    engine = RapidOCR(params=settings)

    def read(picture):
        found = engine(picture)
        return (list(found.txts), list(found.boxes)) if getattr(found, "txts", None) else ([], [])

    return read


def timed(read, picture):
    start = time.process_time()
    return read(picture), time.process_time() - start


def bare(text):
    return re.sub(r",\s|,$|\s", "", text).replace("μ", "µ")


def numbers(text):
    return re.findall(r"\d+(?:[.,:/-]\d+)*", text)


def right_in_order(truth, said):
    """How many true lines are runs of the said ones, in the longest chain that keeps their order."""
    said, best = list(map(bare, said)), {0: 0}
    for line in map(bare, truth):
        spans = [(a, b) for a in range(len(said)) for b in range(a + 1, a + 5) if "".join(said[a:b]) == line]
        found = [(b, 1 + max(count for end, count in best.items() if end <= a)) for a, b in spans]
        for end, count in found:
            best[end] = max(best.get(end, 0), count)
    return max(best.values())


def has_wrong_number(text, truth):
    """Whether it has a number that is changed or cut short, against the true lines that are most like it."""
    shares = [sum(m.size for m in SequenceMatcher(None, bare(text), bare(t)).get_matching_blocks()) for t in truth]
    likest = [line for line, share in zip(truth, shares, strict=True) if share == max(shares)]
    return not any(bare(text) == bare(line) or set(numbers(text)) <= set(numbers(line)) for line in likest)


def is_said(line, texts):
    """Whether a text is like it, or is a part of it."""
    matches = [(SequenceMatcher(None, bare(line), bare(text)), len(bare(text))) for text in texts if text != GAP]
    return any(
        sum(m.size for m in match.get_matching_blocks()) >= 0.6 * min(n, len(bare(line))) for match, n in matches
    )


def score(example, said, boxes):
    """`said` has each line's text, and whether it is sure. `boxes` are the detector's."""
    truth, texts = example.lines, [text for text, _ in said]
    points = [np.column_stack([np.real(line), np.imag(line)]) for line in example.centres]
    found = [any(Polygon(box).contains_points(line).any() for box in boxes) for line in points]
    missing = sum(was_found and not is_said(line, texts) for line, was_found in zip(truth, found, strict=True))
    marks = sum(not sure and not any(is_said(line, [text]) for line in truth) for text, sure in said)
    return Counter(
        lines=len(truth),
        right=right_in_order(truth, texts),
        doubted=sum(not sure for _, sure in said),
        wrong_digit=sum(sure and has_wrong_number(text, truth) for text, sure in said),
        unmarked=max(0, missing - marks),
        not_found=found.count(False),
    )


class Watched(WritingReader):
    """Keeps the detector's boxes."""

    def _find(self, picture):
        boxes = super()._find(picture)
        self.boxes = [np.column_stack([box.real, box.imag]) for box in boxes]
        return boxes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=204)
    arguments = parser.parse_args()
    ours, plain, totals = Watched(), plain_reader(), defaultdict(Counter)
    for number in range(arguments.count):
        example = drawn(arguments.seed, number)
        lines, our_time = timed(ours.read, example.picture)
        (texts, _), plain_time = timed(plain, example.picture)
        readings = {
            "seesay": ([(line.text, line.sure) for line in lines], our_time),
            "RapidOCR": ([(text, True) for text in texts], plain_time),
        }
        for name, (said, seconds) in readings.items():
            totals[example.fault, name].update(score(example, said, ours.boxes), seconds=seconds)
    columns = "lines", "right", "doubted", "wrong_digit", "unmarked", "not_found", "seconds"
    print("fault", "reader", *columns, sep="\t")
    for key, total in sorted(totals.items()):
        print(*key, *(round(total[column]) for column in columns), sep="\t")


if __name__ == "__main__":
    main()
