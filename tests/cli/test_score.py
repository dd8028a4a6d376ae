import csv
import json
import shutil

import pytest
from support.metrics import HYPOTHESES, REFERENCES, write_coco

CIDER = pytest.approx(167.03953)
ROWS = [(f"{key}.jpg", text) for key, group in REFERENCES.items() for text in group]


def cider(cli, *arguments):
    outcome = cli("score", *arguments, "--metrics", "cider", "--json")
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)["scores"]["cider"]


def write(path, lines, encoding="utf-8"):
    path.write_bytes("".join(f"{line}\n" for line in lines).encode(encoding))
    return path


def test_json_and_the_table_of_each_caption(cli, tmp_path):
    outcome = cli("score", *write_coco(tmp_path), "--json", "--intervals", "--per-caption", tmp_path / "each.csv")
    record = json.loads(outcome.out)
    assert (record["count"], record["scores"]["cider"]) == (3, CIDER)
    assert "unit:words|tokens:ptb|refs:2" in record["signature"]
    assert record["intervals"]["cider"][0] < record["scores"]["cider"] < record["intervals"]["cider"][1]
    rows = list(csv.DictReader((tmp_path / "each.csv").read_text().splitlines()))
    assert list(rows[2]) == ["id", *record["scores"]]
    assert float(rows[2]["bleu4"]) == pytest.approx(1.290994e-6)


@pytest.mark.parametrize(
    ("lines", "encoding"),
    [
        ([f"{name}#{n % 2}\t{text}" for n, (name, text) in enumerate(ROWS)], "utf-8"),
        (["References\r", "\r", "IMAGE;Caption\r", *(f"{name};{text}\r\n\r" for name, text in ROWS)], "utf-16"),
        (["id\tcaption", *map("\t".join, ROWS)], "utf-8-sig"),
        ([json.dumps({"id": name, "text": text.replace(" ", "\n")}) for name, text in ROWS], "utf-8"),
        (
            [
                json.dumps(
                    {"images": [{"filename": k, "sentences": [{"raw": t} for t in g]} for k, g in REFERENCES.items()]}
                )
            ],
            "utf-8",
        ),
    ],
)
def test_layouts_of_references(cli, tmp_path, lines, encoding):
    assert cider(cli, write_coco(tmp_path)[0], write(tmp_path / "references.txt", lines, encoding)) == CIDER


def test_parallel_files(cli, tmp_path):
    odd = [text.replace(" ", space, 1) for text, space in zip(HYPOTHESES.values(), "\t\t\u2028", strict=True)]
    hypotheses = write(tmp_path / "h.txt", [*odd, "", ""])
    references = [write(tmp_path / f"r{n}.txt", [group[n] for group in REFERENCES.values()]) for n in range(2)]
    assert cider(cli, hypotheses, *references) == CIDER

    outcome = cli("score", write(tmp_path / "short.txt", ["a dog", "a cat"]), *references)
    assert outcome.code == 1
    assert "has 2 lines" in outcome.err
    assert "has 3" in outcome.err
    assert "cannot be paired" in cli("score", references[0], write(tmp_path / "t.txt", map("\t".join, ROWS))).err


def test_an_empty_line_is_an_empty_hypothesis(cli, tmp_path):
    files = (
        write(tmp_path / "h.txt", ["a dog", "", "a cow", ""]),
        write(tmp_path / "r.txt", ["a dog", "a cat"] + ["a cow"] * 2),
    )
    assert json.loads(cli("score", *files, "--metrics", "wer", "--json").out)["scores"] == {"wer": 50}


def test_a_comparison_in_markdown(cli, tmp_path):
    (tmp_path / "other").mkdir()
    other, _ = write_coco(tmp_path / "other", {key: group[0] for key, group in REFERENCES.items()})
    lines = cli("score", *write_coco(tmp_path), "--compare", other, "--metrics", "wer", "--markdown").out.splitlines()
    assert [cell.strip() for cell in lines[2].split("|")[1:5]] == ["WER", "45.83", "0.00", "+45.83"]


def test_frequencies_from_a_file(cli, tmp_path):
    files = write_coco(tmp_path, {"A": HYPOTHESES["A"]})
    assert cider(cli, *files, "--idf", files[1]) == pytest.approx(227.27890)


