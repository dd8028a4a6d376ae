"""In any order of events, nothing that is made or played after a withdrawal holds that speaker."""

import random
import shutil

import pytest
from support.village import NEAREST, VOICES, found_in, read, village_of

STEPS = 30


@pytest.mark.parametrize("seed", range(3))
def test_no_withdrawn_word_or_sound_comes_out(tmp_path, cli, seed):
    chance, village = random.Random(seed), village_of(tmp_path, *VOICES)
    corpora, models, sheets = [village.takes], [village.train()], [village.table.read_bytes()]
    withdrawn, checked = set(), []

    def make(out, *command):
        done = cli(*command)
        found = found_in(out) | read(done.out)
        assert not found & withdrawn, (command, done)
        checked.extend(found if withdrawn else ())
        return done.code == 0

    for step in range(STEPS):
        corpus, model, new = chance.choice(corpora), chance.choice(models), tmp_path / str(step)
        name = chance.choice(sorted(VOICES.keys() - withdrawn))
        table, book, sound = new.with_suffix(".csv"), new.with_suffix(".html"), new.with_suffix(".wav")
        event = "withdraw" if step in (STEPS // 3, 2 * STEPS // 3) else chance.randrange(11)
        if event == "withdraw":
            village.withdraw(name)
            withdrawn.add(name)
        elif event == 0:
            village.record(name)
            sheets.append(village.table.read_bytes())
        elif event == 1:
            village.table.write_bytes(chance.choice(sheets))
        elif event == 2:
            hidden = shutil.ignore_patterns(chance.choice([".record", "nothing"]))
            corpora.append(shutil.copytree(village.takes, new, ignore=hidden))
        elif event == 3:
            models[models.index(model)] = model.rename(new)
        elif event == 4:
            models.append(shutil.copytree(model, new, ignore=shutil.ignore_patterns("WITHDRAWN.txt")))
        elif event == 5:
            corpora += [table] * make(table, "check", corpus, "--table", table)
        elif event == 6:
            corpora += [table] * make(table, "describe", village.pictures, "--model", model, "--table", table)
        elif event == 7:
            models += [new] * make(new, "train", *{corpus, chance.choice(corpora)}, "--out", new, *NEAREST)
        elif event == 8:
            make(book, "book", corpus, "--out", book)
        elif event == 9:
            make(book, "book", village.pictures, "--model", model, "--out", book)
        else:
            make(sound, "describe", village.picture, "--model", model, "--speak", sound)

    for number, corpus in enumerate(corpora):
        make(book := tmp_path / f"last-{number}.html", "book", corpus, "--out", book)
    for model in models:
        make(tmp_path / "none", "describe", village.pictures, "--model", model)
    assert checked  # whoever stays is still heard
