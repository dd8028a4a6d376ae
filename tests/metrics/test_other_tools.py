"""Seeded random corpora, scored by seesay and by the tools that it replaces."""

import random
import shutil

import jiwer
import numpy as np
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge

from seesay import score
from seesay.metrics.bleu import best_by_bleu, corpus_bleu
from seesay.metrics.chrf import chrf
from seesay.metrics.cider import best_by_cider, cider

SEEDED = settings(derandomize=True, max_examples=60, deadline=None)
sentence = st.lists(st.sampled_from("abcd"), min_size=1, max_size=14).map(" ".join)
corpora = st.lists(st.tuples(sentence, st.lists(sentence, min_size=1, max_size=4)), min_size=1, max_size=6)


def column(result, name):
    return [row[name] / 100 for row in result.per_caption.values()]


def as_coco(hypotheses, references):
    return dict(enumerate(references)), {n: [text] for n, text in enumerate(hypotheses)}


@SEEDED
@given(corpora)
def test_pycocoevalcap(items):
    hypotheses, references = zip(*items, ("a b", ["e e"]), strict=True)
    ours, coco = score(hypotheses, references, metrics="bleu,rouge,cider"), as_coco(hypotheses, references)
    theirs = dict(zip(ours.scores, zip(*Bleu(4).compute_score(*coco, verbose=0), strict=True), strict=False))
    theirs |= {"rouge_l": Rouge().compute_score(*coco), "cider": Cider().compute_score(*coco)}
    for name, (corpus, each) in theirs.items():
        assert [ours[name] / 100, *column(ours, name)] == pytest.approx([corpus, *each], rel=1e-9, abs=0)


@SEEDED
@given(corpora, st.integers(1, 8))
def test_sacrebleu(items, order):
    hypotheses, references = zip(*items, ("a b c d a b c d", ["a b c d a b c d"]), strict=True)
    parallel = [[group[n] if n < len(group) else None for group in references] for n in range(4)]
    bleu = sacrebleu.BLEU(tokenize="none", smooth_method="none", max_ngram_order=order)
    ours = score(hypotheses, references, metrics=f"bleu{order}")[f"bleu{order}"]
    assert ours == pytest.approx(bleu.corpus_score(hypotheses, parallel).score, rel=1e-6)


typed = st.text("aabBé犬.'(  ", max_size=24)
typed_reference = typed.map(lambda text: text + "a")


@SEEDED
@given(st.lists(st.tuples(typed, st.lists(typed_reference, min_size=1, max_size=3)), min_size=1, max_size=6))
def test_chrf_is_sacrebleu_s(items):
    hypotheses, references = zip(*items, strict=True)
    parallel = [[group[n] if n < len(group) else None for group in references] for n in range(3)]
    theirs = sacrebleu.CHRF(word_order=2)
    each = [theirs.sentence_score(*item).score / 100 for item in items]
    ours = score(hypotheses, references, metrics="chrF++")
    assert ours["chrf"] == pytest.approx(theirs.corpus_score(hypotheses, parallel).score)
    assert column(ours, "chrf") == pytest.approx(each)
    assert chrf(hypotheses, references) == pytest.approx(each)

    pairs = [(hypothesis, reference) for hypothesis, group in items for reference in group]
    singly = score(hypotheses, references, metrics="chrf", one_at_a_time=True)["chrf"]
    assert singly == pytest.approx(theirs.corpus_score([h for h, _ in pairs], [[r for _, r in pairs]]).score)


@SEEDED
@given(corpora)
def test_jiwer_and_one_reference_at_a_time(items):
    pairs = [(hypothesis, reference) for hypothesis, group in items for reference in group]
    hypotheses, references = map(list, zip(*pairs, strict=True))
    ours = score(*zip(*items, strict=True), metrics="wer,bleu2", one_at_a_time=True)
    assert ours["wer"] == pytest.approx(100 * jiwer.wer(references, hypotheses))
    assert ours["bleu2"] == pytest.approx(score(hypotheses, references, metrics="bleu2")["bleu2"])
    assert ours.count == len(items)


def test_a_vocabulary_too_large_for_one_integer_an_ngram():
    rng = random.Random(0)
    references = [[str(rng.randrange(10**6)) for _ in range(30)] for _ in range(2500)]
    hypotheses = [[token if rng.random() < 0.9 else "x" for token in tokens] for tokens in references]
    texts = [" ".join(tokens) for tokens in hypotheses], [[" ".join(tokens) for tokens in references]]
    theirs = sacrebleu.BLEU(tokenize="none", smooth_method="none", max_ngram_order=8).corpus_score(*texts).score
    assert 100 * corpus_bleu(hypotheses, [[tokens] for tokens in references], 8) == pytest.approx(theirs)


@pytest.mark.skipif(not shutil.which("java"), reason="METEOR's own program needs Java")
def test_the_meteor_jar():
    rng = random.Random(0)
    words = "a the dog dogs Dog's runs running ran is kids children two 2 of in front big large t-shirt a-b-c-d "
    words += "U.S. Mr. No. 3,000 grass. field, isn't (red) “blue” ... -- 1990's dogs' été man men lot lots"

    def text():
        return " ".join(rng.choices(words.split(), k=rng.choice([1, 3, 8, 8, 12, 12, 70])))

    hypotheses, references = [text() for _ in range(120)], [[text(), text()] for _ in range(120)]
    references[0][1] = hypotheses[0]
    corpus, each = Meteor().compute_score(*as_coco(hypotheses, references))
    ours = score(hypotheses, references, metrics="meteor", tokenize=False, language="en")
    assert [ours["meteor"] / 100, *column(ours, "meteor")] == pytest.approx([corpus, *each], abs=1e-9)


@SEEDED
@given(st.lists(st.lists(sentence.map(str.split), min_size=1, max_size=3), min_size=2, max_size=6))
def test_the_quick_choice_of_a_fixed_caption_is_the_best_one(groups):
    flat = [tokens for group in groups for tokens in group]
    scores = cider(flat, [flat[:n] + flat[n + 1 :] for n in range(len(flat))], groups)
    assert scores[best_by_cider(groups)] == pytest.approx(np.max(scores))
    bleu = [corpus_bleu([tokens] * len(groups), groups) for tokens in flat]
    assert bleu[best_by_bleu(groups)] == pytest.approx(max(bleu))
