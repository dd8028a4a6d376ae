import csv
import json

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
