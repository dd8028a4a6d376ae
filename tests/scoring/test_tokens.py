"""One thing written in two ways is one thing, and different things stay different."""

import logging
import unicodedata

import pytest

from seesay import SeesayError, score
from seesay.corpus.corpus import Caption


def rate(hypothesis, reference, unit="phones", **options):
    name = {"phones": "per", "words": "wer", "chars": "cer"}[unit]
    return score([hypothesis], [reference], unit, name, **options)[name]


@pytest.mark.parametrize(
    ("one", "other", "signature"),
    [
        ("ç ã", unicodedata.normalize("NFD", "ç ã"), "phones|refs"),
        ("t͡ʃ a", "tʃ a", "phones|refs"),
        ("g a", "ɡ a", "phones|refs"),
        ("t͡ʃaːɡ", "tʃ a ː g", "phones|refs"),
        ("SIL D AO G +BREATH+", "D AO G", "phones|refs"),
        ("DH AH D AO G IH NG", "DH AX D AO G IX NG", "phones+cmu39|"),
        ("D AO1 G", "D AO G", "phones+unstressed|"),
        ("D AO G", "d ɔ ɡ", "phones+ipa|"),
        ("DH AH SH IY P", "ð ə ʃ iː p", "phones+ipa+broad|"),
        ("DH AH D AO G", "The dog.", "read:said-en"),
        ("T I N k_h u: dZ", "θ ɪ ŋ kʰ uː d͡ʒ", "read:xsampa"),
        ('"S O: l', "ˈʃ ɔː l", "read:xsampa"),
        ("D @ f I S", "DH AX F IH SH", "read:xsampa"),
        ("D @ f I S", "the fish", "read:said-en+xsampa"),
        ("sh iy1 p s", "SH IY1 P S", "read:small-arpabet"),
        ("sh ih p", "ʃ ɪ p", "read:small-arpabet"),
        ("mu:n ʃi:p", "muːn ʃiːp", "read:colon"),
        ("m u: n", "m uː n", "read:colon"),
        ("h# ax-h kcl k ae tcl epi s h#", "AH K AE T S", "read:timit"),
    ],
)
def test_equal_phones(one, other, signature):
    for hypothesis, reference in ((one, other), (other, one)):
        result = score([hypothesis], [reference], "phones", "per")
        assert result["per"] == 0
        assert signature in result.signature


def test_different_phones():
    assert rate("S E t", "s E t") == pytest.approx(100 / 3)
    assert rate("S e t", "s e t") == rate("S e t", "s e ʈ") / 2 == pytest.approx(100 / 3)
    assert rate("m u: n", "m u n") == pytest.approx(100 / 3)
    assert rate("DH AH1", "ð ə") == 50
    assert rate("D AO1 G", "D AO2 G") == pytest.approx(100 / 3)
    assert rate("DH AH", "DH AX", fold=False) == rate("DH IX", "DH AX") == 50
    assert rate("DH AH IX", "DH AX IH", fold=True) == 0


def test_an_alphabet_s_digraphs_are_no_arpabet():
    assert rate("ng sh", "ng a") == 50


def test_systems_in_two_notations_compare():
    first, second = (score([own], ["ʃ iː p"], "phones", "per") for own in ("S i: p", "ʃ iː p"))
    assert first.compare(second)["per"].p == 1


@pytest.mark.parametrize("end", ["", "。"])
def test_a_script_that_cannot_be_pronounced_is_refused(end):
    with pytest.raises(SeesayError, match="espeak"):
        rate("鳥が飛ぶ" + end, "魚が泳ぐ" + end, language="ja")


@pytest.mark.parametrize(
    ("one", "other", "options"),
    [
        ("बिल्ली सो रही है।", "बिल्ली सो रही है", {}),
        ("هل تنام القطة؟ نعم،", "هل تنام القطة نعم", {}),
        ("猫 が 寝る 。", "猫 が 寝る", {}),
        ("¿Dónde está el PERRO?", "dónde está el perro", {}),
        ("İki köpek koşuyor", "iki köpek koşuyor", {}),
        ("Işık KIRMIZI", "ışık kırmızı", {"language": "tr"}),
        ("ts’i’ ka’", "ts'i' ka'", {}),
    ],
)
@pytest.mark.parametrize("unit", ["words", "chars"])
def test_equal_spellings(one, other, options, unit):
    assert rate(one, other, unit, **options) == rate(other, one, unit, **options) == 0


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("tsi ka", "ts'i ka"),
        ("xóõ ma", "!xóõ ma"),
        ("kuta ma", "kuTa ma"),
        ("kó ma˧", "kó ma˥"),
        ("ókwa ma", "ó:kwa ma"),
    ],
)
def test_a_language_s_own_letters_count(one, other):
    result = score([one], [other], metrics="wer")
    assert result["wer"] == 50
    assert "tokens:spelling" in result.signature


@pytest.mark.parametrize(
    "text", ["<start> a dog <end>", "<s> a dog </s>", "startseq a dog endseq", "[CLS] a dog [SEP]"]
)
def test_a_model_s_markers_get_a_warning(text, caplog):
    assert rate(text, "a dog", "words") > 0
    ((_, level, message),) = caplog.record_tuples
    assert level == logging.WARNING
    assert text.split()[0] in message


def test_an_inventory_gives_spelling_its_sounds(tmp_path):
    (tmp_path / "letters.csv").write_text("ny,ɲ\nu,u\nm,m\nb,b\na,a\n", encoding="utf-8")
    assert rate("Nyumba.", "ɲ u m b a", inventory=tmp_path / "letters.csv") == 0


def test_chrf_says_when_only_one_side_composes_its_accents(caplog):
    text = "kjéma jeékirá"
    assert score([text], [unicodedata.normalize("NFD", text)], metrics="chrf")["chrf"] < 50
    assert "it would be 100.00" in caplog.text


def test_an_inventory_leaves_its_own_sounds_alone():
    letters = {"j": "x", "y": "j", "a": "a"}
    assert rate("j a x a", "yaja", inventory=letters) == 0


def test_text_is_pronounced_among_captions_that_have_phones():
    references = [[Caption("a cat", "K AE T"), Caption("the dog")]]
    assert score(["DH AH D AO G"], references, "phones", "per")["per"] == 0


def test_english_with_rare_words_keeps_the_coco_evaluation_s_tokens():
    reference = "Axial CT of the patient's thorax (contrast-enhanced) showing bilateral pleural effusions."
    result = score(["the patient's thorax"], [reference], metrics="wer")
    assert result.tokens == [["the", "patient", "'s", "thorax"]]


def test_a_language_s_own_letters_count_as_characters():
    assert rate("tsi ka", "ts'i ka", "chars") == pytest.approx(100 / 6)
