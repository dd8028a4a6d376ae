"""What names, steering and advice add to a picture's CPU time.

python -m benchmarks.describing.check_cost examples/*.jpg
"""

import sys
import time

import seesay
from benchmarks.describing.real_pictures import network_alone

ROUNDS = 8


def main(pictures: list[str]) -> None:
    whole, plain = seesay.load(), network_alone()
    seconds = {whole: 0.0, plain: 0.0}
    for round_number in range(ROUNDS + 1):
        for captioner in seconds:
            start = time.process_time()
            for picture in pictures:
                captioner.describe(picture)
            if round_number:  # the first loads the encoder
                seconds[captioner] += time.process_time() - start
    print(f"`en` takes {seconds[whole] / seconds[plain]:.2f} times the CPU time of its network alone")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
