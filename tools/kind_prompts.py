"""Make the prompt vectors by which seesay tells photos from other pictures: python -m tools.kind_prompts

They ship with seesay, so that describing a picture never loads SigLIP's text side.
"""

import numpy as np

from seesay.files.atomic import atomic_path
from seesay.vision.kinds import PROMPTS_FILE
from seesay.vision.text import TextEncoder

# A named subject matches a photo better than "a photo" does, as a named kind matches a chart.
SUBJECTS = (
    "a person, a man, a woman, a child, people, a crowd, a face, a dog, a cat, a bird, an animal, a horse, food, "
    "a meal, fruit, a drink, a kitchen, a bathroom, a bedroom, a living room, a desk with a computer, a laptop, "
    "a hand holding a phone, a street, a street sign, a building, a clock, a vehicle, a train, an airplane, a boat, "
    "a beach, water, snow, mountains, a field, a forest, the sky, a sunset, a city at night, flowers, a toy, "
    "people playing sports, someone jumping, a household object, clothes, a shop, a silhouette"
)
DRAWN = ("a person", "an animal", "a house", "a landscape", "food", "a vehicle")
PROMPTS = {
    "photo": [
        "a photo",
        "a snapshot taken with a camera",
        "an old black and white photograph",
        "a blurry photo",
        "a close-up photo",
        *(f"a photo of {subject}" for subject in SUBJECTS.split(", ")),
    ],
    "screenshot": [
        "a screenshot",
        "a screenshot of a website",
        "a screenshot of a phone app",
        "a screenshot of a chat conversation",
        "a screenshot of source code in an editor",
        "a screenshot of a terminal window",
        "a screenshot of a spreadsheet",
        "a screenshot of a dialog box",
        "a screenshot of a settings menu",
        "a screenshot of a computer desktop with windows",
    ],
    "document": [
        "a scanned document",
        "a page of printed text",
        "a page from a book",
        "a typed letter",
        "a handwritten note",
        "a printed form",
        "an invoice",
        "a receipt",
        "a table of numbers",
        "a presentation slide with text",
        "plain text on a plain background",
        "a QR code",
        "a list of words",
    ],
    "chart": [
        "a chart",
        "a bar chart",
        "a line graph",
        "a pie chart",
        "a scatter plot",
        "a histogram",
        "a heat map plot",
        "a box plot",
        "a flowchart diagram",
    ],
    "drawing": [
        "a drawing",
        "a pencil sketch",
        "a child's drawing",
        "a scribble",
        "a cartoon",
        "simple clip art",
        "a flat vector illustration",
        "a logo",
        "an icon",
        "abstract geometric shapes",
        "pixel art",
        "a coloured geometric shape on a white background",
        "a stick figure drawing",
        "a smiley face emoji",
        "a black silhouette clip art on a white background",
        "a logo with a name under it",
        *(f"a simple cartoon drawing of {subject}" for subject in DRAWN),
    ],
    "blank": [
        "a blank white image",
        "a plain solid colour background",
        "a smooth colour gradient",
        "a blank sheet of paper",
        "random noise",
    ],
    "dark": ["a completely black image", "a dark empty frame"],
}


def main():
    kinds = [kind for kind, prompts in PROMPTS.items() for _ in prompts]
    prompts = [prompt for group in PROMPTS.values() for prompt in group]
    vectors = TextEncoder().encode(prompts).astype(np.float16)
    with atomic_path(PROMPTS_FILE) as draft:
        np.savez_compressed(draft, kinds=kinds, prompts=prompts, vectors=vectors)
    print(f"{len(prompts)} prompts in {PROMPTS_FILE}")


if __name__ == "__main__":
    main()
