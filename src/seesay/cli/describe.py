"""`seesay describe`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from seesay.description import Description


def describe(
    pictures: Annotated[list[Path], typer.Argument(metavar="PICTURE|FOLDER", help="Pictures, or folders of them.")],
    model: Annotated[str, typer.Option(help="en, en-phones, a model folder or a Hugging Face repository.")] = "en",
    speak: Annotated[Path | None, typer.Option(metavar="FILE.wav|FOLDER", help="Save the speech; - is stdout.")] = None,
    play: Annotated[bool, typer.Option("--play", help="Say it through the loudspeaker.")] = False,
    voice: Annotated[str | None, typer.Option(help="A Piper voice's name or file, or espeak.")] = None,
    rate: Annotated[float, typer.Option(min=0.25, max=4, help="Speed of speech; 2 is twice as fast.")] = 1.0,
    best: Annotated[int, typer.Option(min=1, max=100, help="Show this many captions, best first.")] = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON a picture.")] = False,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE.jsonl", help="Write JSON here, and resume into it.")
    ] = None,
    table: Annotated[Path | None, typer.Option(help="Write a table to correct and train on (csv, tsv, xlsx).")] = None,
    any_kind: Annotated[bool, typer.Option("--any-kind", help="Describe even what seems not to be a photo.")] = False,
    read: Annotated[bool, typer.Option("--read", help="Read the writing too, and say its largest words.")] = False,
    read_all: Annotated[bool, typer.Option("--read-all", help="Read the writing, and say all of it.")] = False,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A search setting.")
    ] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS|local", help="Share the work among a Ray cluster's machines.")
    ] = None,
) -> None:
    """Describe pictures in words or phones, and aloud.

    Example: seesay describe photo.jpg --speak out.wav
    """
    from seesay.captioner import Captioner
    from seesay.captioner.outputs import STDOUT, DescribeOptions, open_outputs
    from seesay.captioner.results_file import json_line
    from seesay.errors import UsageError, warn
    from seesay.files.pictures import find_pictures
    from seesay.files.progress import track
    from seesay.overrides import parse_assignments
    from seesay.speech.playback import play as play_audio

    if speak == STDOUT and as_json:
        raise UsageError("--speak - and --json would both write to stdout. Give --speak a file.")
    run = DescribeOptions(list(find_pictures(pictures)), speak, output, table, rate, best, "all" if read_all else read)
    named = len(run.pictures) > 1 or run.pictures != pictures
    screen = sys.stderr if speak == STDOUT else sys.stdout
    cluster = None
    if ray is not None:
        from seesay.captioner.cluster.dispatch import Cluster

        cluster = Cluster(ray, model, voice)
    captioner = Captioner(model, voice, parse_assignments(assignments or []), any_kind)
    aloud = bool(speak or play)
    if aloud and voice:
        captioner.narrator.preload()  # a wrong name is reported before any picture is read
    elif aloud and not cluster:
        captioner.preload_voice()
    elif not aloud and (voice or rate != 1):
        warn("--voice and --rate change nothing without --speak or --play.")
    failed = False
    with open_outputs(captioner, run) as outputs:
        if cluster:
            results = cluster.describe(captioner, outputs.waiting, run, aloud)
        else:
            results = captioner.describe_many(outputs.waiting, best, run.read)
        for description in track(results, "Describing", len(outputs.waiting)) if output else results:
            if description.error:
                failed = True
                print(f"error: {description.error}", file=sys.stderr)
            elif not (as_json or output):
                print(_for_reading(description, named), file=screen, flush=True)
            audio = description.speak(rate) if speak and not description.error else None
            outputs.add(description, audio)
            if as_json:
                print(json_line(description.to_json()), flush=True)
            if play and not description.error:
                play_audio(audio or description.stream(rate))
    if failed:
        raise typer.Exit(1)


def _for_reading(description: "Description", named: bool) -> str:
    doubt = "(not sure) " if description.unsure and not description.declined else ""
    sentence = (description.spoken or "").removesuffix(description.remarks or "").strip()
    lines = [f"{doubt}{description}" if doubt or not sentence else sentence]
    lines += [f"  or: {other}" for other in description.alternatives]
    if description.ipa and description.text and description.phones == " ".join(description.tokens):
        lines.insert(1, f"  /{description.ipa}/")  # a phone model's own output, under its reading as words
    if description.remarks:
        lines.append(f"  {description.remarks}")
    return (f"{description.image}: " if named else "") + "\n".join(lines)
