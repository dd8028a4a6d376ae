import pytest

from seesay.language.inventories import load_inventory
from seesay.language.letters import graphemes, is_in_sounds, letter_phones, spell
from seesay.language.pieces import word_entries
from seesay.language.spelling import Spelling
from seesay.language.vocabulary import JOIN

FIELD = ["'ó:kwa ts'i' ka'", "!xóõ ǂ'an", "kuTa ma˧˥", "Ta ma55 ka: m+k+", "?a?a ha?"]
INVENTORY = {"ny": "ɲ", "y": "j", "j": "dʒ", "aa": "aː", "ö": "o", "\u0331": "\u0303", "mb": "mb", "7": "ʔ"}


@pytest.mark.parametrize("text", FIELD)
def test_every_sign_of_a_field_orthography_is_a_letter(text):
    spelling = Spelling.learn(FIELD)
    assert spelling.tokens(text) == spelling.compared(text) == text.split()
    assert spelling.sentence(text.split()) == text


@pytest.mark.parametrize(
    "text",
    ["Ein Hund (braun) läuft, und bellt.", "Er sagt: „Halt!“ Sie geht.", "¿Qué es?", "Hund und Katze - 3,5 m."],
)
def test_punctuation_comes_back(text):
    spelling = Spelling.learn([text, "Der Hund.", "Ein Mann.", "Ein Kind."], "de")
    assert spelling.sentence(spelling.tokens(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        "Baalya bakona” kumutikhinyi waloma” Wanesilikhe ebise.”",
        'Waloma bakona" kumutikhinyi, "ali" bwa " ni.',
        "Il dit « non » et »ja«, puis ”nej” et“si”.",
        "“ Ali?”, waloma.",
    ],
)
def test_quotation_marks_keep_their_spaces(text):
    spelling = Spelling.learn([text, *["Imbwa yaba.", "Ipaka."] * 200])
    tokens = spelling.tokens(text)
    assert spelling.sentence(tokens) == text
    assert all(word.isalpha() for word in spelling.words(text))
    entries = " ".join(word_entries([tokens], 2)[0])
    assert entries.replace(f" {JOIN}", "").split() == tokens


@pytest.mark.parametrize(
    ("table", "text", "phones"),
    [
        ("letter,ipa\nrz,ʐ\nż,ʐ\ny,ɨ", "drży rzyma", "d r ʐ ɨ | ʐ ɨ m a"),
        ("Grapheme\tIPA\tFrequency\nh\tNULL\t2\n-\t+\t9\ná\tá/a\t1", "ho-má", "o m a"),
        ("Grapheme,IPA\n^,NULL\n$,NULL\n^k,x\nn$,ŋ\n^a$,ə", "kakanan a", "x a k a n a ŋ | ə"),
        ("Grapheme,IPA\n^,ʔ", "ana", "ʔ a n a"),
        ("letter,ipa\n$,ʃ", "$a", "ʃ a"),
        ("Orth,Phon\nll,ʎ\ny,j\nh,", "hoya", "o j a"),
        ("in,out\ny,j\nh,", "mina hoya", "m i n a | o j a"),
        ("in,ɛ̃\nh,", "hin", "h ɛ̃"),
        ("NY,ɲ\nY,j\nMB,", "Nyamba ya", "ɲ a mb a | j a"),
        ("x,k s\nny ɲ", "xanya", "k s a ɲ a"),
    ],
)
def test_tables_as_people_and_other_tools_write_them(tmp_path, caplog, table, text, phones):
    (tmp_path / "letters.csv").write_text(table, encoding="utf-8")
    inventory = load_inventory(tmp_path / "letters.csv")
    assert " | ".join(map(" ".join, letter_phones(text, inventory))) == phones
    assert "WARNING" not in caplog.text
    assert all("".join(graphemes(word, inventory)) == word for word in text.split())


@pytest.mark.parametrize(
    ("table", "doubt"),
    [("Zeichen,Laut\ny,j", "If it is a header"), ("Zeichen,IPA\ny,j", "letter=Zeichen"), ("Y,j", "only capitals")],
)
def test_a_table_that_may_be_misread_says_so(tmp_path, caplog, table, doubt):
    (tmp_path / "letters.csv").write_text(table, encoding="utf-8")
    load_inventory(tmp_path / "letters.csv")
    assert doubt in caplog.text


