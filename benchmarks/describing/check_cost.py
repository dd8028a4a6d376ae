"""What names, steering and advice add to a picture's CPU time.

python -m benchmarks.describing.check_cost examples/*.jpg
"""

import sys
import time

import seesay
from seesay.models.folder import ModelFolder

ROUNDS = 8


def main(pictures: list[str]) -> None:
    whole = seesay.load()
    plain = seesay.load(ModelFolder(whole.folder.path, whole.folder.info.model_copy(update={"things": False})))
    seconds = {whole: 0.0, plain: 0.0}
    for round_number in range(ROUNDS + 1):
        for captioner in seconds:
            start = time.process_time()
            for picture in pictures:
                captioner.describe(picture)
            if round_number:  # the first loads the encoder
                seconds[captioner] += time.process_time() - start
    print(f"`en` takes {seconds[whole] / seconds[plain]:.2f} times the CPU time that it would without them")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
