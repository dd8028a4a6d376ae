"""Where a run of `describe` puts its results: speech, a file to resume into, and a table."""

from pathlib import Path

from seesay.captioner.captioner import Captioner
from seesay.captioner.results_file import ResultsFile
from seesay.captioner.speech_files import SpeechFiles
from seesay.corpus.names import seen_from
from seesay.description import Description
from seesay.errors import SeesayError, note
from seesay.files.audio import Audio
from seesay.files.tables import check_table_suffix, write_table


class Outputs:
    """`waiting` has the pictures that an earlier run has not finished."""

    def __init__(
        self, captioner: Captioner, pictures: list[Path], speak: Path | None, output: Path | None, table: Path | None
    ) -> None:
        if table:
            check_table_suffix(table)
            if table.exists():
                raise SeesayError(f"{table} is there already, and may hold corrections. Choose another --table.")
        self._table, self._spelled = table, captioner.folder.info.kind in ("words", "chars")
        self._speech = SpeechFiles(speak, len(pictures)) if speak else None
        self._results = ResultsFile(output, captioner.folder.fingerprint, bool(speak)) if output else None
        self._records = list(self._results.finished) if self._results else []
        finished = {Path(record["image"]).absolute() for record in self._records}
        self.waiting = [path for path in pictures if path.absolute() not in finished]
        if finished:
            note(f"{output} has {len(finished)} pictures already; {len(self.waiting)} to go.")

    def add(self, description: Description, audio: Audio | None) -> None:
        if audio and self._speech and description.image:
            description.audio = str(self._speech.save(audio, Path(description.image)))
        if self._table:
            self._records.append(description.to_json())
        if self._results:
            self._results.add(description.to_json())

    def finish(self) -> None:
        """Write a corpus table whose `phones` or `caption` column can be corrected and trained on."""
        if not self._table:
            return
        rows = []
        for record in (record for record in self._records if "error" not in record):
            said = record["text"] if self._spelled else " ".join(record["tokens"])
            said = said if record["tokens"] or record.get("source") else ""
            rows.append([seen_from(self._table, Path(record["image"])), said, record["confidence"], record["unsure"]])
        write_table(self._table, ["image", "caption" if self._spelled else "phones", "confidence", "unsure"], rows)
