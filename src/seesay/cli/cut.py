"""`seesay cut`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def cut(
    recording: Annotated[Path, Argument(help="A story, or a session with a pause after each picture.")],
    out: Annotated[Path, Option(help="An .eaf, .TextGrid, .tsv, .csv or .xlsx file.")],
    pictures: Annotated[
        Path | None, Option(metavar="FOLDER", help="They were described in the order of their names.")
    ] = None,
    pause: Annotated[
        float | None, Option(min=0.1, max=60, help="Seconds of silence that end an item. [default: by the session]")
    ] = None,
    speaker: Annotated[str | None, Option(help="Who speaks.")] = None,
    drop: Annotated[list[int] | None, Option(metavar="N", help="Leave out item N. May be repeated.")] = None,
    join: Annotated[list[int] | None, Option(metavar="N", help="Join item N to the next. May be repeated.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file if it is there.")] = False,
) -> None:
    """Split one long recording at its pauses: into utterances to transcribe, or an item for each picture.

    Example: seesay cut session.wav --pictures pictures --out session.eaf
    """
    from seesay.fieldwork.cut import cut_session

    cut_session(recording, pictures, out, pause, speaker, drop or (), join or (), overwrite)
