import io
import json
import re
from collections import Counter

import numpy as np
import pytest
from PIL import Image
from support.study import draw, rate_list, scene, write_inputs

from seesay.files.audio import Audio
from seesay.files.tables import write_table
from seesay.study.database import Study


@pytest.fixture
def create(cli, tmp_path):
    def run(*arguments):
        return cli("study", "create", *arguments, "--images", tmp_path / "pictures", "--out", tmp_path / "s")

    return run


def test_952_pairs_give_34_lists_of_30(create, tmp_path):
    outcome = create(*write_inputs(tmp_path, 952), "--references", tmp_path / "references.tsv", "--json")
    assert json.loads(outcome.out) == {"lists": 34, "pairs": 952}
    with Study(tmp_path / "s") as study:
        assert len({item.picture for item in study.items.values() if item.role == "pair"}) == 952
        for items in study.lists.values():
            assert Counter(item.role for item in items) == {"pair": 28, "good": 1, "bad": 1}
            assert len({item.picture for item in items + study.examples}) == 32
        controls = [item for item in study.items.values() if item.role != "pair"]
        assert len({item.position for item in controls}) > 15
        assert [item.role for item in study.examples] == ["good", "bad"]
    for item in controls:
        named = sum(word in item.text for word in scene(int(item.picture[1:-4])))
        assert named == 3 if item.role == "good" else named <= 1
        assert item.text.islower() and not item.text.endswith((".", " "))  # as the system writes


def test_without_references_the_controls_are_bad_ones_and_the_good_example_is_drawn(create, tmp_path):
    outcome = create(*write_inputs(tmp_path, 30))
    assert "30 pairs in 2 lists of 17" in outcome.out and "no very good caption" in outcome.err
    with Study(tmp_path / "s") as study:
        assert Counter(item.role for item in study.lists[1]) == {"pair": 15, "bad": 2}
        assert "red ball" in study.examples[0].text


def test_flickr8k_brings_its_own_references(cli, data, tmp_path):
    pictures = data / "flickr8k" / "Flicker8k_Dataset"
    names = sorted(path.name for path in pictures.iterdir())[:6]
    write_table(tmp_path / "c.csv", ["image", "caption"], [(name, "a dog runs") for name in names])
    cli("study", "create", tmp_path / "c.csv", "--images", pictures, "--out", tmp_path / "s")
    with Study(tmp_path / "s") as study:
        assert [len(own) for own in study.references().values()] == [5] * 6
        assert Counter(item.role for item in study.lists[1]) == {"pair": 6, "good": 1, "bad": 1}


def test_the_seed_decides_the_lists(create, tmp_path):
    captions, lists = write_inputs(tmp_path, 9, ("a", "b")), []
    for seed in (1, 1, 2):
        create(*captions, "--seed", seed, "--list-size", 5, "--overwrite")
        with Study(tmp_path / "s") as study:
            lists.append(study.lists)
    assert lists[0] == lists[1] != lists[2]


def test_systems_and_controls_are_shown_in_one_style(create, tmp_path):
    write_inputs(tmp_path, 3)
    write_table(tmp_path / "a.csv", ["image", "caption"], [(f"p{n}", "A dog's ball.") for n in range(3)])
    write_table(tmp_path / "b.csv", ["image", "caption"], [("p0", "the dog 's ball , too")])
    create(tmp_path / "a.csv", tmp_path / "b.csv", "--references", tmp_path / "references.tsv")
    with Study(tmp_path / "s") as study:
        texts = [item.text for item in study.items.values()]
    assert "The dog's ball, too." in texts and all(re.fullmatch(r"[A-Z].*[a-z]\.", text) for text in texts)


def test_systems_come_from_a_column_and_controls_from_a_file(create, tmp_path):
    write_inputs(tmp_path, 4)
    write_table(tmp_path / "c.csv", ["image", "system", "caption"], [("p0", "x", "one"), ("P0.PNG", "y", "two")])
    rows = [("p1", "right", "Very good"), ("p2", "wrong", "bad"), ("p3", "shown", "good example")]
    write_table(tmp_path / "k.csv", ["image", "caption", "role"], rows)
    create(tmp_path / "c.csv", "--control-file", tmp_path / "k.csv", "--questions", "actions,overall")
    with Study(tmp_path / "s") as study:
        found = {(item.text, item.role, item.system) for item in study.lists[1]}
        assert found == {("one", "pair", "x"), ("two", "pair", "y"), ("right", "good", ""), ("wrong", "bad", "")}
        assert [item.text for item in study.examples] == ["shown"]
        assert [question.name for question in study.settings.questions] == ["actions", "overall"]


def test_pictures_are_stored_upright_and_without_metadata(create, tmp_path):
    captions = write_inputs(tmp_path, 1)
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x013B: "A. Photographer"})
    draw(0).resize((3000, 1500)).save(tmp_path / "pictures" / "p0.png", "JPEG", exif=exif)
    create(*captions, "--controls", 0)
    with Study(tmp_path / "s") as study:
        stored = study.media(study.lists[1][0].image)
    assert Image.open(io.BytesIO(stored)).size == (512, 1024) and b"Photographer" not in stored


