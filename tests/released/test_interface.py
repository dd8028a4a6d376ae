"""A program that follows a release's manual keeps working. Each release has a file here, of what that showed."""

import json
from pathlib import Path

import pytest
from support import interface

RELEASES = sorted(Path(__file__).parent.glob("interface-*.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def released(request):
    return json.loads(request.param.read_text(encoding="utf-8"))


def lost(then, now):
    return {group: gone for group, names in then.items() if (gone := set(names) - set(now[group]))}


def test_commands_keep_their_arguments_and_flags(released):
    now = interface.commands()
    for name, then in released["commands"].items():
        arguments, flags = now[name]["arguments"], now[name]["flags"]
        pairs = [*zip(then["arguments"], arguments[: len(then["arguments"])], strict=True)]
        pairs += [(shape, flags[flag]) for flag, shape in then["flags"].items()]
        for old, new in pairs:
            assert new["required"] <= old["required"] and new["many"] >= old["many"], name
            assert new.get("takes_value") == old.get("takes_value"), name
        added = arguments[len(then["arguments"]) :] + [flags[flag] for flag in flags.keys() - then["flags"].keys()]
        assert not any(one["required"] for one in added), name


def test_python_names_take_the_same_calls(released):
    for name, then in released["python"].items():
        now = interface.parameters(interface.resolve(name))
        if then is None:
            continue
        in_order = [[one[0] for one in listed if one[1] == "POSITIONAL_OR_KEYWORD"] for listed in (then, now)]
        assert in_order[1][: len(in_order[0])] == in_order[0], name
        assert {one[0] for one in then} <= {one[0] for one in now}, name
        needed = [{one[0] for one in listed if one[2] and "VAR" not in one[1]} for listed in (then, now)]
        assert needed[1] <= needed[0], name


def test_results_keep_their_attributes(released):
    assert not lost(released["attributes"], interface.attributes())


def test_routes_stay(released, tmp_path):
    assert not lost(released["routes"], interface.routes(tmp_path))


def test_json_keeps_its_keys(released, tmp_path):
    assert not lost(released["json"], interface.json_keys(tmp_path))
