import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seesay.errors import SeesayError
from seesay.language.arpabet import as_arpabet, english_phones
from seesay.language.inventories import arpabet, load_inventory
from seesay.language.phones import fold_to_cmu, phone_set, split_phone_words, split_phones, strip_stress, to_ipa

PHONES = ["tʰ", "t͡ʃ", "aː", "ú", "ã", "ç", "ɡ", "k͡p", "m", "ə", "e˥˩", "ɓ", "n̩", "kʼ", "ɛ̃́ː"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SIL DH AX +BREATH+ D AO1 G GARBAGE <sil> sil", "DH AX D AO1 G"),
        ("tʰaːt͡ʃú", "tʰ aː t͡ʃ ú"),
        ("tʰ aː t͡ʃ ú", "tʰ aː t͡ʃ ú"),
        ("/ðə ˈbɔɪ/", "ð ə b ˈɔɪ"),
        ("[ma˥˩.ⁿda55], ꜜbá!", "m a˥˩ ⁿd a55 ꜜb á"),
        ("m a ˥˩ t a ː", "m a˥˩ t aː"),
        ("haʊ̯s ai̯n", "h aʊ̯ s ai̯ n"),
        ("b aj t | mb a", "b aj t mb a"),
        ("S s tS a: r\\ @ ? t_h", "S s tS a: r\\ @ ? t_h"),
        ("dh ax d ao l", "dh ax d ao l"),
        ("sil mama", "s i l m a m a"),
        (" \t\u2028", ""),
    ],
)
def test_splitting(text, expected):
    assert split_phones(text) == expected.split()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ç ã", "c\u0327 a\u0303"),
        ("t͡ʃ a", "tʃ a"),
        ("t͡ʃa", "tʃa"),
        ("ʧa", "t͜ʃ a"),
        ("t͡s a", "ts a"),
        ("a͡ɪ", "aɪ"),
        ("g a", "ɡ a"),
        ("ˈd ɒ g", "dˈɒɡ"),
    ],
)
def test_spellings_of_one_phone_are_equal(one, other):
    assert split_phones(one) == split_phones(other)


@pytest.mark.parametrize(("one", "other"), [("S a", "s a"), ("á", "à"), ("aː", "a"), ("t ʃ a", "tʃ a")])
def test_different_phones_stay_different(one, other):
    assert split_phones(one) != split_phones(other)


def test_word_breaks():
    assert split_phone_words("DH AH | D AO G") == [["DH", "AH"], ["D", "AO", "G"]]
    assert split_phone_words("ðə dɒɡ") == [["ð", "ə"], ["d", "ɒ", "ɡ"]]


def test_folding_and_sets():
    assert fold_to_cmu(["AX", "IX", "AXR", "XL", "XN", "AO1", "ʃ"]) == [
        "AH",
        "IH",
        "ER",
        "AH",
        "L",
        "AH",
        "N",
        "AO",
        "ʃ",
    ]
    assert strip_stress(["AH0", "ˈá", "a1"]) == ["AH", "á", "a1"]
    sets = [phone_set([line.split()]) for line in ("D AO1 G", "DH AX", "d ɒ ɡ", "m a", "tS @", "")]
    assert sets == ["cmu", "janus", "ipa", "ipa", "other", "other"]


def test_conversions():
    assert to_ipa(["AH0", "CH", "AH1", "AXR"]) == ["ə", "t͡ʃ", "ˈʌ", "ɚ"]
    assert to_ipa(split_phones("tS_h a: r\\ g @")) == ["t͡ʃʰ", "aː", "ɹ", "ɡ", "ə"]
    assert to_ipa(["K", "E", "M", "A"]) == ["k", "e", "m", "a"]
    assert english_phones(split_phones("ðə dˈɒɡ ɹəʊd")) == ["DH", "AH", "D", "AA", "G", "R", "OW", "D"]
    assert as_arpabet(split_phones("d ao g")) == ["D", "AO", "G"]
    assert as_arpabet(["m", "n"]) is None


def test_every_arpabet_phone_comes_back_from_ipa():
    phones = list(arpabet())
    assert english_phones(to_ipa(phones)) == fold_to_cmu(phones)


def test_own_inventory(tmp_path):
    path = tmp_path / "phones.csv"
    path.write_text("My sounds\nIPA;Phone;Example\n;mb;mbá\nŋ;ng;\n\nɲ;ny;\na;;\n", encoding="utf-16")
    assert split_phones("mbángaː nyaɪ", load_inventory(path)) == ["mb", "á", "ŋ", "aː", "ɲ", "a", "ɪ"]


@pytest.mark.parametrize(
    ("content", "message"), [("phone\n", "no phones"), ("a b c d", "line 1"), ("a x\na y", "line 2")]
)
def test_bad_inventory(tmp_path, content, message):
    (tmp_path / "phones.txt").write_text(content)
    with pytest.raises(SeesayError, match=message):
        load_inventory(tmp_path / "phones.txt")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PHONES), max_size=12), st.sampled_from(["", " "]), st.sampled_from(["NFC", "NFD"]))
def test_ipa_survives_spaced_or_not(phones, space, form):
    phones = [unicodedata.normalize("NFC", phone) for phone in ["m", "ə", *phones]]
    assert split_phones(unicodedata.normalize(form, space.join(phones))) == phones


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("atʃˈːAH1|/. \u0361\u0301ⁿ_"))
def test_any_text_gives_clean_phones(text):
    phones = split_phones(text)
    assert all(phone.split() == [phone] for phone in phones)
    assert len(to_ipa(phones)) == len(phones)
