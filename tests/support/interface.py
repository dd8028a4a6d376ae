"""The running product's interface as plain data, to compare with what a release's manual showed."""

import contextlib
import importlib
import inspect
import io
import json
from pathlib import Path

import typer
from fastapi.testclient import TestClient
from support.study import make_study, rate_list

from seesay.cli.main import app, main

CAT = Path(__file__).parents[2] / "examples" / "cat.jpg"


def commands(command=None, name="seesay"):
    """For each command: its arguments in order, and its flags."""
    command = command or typer.main.get_command(app)
    arguments, flags = [], {}
    for one in command.params:
        shape = {"required": one.required, "many": one.multiple or one.nargs != 1}
        if one.param_type_name == "argument":
            arguments.append(shape)
        else:
            flags |= dict.fromkeys(one.opts + one.secondary_opts, shape | {"takes_value": not one.is_flag})
    found = {name: {"arguments": arguments, "flags": flags}}
    for own, below in getattr(command, "commands", {}).items():
        found |= commands(below, f"{name} {own}")
    return found


def parameters(function):
    """[name, kind, whether it is required] of each parameter; None for what cannot be called."""
    try:
        listed = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    return [[one.name, one.kind.name, one.default is one.empty] for one in listed if not one.name.startswith("_")]


def resolve(dotted):
    module, _, path = dotted.partition(":")
    found = importlib.import_module(module)
    for name in path.split("."):
        found = getattr(found, name)
    return found


def attributes():
    """What the objects that the API gives back have on them."""
    import seesay

    captioner = seesay.load()
    description = captioner.describe(CAT)
    objects = {
        "Captioner": captioner,
        "Description": description,
        "Audio": description.speak(),
        "Scores": seesay.score({"a": "a dog"}, {"a": ["a dog"]}, metrics="bleu1"),
    }
    classes = {name: getattr(seesay, name) for name in ("Trained", "Evaluation", "Agreement")}
    found = {name: dir(one) for name, one in objects.items()}
    return found | {name: [*dir(one), *inspect.get_annotations(one)] for name, one in classes.items()}


def _routes(routes):
    for route in routes:
        if below := getattr(getattr(route, "original_router", route), "routes", None):
            yield from _routes(below)
        else:
            yield from (f"{method} {route.path}" for method in getattr(route, "methods", ()))


def _describe_app():
    import seesay
    from seesay.web.describe_app import describe_app

    return describe_app(seesay.load())


def routes(folder):
    from seesay.web.study_app import study_app

    served = _describe_app()
    query = served.openapi()["paths"]["/describe"]["post"]["parameters"]
    with make_study(folder) as study:
        return {
            "serve": sorted(_routes(served.routes)),
            "POST /describe": [one["name"] for one in query],
            "study serve": sorted(_routes(study_app(study).routes)),
        }


def key_paths(value, start=""):
    """The keys of a JSON value, with dots between levels."""
    if isinstance(value, list):
        return sorted({path for item in value for path in key_paths(item, start)})
    if not isinstance(value, dict):
        return []
    return sorted(path for key, item in value.items() for path in [start + key, *key_paths(item, f"{start}{key}.")])


def _printed(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
        main([*map(str, arguments), "--json"])
    return json.loads(out.getvalue().splitlines()[0])


def json_keys(folder):
    with make_study(folder, raters=2) as study:
        for rater in ("r1", "r2", "r3", "r4"):
            rate_list(study, rater)
    ours, people, study = folder / "ours.tsv", folder / "references.tsv", folder / "my.study"
    ratings, other, model = folder / "ratings.tsv", folder / "other.tsv", ("--metrics", "bleu1,cider")
    rows = ours.read_text().splitlines()[1:]
    ratings.write_text("image\tcaption\trating\n" + "".join(f"{row}\t{n % 4 + 1}\n" for n, row in enumerate(rows)))
    other.write_text(ours.read_text().replace("background", "page"))
    new = ("--images", folder / "pictures", "--references", people, "--out", folder / "new.study")
    runs = {
        "describe": ("describe", CAT, "--best", 2),
        "describe, unreadable": ("describe", people, CAT),
        "score": ("score", ours, people, *model, "--intervals", "--compare", other),
        "evaluate": ("evaluate", people, "--split", "all", "--fixed-caption", *model),
        "correlate": ("correlate", ratings, "--corpus", people, *model),
        "check": ("check", people),
        "analyse counts": ("analyse", "counts", people, "--split", "all"),
        "analyse compare": ("analyse", "compare", people, ours, other, "--split", "all"),
        "study create": ("study", "create", ours, *new),
        "study status": ("study", "status", study),
        "study report": ("study", "report", study, *model),
    }
    found = {name: key_paths(_printed(*arguments)) for name, arguments in runs.items()}
    answer = TestClient(_describe_app()).post("/describe?speak=true", files={"image": CAT.read_bytes()})
    return found | {"POST /describe": key_paths(answer.json())}
