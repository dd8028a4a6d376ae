"""The bundled models' scores on some dev photos. Change a figure only along with a model."""

import pytest

import seesay
from seesay.corpus.read import read_corpus
from seesay.language.pronounce import pronounce_all
from seesay.models.folder import ModelFolder, open_model
from seesay.vision.cache import cached_features


def dev_pictures(data, each):
    corpora = map(read_corpus, (data / "flickr8k", data / "coco" / "captions.tsv"))
    return [picture for corpus in corpora for picture in corpus.split("dev")[:each]]


def bleu4_and_cider(captioner, pictures, unit):
    features = cached_features([picture.path for picture in pictures], captioner.folder.info.encoder)
    descriptions = captioner.describe_features(features.take(range(len(pictures))))
    said, references = {}, {}
    for picture, description in zip(pictures, descriptions, strict=True):
        texts = [caption.text for caption in picture.captions]
        said[picture.id] = " ".join(description.tokens)
        references[picture.id] = texts if unit == "words" else list(map(" ".join, pronounce_all(texts, "en")))
    scores = seesay.score(said, references, unit=unit, metrics="bleu4,cider").scores
    return [scores["bleu4"], scores["cider"]]


@pytest.mark.parametrize(
    ("name", "unit", "expected"), [("en", "words", [35.1, 125.2]), ("en-phones", "phones", [66.5, 132.6])]
)
def test_a_bundled_model_keeps_its_scores_on_the_whole_encoder(data, name, unit, expected):
    model = open_model(name)
    info = model.info.model_copy(update={"encoder": model.info.encoder.whole()})
    found = bleu4_and_cider(seesay.load(ModelFolder(model.path, info)), dev_pictures(data, 24), unit)
    # int8 rounds differently on other processors, which changes a few captions.
    assert found == pytest.approx(expected, abs=7)


@pytest.mark.parametrize(
    ("name", "unit", "expected"), [("en", "words", [32.2, 108.8]), ("en-phones", "phones", [64.1, 115.4])]
)
def test_a_bundled_model_keeps_its_scores_with_merged_tokens(data, name, unit, expected):
    # Rounding also decides which tokens merge, so this takes more pictures and a wider margin.
    found = bleu4_and_cider(seesay.load(name), dev_pictures(data, 100), unit)
    assert found == pytest.approx(expected, abs=8)
