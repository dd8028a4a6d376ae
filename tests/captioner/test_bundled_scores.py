"""The bundled models' scores on a few dozen dev photos. Change a figure only along with a model."""

import pytest

import seesay
from seesay.corpus.read import read_corpus
from seesay.language.pronounce import pronounce_all
from seesay.vision.cache import cached_features

EACH = 24  # pictures from each corpus
POINTS = 4  # int8 rounds differently on other processors, which changes a few captions


@pytest.fixture(scope="module")
def pictures(data):
    corpora = map(read_corpus, (data / "flickr8k", data / "coco" / "captions.tsv"))
    return [picture for corpus in corpora for picture in corpus.split("dev")[:EACH]]


@pytest.mark.parametrize(
    ("model", "unit", "bleu4", "cider"), [("en", "words", 34.2, 125.5), ("en-phones", "phones", 67.3, 139.8)]
)
def test_a_bundled_model_keeps_its_scores(pictures, model, unit, bleu4, cider):
    captioner = seesay.load(model)
    features = cached_features([picture.path for picture in pictures], captioner.folder.info.encoder)
    descriptions = captioner.describe_features(features.take(range(len(pictures))))
    said, references = {}, {}
    for picture, description in zip(pictures, descriptions, strict=True):
        texts = [caption.text for caption in picture.captions]
        said[picture.id] = " ".join(description.tokens)
        references[picture.id] = texts if unit == "words" else list(map(" ".join, pronounce_all(texts, "en")))
    scores = seesay.score(said, references, unit=unit, metrics="bleu4,cider").scores
    assert [scores["bleu4"], scores["cider"]] == pytest.approx([bleu4, cider], abs=POINTS)
