"""`seesay study`: rating studies with people."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from seesay.cli.options import Json, Map
from seesay.cli.page_options import Port, Prompts, WordingFile
from seesay.errors import counted

study = typer.Typer(
    help="Have people rate captions, on your own server or through Prolific.\n\n"
    "Example: seesay study create captions.jsonl --images photos --out my.study",
    no_args_is_help=True,
    rich_markup_mode=None,
)

StudyPath = Annotated[Path, Argument(metavar="STUDY", help="The file that `study create` made.")]
Rater = Annotated[str, Argument(metavar="RATER", help="A name, a Prolific id or a worker id.")]
OneList = Annotated[int | None, Option("--list", min=1, help="Only this list of theirs.")]


@study.command()
def create(
    captions: Annotated[list[Path], Argument(metavar="CAPTIONS", help="One file for each system.")],
    images: Annotated[Path, Option(metavar="DIR", help="The folder of the pictures.")],
    out: Annotated[Path, Option(metavar="STUDY", help="The file to make. It will hold the whole study.")],
    references: Annotated[
        Path | None, Option(help="People's captions (a file or a corpus), for good controls and for metrics.")
    ] = None,
    control_file: Annotated[
        Path | None, Option(help="Your own controls and examples: a table of image, caption and role.")
    ] = None,
    settings: Annotated[
        Path | None, Option(help="A TOML file of questions, translated wording and the rest: see `study settings`.")
    ] = None,
    list_size: Annotated[int | None, Option(help="Pairs in a list, at most.  [default: 28]")] = None,
    controls: Annotated[int | None, Option(help="Controls added to each list.  [default: 2]")] = None,
    raters: Annotated[int | None, Option(help="Raters for each list.  [default: 5]")] = None,
    examples: Annotated[int | None, Option(help="Examples shown first.  [default: 2]")] = None,
    questions: Annotated[str | None, Option(help="[default: overall,objects,actions]")] = None,
    listen: Annotated[bool, Option("--listen", help="Raters hear the captions and never see them.")] = False,
    model: Annotated[str | None, Option(help="With --listen: speak with this model's voice.")] = None,
    voice: Annotated[str | None, Option(help="With --listen: speak with this voice.")] = None,
    spoken_instructions: Annotated[Path | None, Option(help="A recording to play on the first page.")] = None,
    completion_code: Annotated[str | None, Option(help="Shown when a list is finished.")] = None,
    seed: Annotated[int | None, Option(help="For the shuffling.  [default: 0]")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a study that has no ratings yet.")] = False,
    roles: Map = None,
    as_json: Json = False,
) -> None:
    """Deal captions into lists with controls. The defaults are the Image2Speech paper's.

    Example: seesay study create ours.jsonl theirs.json --images photos --references people.tsv --out my.study
    """
    from seesay.errors import UsageError, note
    from seesay.study.create import SpeechOptions, claimed_place, create_study
    from seesay.study.database import Study
    from seesay.study.inputs import read_inputs
    from seesay.study.settings import read_settings

    sizes = {"list_size": list_size, "controls": controls, "raters": raters, "examples": examples}
    design = read_settings(settings, **sizes, listen=listen or None, completion_code=completion_code, seed=seed)
    if questions is not None:
        design = design.asking(questions.replace(",", " ").lower().split())
    if (model or voice) and not design.listen:
        raise UsageError("--model and --voice choose what raters hear. Add --listen.")
    with claimed_place(out, overwrite) as path:
        inputs = read_inputs(captions, images, references, control_file, roles)
        create_study(inputs, design, path, SpeechOptions(model, voice, spoken_instructions))
    with Study(path) as made:
        lengths = " or ".join(map(str, sorted({len(items) for items in made.lists.values()})))
        if as_json:
            print(json.dumps({"lists": len(made.lists), "pairs": len(inputs.pairs)}))
        else:
            lists = counted(len(made.lists), "list")
            print(f"{counted(len(inputs.pairs), 'pair')} in {lists} of {lengths}, controls included: {path}")
            note(f"Next, `seesay study report {path}` shows the controls, and `seesay study serve {path}` starts it.")


@study.command(name="settings")
def print_settings() -> None:
    """Print the settings and wording, to change or translate.

    Example: seesay study settings > french.toml
    """
    from seesay.study.settings import default_settings_text

    print(default_settings_text(), end="")


@study.command()
def serve(
    path: StudyPath,
    port: Port = 8000,
    host: Annotated[str, Option(help="0.0.0.0 lets other devices in.")] = "127.0.0.1",
    completion_code: Annotated[str | None, Option(help="In place of the study's own.")] = None,
    wording: WordingFile = None,
    prompts: Prompts = None,
    print_wording: Annotated[bool, Option("--print-wording", help="Print the pages' words, to translate.")] = False,
) -> None:
    """Serve the rating pages until Ctrl+C. Stop and start at any time: no rating is lost.

    Example: seesay study serve my.study --host 0.0.0.0 --completion-code C1A2B3
    """
    from seesay.errors import require
    from seesay.study.database import Study
    from seesay.study.pages import study_wording, wording_toml

    if print_wording:
        with Study(path) as opened:
            return print(wording_toml(opened))
    server = require("seesay.web.server", "web", "seesay study serve")
    from seesay.web.study_app import study_app

    with Study(path) as opened:
        app = study_app(opened, completion_code, study_wording(opened, wording, prompts))
        settings = opened.settings
        listener, address = server.listen(host, port)
        prolific = (
            f"{settings.rater_parameter}={{{{%PROLIFIC_PID%}}}}&STUDY_ID={{{{%STUDY_ID%}}}}"
            f"&{settings.session_parameter}={{{{%SESSION_ID%}}}}"
        )
        print(f"For raters:    {address}\nFor Prolific:  {address}?{prolific}")
        print(f"For you alone: {address}results?token={opened.token}", flush=True)
        server.run(app, listener)


@study.command()
def status(path: StudyPath, as_json: Json = False) -> None:
    """Say how far the study has come.

    Example: seesay study status my.study
    """
    from dataclasses import asdict

    from seesay.study.database import Study
    from seesay.study.pool import progress

    with Study(path) as opened:
        found = progress(opened)
    print(json.dumps(asdict(found)) if as_json else found)


@study.command()
def reject(
    path: StudyPath,
    rater: Rater,
    number: OneList = None,
    reason: Annotated[str, Option(help="For the report.")] = "",
) -> None:
    """Drop a rater's work. The lists go back to the pool, and the ratings stay in the file.

    Example: seesay study reject my.study test-run --reason "my own trial"
    """
    _overrule(path, rater, number, accept=False, reason=reason)


@study.command()
def accept(path: StudyPath, rater: Rater, number: OneList = None) -> None:
    """Count work that was rejected. A control may have been unfair.

    Example: seesay study accept my.study anna --list 7
    """
    _overrule(path, rater, number, accept=True)


def _overrule(path: Path, rater: str, number: int | None, accept: bool, reason: str = "") -> None:
    from seesay.study.database import Study
    from seesay.study.pool import overrule

    with Study(path) as opened:
        changed = overrule(opened, rater, number, accept, reason)
    lines = [f"List {work.list}: {work.verdict}" + f" ({work.reason})" * bool(work.reason) for work in changed]
    print("\n".join(lines) or "Nothing changed.")


@study.command()
def export(
    path: StudyPath,
    out: Annotated[Path | None, Option(help="A folder, or a table's name.  [default: STUDY-export]")] = None,
    form: Annotated[
        str, Option("--format", help="ratings: all ratings so far. sheet: a blank table to fill in.")
    ] = "ratings",
    base_url: Annotated[str | None, Option(help="For a sheet: where you will host its media folder.")] = None,
    unfinished: Annotated[bool, Option("--unfinished", help="For a sheet: only lists that lack raters.")] = False,
) -> None:
    """Write the ratings, or a blank sheet. To reach raters, use `study serve`, with Prolific or without.

    Example: seesay study export my.study --out ratings.csv
    """
    from seesay.study.database import Study
    from seesay.study.exchange import export_study

    with Study(path) as opened:
        written = export_study(opened, out or Path(f"{path}-export"), form, base_url, unfinished)
    print("\n".join(map(str, written)))


@study.command(name="import")
def import_(
    path: StudyPath,
    files: Annotated[list[Path], Argument(metavar="FILE", help="Ratings tables, or old Mechanical Turk results.")],
    rater: Annotated[str | None, Option(help="Whose ratings they are, if the table does not say.")] = None,
    replace: Annotated[bool, Option("--replace", help="Let a new rating replace one that differs.")] = False,
    roles: Map = None,
    as_json: Json = False,
) -> None:
    """Add ratings that were collected elsewhere. Importing a file twice does no harm.

    Example: seesay study import my.study anna.xlsx
    """
    from dataclasses import asdict

    from seesay.study.database import Study
    from seesay.study.exchange import import_files

    with Study(path) as opened:
        merged = import_files(opened, files, rater, replace, roles)
    print(json.dumps(asdict(merged)) if as_json else merged)


@study.command()
def report(
    path: StudyPath,
    out: Annotated[
        Path | None, Option(help="A folder, or a page's name: the CSV files go beside it.  [default: STUDY-report]")
    ] = None,
    references: Annotated[Path | None, Option(help="People's captions, in place of the study's own.")] = None,
    unit: Annotated[
        str | None, Option(help="words, phones or chars.  [default: words, and phones where the captions have them]")
    ] = None,
    metrics: Annotated[str | None, Option(help="Names, with commas.  [default: the paper's]")] = None,
    model: Annotated[str | None, Option(help="For phonesim and picturesim.")] = None,
    language: Annotated[str | None, Option(help="Of the captions, if they are not English.")] = None,
    roles: Map = None,
    as_json: Json = False,
) -> None:
    """Write the results as one HTML page and as CSV files.

    Example: seesay study report my.study --out results --unit phones
    """
    from seesay.errors import note
    from seesay.study.database import Study
    from seesay.study.metric_scores import Scoring
    from seesay.study.report import analyse, write_report

    scoring = Scoring(references, unit, metrics, model, language, roles)
    with Study(path) as opened:
        results = analyse(opened, scoring)
        page = write_report(results, out or Path(f"{path}-report"))
    print(json.dumps(results.to_json()) if as_json else results)
    note(f"Wrote {page}, and CSV files beside it.")
