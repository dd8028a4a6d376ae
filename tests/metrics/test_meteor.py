import gzip
import zipfile

import pytest

from seesay import SeesayError, score
from seesay.metrics.meteor.english import normalise


@pytest.fixture
def tables(tmp_path, monkeypatch):
    """A folder laid out as METEOR's, with tables of a few lines."""
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))
    with zipfile.ZipFile(tmp_path / "meteor-1.5.jar", "w") as jar:
        jar.writestr("function/english.words", "a\n")
        jar.writestr("nonbreaking/english.prefixes", "Mr\n")
        jar.writestr("synonym/english.synsets", "sofa\n1\ncouch\n1\n")
        jar.writestr("synonym/english.exceptions", "")
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "paraphrase-en.gz").write_bytes(gzip.compress(b"0.5\nvery big\nhuge\n"))
    return tmp_path


def meteor(hypothesis, reference, unit="words", **options):
    return score([hypothesis], [reference], unit, "meteor", **options)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("t-shirt a-b-c-d", "t shirt a b-c d"),
        ("dog's", "dog 's"),
        ("dog 's", "dog ' s"),
        ("is n't u.s. <unk> -lrb-", "is n 't us < unk > -lrb-"),
        ("Mr. Smith runs. No. 5 No. Five", "mr. smith runs . no. 5 no . five"),
    ],
)
def test_normalising(text, tokens):
    assert normalise(text, {"Mr": False, "No": True}) == tuple(tokens.split())


def test_tables_from_a_named_folder_and_a_damaged_index_is_built_again(tables):
    expected = pytest.approx(100 * (0.25 + 0.6 * 0.75 + 0.8 * 0.75) / 1.75 * 0.7 / (0.85 * 1.3 / 1.75 + 0.15 * 0.7))
    assert meteor("a huge sofa", "a very big couch", meteor_data=tables, language="en")["meteor"] == expected
    (index,) = (tables / "cache" / "meteor").iterdir()
    index.write_bytes(index.read_bytes()[:-8])
    (tables / "meteor-1.5.jar").rename(tables / "data" / "meteor-1.5.jar")
    assert meteor("a huge sofa", "a very big couch", meteor_data=tables / "data", language="en")["meteor"] == expected


def test_a_folder_without_tables_and_a_broken_table_are_errors(tables):
    with pytest.raises(SeesayError, match="does not hold METEOR's English tables"):
        meteor("a", "a", meteor_data=tables / "data")
    (tables / "data" / "paraphrase-en.gz").write_bytes(b"not gzip")
    with pytest.raises(SeesayError, match="Cannot read METEOR's paraphrases"):
        meteor("a", "a", meteor_data=tables)


def test_without_tables_the_neutral_form_runs(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    result = meteor("the dogs run", "the dog runs")
    assert "meteor:1.5-neutral" in result.signature
    assert result["meteor"] == pytest.approx(100 / 3 * 0.3)


def test_ipa_and_other_languages_keep_their_tokens_whole():
    ipa = meteor("aɪ oʊ", "a ɪ o ʊ", "phones")
    assert (ipa["meteor"], "neutral" in ipa.signature) == (0, True)
    assert "neutral" in meteor("ein Hund läuft", "ein brauner Hund läuft über die Wiese").signature


def test_an_endless_repetition_is_refused():
    with pytest.raises(SeesayError, match="too long and repetitive"):
        meteor("a " * 900, "a " * 901)
