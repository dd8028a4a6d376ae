import re
import shlex
import subprocess
import sys

import pytest
from typer.main import get_command

from seesay.cli.main import app


def commands(command, words=()):
    yield words, command
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, (*words, name))


COMMANDS = dict(commands(get_command(app)))


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_every_help_has_an_example_that_parses(cli, words):
    assert "Example: seesay" in cli(*words, "--help").out
    example = shlex.split(re.search(r"Example: seesay (.+?)(   |, then| > |$)", COMMANDS[words].help, re.MULTILINE)[1])
    named = max((known for known in COMMANDS if tuple(example[: len(known)]) == known), key=len)
    assert named[: len(words)] == words
    COMMANDS[named].make_context(named[-1], example[len(named) :])


@pytest.mark.parametrize("arguments", ["--help", "score a.tsv a.tsv", "score a.tsv a.tsv --unit phones"])
def test_light_commands_import_nothing_heavy(tmp_path, arguments):
    (tmp_path / "a.tsv").write_text("id\tcaption\tphones\n1\ta dog\tAH D AO G\n2\tcats\tK AE T S\n3\tmen\tM EH N\n")
    command = [sys.executable, "-X", "importtime", "-m", "seesay", *arguments.split()]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    imported = set(re.findall(r"\| +(\w+)$", log, re.MULTILINE))
    assert "typer" in imported and not imported & {"onnxruntime", "torch", "scipy"}
