"""Each way by which a speaker who has withdrawn might still come out."""

import json
import os
import shutil

import pytest
from fastapi.testclient import TestClient
from support.field import EVERYTHING
from support.village import NEAREST, Village, found_in, heard, village_of

import seesay
from seesay.consent import ConsentError, ids_in
from seesay.consent.made import WITHDRAWN_FILE
from seesay.corpus.caption_files import read_captions
from seesay.corpus.read import read_corpus
from seesay.fieldwork import book, consent
from seesay.fieldwork.speakers import RefusedError
from seesay.training.recipes import nearest
from seesay.web.describe_app import describe_app


def consents(corpus):
    return {caption.speaker: caption.consent for caption in read_corpus(corpus).captions}


def type_into(table, old, new):
    text = table.read_text("utf-8")
    assert old in text
    table.write_text(text.replace(old, new, 1), "utf-8")


def test_a_stale_save_undoes_no_withdrawal(village, cli):
    sheet = village.table.read_bytes()
    village.withdraw("Ana")
    village.table.write_bytes(sheet)
    done = cli("book", village.takes, "--out", village.folder / "book.html")
    assert found_in(village.folder / "book.html") == {"Ben"} and "Ana" in done.err


def test_a_stale_save_undoes_no_later_yes(village):
    consent.set_consent(village.store, "Ana", ["train"])
    sheet = village.table.read_bytes()
    consent.set_consent(village.store, "Ana", EVERYTHING)
    village.table.write_bytes(sheet)
    assert consents(village.takes)["Ana"] == set(EVERYTHING)


def withdraw_during(monkeypatch, module, step, village):
    work = getattr(module, step)
    monkeypatch.setattr(module, step, lambda *arguments: (work(*arguments), village.withdraw("Ana"))[0])


def test_a_withdrawal_while_training_leaves_no_model(village, monkeypatch):
    withdraw_during(monkeypatch, nearest, "_store", village)
    with pytest.raises(ConsentError, match="Nothing was written"):
        village.train()
    assert not list(village.folder.glob("*model*"))


def test_a_withdrawal_while_a_book_is_made_leaves_no_book(village, monkeypatch, cli):
    withdraw_during(monkeypatch, book, "_pages", village)
    assert cli("book", village.takes, "--out", village.folder / "book.html").code == 1
    assert not (village.folder / "book.html").exists()


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
def test_an_earlier_table_obeys_the_record(village, cli, suffix):
    table, model = village.folder / f"copy{suffix}", village.train()
    assert cli("check", village.takes, "--table", table).code == 0
    village.withdraw("Ana")
    assert cli("train", table, "--out", model, "--overwrite", *NEAREST).code == 0
    assert cli("book", table, "--out", village.folder / "book.html").code == 0
    assert found_in(model) == found_in(village.folder / "book.html") == {"Ben"}
    assert not (model / WITHDRAWN_FILE).exists()


@pytest.mark.parametrize("hidden", [True, False], ids=["with its record", "without"])
def test_a_copy_obeys_while_the_record_is_unplugged(village, hidden):
    copy = shutil.copytree(village.takes, village.folder / "copy")
    if not hidden:
        shutil.rmtree(copy / ".record")
    village.withdraw("Ana")
    shutil.rmtree(village.takes)
    assert consents(copy).keys() == {"Ben"}


def test_no_answer_in_an_older_copy_undoes_a_withdrawal(village):
    older = shutil.copytree(village.takes, village.folder / "older" / "takes")
    village.withdraw("Ana")
    with pytest.raises(RefusedError):
        consent.answer(Village(older.parent).store, village.keys["Ana"], EVERYTHING)


def test_an_older_copy_does_not_bring_back_a_withdrawal_that_was_undone(village):
    village.withdraw("Ana")
    older = shutil.copytree(village.takes, village.folder / "older")
    consent.undo_withdrawal(village.store, "Ana")
    assert [consents(folder)["Ana"] for folder in (older, older, village.takes)] == [set(EVERYTHING)] * 3