def test_no_input_is_written_over(cli, tmp_path):
    table = write(tmp_path / "h.csv", ["id,caption", "A,a dog"])
    assert cli("score", table, write_coco(tmp_path)[1], "--per-caption", table).code == 2
    assert table.read_text() == "id,caption\nA,a dog\n"


def test_the_references_may_be_a_corpus_folder(cli, shapes, tmp_path):
    (tmp_path / "h.tsv").write_text("image\tcaption\nred-circle-0.png\ta red circle on the page\n")
    outcome = cli("score", tmp_path / "h.tsv", shapes.parent, "--metrics=wer", "--json")
    assert json.loads(outcome.out)["scores"] == {"wer": 0}


def test_several_systems_stand_in_one_table(cli, tmp_path):
    references = write(tmp_path / "r.txt", ["a dog runs", "a cat"])
    first = write(tmp_path / "first.txt", ["a dog runs", "a cow"])
    worse = write(tmp_path / "worse.txt", ["a pig", "a cow"])
    arguments = ["score", first, references, "--compare", references, "--compare", worse, "--metrics", "wer"]
    rows = [line.split() for line in cli(*arguments).out.splitlines()[1:4]]
    assert rows[0] == ["WER", str(first), "20.00"]
    assert [row[:3] for row in rows[1:]] == [[str(references), "0.00", "+20.00"], [str(worse), "60.00", "-40.00"]]
    found = json.loads(cli(*arguments, "--json", "--intervals").out)["comparisons"]
    assert [own["wer"]["other"] for own in found.values()] == [0, 60]


def test_compared_systems_share_one_phone_set(cli, tmp_path):
    texts = {"ours": "D AO1 G", "references": "D AO1 G", "theirs": "D AO G"}
    ours, references, theirs = (write(tmp_path / f"{name}.txt", [text]) for name, text in texts.items())
    outcome = cli("score", ours, references, "--compare", theirs, "--unit=phones", "--metrics=per", "--json")
    assert json.loads(outcome.out)["comparison"]["per"]["p"] == 1


def test_the_table_is_written_although_nobody_reads_the_scores(cli, tmp_path, monkeypatch):
    def closed_pipe(*_, **__):
        raise OSError("closed")

    monkeypatch.setattr("seesay.cli.outputs.print", closed_pipe, raising=False)
    cli("score", *write_coco(tmp_path), "--metrics", "wer", "--per-caption", tmp_path / "each.csv")
    assert len((tmp_path / "each.csv").read_text().splitlines()) == 4


def test_map_chooses_a_column(cli, tmp_path):
    table = write(tmp_path / "h.csv", ["image,mine,gold", "a.jpg,a dog,a cat"])
    chosen = ["--map", "caption=mine", "--metrics=wer", "--json"]
    outcome = cli("score", table, write(tmp_path / "r.csv", ["image,caption", "a.jpg,a cat"]), *chosen)
    assert json.loads(outcome.out)["scores"] == {"wer": 50}


def test_a_speaker_who_allows_nothing_is_no_reference(cli, tmp_path):
    rows = ["image,caption,speaker,consent", "a.jpg,a dog,Ana,no", "a.jpg,a cat,Ben,train"]
    files = write(tmp_path / "h.csv", ["image,caption", "a.jpg,a dog"]), write(tmp_path / "r.csv", rows)
    outcome = cli("score", *files, "--metrics=wer", "--json")
    assert json.loads(outcome.out)["scores"] == {"wer": 50}
    assert "consent" in outcome.err


@pytest.mark.parametrize("name", ["each.csv", "each.xlsx", "each.jsonl"])
def test_only_an_earlier_table_of_scores_is_replaced(cli, shapes, tmp_path, name):
    folder = shutil.copytree(shapes.parent, tmp_path / "corpus")
    mine = write(tmp_path / "h.tsv", ["image\tcaption", "red-circle-0.png\ta red circle"])
    other = write(tmp_path / "other.csv", ["image,caption", "a.jpg,a dog"])
    arguments = ["score", mine, folder, "--metrics=wer", "--per-caption"]
    assert [cli(*arguments, tmp_path / name).code for _ in range(2)] == [0, 0]
    for table in (folder / shapes.name, other):
        before = table.read_bytes()
        assert (cli(*arguments, table).code, table.read_bytes()) == (2, before)
