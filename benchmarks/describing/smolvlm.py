"""SmolVLM-256M beside `en`, on the same real pictures: names that count.

    python -m benchmarks.describing.smolvlm ANSWERS.jsonl [--count 100] [--minutes M]

The prompt that names most of the sample's first 12 pictures is used for the rest. SmolVLM sees one tile
of 512 x 512 pixels; its default of up to 17 tiles is slower still. ANSWERS.jsonl keeps its answers, to
read beside the pictures. A run that `--minutes` stopped goes on from there.
"""

import argparse
import functools
import json
import sys
import time
from pathlib import Path
from statistics import mean

import seesay
from benchmarks.describing.real_sets import holds_a_name, rows, shuffled_things
from seesay.files.pictures import load_picture

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
PROMPTS = [
    "Describe this picture in one sentence.",
    "What is the main thing in this picture? Name it exactly.",
    "What is this?",
]
TRIAL = 12
LONGEST = 30  # tokens


@functools.cache
def smolvlm():
    from transformers import AutoModelForImageTextToText, AutoProcessor

    model = AutoModelForImageTextToText.from_pretrained(MODEL, dtype="float32")
    return model, AutoProcessor.from_pretrained(MODEL, do_image_splitting=False)


def generate(picture: Path, prompt: str) -> str:
    model, processor = smolvlm()
    question = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt}]}]
    text = processor.apply_chat_template(question, add_generation_prompt=True)
    inputs = processor(text=text, images=[load_picture(picture)], return_tensors="pt")
    ids = model.generate(**inputs, max_new_tokens=LONGEST, do_sample=False)
    return processor.decode(ids[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--minutes", type=float, default=float("inf"))
    options = parser.parse_args()
    stop = time.monotonic() + 60 * options.minutes
    options.answers.touch()
    kept = {(one["id"], one["prompt"]): one for one in map(json.loads, options.answers.read_text().splitlines())}

    def answer(picture: Path, prompt: str) -> str:
        if (picture.name, prompt) not in kept:
            if time.monotonic() > stop:
                sys.exit("Out of time. Run it again to go on.")
            kept[picture.name, prompt] = {"id": picture.name, "prompt": prompt, "text": generate(picture, prompt)}
            with options.answers.open("a") as file:
                print(json.dumps(kept[picture.name, prompt]), file=file)
        return kept[picture.name, prompt]["text"]

    things, sample = rows("things"), shuffled_things()[: options.count]

    def named(pictures, say) -> float:
        return mean(holds_a_name(say(picture), things[picture]["names"]) for picture in pictures)

    trials = {prompt: named(sample[:TRIAL], functools.partial(answer, prompt=prompt)) for prompt in PROMPTS}
    best = max(trials, key=trials.get)
    print(trials)
    print(f"SmolVLM names {named(sample, functools.partial(answer, prompt=best)):.0%} of {len(sample)}: {best}")
    captioner = seesay.load()
    print(f"en names {named(sample, lambda picture: captioner.describe(picture).spoken):.0%}")


if __name__ == "__main__":
    main()
