import os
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


posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and signals")


def in_shell(line, folder):
    """Run a shell line in which `seesay` is this source tree's command."""
    (folder / "a.tsv").write_text("id\tcaption\n1\ta dog\n2\ttwo cats\n")
    script = f'seesay() {{ {shlex.quote(sys.executable)} -m seesay "$@"; }}; {line}'
    return subprocess.run(["sh", "-c", script], cwd=folder, capture_output=True, text=True)


@posix_only
@pytest.mark.parametrize("line", ["words <&-", "--version >&-", "check a.tsv <&- >&- 2>&-; true"])
def test_closed_streams_end_quietly(tmp_path, line):
    done = in_shell(f"seesay {line}", tmp_path)
    assert (done.returncode, done.stderr) == (0, "")


@posix_only
@pytest.mark.parametrize("arguments", ["--version", "--help", "score a.tsv a.tsv --metrics bleu1"])
def test_a_pipe_with_no_reader_ends_quietly(tmp_path, arguments):
    (tmp_path / "a.tsv").write_text("id\tcaption\n1\ta dog\n2\ttwo cats\n")
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "seesay", *arguments.split()]
    done = subprocess.run(command, cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == 1
    assert "Error" not in done.stderr and "error" not in done.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_under_stdout_is_one_line(tmp_path):
    done = in_shell("seesay --version > /dev/full", tmp_path)
    assert done.returncode == 1
    assert done.stderr == "error: No space left on device. Mend that, and run the command again.\n"


@posix_only
@pytest.mark.parametrize("module", ["typer", "numpy"])
@pytest.mark.parametrize("raised", ["", "ImportError"])
def test_ctrl_c_while_a_library_loads_is_quiet(module, raised):
    script = f"""
import signal, sys

class Impatient:
    def find_spec(self, name, *_):
        if name == "{module}":
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise {raised}

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Impatient())
from seesay.cli.main import main
main(["describe", "photo.jpg"])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")
