import html
import json
import re
import shutil

import pytest
from support.models import draw_shape
from support.tones import record as record_tones

import seesay
from seesay.files.tables import write_table

METRICS = ["--metrics", "bleu4,cider,wer", "--json"]


def run(cli, *arguments):
    outcome = cli(*arguments)
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


@pytest.mark.parametrize("name", ["captions.json", "captions.csv"])
def test_saved_captions_score_the_same(cli, shapes, shapes_model, tmp_path, name):
    record = run(cli, "evaluate", shapes, "--model", shapes_model, "--save-captions", tmp_path / name, *METRICS)
    assert record["count"] == 6
    assert record["scores"]["bleu4"] > 80
    assert run(cli, "score", tmp_path / name, shapes, *METRICS)["scores"] == record["scores"]


# Six pictures differ from any one caption by 7 words in all. BLEU picks the 8-word form, and CIDEr the 6-word one.
@pytest.mark.parametrize(("chosen_by", "wer"), [("bleu", 700 / 48), ("cider", 700 / 36)])
def test_the_fixed_caption_is_one_training_caption(cli, shapes, shapes_model, tmp_path, chosen_by, wer):
    arguments = [
        "--fixed-caption",
        "--fixed-by",
        chosen_by,
        "--split",
        "dev",
        "--save-captions",
        tmp_path / "c.json",
        *METRICS,
    ]
    assert run(cli, "evaluate", shapes, "--model", shapes_model, *arguments)["scores"]["wer"] == pytest.approx(wer)
    (caption,) = {result["caption"] for result in json.loads((tmp_path / "c.json").read_text())}
    assert f"train\t{caption}\n" in shapes.read_text()


def test_other_references_and_the_report(cli, shapes, shapes_model, tmp_path):
    (tmp_path / "r.tsv").write_text("image\tcaption\nred-circle-4\ta red circle\nblue-square-4\t<b>no</b> match\n")
    arguments = ["--references", tmp_path / "r.tsv", "--report", tmp_path / "r.html", "--set", "beam=2", *METRICS]
    assert run(cli, "evaluate", shapes, "--model", shapes_model, *arguments)["count"] == 2
    page = (tmp_path / "r.html").read_text()
    assert page.index("red-circle-4.png") < page.index("Worst captions") < page.index("blue-square-4.png")
    assert "&lt;b&gt;no" in page
    assert {source[:10] for source in re.findall(r'src="([^"]*)"', page)} == {"data:image", "data:audio"}
    assert 'alt="Attention for circle"' in page


def test_a_broken_picture_is_left_out_and_fails_the_run(cli, shapes, shapes_model, tmp_path):
    folder = shutil.copytree(shapes.parent, tmp_path / "corpus")
    (folder / "red-circle-4.png").write_bytes((folder / "red-circle-4.png").read_bytes()[:100])
    outcome = cli("evaluate", folder / shapes.name, "--model", shapes_model, *METRICS)
    assert (outcome.code, json.loads(outcome.out)["count"]) == (1, 5)
    assert "red-circle-4.png" in outcome.err


@pytest.mark.parametrize("wrong", [("--split", "exam"), ("--set", "bean=2"), ("--save-captions", "c.doc")])
def test_wrong_usage(cli, shapes, shapes_model, wrong):
    assert cli("evaluate", shapes, "--model", shapes_model, *wrong).code == 2


def test_the_report_has_the_warnings_and_keeps_to_consent(cli, shapes, shapes_model, tmp_path):
    rows = ["red-circle-4,ein Kreis mit roter Farbe,Ana,yes", "red-circle-4,ganz geheim,Ben,train"]
    rows += ["blue-square-4,noch geheimer,Ben,train"]
    (tmp_path / "r.csv").write_text("\n".join(["image,caption,speaker,consent", *rows]))
    arguments = ["--references", tmp_path / "r.csv", "--report", tmp_path / "r.html", "--metrics", "cider", "--json"]
    outcome = cli("evaluate", shapes, "--model", shapes_model, *arguments)
    page = (tmp_path / "r.html").read_text()
    assert json.loads(outcome.out)["count"] == 2
    assert "Left out 4 of 6 pictures" in outcome.err
    assert all(line.removeprefix("warning: ") in html.unescape(page) for line in outcome.err.splitlines())
    assert "roter Farbe" in page
    assert "geheim" not in page
    assert page.count("<audio") == page.count("<article>") == 1


