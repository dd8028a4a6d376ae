"""Whisper as a listener, for the benchmarks that measure speech. It is a module, not a script."""

import re
from collections.abc import Sequence
from functools import cache

from rapidfuzz.distance import Levenshtein

from seesay.files.audio import Audio
from seesay.files.downloads import fetch_folder
from seesay.files.progress import track

LISTENER = "openai/whisper-base"
_RATE = 16_000
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


@cache
def _whisper(name: str):
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    folder = fetch_folder(name, ["*.json", "*.txt", "model.safetensors"])
    return WhisperProcessor.from_pretrained(folder), WhisperForConditionalGeneration.from_pretrained(folder).eval()


def listen(clips: Sequence[Audio], language: str = "en", listener: str = LISTENER, batch: int = 8) -> list[str]:
    """What Whisper hears in each clip of under 30 seconds: greedy, each clip alone, with no prompt."""
    import torch
    from transformers import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    processor, model = _whisper(listener)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model.to(device)
    heard: list[str] = []
    for start in track(range(0, len(clips), batch), "Listening"):
        samples = [clip.resample(_RATE).samples for clip in clips[start : start + batch]]
        features = processor(samples, sampling_rate=_RATE, return_tensors="pt").input_features
        longest = 16 + 8 * max(map(len, samples)) // _RATE  # tokens; it bounds a transcript that loops
        with torch.inference_mode():
            ids = model.generate(features.to(device), language=language, task="transcribe", max_new_tokens=longest)
        heard += [text.strip() for text in processor.batch_decode(ids, skip_special_tokens=True)]
    return heard


def plain_words(text: str) -> list[str]:
    """Lower case, without punctuation or apostrophes, cut at hyphens, and with small numbers spelt out."""
    words = re.findall(r"[^\W_]+", re.sub("['’]", "", text.lower()))
    return [_NUMBERS[int(word)] if word.isdecimal() and int(word) < len(_NUMBERS) else word for word in words]


def word_error_rate(meant: Sequence[str], heard: Sequence[str]) -> float:
    """Word edits for each 100 words that were meant."""
    pairs = [(plain_words(a), plain_words(b)) for a, b in zip(meant, heard, strict=True)]
    return 100 * sum(Levenshtein.distance(a, b) for a, b in pairs) / sum(len(a) for a, _ in pairs)
