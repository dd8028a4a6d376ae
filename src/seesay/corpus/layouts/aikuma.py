"""Picture elicitation sessions of the Lig-Aikuma app.

The metadata files hold the speaker's name, age and GPS position. Only the name is read, to tell speakers apart.
"""

from collections.abc import Sequence
from pathlib import Path

from seesay.corpus.corpus import Caption, Recording
from seesay.corpus.folder import Folder
from seesay.corpus.listing import Entry, Listing
from seesay.corpus.names import base_name
from seesay.errors import SeesayError, counted, first_few
from seesay.files.pictures import PICTURE_SUFFIXES
from seesay.files.roles import Roles, column_key
from seesay.files.text import read_json, read_lines

LINKER_FILES = r"[^/]*_linker\.txt"


def aikuma_listing(linkers: Sequence[Path], folder: Folder, roles: Roles) -> Listing:
    listing = Listing("lig-aikuma", [])
    for path in linkers:
        # A line is added at each save, so the last one for a recording tells what is in it now.
        entries: dict[str, Entry] = {}
        others = []
        for number, line in enumerate(read_lines(path), 1):
            prompt, mark, wav = (part.strip() for part in line.rpartition(";"))
            if mark and wav and Path(prompt).suffix.lower() in PICTURE_SUFFIXES:
                wav = base_name(wav)
                caption = Caption(audio=Recording(Path(wav)), speaker=_speaker(path.parent, wav, listing))
                entries[wav] = Entry(prompt, caption, path, number)
            elif line.strip():
                others.append(number)
        listing.entries += entries.values()
        if others:
            listing.warnings.append(
                f"{path}: skipped {counted(len(others), 'line')} that link no picture to a recording "
                f"(line {first_few(others)})."
            )
    return listing


def _speaker(session: Path, wav: str, listing: Listing) -> str:
    """The speaker's name, or else the session's: one session has one speaker."""
    path = session / (wav.rpartition(".")[0] + "-metadata.json")
    try:
        metadata = read_json(path) if path.is_file() else {}
    except (SeesayError, OSError) as error:
        listing.warnings.append(f"{error} The session's name stands in for the speaker's.")
        metadata = {}
    fields = {column_key(key): value for key, value in metadata.items()} if isinstance(metadata, dict) else {}
    return str(fields.get("speakername") or session.name)
