"""`seesay phones`"""

from pathlib import Path
from typing import Annotated

import typer

from seesay.cli.options import Map


def phones(
    text: Annotated[str | None, typer.Argument(help="Words. Without them, one text a line from stdin.")] = None,
    language: Annotated[
        str | None, typer.Option(help="A language of espeak-ng, such as de, deu or sw.  [default: en]")
    ] = None,
    ipa: Annotated[bool, typer.Option("--ipa", help="Write English in IPA, not ARPABET.")] = False,
    breaks: Annotated[bool, typer.Option("--breaks", help="Put | between words.")] = False,
    inventory: Annotated[Path | None, typer.Option(help="Your own letters, one a line, with their IPA.")] = None,
    model: Annotated[str | None, typer.Option(help="Read the words as this model does.")] = None,
    roles: Map = None,
) -> None:
    """Turn words into phones: ARPABET for English, IPA for other languages.

    Example: seesay phones "a dog runs"   prints   AH D AO G R AH N Z
    """
    from seesay.cli.lines import input_lines
    from seesay.errors import UsageError
    from seesay.files.roles import mapped
    from seesay.language.inventories import load_inventory
    from seesay.language.pronounce import pronounce_words
    from seesay.language.spelling import Writing

    if model and (language or inventory):
        raise UsageError("A model has its own language and inventory. Leave out --model, or those.")
    with mapped(roles) as chosen:
        letters = load_inventory(inventory, chosen) if inventory else None
    lines, language, writing = input_lines(text), language or "en", None
    if model:
        from seesay.models.folder import open_model

        info = open_model(model).info
        language, writing = info.language, info.writing
    elif letters:
        writing = Writing.learn([line for _, line in lines], language, letters)
    for key, line in lines:
        words = writing.phones(line, language) if writing else pronounce_words(line, language, ipa)
        print(key + (" | " if breaks else " ").join(map(" ".join, words)))
