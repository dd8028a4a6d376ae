"""What each speaker allows. It is looked up when it is needed, and never trusted to a copy.

uses.py        the three uses, as a cell of a table writes them
computer.py    this computer's note of each speaker's latest answers
ids.py         speakers' ids, salted, in whatever is made of their takes
made.py        the list of what was made, for the linguist
record.py      the record of a folder that `seesay record` wrote
take_table.py  that folder's table, which a spreadsheet also saves
decide.py      whether something may be used so, now
settle.py      whose each caption is, as a corpus is read
voices.py      whose speech a voice holds
"""

from seesay.consent.decide import (
    allows,
    confirm,
    consenting,
    ids_of,
    may_share,
    require,
    table_columns,
    without_withdrawn,
)
from seesay.consent.ids import IDS, IDS_FILE, format_ids, ids_in, mark, parse_ids
from seesay.consent.made import PRIVATE, note_made
from seesay.consent.record import AUDIO
from seesay.consent.settle import settled, settled_across
from seesay.consent.take_table import TAKES
from seesay.consent.uses import USES, Consent, ConsentError, Ids, Need, Use, format_consent, parse_consent, person_key
from seesay.consent.voices import ALL_SPEAKERS, NO_SPEAKER, choose_voice

__all__ = [
    "ALL_SPEAKERS",
    "AUDIO",
    "IDS",
    "IDS_FILE",
    "NO_SPEAKER",
    "PRIVATE",
    "TAKES",
    "USES",
    "Consent",
    "ConsentError",
    "Ids",
    "Need",
    "Use",
    "allows",
    "choose_voice",
    "confirm",
    "consenting",
    "format_consent",
    "format_ids",
    "ids_in",
    "ids_of",
    "mark",
    "may_share",
    "note_made",
    "parse_consent",
    "parse_ids",
    "person_key",
    "require",
    "settled",
    "settled_across",
    "table_columns",
    "without_withdrawn",
]
