"""What checking a caption against its picture adds to a picture's CPU time.

python -m benchmarks.describing.check_cost examples/*.jpg
"""

import sys
import time

import seesay

ROUNDS = 8


def main(pictures: list[str]) -> None:
    checked = seesay.Captioner("en")
    plain = seesay.Captioner("en", search={"steer": 0, "check": 0, "consensus": 0})
    seconds = {checked: 0.0, plain: 0.0}
    for round_number in range(ROUNDS + 1):
        for captioner in seconds:
            start = time.process_time()
            for picture in pictures:
                captioner.describe(picture)
            if round_number:  # the first loads the encoder
                seconds[captioner] += time.process_time() - start
    print(f"With the check and consensus: {seconds[checked] / seconds[plain]:.2f} times the CPU time without them")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
