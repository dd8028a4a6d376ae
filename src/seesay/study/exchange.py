"""Getting a study's lists and ratings out to files, and ratings back in."""

from functools import partial
from pathlib import Path
from urllib.parse import quote

from seesay.errors import SeesayError, UsageError, first_few, note, warn
from seesay.files.atomic import write_bytes
from seesay.files.overwriting import refuse_foreign
from seesay.files.roles import RoleMap, mapped
from seesay.files.tables import TABLE_SUFFIXES, read_table
from seesay.study import mturk, rating_tables
from seesay.study.database import Study
from seesay.study.merge import Merged, merge
from seesay.study.pool import accepted_by_list, items_rated, lacks_pairs
from seesay.study.raters import Raters
from seesay.study.records import Item

_FORMATS = ("ratings", "sheet")


def export_study(
    study: Study, out: Path, form: str = "ratings", base_url: str | None = None, unfinished: bool = False
) -> list[Path]:
    """Write the ratings or a blank sheet, into a folder or under a table's name. Returns the paths."""
    if form not in _FORMATS:
        raise UsageError(f"There is no format '{form}'. Choose {' or '.join(_FORMATS)}.")
    if form == "ratings" and (base_url or unfinished):
        raise UsageError("--base-url and --unfinished are for a blank sheet. Add --format sheet, or leave them out.")
    table = out if out.suffix.lower() in TABLE_SUFFIXES else out / f"{form}.csv"
    if table.resolve() == study.path.resolve():
        raise UsageError(f"{table} is the study itself. Give --out another name.")
    advice = "Give --out another name. `study import` reads a table of ratings."
    refuse_foreign([table], partial(rating_tables.is_unedited_export, study), advice)
    if form == "ratings":
        note(f"Wrote {rating_tables.write_ratings(study, table):,} rows of ratings.")
        return [table]

    study.require("share")
    accepted = accepted_by_list(study)
    numbers = [n for n in study.lists if not unfinished or accepted[n] < study.settings.raters]
    if not numbers:
        raise SeesayError("Every list has all its raters, so there is nothing to export. Run `study report`.")
    media = table.with_name("media")
    prefix = quote(base_url.rstrip("/"), safe=":/%~@[]") + "/" if base_url else "media/"
    rating_tables.write_blank_sheet(study, numbers, table, prefix)
    _write_media(study, study.examples + [item for n in numbers for item in study.lists[n]], media)
    return [table, media]


def _write_media(study: Study, items: list[Item], folder: Path) -> None:
    names = {name for item in items for name in (item.image, item.audio)} | {study.spoken_instructions}
    for name in filter(None, names):
        write_bytes(folder / Path(name).name, study.media(name) or b"")


def import_files(
    study: Study, paths: list[Path], rater: str | None = None, replace: bool = False, roles: RoleMap = None
) -> Merged:
    """Add result files of Mechanical Turk and plain tables, telling them apart by their columns."""
    arrivals, raters = [], Raters(study)
    with mapped(roles) as chosen:
        for path in paths:
            table = read_table(path, {"Input.list": ()} | rating_tables.table_columns(study), others=True, roles=chosen)
            if "Input.list" in table.columns:
                results = read_table(
                    path, mturk.RESULT_COLUMNS, required=["WorkerId", "Input.list"], others=True, roles=chosen
                )
                arrivals += mturk.read_results(study, results, raters)
            else:
                arrivals += rating_tables.read_ratings(study, table, raters, rater)
    merged = merge(study, arrivals, replace)
    _warn_of_parts(study, {arrival.work.key for arrival in arrivals})
    if crowded := sum(count > study.settings.raters for count in accepted_by_list(study).values()):
        note(f"{crowded} lists now have more than {study.settings.raters} raters. The report uses them all.")
    return merged


def _warn_of_parts(study: Study, keys: set[str]) -> None:
    parts = [
        f"{work.rater} ({items_rated(work)} of {len(study.lists[work.list])} in list {work.list})"
        for work in study.assignments(status="accepted")
        if work.key in keys and lacks_pairs(study, work)
    ]
    if parts:
        warn(
            f"Only part of a list was rated by {first_few(parts)}. "
            "These ratings count, but the other items still need a rater."
        )
