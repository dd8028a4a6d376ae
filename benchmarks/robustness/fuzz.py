"""Coverage-guided fuzzing of the readers in tests/support/readers.py. It needs `pip install atheris`.

    python -m benchmarks.robustness.fuzz [READER...] [--seconds 60] [--keep FOLDER]

An input's first byte chooses the sample whose place it takes. A finding is any error but seesay's own, or an input
that takes over 20 s or 3 GB. Its file goes into FOLDER, with the inputs that reached new code.
"""

import argparse
import logging
import multiprocessing
import os
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))


def fuzz(name, seconds, keep, scratch, runs):
    inputs = keep / name
    inputs.mkdir(parents=True, exist_ok=True)
    os.dup2(os.open(keep / f"{name}.log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    logging.disable()
    warnings.simplefilter("ignore")
    with atheris.instrument_imports(include=["seesay"], enable_loader_override=False):
        from support.readers import READERS, read_as
    samples, use = READERS[name](scratch)
    for number, path in enumerate(samples):
        (inputs / f"sample-{number}").write_bytes(bytes([number]) + path.read_bytes())

    def attempt(data):
        runs.value += 1
        try:
            read_as(samples[data[0] % len(samples) if data else 0], data[1:], use)
        except Exception as error:  # go on, and keep one input for each line that fails
            frame = [frame for frame in traceback.extract_tb(error.__traceback__) if "seesay" in frame.filename][-1]
            finding = keep / f"{name}-{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
            if not finding.exists():
                finding.write_bytes(data)
                print(f"  {finding.name}: {error!r:.150}", flush=True)

    limits = [f"-max_total_time={seconds}", "-timeout=20", "-rss_limit_mb=3000", f"-artifact_prefix={keep}/{name}-"]
    atheris.Setup([name, str(inputs), *limits], attempt)
    atheris.Fuzz()


def main():
    from support.readers import READERS

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("readers", nargs="*", help=", ".join(READERS))
    parser.add_argument("--seconds", type=int, default=60, help="for each reader")
    parser.add_argument("--keep", type=Path, default=Path(tempfile.gettempdir(), "seesay-fuzz"))
    arguments = parser.parse_args()
    processes, findings = multiprocessing.get_context("spawn"), 0
    for name in arguments.readers or READERS:
        with tempfile.TemporaryDirectory() as scratch:
            runs = processes.Value("q")
            process = processes.Process(
                target=fuzz, args=(name, arguments.seconds, arguments.keep, Path(scratch), runs)
            )
            process.start()  # libFuzzer ends its process
            process.join()
        found = max(len(list(arguments.keep.glob(f"{name}-*"))), process.exitcode != 0)
        print(f"{name}: {runs.value:,} inputs, {found:d} findings", flush=True)
        findings += found
    sys.exit(bool(findings))


if __name__ == "__main__":
    main()
