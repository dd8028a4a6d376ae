"""`seesay chunk`."""

from pathlib import Path
from typing import Annotated

import typer

from seesay.cli.options import Map, OtherCaptions


def chunk(
    text: Annotated[str | None, typer.Argument(help="A caption. Without it, one a line from stdin.")] = None,
    corpus: Annotated[Path | None, typer.Option(help="Chunk every caption of this corpus instead.")] = None,
    captions: OtherCaptions = None,
    parser: Annotated[str, typer.Option(help="An installed spaCy pipeline.")] = "en_core_web_sm",
    parses: Annotated[
        Path | None,
        typer.Option(help="Use the parses in this CoNLL-U file. Without TEXT or a corpus, show them all."),
    ] = None,
    save_parses: Annotated[Path | None, typer.Option(help="Also write the parses to this CoNLL-U file.")] = None,
    roles: Map = None,
) -> None:
    """Show the noun phrases that phi-LSTM finds in a caption.

    Example: seesay chunk "A man rides a red bike."   prints   [a man] rides [a red bike]
    """
    from seesay.cli.lines import input_lines
    from seesay.corpus.read import read_corpus
    from seesay.errors import SeesayError, UsageError
    from seesay.files.atomic import write_text
    from seesay.files.roles import mapped
    from seesay.language.parses import format_conllu, look_up_parses, parse_all, read_conllu
    from seesay.papers.phi_lstm import chunks
    from seesay.scoring.outputs import check_outputs

    check_outputs([save_parses], [corpus, captions, parses])
    if corpus and text is not None:
        raise UsageError("Give TEXT or --corpus, not both.")
    if (captions or roles) and not corpus:
        raise UsageError("--captions and --map choose a corpus's captions. Give --corpus too.")
    if parses and text is None and not corpus:
        trees = read_conllu(parses)
        keys = [""] * len(trees)
    else:
        if corpus:
            with mapped(roles) as chosen:
                found = read_corpus(corpus, captions, roles=chosen).allowing("any")
            lines = [("", caption.text) for caption in found.captions if caption.text]
            if not lines:
                raise SeesayError(f"{corpus} has no written captions. Give some with --captions.")
        else:
            lines = input_lines(text)
        keys, texts = [key for key, _ in lines], [line for _, line in lines]
        trees = look_up_parses(texts, parses) if parses else parse_all(texts, parser)
    if save_parses:
        write_text(save_parses, format_conllu(trees))
    for key, tree in zip(keys, trees, strict=True):
        print(key + chunks.show_chunks(chunks.chunk(tree)))
