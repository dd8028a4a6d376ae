"""The table of `describe --table`."""

from pathlib import Path

from seesay.captioner.results_file import Record
from seesay.corpus.names import seen_from
from seesay.files.tables import write_table


def write_corrections(table: Path, results: list[tuple[Path, Record]], tokens: str, read: bool) -> None:
    """A corpus table whose `phones` or `caption` column can be corrected and trained on."""
    spelled, marks = tokens in ("words", "chars"), ["confidence", "unsure", "kind"]
    if any(record.get("source") for _, record in results):
        marks.append("source")
    rows = []
    for picture, record in results:
        phones = record.get("marked_phones") or record.get("phones") or " ".join(record["tokens"])
        said = record["text"] if spelled else phones
        described = record["tokens"] or record.get("source")
        row = [seen_from(table, picture), said if described else "", *map(record.get, marks)]
        rows.append([*row, " / ".join(record.get("writing", ()))] if read else row)
    header = ["image", "caption" if spelled else "phones", *marks]
    write_table(table, [*header, "writing"] if read else header, rows)
