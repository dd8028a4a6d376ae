"""`seesay words`"""

from pathlib import Path
from typing import Annotated

import typer

from seesay.cli.options import Map


def words(
    phones: Annotated[
        str | None, typer.Argument(help="ARPABET, IPA or X-SAMPA. Without it, one string a line from stdin.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="The model whose lexicon is used.  [default: en]")] = None,
    lexicon: Annotated[Path | None, typer.Option(help="Your own lexicon: a word and its phones on each line.")] = None,
    text: Annotated[Path | None, typer.Option(help="Learn the word model from these sentences, one a line.")] = None,
    inventory: Annotated[Path | None, typer.Option(help="Your own phones, one a line, for unspaced input.")] = None,
    paper: Annotated[
        bool, typer.Option("--paper", help="The paper's length weights alone: no word model and no edits.")
    ] = False,
    report: Annotated[
        bool, typer.Option("--report", help="Also count the proper English sentences. This needs spaCy's parser.")
    ] = False,
    roles: Map = None,
) -> None:
    """Turn phones into words. Phones that fit no word are shown in brackets.

    Example: seesay words "AH D AO G R AH N Z"   prints   a dog runs
    """
    from seesay.cli.lines import input_lines
    from seesay.errors import SeesayError, UsageError, note, warn
    from seesay.files.roles import mapped
    from seesay.language.inventories import load_inventory
    from seesay.language.lexicon import LEXICON_FILE
    from seesay.language.parses import count_proper_sentences
    from seesay.language.phones import split_phones
    from seesay.language.transducer import load_transducer, show
    from seesay.models.folder import DEFAULT_MODEL, open_model

    if model and lexicon:
        raise UsageError("Give --model or --lexicon, not both.")
    if paper and text:
        raise UsageError("The paper's weights use no word model. Leave out --text or --paper.")
    if lexicon is None:
        lexicon = open_model(model or DEFAULT_MODEL).path / LEXICON_FILE
        if not lexicon.is_file():
            raise SeesayError(f"The model {model} learnt from no text, so it has no lexicon. Give --lexicon FILE.")
    with mapped(roles) as chosen:
        symbols = load_inventory(inventory, chosen) if inventory else None
        transducer = load_transducer(lexicon, text, paper, chosen)
    total, whole = 0, []
    for key, line in input_lines(phones):
        if not total and transducer.looks_spelled(line):
            warn("This looks like spelling, and was read as phones. To turn words into phones, use `seesay phones`.")
        segments = transducer.words(split_phones(line, symbols))
        print(key + " ".join(show(segments)))
        total += bool(segments)
        if segments and all(segment.word for segment in segments):
            whole.append(show(segments))
    if total > 1 or (total and report):
        note(f"Wholly of words: {len(whole):,} of {total:,} lines ({len(whole) / total:.1%}).")
    if total and report:
        proper = count_proper_sentences(whole)
        note(f"Proper sentences (all words, a subject and a verb): {proper:,} of {total:,} ({proper / total:.1%}).")
