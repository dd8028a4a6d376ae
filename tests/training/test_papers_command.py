import pytest

from benchmarks.training.papers import run


def test_it_goes_on_from_the_step_that_failed(tmp_path, capsys):
    with pytest.raises(SystemExit):
        run({"first.txt": ["score", "--help"], "second.txt": ["score", "missing.json", "missing.csv"]}, tmp_path)
    assert not (tmp_path / "second.txt").exists()
    capsys.readouterr()

    run({"first.txt": ["no-such-command"], "second.txt": ["phones", "--help"]}, tmp_path)
    printed = capsys.readouterr().out
    assert "seesay score" in printed and "seesay phones" in printed
    steps = [line.split("\t")[0] for line in (tmp_path / "times.tsv").read_text().splitlines()]
    assert steps == ["first.txt", "second.txt", "second.txt"]