def test_a_profile_s_word_ends_are_not_spelled(tmp_path):
    (tmp_path / "letters.csv").write_text("Grapheme,IPA\nn$,ŋ\nng,ŋ\n^k,x", encoding="utf-8")
    assert spell(["x", "a", "ŋ", "a"], load_inventory(tmp_path / "letters.csv")) == "kanga"


def test_only_a_sentences_capital_is_dropped():
    spelling = Spelling.learn(["Ein Hund.", "Hund im Gras.", "LKW fährt."], "de")
    assert [spelling.tokens(text)[0] for text in ("Ein Hund.", "Hund im Gras.", "LKW fährt.")] == ["ein", "Hund", "LKW"]


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("tur", "İki IŞIK.", "iki ışık"),
        ("und", "İki ırmak, Işık", "iki ırmak ışık"),
        ("hi", "एक कुत्ता है।", "एक कुत्ता है"),
        ("ar", "كلب يجري، وقطة؟", "كلب يجري وقطة"),
        ("ja", "犬 が、走る 。", "犬 が 走る"),
        ("el", "ΣΚΎΛΟΣ", "σκύλος"),
        ("de", "Er sagt: „Halt!“", "er sagt halt"),
        ("und", "Sku’ a\u0301", "sku' á"),
    ],
)
def test_one_thing_written_in_two_ways(language, one, other):
    spelling = Spelling.learn([one], language)
    assert spelling.compared(one) == spelling.compared(other) == [word.replace("ς", "σ") for word in other.split()]


@pytest.mark.parametrize(
    ("one", "other"), [("ka'", "ka"), ("kuTa", "kuta"), ("!xo", "xo"), ("má", "mà"), ("Maße", "Masse"), ("a:b", "ab")]
)
def test_different_words_stay_different(one, other):
    spelling = Spelling.learn([other])
    assert spelling.compared(one) != spelling.compared(other)
    assert spelling.compared_chars(one) != spelling.compared_chars(other)


def test_quotation_marks_are_told_from_glottal_stops():
    texts = ["Ein Schild mit 'Halt' darauf", *["Ein Hund"] * 9]
    assert "halt" in Spelling.learn(texts).compared(texts[0])
    assert "'halt'" in Spelling.learn([*texts, *["ka' 'a"] * 3]).compared(texts[0])


def test_an_inventory_reads_a_sentence_and_spells_it_again():
    words = letter_phones("Nyámba, yajaá 7ö̱ga.", INVENTORY)
    assert list(map(" ".join, words)) == ["ɲ á mb a", "j a d͡ʒ áː", "ʔ õ ɡ a"]
    assert [spell(word, INVENTORY) for word in words] == ["nyámba", "yajaá", "7ö̱ga"]


def test_letters_without_an_inventory():
    words = letter_phones("'ó:kwa ts'i' !xo m+ tsʰa˧˥ a-b")
    assert list(map(" ".join, words)) == ["ʔ óː k w a", "t͡sʼ i ʔ", "ǃ x o", "m ɨ", "t͡sʰ a˧˥", "a b"]


@pytest.mark.parametrize("word", [*" ".join(FIELD).split(), "-ka-", "ꜜbá", "कुत्ता", "한국"])
def test_graphemes_join_back(word):
    assert "".join(graphemes(word)) == "".join(graphemes(word, INVENTORY)) == word


@pytest.mark.parametrize("header", ["letter,sound", "Grapheme,Phoneme", "phone,ipa"])
def test_an_inventory_may_have_silent_letters_and_double_sounds(tmp_path, header):
    (tmp_path / "letters.csv").write_text(f"{header}\nx,k s\nh,∅\nch,/tʃ/\n", encoding="utf-8")
    assert letter_phones("Haxcha", load_inventory(tmp_path / "letters.csv")) == [["a", "k", "s", "t͡ʃ", "a"]]


def test_an_aspirated_affricate_needs_no_entry():
    assert letter_phones("tsʰa", INVENTORY) == [["t͡sʰ", "a"]]


def test_rows_of_sounds_are_told_from_rows_of_letters():
    rows = ["ɲ a m a | j a", "ny a m a | y o", "jama o kiba"]
    assert [is_in_sounds([row], INVENTORY) for row in rows] == [True, False, False]
