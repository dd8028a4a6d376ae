import pytest
from support.voices import make_language_files, make_voice, said

from seesay.files.audio import read_audio


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    return make_language_files(tmp_path_factory.mktemp("model")) / "lexicon.tsv"


def test_phones_writes_a_line_for_each_line(cli):
    assert cli("phones", stdin="\ufeffA dog\r\n\r\ndog.jpg#0\ttwo\n").out == "AH D AO G\n\ndog.jpg#0\tT UW\n"
    assert cli("phones", "a dog", "--ipa", "--breaks").out == "ə | d ɔ ɡ\n"
    assert cli("phones", "Hund", "--language", "de").out == "h ʊ n t\n"


def test_words_writes_a_line_for_each_line_and_a_share(cli, lexicon):
    outcome = cli("words", "--lexicon", lexicon, stdin="AH D AO G\n\n7\tZH AW ZH\n")
    assert outcome.out == "a dog\n\n7\t[ZH AW ZH]\n"
    assert "1 of 2 lines (50.0%)" in outcome.err


def test_words_counts_proper_sentences(cli, lexicon):
    pytest.importorskip("en_core_web_sm")
    outcome = cli("words", "--lexicon", lexicon, "--report", stdin="HH IY IH Z AA N DH AH B IY CH\nAH R EH D B AO L")
    assert "a subject and a verb): 1 of 2" in outcome.err


def test_words_learns_homophones_from_text(cli, tmp_path):
    (tmp_path / "words.txt").write_text("to T UW\ntwo T UW\ngo G OW\nmen M EH N\n")
    (tmp_path / "text.txt").write_text("Two men go.\nGo to two men.\n" * 3)
    arguments = ["--lexicon", tmp_path / "words.txt", "--text", tmp_path / "text.txt"]
    assert cli("words", "G OW T UW T UW M EH N", *arguments).out == "go to two men\n"


@pytest.mark.parametrize("arguments", [("--text", "A dog runs"), ("--phones", "AH D AO G R AH N Z")])
def test_speak_writes_a_wav_file(cli, tmp_path, monkeypatch, arguments):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path))
    assert cli("speak", *arguments, "--voice", make_voice(tmp_path), "--out", tmp_path / "out.wav").code == 0
    assert said(read_audio(tmp_path / "out.wav")) == "ɐ dˈɒɡ ɹˈʌnz."


@pytest.mark.parametrize(
    "arguments",
    [
        ("speak", "--out", "a.wav"),
        ("speak", "--text", "a", "--phones", "AH", "--out", "a.wav"),
        ("speak", "--text", "a"),
        ("speak", "--text", "a", "--out", "a.mp3"),
        ("speak", "--phones", "SIL", "--out", "a.wav"),
        ("speak", "--text", "a", "--out", "a.wav", "--rate", "0"),
        ("words", "AH", "--model", "en", "--lexicon", "words.txt"),
    ],
)
def test_wrong_usage(cli, arguments):
    assert cli(*arguments).code == 2


@pytest.mark.parametrize(
    ("given", "spelled"), [("a dog runs", True), ("Two cats.", True), ("ah d ao g", False), ("ə mæn ɪn red", False)]
)
def test_words_points_out_spelling(cli, given, spelled):
    assert ("seesay phones" in cli("words", given).err) == spelled


def test_an_inventory_reads_spelling_for_phones_and_speak(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path))
    (tmp_path / "letters.csv").write_text("Buchstabe,Laut\nsh,ʃ\ny,j\n", encoding="utf-8")
    inventory = ["--inventory", tmp_path / "letters.csv", "--map", "phone=Buchstabe", "--map", "ipa=Laut"]
    assert cli("phones", "Shaya, ya.", "--breaks", *inventory).out == "ʃ a j a | j a\n"
    out = tmp_path / "out.wav"
    assert cli("speak", "--text", "Shaya", "--voice", make_voice(tmp_path), "--out", out, *inventory).code == 0
    assert said(read_audio(out)) == "ʃˈaja."
