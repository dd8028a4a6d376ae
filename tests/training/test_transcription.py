import csv
import json
import pickle
import re
import unicodedata
from pathlib import Path

import pytest
from support.models import train_tiny
from support.voices import make_voice, said

from seesay import load
from seesay.corpus.corpus import Caption, Corpus, Picture
from seesay.language.pieces import phone_entries, word_entries
from seesay.language.vocabulary import JOIN, Vocabulary
from seesay.speech.language_files import write_language_files
from seesay.speech.narrator import Narrator
from seesay.training.transcription import transcription_of

SPELLED = ["Nyama yacu kíma.", "Kíma, nyama!", "Yacu kíma."]


def corpus_of(captions):
    return Corpus("test", "table", (Picture("a", Path("a.jpg"), "train", tuple(captions)),))


def narrator_of(found, folder=None, voice=None):
    return Narrator(folder, found.kind, found.language, voice, found.writing)


def through_vocabulary(entries):
    vocabulary = Vocabulary.count(entries)
    return [vocabulary.pieces(vocabulary.encode(sentence)) for sentence in entries]


@pytest.fixture
def inventory(tmp_path):
    path = tmp_path / "letters.csv"
    path.write_text("phone,ipa\nny,ɲ\ny,j\nj,dʒ\nk,k\nc,k\n", encoding="utf-8")
    return path


@pytest.mark.parametrize("name", ["bribri", "wixarika", "mboshi"])
def test_real_captions_come_back_as_typed(data, name):
    if name == "mboshi":
        with (data / "mboshi" / "utterances.tsv").open(encoding="utf-8") as file:
            texts = [row["mboshi"] for row in csv.DictReader(file, delimiter="\t")]
    else:
        lines = (data / "americas" / name / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
        texts = [json.loads(line)["target_caption"] for line in lines]
    captions = list(map(Caption, texts))
    found = transcription_of([corpus_of(captions)], None)
    entries = word_entries(list(map(found.tokens, captions)), min_count=2)
    assert any(entry.startswith(JOIN) for sentence in entries for entry in sentence)

    def plain(text):
        return re.sub(r"\s*\.\s*", ". ", unicodedata.normalize("NFC", text)).strip(". ")

    back = [narrator_of(found).read(pieces).text for pieces in through_vocabulary(entries)]
    assert list(map(plain, back)) == list(map(plain, texts))


@pytest.mark.parametrize("phones", ["kjéma jeékirá ikóó wó", "k j é m a | j e é k i r á | i k ó ó | w ó"])
def test_word_breaks_are_the_corpuss_own(phones):
    captions = [Caption(phones=phones)] * 5
    found = transcription_of([corpus_of(captions)], "phones")
    pieces = through_vocabulary(phone_entries(list(map(found.pieces, captions)), 100, 3, 2))[0]
    reading = narrator_of(found).read(pieces)
    assert (reading.text, reading.ipa) == (None, "kjéma jeékirá ikóó wó")
    assert reading.marked_phones == "k j é m a | j e é k i r á | i k ó ó | w ó"


def test_no_breaks_are_invented():
    found = transcription_of([corpus_of([Caption(phones="k j é m a j e")])], "phones")
    reading = narrator_of(found).read([["k", "j", "é"], ["m", "a", "j", "e"]])
    assert (reading.ipa, reading.marked_phones) == ("kjémaje", "k j é m a j e")


@pytest.mark.parametrize("kind", ["words", "phones"])
def test_an_inventory_gives_spelling_ipa_and_speech(tmp_path, monkeypatch, inventory, kind):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))
    captions = list(map(Caption, SPELLED))
    found = transcription_of([corpus_of(captions)], kind, inventory=inventory)
    write_language_files(tmp_path, kind, found.language, found.spelled(captions), found.writing)
    narrator = pickle.loads(pickle.dumps(narrator_of(found, tmp_path, make_voice(tmp_path, "de"))))
    reading = narrator.read(found.pieces(captions[0]))
    assert (reading.text, reading.ipa) == ("Nyama yacu kíma.", "ɲama jaku kíma")
    assert said(narrator.speak(found.pieces(captions[0]))) == "nˈama jˈaku kˈima."
    assert narrator.phones_of(SPELLED[0]) == found.phones(captions[0])


def test_corrected_phones_are_not_read_as_letters_again(inventory):
    corrected = Caption(phones="ɲ a m a | j a")
    found = transcription_of([corpus_of(map(Caption, SPELLED)), corpus_of([corrected])], "phones", None, inventory)
    assert found.pieces(corrected) == found.pieces(Caption("Nyama ya")) == [["ɲ", "a", "m", "a"], ["j", "a"]]


def test_a_spelling_that_was_mended_alone_is_reported(inventory, caplog):
    captions = [Caption("Nyama", "ɲ a m a"), Caption("Kima", "ɲ a m a")]
    transcription_of([corpus_of(captions)], "phones", inventory=inventory)
    assert "not the text, of 1 caption, such as 'Kima'" in caplog.text


def test_english_is_as_it_was():
    caption = Caption("The dog's (red) ball.")
    found = transcription_of([corpus_of([caption])], None)
    assert (found.writing, found.tokens(caption)) == (None, ["the", "dog", "'s", "red", "ball"])


@pytest.mark.parametrize("recipe", ["words", "phones"])
def test_a_trained_model_keeps_its_writing(shapes, tmp_path, inventory, recipe):
    pictures = sorted(shapes.parent.rglob("*.png"))[:12]
    table = tmp_path / "corpus.csv"
    rows = "".join(f"{picture},Nyama' yacu.\n" for picture in pictures)
    table.write_text("image,caption\n" + rows, encoding="utf-8")
    model = train_tiny(table, tmp_path / "model", recipe, epochs=25, inventory=inventory)
    description = load(model).describe(pictures[0])
    assert (description.text, description.ipa) == ("Nyama' yacu.", "ɲamaʔ jaku")
