"""`seesay book`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from seesay.cli.options import Map
from seesay.cli.page_options import WordingFile, print_wording_option


def book(
    source: Annotated[Path, Argument(metavar="CORPUS|PICTURES", help="A corpus; with --model, a folder of pictures.")],
    out: Annotated[Path, Option(metavar="FILE.html", help="It holds the pictures and the sounds.")],
    model: Annotated[str | None, Option(help="Let this model describe the pictures.")] = None,
    title: Annotated[str | None, Option(help="The book's title.")] = None,
    language: Annotated[
        str | None, Option(help="A synthetic voice of this language reads the captions that have no recording.")
    ] = None,
    roles: Map = None,
    wording: WordingFile = None,
    _print: Annotated[bool, print_wording_option("seesay.fieldwork", "book.toml")] = False,
) -> None:
    """Make a talking picture book: one HTML file that works on a phone, with no network and no script.

    Example: seesay book fieldwork --out book.html
    """
    from dataclasses import replace

    from seesay.captioner import Captioner
    from seesay.corpus.read import read_corpus
    from seesay.errors import UsageError
    from seesay.fieldwork.book import book_of_corpus, book_of_model, check_book_path
    from seesay.files.roles import mapped
    from seesay.reports.kit.wording import default_wording

    if model and (language or roles):
        raise UsageError("--language and --map go with a corpus, not with --model. Leave them out.")
    check_book_path(out)
    words = default_wording("seesay.fieldwork", "book.toml").changed(wording)
    if title:
        words = replace(words, texts=words.texts | {"title": title})
    if model:
        book_of_model(source, Captioner(model), out, words)
        return
    with mapped(roles):
        corpus = read_corpus(source)
    book_of_corpus(corpus, out, words, language)
