"""Every command is run on what a withdrawn speaker went into. A new command fails until it is listed here."""

import shlex

import pytest
import typer
from support.village import found_in, read, village_of

from seesay.cli.commands import app
from seesay.web import server

# Each is given only Ana's: her takes, a table of them, a model, and what that model said.
ASKING = {
    "describe": ["{picture} --model {model}"],
    "speak": ["--text nanana --model {model} --out {out}/a.wav"],
    "phones": ["nanana --model {model}"],
    "words": ["'n a n a n a' --model {model}"],
    "chunk": ["--corpus {table}"],
    "record": ["{pictures} --out {out}/takes --model {model} --port 0"],
    "check": ["{takes} --table {out}/a.csv", "{table} --table {out}/a.lift", "{takes}/audio --table {out}/a.csv"],
    "train": ["{table} --out {out}/model", "{said} --out {out}/model"],
    "transcribe": ["{takes} --out {out}/a.csv", "{table} --out {out}/a.csv", "{take} --out {out}/a.csv"],
    "voice": ["{table} --model {other}"],
    "evaluate": ["{table}", "{shapes} --model {model}"],
    "score": ["{said} {shapes}", "{shapes} {table}"],
    "correlate": ["{ratings} --corpus {table}"],
    "serve": ["--model {model} --port 0"],
    "book": ["{table} --out {out}/a.html", "{pictures} --model {model} --out {out}/a.html"],
    "app": ["{model} --out {out}/a.html", "{model} --out {out}/app", "{other} --corpus {table} --out {out}/a.html"],
    "pack": ["{model} --out {out}/pack"],
    "analyse counts": ["{table}"],
    "analyse words": ["{table} en"],
    "analyse compare": ["{shapes} {model} en"],
    "analyse sweep": ["{shapes} --model {model}"],
    "study create": [
        "{said} --images {pictures} --out {out}/a.study",
        "{plain} --images {pictures} --out {out}/a.study --listen --model {model} --controls 0 --examples 0",
    ],
}
# It writes only times and the path of a recording, by which its table is traced.
WORDLESS = {"cut"}
# These read only a study, which `study create` has marked. The tests of studies withdraw from one.
OF_A_STUDY = {"serve", "status", "reject", "accept", "export", "import", "report", "settings"}


def commands(group, prefix=""):
    for name, command in group.commands.items():
        yield from commands(command, f"{name} ") if hasattr(command, "commands") else [prefix + name]


def test_every_command_is_listed():
    listed = ASKING.keys() | WORDLESS | {f"study {name}" for name in OF_A_STUDY}
    assert set(commands(typer.main.get_command(app))) == listed


def test_every_command_refuses(tmp_path, cli, shapes, monkeypatch):
    monkeypatch.setattr(server, "run", lambda *_: None)
    village, out = village_of(tmp_path, "Ana", takes=6), tmp_path / "out"
    files = {name: tmp_path / f"{name}.csv" for name in ("table", "said", "plain", "ratings")}
    files["plain"].write_text("image,caption\npictures/red-circle.png,a b\npictures/red-square.png,c d\n")
    files["ratings"].write_text("image,caption,rating\nred-circle.png,a b,1\nred-square.png,c d,2\n")
    files |= {"other": village.train("other", files["plain"]), "take": next(village.takes.glob("audio/*/*"))}
    files |= {"takes": village.takes, "pictures": village.pictures, "picture": village.picture, "shapes": shapes}
    assert cli("check", village.takes, "--table", files["table"]).code == 0
    assert cli("describe", village.pictures, "--model", village.train(), "--table", files["said"]).code == 0
    files |= {"model": (tmp_path / "model").rename(tmp_path / "moved"), "out": out}
    village.withdraw("Ana")

    forgetful = []
    for name, lines in ASKING.items():
        for line in lines:
            done = cli(*name.split(), *(word.format(**files) for word in shlex.split(line)))
            if done.code != 1 or "consent" not in done.err.rpartition("error:")[2] or read(done.out):
                forgetful.append(f"{name} {line}: {done.code} {done.err[-200:]}")
    assert not forgetful, "\n".join(forgetful)
    assert not found_in(out)


@pytest.mark.parametrize("withdrawn", [False, True])
def test_the_readers_of_corpora_ask_by_themselves(village, withdrawn):
    from seesay.corpus.caption_files import read_captions
    from seesay.corpus.read import read_corpus

    if withdrawn:
        village.withdraw("Ana")
    texts = str(read_corpus(village.takes).captions), str(read_captions(village.table))
    assert [read(text) for text in texts] == [{"Ben"} if withdrawn else {"Ana", "Ben"}] * 2
