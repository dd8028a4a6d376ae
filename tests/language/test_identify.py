import pytest

from seesay.language.identify import guess_language, looks_english


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (["A dog runs in the grass."], "en"),
        (["Axial CT of the thorax showing bilateral pleural effusions"], "en"),
        (["dog", "kettle", "red ball"], "en"),
        (["Ein Hund in der Hand", "Een man is in de tuin"], "und"),
        (["A kutya a fűben is fut"], "und"),
        (["kyéma yeékirá ikóó wó adí"], "und"),
        (["一只狗在草地上跑"], "cmn"),
    ],
)
def test_guesses(texts, language):
    assert guess_language(texts) == language


@pytest.mark.parametrize("text", ["", "m a t a", "dh ah d ao g garbage r ah n z"])
def test_phones_are_no_english(text):
    assert not looks_english([text])
