"""The input of the commands that write one line for each line."""

import re
import sys

from seesay.errors import SeesayError, note
from seesay.files.text import MAX_FILE_BYTES, decode, split_lines

_KEY = re.compile(r"(?:[^\t]{1,255}(?:#\w+|\.(?i:jpe?g|png|webp|wav))|\d+)\t")


def input_lines(argument: str | None) -> list[tuple[str, str]]:
    """The argument's lines or else stdin's, each as its key and the rest.

    A key such as "dog.jpg#0" and a tab, as caption files have, is for printing again. Most lines have none.
    """
    if argument is not None:
        lines = argument.splitlines() or [""]
    else:
        if sys.stdin.isatty():
            note("Reading lines from the keyboard. End with Ctrl-D (on Windows, Ctrl-Z and Enter).")
        data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise SeesayError(f"The input is larger than {MAX_FILE_BYTES >> 20} MB. Give it in parts.")
        lines = split_lines(decode(data, "stdin"))
    keys = [match[0] if (match := _KEY.match(line)) else "" for line in lines]
    return [(key, line.removeprefix(key)) for key, line in zip(keys, lines, strict=True)]