@pytest.mark.parametrize("option", ["--table", "--output", "--json"])
def test_what_a_model_said_is_still_its_speakers(village, cli, option):
    said = village.folder / "said.jsonl"
    done = cli("describe", village.pictures, "--model", village.train(), option, *[said] * (option != "--json"))
    if option == "--json":
        said.write_text(done.out, "utf-8")
    second = village.train("second", said)
    village.withdraw("Ana")
    with pytest.raises(ConsentError, match="seesay describe"):
        village.train("third", village.takes, said)
    assert cli("describe", village.picture, "--model", second).code == 1


def test_a_model_and_a_pack_refuse_wherever_they_were_moved(village, cli):
    model = village.train()
    assert cli("pack", model, "--out", village.folder / "pack").code == 0
    moved = [path.rename(village.folder / f"moved {path.name}") for path in (model, village.folder / "pack")]
    village.withdraw("Ana")
    village.takes.rename(village.folder / "unplugged")
    first, second = (cli("describe", village.picture, "--model", path) for path in moved)
    assert f"seesay train CORPUS --out '{moved[0]}' --overwrite" in first.err and "seesay pack" in second.err
    assert (first.code, second.code) == (1, 1) and not first.out + second.out
    shutil.rmtree(moved[1])


def test_a_loaded_model_stops(village):
    model = seesay.load(village.train())
    earlier = model.describe(village.picture)
    assert heard(earlier.speak().to_wav_bytes())
    village.withdraw("Ana")
    village.train(overwrite=True)  # which does not change what is in memory
    for use in earlier.speak, earlier.stream, lambda: model.describe(village.picture):
        with pytest.raises(ConsentError):
            use()
    assert heard(model.latest().describe(village.picture).speak().to_wav_bytes()) == {"Ben"}


@pytest.mark.parametrize(("use", "codes"), [("share", [0, 0, 1]), ("voice", [0, 1, 1]), ("train", [1, 1, 1])])
def test_taking_back_one_answer_refuses_only_that_use(village, cli, use, codes):
    model = village.train()
    describe = ["describe", village.picture, "--model", model]
    commands = [
        describe,
        [*describe, "--speak", village.folder / "a.wav"],
        ["book", village.pictures, "--model", model, "--out", village.folder / "a.html"],
    ]
    consent.set_answer(village.store, "Ana", use, False)
    assert [cli(*command).code for command in commands] == codes
    consent.set_answer(village.store, "Ana", use, True)
    assert [cli(*command).code for command in commands] == [0, 0, 0]


def test_a_server_goes_on_in_writing_after_no_voice(village):
    model = village.train()
    consent.set_answer(village.store, "Ana", "voice", False)
    client = TestClient(describe_app(seesay.load(model)))
    answer = client.post("/describe?speak=true", files={"image": village.picture.read_bytes()}).json()
    assert answer["text"] and answer["warning"] and not answer.get("audio")


def test_a_model_that_is_copied_afterwards_refuses_on_any_computer(village, cli, new_computer):
    model = village.train()
    village.withdraw("Ana")
    new_computer()
    assert WITHDRAWN_FILE in cli("describe", village.picture, "--model", model).err


def test_a_withdrawal_on_another_computer_arrives_with_the_folder(village, cli, new_computer):
    model = village.train().rename(village.folder / "moved")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(village.folder / "other"))
        village.withdraw("Ana")
    assert cli("describe", village.picture, "--model", model).code == 1


def test_a_cell_that_is_narrowed_by_hand_joins_the_record(village, cli):
    model = village.train()
    type_into(village.table, "Ana,yes", "Ana,train")
    assert cli("pack", model, "--out", village.folder / "pack").code == 1
    assert village.store.register().called("Ana").uses == {"train"}
    type_into(village.table, "Ana,train", "Ana,yes")
    assert consents(village.takes)["Ana"] == {"train"}


def test_a_copy_narrows_unless_the_record_is_newer(village, cli):
    cli("check", village.takes, "--table", table := village.folder / "copy.csv")
    type_into(table, ",yes,", ",no,")
    assert consents(table)["Ana"] == set() and consents(village.takes)["Ana"] == set(EVERYTHING)
    consent.answer(village.store, village.keys["Ana"], ["voice"])
    assert consents(table)["Ana"] == {"voice"}


