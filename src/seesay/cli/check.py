"""`seesay check`."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer

from seesay.cli.options import Json, Map, OtherCaptions


def check(
    corpus: Annotated[Path, typer.Argument(help="A folder, a table, or a COCO, ELAN, Praat or LIFT file.")],
    captions: OtherCaptions = None,
    quick: Annotated[bool, typer.Option("--quick", help="Do not open the pictures and recordings.")] = False,
    table: Annotated[
        Path | None, typer.Option(help="Also write what was read, with its splits, to this table or .lift file.")
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(metavar="TAG[,TAG]", help="In a .lift file: the language of the words, and of the glosses."),
    ] = None,
    as_json: Json = False,
    roles: Map = None,
) -> None:
    """Say what a corpus holds, and what was skipped and why.

    Example: seesay check fieldwork/captions.xlsx
    """
    from seesay.corpus.layouts.lift import write_lift
    from seesay.corpus.survey import survey_corpus
    from seesay.corpus.unpictured import read_with_or_without_pictures
    from seesay.corpus.write import write_corpus
    from seesay.errors import UsageError
    from seesay.files.roles import mapped
    from seesay.files.tables import check_table_suffix
    from seesay.reports.survey import format_survey

    as_lift = table is not None and table.suffix.lower() == ".lift"
    if language and not as_lift:
        raise UsageError("--language goes with --table FILE.lift. Leave it out.")
    if table and not as_lift:
        check_table_suffix(table)
    if table and table.exists():
        raise UsageError(f"{table} exists, and may hold your work. Give --table a new name.")
    if table and as_lift and table.resolve().is_relative_to(corpus.resolve()):
        raise UsageError(
            f"The LIFT file's pictures and sounds would join those of {corpus}. Write it to another folder."
        )
    with mapped(roles) as chosen:
        found = read_with_or_without_pictures(corpus, captions, chosen)
    survey = survey_corpus(found, open_files=not quick)
    if table and as_lift:
        write_lift(found, table, language)
    elif table:
        write_corpus(found, table)
    print(json.dumps(dataclasses.asdict(survey)) if as_json else format_survey(survey))
