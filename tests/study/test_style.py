import pytest

from seesay.corpus.corpus import Caption
from seesay.study.records import Pair
from seesay.study.style import Style


@pytest.mark.parametrize(
    ("captions", "given", "shown"),
    [
        (["a dog runs"], "A Dog sits .", "a dog sits"),
        (["kuTa dzo", "dzo kuTa"], "Mba kuTa.", "mba kuTa"),
        (["İki kız.", "Bir kedi."], "iki köpek", "İki köpek."),
    ],
)
def test_a_control_takes_the_style_of_the_captions_and_keeps_its_letters(captions, given, shown):
    assert Style.of([Pair("p", Caption(text)) for text in captions]).apply(Caption(given)).text == shown