def test_only_a_step_of_its_own_undoes_a_withdrawal(village, cli):
    consent.set_answer(village.store, "Ana", "share", False)
    model = village.train()
    village.withdraw("Ana")
    for change in (
        lambda: consent.answer(village.store, village.keys["Ana"], EVERYTHING),
        lambda: consent.set_consent(village.store, "Ana", ["train"]),
        lambda: consent.set_answer(village.store, "Ana", "share", False),
    ):
        with pytest.raises(RefusedError, match="withdrawn"):
            change()
    consent.undo_withdrawal(village.store, "Ana")
    assert consents(village.takes)["Ana"] == {"train", "voice"}
    assert cli("describe", village.picture, "--model", model).code == 0


def test_one_name_asks_and_then_takes_the_stricter_answers(village):
    model = village.train()
    village.join("Cy", ["voice"]).record("Cy")
    with pytest.raises(RefusedError, match="already"):
        consent.rename(village.store, "S3", "ana")
    assert consents(village.takes) == {"Ana": set(EVERYTHING), "Ben": set(EVERYTHING), "Cy": {"voice"}}
    assert str(model) in consent.rename(village.store, "S3", "ana", merge=True)[0]
    assert consents(village.takes) == {"Ana": {"voice"}, "Ben": set(EVERYTHING)}


def test_a_moved_take_brings_its_speaker_a_say_over_what_was_made_of_it(village, cli):
    audio = village.record("Ana", voice_of="Cy")
    earlier, table = village.train("earlier"), village.folder / "copy.csv"
    cli("check", village.takes, "--table", table)
    village.join("Cy")
    assert not consent.move_takes(village.store, [audio], "Cy")
    village.withdraw("Cy")
    assert cli("describe", village.picture, "--model", earlier).code == 1
    for name, corpus in ("later", village.takes), ("of the table", table):
        later = village.train(name, corpus)
        assert found_in(later) == {"Ana", "Ben"} and cli("describe", village.picture, "--model", later).code == 0
    consent.erase(village.store, "Cy")
    assert found_in(village.takes / "audio") == found_in(village.table) == {"Ana", "Ben"}


def test_erasing_spares_a_take_that_was_moved_away(village):
    consent.move_takes(village.store, [village.record("Ana", voice_of="Ben")], "Ben")
    village.withdraw("Ana")
    consent.erase(village.store, "Ana")
    assert found_in(village.takes / "audio") == {"Ben"} and len(read_corpus(village.takes).captions) == 3


def test_the_s1_of_two_folders_are_two_people(tmp_path):
    one, other = Village(tmp_path / "one"), Village(tmp_path / "other")
    one.join("Ana", named=False).record("Ana", 2)
    other.join("Ben", ["train"], named=False).record("Ben", 2)
    assert found_in(one.train("model", one.takes, other.takes) / "recordings") == {"Ana"}


def test_a_withdrawal_holds_for_that_name_in_another_corpus(village):
    other = village.folder / "session.csv"
    other.write_text("image,speaker,caption\npictures/red-circle.png,ANA,nanana\npictures/red-square.png,Cy,kikiki\n")
    village.withdraw("Ana")
    assert "Ana" not in found_in(village.train("model", village.takes, other))


def test_another_corpus_is_its_own_record(village, cli):
    own, copy = village.folder / "session.csv", village.folder / "copy.csv"
    rows = ["pictures/red-circle.png,Cy,yes,kikiki", "pictures/red-square.png,Ben,yes,bobobo"]
    own.write_text("\n".join(["image,speaker,consent,caption", *rows]))
    model = village.train("model", own)
    cli("check", own, "--table", copy)
    type_into(own, "Cy,yes", "Cy,no")
    cli("check", own)
    assert cli("describe", village.picture, "--model", model).code == 1 and consents(copy)["Cy"] == set()


def corpus_with_answers(village):
    (folder := village.folder / "corpus").mkdir()
    rows = ["../pictures/red-circle.png,Cy,kikiki", "../pictures/red-square.png,Di,bobobo"]
    (folder / "captions.csv").write_text("\n".join(["image,speaker,caption", *rows]))
    (folder / "consent.csv").write_text("speaker,consent\nCy,yes\nDi,yes\n")
    return folder


