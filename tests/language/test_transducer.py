import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.voices import make_language_files

from seesay.corpus.read import read_corpus
from seesay.errors import SeesayError
from seesay.language.lexicon import LEXICON_FILE, Lexicon
from seesay.language.phones import split_phones
from seesay.language.transducer import Transducer, load_transducer, show
from seesay.language.words import tokenize_words


@pytest.fixture(scope="module")
def transducer(tmp_path_factory):
    return load_transducer(make_language_files(tmp_path_factory.mktemp("model")) / LEXICON_FILE)


def read(transducer, phones):
    return " ".join(show(transducer.words(split_phones(phones))))


@pytest.mark.parametrize(
    ("phones", "words"),
    [
        ("T UW G ER L Z W AO K T UW EY B OY", "two girls walk to a boy"),  # homophones, and a variant of "a"
        ("HH IY IH Z AA N DH AX S IY", "he is on the sea"),
        ("AY S IY AX D AO G", "i see a dog"),
        ("DH AH D AO G Z B AO L IH Z R EH D", "the dog's ball is red"),
        ("AH D AO G R AH N Z IH N DH AH G AE S", "a dog runs in the grass"),  # missing
        ("AH D AO K R AH N Z IH N DH AH G R AE S", "a dog runs in the grass"),  # wrong
        ("AH D AO G R AH N P Z IH N DH AH G R AE S", "a dog runs in the grass"),  # extra
        ("AH D AO G ZH AW ZH CH IH N DH AH G R AE S", "a dog [ZH AW ZH CH] in the grass"),
        ("AH D AO G QQ", "a dog [QQ]"),
        ("ə dɒɡ ɹʌnz", "a dog runs"),
        ("SIL", ""),
    ],
)
def test_reading(transducer, phones, words):
    assert read(transducer, phones) == words


def test_the_papers_weights_prefer_long_words_and_make_no_edits():
    lexicon = Lexicon({"snow": ["S N OW"], "man": ["M AE N"], "snowman": ["S N OW M AE N"]})
    assert read(Transducer(lexicon, paper=True), "S N OW M AE N M AE") == "snowman [M AE]"


def test_an_ipa_lexicon_tells_tones_apart():
    lexicon = Lexicon({"high": ["mbá"], "low": ["m b à"], "long": ["t͡ʃaː"]}, is_arpabet=False)
    assert read(Transducer(lexicon), "mbàtʃaːmbá") == "low long high"


def test_too_long_a_line(transducer):
    with pytest.raises(SeesayError, match="one sentence a line"):
        transducer.words(["AH"] * 10_000)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["AH", "D", "AO", "G", "Z", "IH", "N", "ZH", "T", "UW"]), max_size=25))
def test_every_phone_is_in_one_segment(transducer, phones):
    assert [phone for segment in transducer.words(phones) for phone in segment.phones] == phones


def test_the_papers_examples(data, tmp_path):
    pictures = read_corpus(data / "flickr8k").split("train")
    make_language_files(tmp_path, sentences=[" ".join(tokenize_words(c.text)) for p in pictures for c in p.captions])
    flickr = load_transducer(tmp_path / LEXICON_FILE)
    skiers = "EY G R UW P AX F S K IY R Z AXR S K IY IX NG D AW N EY S N OW IY HH IH L"
    man = "EY M AE N IH N EY Y EH L OW SH ER T IH Z S T AE N D IX NG AA N AX S T R IY T"
    assert read(flickr, skiers) == "a group of skiers are skiing down a snowy hill"
    assert read(flickr, man) == "a man in a yellow shirt is standing on a street"