def test_a_name_that_fits_two_pictures_is_a_reference_for_neither(cli, shapes, shapes_model, tmp_path):
    for name in ("day1/dog.png", "day2/dog.png", "day1/cat.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(shapes.parent / "red-circle-4.png", tmp_path / name)
    (tmp_path / "c.csv").write_text("image,caption\nday1/dog.png,a\nday2/dog.png,b\nday1/cat.png,c\n")
    (tmp_path / "r.csv").write_text("image,caption\ndog.png,a dog\ncat.png,a cat\n")
    arguments = ["--split", "all", "--references", tmp_path / "r.csv", "--metrics", "wer", "--json"]
    outcome = cli("evaluate", tmp_path / "c.csv", "--model", shapes_model, *arguments)
    assert json.loads(outcome.out)["count"] == 1
    assert "Could not pair dog.png" in outcome.err


NAMES = {("red", "circle"): "masa", ("green", "square"): "misi", ("blue", "circle"): "musa"}


def name_table(folder, seed, column="caption"):
    """One picture for each name, which is written or recorded."""
    rows = []
    for thing, name in NAMES.items():
        draw_shape(*thing, seed).save(folder / f"{name}-{seed}.png")
        record_tones(folder / f"{name}.wav", name)
        rows.append([f"{name}-{seed}.png", name if column == "caption" else f"{name}.wav"])
    write_table(folder / f"{seed}.csv", ["image", column], rows)
    return folder / f"{seed}.csv"


def test_a_dictionary_is_tested_as_the_refusal_says(cli, tmp_path):
    seesay.train(name_table(tmp_path, 0), tmp_path / "m", recipe="nearest")
    refusal = cli("evaluate", tmp_path / "0.csv", "--model", tmp_path / "m")
    assert refusal.code == 1 and "--split all" in refusal.err and "seesay record" in refusal.err
    found = run(cli, "evaluate", name_table(tmp_path, 1), "--model", tmp_path / "m", "--split", "all", *METRICS)
    assert (found["count"], found["scores"]["wer"]) == (3, 0)


def test_recordings_without_a_transcription_get_no_score_of_zero(cli, tmp_path):
    seesay.train(name_table(tmp_path, 0, "audio"), tmp_path / "m", recipe="nearest")
    refusal = cli("evaluate", name_table(tmp_path, 1), "--model", tmp_path / "m", "--split", "all")
    assert refusal.code == 1 and "no transcription" in refusal.err


def test_no_report_quotes_a_speaker_who_no_longer_allows_sharing(cli, tmp_path):
    rows = []
    for thing, name in NAMES.items():
        for seed in range(2):
            draw_shape(*thing, seed).save(tmp_path / f"{len(rows)}.png")
            rows.append([f"{len(rows)}.png", f"na wo {name} ti secret"])
    write_table(corpus := tmp_path / "c.csv", ["image", "caption"], rows)
    seesay.train(corpus, model := tmp_path / "m", recipe="nearest")
    write_table(corpus, ["image", "caption"], [[image, f"other words {image}"] for image, _ in rows])
    commands = [["evaluate", corpus, "--model", model, "--fixed-caption"], ["analyse", "compare", corpus, model, model]]
    for withdrawn in (False, True):
        for command in commands:
            assert cli(*command, "--split", "all", "--report", tmp_path / "r.html").code == 0
            assert ("secret" in (tmp_path / "r.html").read_text(encoding="utf-8")) != withdrawn
        (model / "WITHDRAWN.txt").write_text("A speaker no longer agrees that their words may be shared.")