@pytest.mark.parametrize("change", ["rows deleted", "table renamed"])
def test_a_no_reaches_the_model_though_the_corpus_has_changed(village, cli, change):
    model = village.train("model", corpus := corpus_with_answers(village))
    type_into(corpus / "consent.csv", "Cy,yes", "Cy,no")
    if change == "rows deleted":
        type_into(corpus / "captions.csv", "../pictures/red-circle.png,Cy,kikiki\n", "")
    else:
        (corpus / "captions.csv").rename(corpus / "first session.csv")
    assert cli("describe", village.picture, "--model", model).code == 0
    cli("check", corpus)
    assert cli("describe", village.picture, "--model", model).code == 1


def test_a_table_that_is_named_by_itself_obeys_the_answers_beside_it(village):
    type_into((corpus := corpus_with_answers(village)) / "consent.csv", "Cy,yes", "Cy,no")
    captions = read_captions(corpus / "captions.csv")
    assert {one.speaker: one.consent for own in captions.values() for one in own} == {
        "Cy": set(),
        "Di": set(EVERYTHING),
    }


def test_a_no_in_a_working_table_reaches_its_model(village, cli):
    cli("check", corpus_with_answers(village), "--table", table := village.folder / "working.csv")
    model = village.train("model", table)
    type_into(table, "kikiki,yes", "kikiki,no")
    cli("check", table)
    assert cli("describe", village.picture, "--model", model).code == 1


def test_merged_speakers_stay_one_when_their_name_is_corrected(village):
    consent.rename(village.store, "S2", "Ana", merge=True)
    consent.rename(village.store, "S1", "Anna")
    consent.set_consent(village.store, "Anna", [], withdrawn=True)
    assert [one.withdrawn for one in village.store.register().speakers] == [True, True]


def test_the_linguist_is_told_what_was_made_until_it_is_made_again(village, cli):
    model, books = village.train(), [village.folder / "own.html", village.folder / "said.html"]
    cli("book", village.takes, "--out", books[0])
    cli("book", village.pictures, "--model", model, "--out", books[1])
    assert "own.html" not in str(consent.set_answer(village.store, "Ana", "train", False))
    told = cli("record", "--out", village.takes, "--withdraw", "ANA").out
    assert all(str(path) in told for path in (model, *books))
    village.train(overwrite=True)
    cli("book", village.takes, "--out", books[0])
    (line,) = consent.to_remake(village.store, village.store.register().called("Ana"))
    assert "said.html" in line and "other devices" in line


def test_nothing_that_is_shared_or_noted_gives_a_speaker_away(village, computer, cli):
    models = village.train("one"), village.train("other")
    cli("describe", village.pictures, "--model", models[0], "--table", said := village.folder / "said.csv")
    marks = [
        {part for one in ids_in(model) for part in one.split("-")} for model in (*models, village.train("3", said))
    ]
    assert list(map(len, marks)) == [3, 3, 3] and len(set().union(*marks)) == 9
    cli("book", village.pictures, "--model", models[0], "--out", village.folder / "book.html")
    assert not any(part in (village.folder / "book.html").read_text("utf-8") for part in marks[0])
    village.withdraw("Ana")
    noted = computer / "seesay" / "consent.json"
    assert not any(word in noted.read_text() for word in ("Ana", "S1", "takes", "/", village.keys["Ana"]))
    assert not any(one in (models[0] / "consent.json").read_text() for one in json.loads(noted.read_text())["speakers"])
    assert os.name != "posix" or noted.stat().st_mode & 0o077 == 0


def test_a_damaged_note_stops_only_what_needs_it(village, computer, cli):
    model = village.train()
    (computer / "seesay" / "consent.json").write_text("{")
    assert "consent.json is damaged" in cli("describe", village.picture, "--model", model).err
    assert cli("describe", village.picture).code == 0


def test_a_withdrawal_holds_where_no_note_can_be_written(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "file"))
    village = village_of(tmp_path, "Ana", "Ben")
    village.withdraw("Ana")
    assert consents(village.takes).keys() == {"Ben"} and "may not reach" in caplog.text
