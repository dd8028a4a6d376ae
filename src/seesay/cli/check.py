"""`seesay check`."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer

from seesay.cli.options import Json, Map, OtherCaptions


def check(
    corpus: Annotated[Path, typer.Argument(help="A folder, a table, or a COCO, ELAN or Praat file.")],
    captions: OtherCaptions = None,
    quick: Annotated[bool, typer.Option("--quick", help="Do not open the pictures and recordings.")] = False,
    table: Annotated[
        Path | None, typer.Option(help="Also write what was read, with its splits, to this table.")
    ] = None,
    as_json: Json = False,
    roles: Map = None,
) -> None:
    """Say what a corpus holds, and what was skipped and why.

    Example: seesay check fieldwork/captions.xlsx
    """
    from seesay.corpus.read import read_corpus
    from seesay.corpus.survey import survey_corpus
    from seesay.corpus.write import write_corpus
    from seesay.errors import UsageError
    from seesay.files.roles import mapped
    from seesay.files.tables import check_table_suffix
    from seesay.reports.survey import format_survey

    if table:
        check_table_suffix(table)
        if table.exists():
            raise UsageError(f"{table} exists, and may hold your work. Give --table a new name.")
    with mapped(roles):
        found = read_corpus(corpus, captions)
    survey = survey_corpus(found, open_files=not quick)
    if table:
        write_corpus(found, table)
    print(json.dumps(dataclasses.asdict(survey)) if as_json else format_survey(survey))
