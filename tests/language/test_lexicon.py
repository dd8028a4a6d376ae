import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from seesay.errors import SeesayError
from seesay.language.lexicon import build_lexicon, read_lexicon, write_lexicon


def test_saved_and_read(tmp_path):
    lexicon = build_lexicon(["a", "the", "apple", "horse", "cat", "is", "-"], "en")
    write_lexicon(tmp_path / "lexicon.tsv", lexicon)
    assert read_lexicon(tmp_path / "lexicon.tsv") == lexicon
    assert lexicon.variants("a") == [("AH0",), ("EY1",)]
    assert lexicon.variants("horse's")[0][-2:] == ("IH0", "Z")
    assert lexicon.voice_ipa(["the", "cat's", "zebra", "the", "apple"]) == ["ðə", "kˈats", None, "ðɪ", "ˈapəl"]
    assert lexicon.voice_ipa(["a", "horse's", "cat-apple"]) == ["ɐ", "hˈɔːsɪz", "kˈat ˈapəl"]


@pytest.mark.parametrize(
    "content",
    [
        ";;; CMUdict\nA  AH0\nA(1)  EY1\nDOG  D AO1 G\n",
        "a AH0\na(2) EY1 # the letter\ndog D AO1 G",
        "a\t1.0\tah0\r\na\t0.5\tey1\r\n\r\ndog\t1.0\td ao1 g\r\n",
        "!SIL\tSIL\na\tAH0\tarticle\na\tEY1\ndog\tD\u00a0AO1 G\tnoun\n",
        "My words\nPronunciation;Word\nAH0;a\nEY1;a\nD AO1 G;dog\n",
        '"a","AH0"\n"a","EY1"\n"dog","D AO1 G"\n',
    ],
)
def test_layouts_of_users_lexicons(tmp_path, content):
    (tmp_path / "words.txt").write_text(content, encoding="utf-8-sig")
    lexicon = read_lexicon(tmp_path / "words.txt")
    assert {word: lexicon.variants(word) for word in lexicon.entries} == {
        "a": [("AH0",), ("EY1",)],
        "dog": [("D", "AO1", "G")],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a AH\ndog\n", "line 2"),
        ("word,phones\n", "no words"),
        ("a ...", "line 1"),
        ("a AH\nan AE N\ndog D OO G", "line 3"),
        ("d ɒ ɡ\tdog", "header row"),
    ],
)
def test_bad_lexicons(tmp_path, content, message):
    (tmp_path / "words.txt").write_text(content)
    with pytest.raises(SeesayError, match=message):
        read_lexicon(tmp_path / "words.txt")


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text('ab AH1ʃ(2)\t\n,;#"|'))
@example("ab\tAH1\n")
def test_any_file_is_read_or_refused(tmp_path, content):
    (tmp_path / "words.txt").write_text(content, encoding="utf-8")
    try:
        lexicon = read_lexicon(tmp_path / "words.txt")
    except SeesayError as error:
        assert "words.txt" in str(error) and content != "ab\tAH1\n"
    else:
        assert lexicon.entries and all(way for word in lexicon.entries for way in lexicon.variants(word))


def test_an_aligner_s_noise_entries_are_passed_over_in_ipa_too(tmp_path):
    (tmp_path / "words.txt").write_text("dog\t1.0\td ɔ ɡ\n<unk>\tspn\n", "utf-8")
    assert list(read_lexicon(tmp_path / "words.txt").entries) == ["dog"]
