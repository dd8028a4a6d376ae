"""Getting a study's lists and ratings out to files, and ratings back in."""

from pathlib import Path
from urllib.parse import quote

from seesay.errors import SeesayError, UsageError, first_few, note, warn
from seesay.files.atomic import write_bytes
from seesay.files.roles import RoleMap, mapped
from seesay.files.tables import TABLE_SUFFIXES, check_table_suffix, read_table
from seesay.study import mturk, rating_tables
from seesay.study.database import Study
from seesay.study.merge import Merged, merge
from seesay.study.own_files import is_own_export, is_own_template, refuse_foreign
from seesay.study.pool import accepted_by_list, items_rated, lacks_pairs
from seesay.study.raters import Raters
from seesay.study.records import Item

_FILE_IN_FOLDER = {"mturk": "batch.csv", "sheet": "sheet.csv", "ratings": "ratings.csv"}


def export_study(
    study: Study, out: Path, form: str | None = None, base_url: str | None = None, unfinished: bool = False
) -> list[Path]:
    """Write a batch, a blank sheet or the ratings, into a folder or under a table's name. Returns the paths."""
    named = out.suffix.lower() in TABLE_SUFFIXES
    if form is None:
        form = "ratings" if named and not base_url and study.has_ratings() else "mturk"
    if form not in _FILE_IN_FOLDER:
        raise UsageError(f"There is no format '{form}'. Choose among {', '.join(_FILE_IN_FOLDER)}.")
    table = out if named else out / _FILE_IN_FOLDER[form]
    if table.resolve() == study.path.resolve():
        raise UsageError(f"{table} is the study itself. Give --out another name.")
    if form == "mturk" and check_table_suffix(table) != ".csv":
        raise UsageError("A Mechanical Turk batch is a .csv file. For another table, choose its --format.")
    template = table.with_name(f"{table.stem}-template.html" if named else "template.html")
    foreign = [table] if not is_own_export(study, table) else []
    if form == "mturk" and not is_own_template(template):
        foreign.append(template)
    refuse_foreign(foreign, "export", "Give --out another name. `study import` reads a table of ratings.")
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
    if form == "sheet":
        rating_tables.write_blank_sheet(study, numbers, table, prefix)
        written = [table, media]
    else:
        warn(mturk.CLOSED)
        mturk.write_batch(study, numbers, table, template, prefix)
        written = [table, template, media]
        note(f"Wrote {len(numbers)} HITs. Ask for {study.settings.raters} assignments of each.")
        if prefix.startswith("https://"):
            note(f"Upload the files in {media} to {prefix}")
        else:
            warn(f"Workers cannot load the pictures yet. Upload {media}, and export with --base-url https://...")
    _write_media(study, study.examples + [item for n in numbers for item in study.lists[n]], media)
    return written


def _write_media(study: Study, items: list[Item], folder: Path) -> None:
    names = {name for item in items for name in (item.image, item.audio)} | {study.spoken_instructions}
    for name in filter(None, names):
        write_bytes(folder / Path(name).name, study.media(name) or b"")


def import_files(
    study: Study, paths: list[Path], rater: str | None = None, replace: bool = False, roles: RoleMap = None
) -> Merged:
    """Add result files of Mechanical Turk and plain tables, telling them apart by their columns."""
    arrivals, raters = [], Raters(study)
    with mapped(roles):
        for path in paths:
            table = read_table(path, {"Input.list": ()} | rating_tables.table_columns(study), others=True)
            if "Input.list" in table.columns:
                results = read_table(path, mturk.RESULT_COLUMNS, required=["WorkerId", "Input.list"], others=True)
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
