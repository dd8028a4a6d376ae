import pytest

from seesay.errors import SeesayError
from seesay.language.espeak_ipa import real_ipa
from seesay.language.notations import notation_of, read_phones
from seesay.language.phones import fold_to_cmu, split_phone_words, split_phones
from seesay.language.pronounce import pronounce_all


@pytest.mark.parametrize(
    ("line", "notation", "expected"),
    [
        ("tS a: r\\ @ t_h", "xsampa", "t͡ʃ aː ɹ ə tʰ"),
        ('D@ "Si:p', "xsampa", "ð ə ʃ ˈiː p"),
        ("dh ah sil d ao1 g", "arpabet", "DH AH D AO1 G"),
        ("h# hv ax-h dcl d aa gcl epi q tcl ch h#", "timit", "HV AX-H D AA G CH"),
        ("ʃa:l bu:k", "ipa", "ʃ aː l b uː k"),
        ("b u: k", "ipa", "b uː k"),
        ("kuTa maka", "ipa", "k u T a m a k a"),
        ("K Y E M A", "ipa", "K Y E M A"),
    ],
)
def test_each_notation_is_told_and_read(line, notation, expected):
    assert notation_of([line]) == notation
    assert read_phones(line, notation) == expected.split()


def test_timit_folds_to_cmu():
    assert fold_to_cmu(split_phones("h# hv ax-h dx eng h#")) == ["HH", "AH", "T", "NG"]


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("tsʰa", "t͡sʰ a"),
        ("!xo?a?", "ǃ x o ʔ a"),
        ("matsa", "m a t͡s a"),
        ("kæts", "k æ t s"),
        ("aʊtsaɪd", "aʊ t s aɪ d"),
    ],
)
def test_affricates_and_typed_signs_in_unspaced_ipa(word, expected):
    assert split_phones(word) == expected.split()


def test_spaced_phones_are_one_word_under_an_inventory():
    assert split_phone_words("ny a m a | k a", {"ny": "ɲ"}) == [["ɲ", "a", "m", "a"], ["k", "a"]]


SYMBOLS = {"s.": "ʂ", "ts.h": "ʈ͡ʂʰ", "t[": "t̪", "tS": "t͡ʃ", "N": "ŋ", "l#": "ɬ", "??": "ʊɐ", "ɑ5": "ɑ˥"}
SYMBOLS |= {"iɜ": "i˧˥", "ɜ": "ɜ", "onɡ2": "ʊ˨˩˦ ŋ", "əl": "ə l", "ɯᵝɯᵝ": "ɯᵝː", "t`": "tʼ", "ph": "pʰ", "1": ""}


def test_espeaks_symbols_become_ipa_alone_and_in_a_row():
    assert {symbol: " ".join(real_ipa(symbol)) for symbol in SYMBOLS} == SYMBOLS
    phones = " ".join(SYMBOLS.values()).split()
    assert split_phones(" ".join(SYMBOLS)) == split_phones(" ".join(phones)) == phones


@pytest.mark.parametrize("row", ["d ɒ ɡ s.", "b a s. t a. m a", "m a5 th a"])
def test_a_linguists_row_is_not_taken_for_espeaks(row):
    assert split_phones(row) == row.replace(".", "").split()


def test_mandarin_keeps_its_sounds_and_tones_apart():
    said = pronounce_all(list("山三妈麻马骂"), "zho")
    assert list(map("".join, said)) == ["ʂa˥n", "sa˥n", "mɑ˥", "mɑ˧˥", "mɑ˨˩˦", "mɑ˥˩"]


@pytest.mark.parametrize(("long", "short"), [("deu", "de"), ("ger", "de"), ("swh", "sw"), ("por_BR", "pt-br")])
def test_three_letter_codes(long, short):
    assert pronounce_all(["rote 12"], long) == pronounce_all(["rote 12"], short)


@pytest.mark.parametrize(("text", "language"), [("犬が走る", "ja"), ("a собака", "en"), ("sωndω", "sw"), ("狗", "de")])
def test_a_script_that_espeak_cannot_read_is_refused(text, language):
    with pytest.raises(SeesayError, match="cannot read"):
        pronounce_all([text], language)
