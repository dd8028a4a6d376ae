"""Correcting a model: the table of `describe --table`, and knowing an answer that a speaker has confirmed."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from seesay.captioner.results_file import Record
from seesay.corpus.names import seen_from
from seesay.files.tables import write_table


def answer_checksum(pieces: Sequence[Sequence[str]]) -> str:
    """A take that repeats an answer names it so. A copy of the words would outlast their speaker's withdrawal."""
    tokens = " ".join(token for piece in pieces for token in piece)
    return f"#{hashlib.sha256(tokens.encode()).hexdigest()[:12]}" if tokens else ""


def write_corrections(table: Path, results: list[tuple[Path, Record]], tokens: str, read: bool) -> None:
    """A corpus table whose `phones` or `caption` column can be corrected and trained on."""
    spelled, marks = tokens in ("words", "chars"), ["confidence", "unsure", "kind"]
    if any(record.get("source") for _, record in results):
        marks.append("source")
    if any(record.get("speaker_ids") for _, record in results):
        marks.append("speaker_ids")
    rows = []
    for picture, record in results:
        phones = record.get("marked_phones") or record.get("phones") or " ".join(record["tokens"])
        said = record["text"] if spelled else phones
        described = record["tokens"] or record.get("source")
        row = [seen_from(table, picture), said if described else "", *map(record.get, marks)]
        rows.append([*row, _writing(record)] if read else row)
    header = ["image", "caption" if spelled else "phones", *marks]
    write_table(table, [*header, "writing"] if read else header, rows)


def _writing(record: Record) -> str:
    """With its doubt and its gaps. A result of an earlier release has only the sure lines."""
    lines = record.get("lines") or [{"text": text, "unsure": False} for text in record.get("writing", ())]
    return " / ".join(
        "(not sure) " * line["unsure"] + line["text"] if line["text"] else "(unreadable)" for line in lines
    )