def test_recordings_are_played_at_one_loudness(create, tmp_path):
    write_inputs(tmp_path, 2)
    for n, (level, rate) in enumerate([(0.02, 8000), (0.9, 48000)]):
        Audio(level * np.sin(np.arange(rate, dtype=np.float32) / 9), rate).save(tmp_path / f"{n}.wav")
    write_table(tmp_path / "c.csv", ["image", "audio"], [("p0", "0.wav"), ("p1", "1.wav")])
    refused = create(tmp_path / "c.csv")
    assert refused.code == 2 and "--listen" in refused.err
    assert create(tmp_path / "c.csv", "--listen", "--spoken-instructions", tmp_path / "0.wav").code == 0
    with Study(tmp_path / "s") as study:
        for name in [study.spoken_instructions, *(item.audio for item in study.items.values())]:
            samples = np.frombuffer(study.media(name)[44:], "<i2") / 32767
            assert len(samples) == 22050 and samples.std() == pytest.approx(0.1, abs=0.005)


def test_one_voice_says_phones_and_the_written_controls(create, tmp_path):
    write_inputs(tmp_path, 2)
    write_table(tmp_path / "c.csv", ["image", "phones"], [("p0", "AH D AO G"), ("p1", "AH K AE T")])
    outcome = create(tmp_path / "c.csv", "--listen", "--voice", "espeak", "--references", tmp_path / "references.tsv")
    assert outcome.code == 0, outcome.err
    with Study(tmp_path / "s") as study:
        assert {item.role for item in study.lists[1]} == {"pair", "good", "bad"}
        assert all(len(study.media(item.audio)) > 10_000 for item in study.lists[1] + study.examples)


def test_missing_pictures_are_named_and_a_broken_one_leaves_no_study(create, tmp_path):
    captions = write_inputs(tmp_path, 4)
    (tmp_path / "pictures" / "p1.png").unlink()
    outcome = create(*captions, "--json")
    assert json.loads(outcome.out)["pairs"] == 3 and "p1.png" in outcome.err
    (tmp_path / "s").unlink()
    (tmp_path / "pictures" / "p2.png").write_text("no picture")
    outcome = create(*captions)
    assert outcome.code == 1 and "p2.png" in outcome.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ours.tsv", "pictures", "references.tsv"]


def test_ratings_are_never_overwritten(create, tmp_path):
    captions = write_inputs(tmp_path, 4)
    create(*captions)
    assert "--overwrite" in create(*captions).err
    with Study(tmp_path / "s") as study:
        rate_list(study, "anna", stop_after=1)
    outcome = create(*captions, "--overwrite")
    assert outcome.code == 1 and "holds ratings" in outcome.err


def test_columns_are_mapped_and_a_system_column_is_found_beside_any_others(cli, tmp_path):
    write_inputs(tmp_path, 2)
    rows = [(f"p{n}", f"{system} says {n}", "wrong", system) for n in range(2) for system in "ab"]
    write_table(tmp_path / "c.csv", ["photo", "output", "caption", "run"], rows)
    places = ["--images", tmp_path / "pictures", "--out", tmp_path / "s", "--controls", 0]
    cli("study", "create", tmp_path / "c.csv", *places, "--map", "caption=output", "--map", "system=run")
    with Study(tmp_path / "s") as study:
        assert sorted((item.system, item.text) for item in study.items.values()) == sorted((r[3], r[1]) for r in rows)


def test_what_may_not_be_shared_never_enters_a_study(cli, tmp_path):
    write_inputs(tmp_path, 2)
    people = [("Ana", "an open word", "yes"), ("Ben", "a secret word", "train voice")]
    rows = [(f"p{n}.png", *person) for n in range(4) for person in people]
    for name in ("c.csv", "r.csv"):
        write_table(tmp_path / name, ["image", "speaker", "caption", "consent"], rows)
    places = ["--images", tmp_path / "pictures", "--out", tmp_path / "s", "--references", tmp_path / "r.csv"]
    outcome = cli("study", "create", tmp_path / "c.csv", *places)
    assert outcome.code == 0 and outcome.err.count("4 captions of Ben") == 2
    assert b"an open word" in (tmp_path / "s").read_bytes() and b"a secret word" not in (tmp_path / "s").read_bytes()


def test_a_name_that_fits_two_pictures_is_a_reference_for_neither(create, tmp_path):
    names = ["day1/dog.png", "day2/dog.png", "day1/cat.png"]
    for number, name in enumerate(names):
        (tmp_path / "pictures" / name).parent.mkdir(parents=True, exist_ok=True)
        draw(number).save(tmp_path / "pictures" / name)
    write_table(tmp_path / "ours.csv", ["image", "caption"], [(name, "an animal") for name in names])
    write_table(tmp_path / "r.csv", ["image", "caption"], [("dog.png", "a dog"), ("cat.png", "a cat")])
    assert "Could not pair dog.png" in create(tmp_path / "ours.csv", "--references", tmp_path / "r.csv").err
    with Study(tmp_path / "s") as study:
        assert [own[0].text for own in study.references().values()] == ["a cat"]


@pytest.mark.parametrize(("count", "referenced"), [(1, 1), (2, 1), (2, 2), (3, 3), (5, 5), (5, 6)])
def test_no_example_is_a_control_in_a_small_folder(create, tmp_path, count, referenced):
    captions = write_inputs(tmp_path, count)
    write_table(tmp_path / "r.csv", ["image", "caption"], [(f"p{n}", " ".join(scene(n))) for n in range(referenced)])
    for seed in range(3):
        create(*captions, "--references", tmp_path / "r.csv", "--list-size", 3, "--seed", seed, "--overwrite")
        with Study(tmp_path / "s") as study:
            controls = [item for item in study.items.values() if item.role != "pair"]
            assert study.examples and {i.picture for i in study.examples}.isdisjoint(i.picture for i in controls)
            assert {item.role for item in controls} == ({"good", "bad"} if count > 1 else {"good"})
