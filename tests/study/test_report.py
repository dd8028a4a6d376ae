import csv
import html
import json

import krippendorff
import numpy as np
import pytest
from scipy import stats
from support.study import make_study, rate_list, scene, write_inputs

from seesay.errors import MissingExtraError
from seesay.files.tables import write_table
from seesay.scoring import score
from seesay.study.analysis import alpha, alpha_interval
from seesay.study.database import Study
from seesay.study.metric_scores import Scoring
from seesay.study.records import Assignment
from seesay.study.report import analyse

QUICK = Scoring(metrics="bleu2,rouge_l,cider,wer")


def fill(study):
    rate_list(study, "<b>careless</b>", careless=True)
    rate_list(study, "slow", stop_after=3)
    for n in range(7):
        while rate_list(study, f"simulated {n}"):
            pass


def matrix(study, question, system=None):
    """[raters, pairs], with NaN for no rating, and the pairs."""
    items = [item for item in study.items.values() if item.role == "pair" and system in (None, item.system)]
    works = study.assignments(status="accepted")
    return np.array([[w.ratings.get((item.key, question), np.nan) for item in items] for w in works]), items


def row_of(rows, **wanted):
    (row,) = (row for row in rows if wanted.items() <= row.items())
    return row


@pytest.fixture(scope="module")
def rated(tmp_path_factory):
    with make_study(tmp_path_factory.mktemp("rated"), 30, list_size=10) as study:
        fill(study)
        yield study, analyse(study, QUICK).tables


@pytest.mark.parametrize(("question", "points"), [("overall", 7), ("objects", 4)])
def test_means_histograms_and_alpha_agree_with_other_packages(rated, question, points):
    study, tables = rated
    ratings, _ = matrix(study, question)
    means, row = np.nanmean(ratings, axis=0), row_of(tables["means"], question=question)
    assert (row["mean"], row["sd"]) == pytest.approx((stats.tmean(means), stats.tstd(means)))
    assert (row["low"], row["high"]) == pytest.approx(tuple(stats.ttest_1samp(means, 0).confidence_interval()))
    assert row["sd_of_single_ratings"] == pytest.approx(np.nanstd(ratings, ddof=1))
    bins, edges = [r for r in tables["histograms"] if r["question"] == question], np.arange(points + 1) + 0.5
    assert [r["captions"] for r in bins] == list(np.histogram(means, edges)[0])
    assert [r["ratings"] for r in bins] == list(np.histogram(ratings[~np.isnan(ratings)], edges)[0])
    for level in ("ordinal", "interval"):
        row = row_of(tables["agreement"], question=question, level=level)
        assert row["alpha"] == pytest.approx(krippendorff.alpha(ratings, level_of_measurement=level))
        assert row["low"] < row["alpha"] < row["high"]


def test_correlations_agree_with_scipy(rated):
    study, tables = rated
    (overall, items), (objects, _) = matrix(study, "overall"), matrix(study, "objects")
    references = study.references()
    scores = score({i.picture: i.text for i in items}, references, metrics=QUICK.metrics)
    cases = [(row_of(tables["questions"], **{"question": "overall", "with": "objects"}), np.nanmean(overall, 0))]
    for metric in scores.scores:
        row = row_of(tables["metrics"], metric=metric, question="objects")
        assert row["score"] == pytest.approx(scores[metric])
        cases.append((row, [scores.per_caption[item.picture][metric] for item in items]))
    for row, x in cases:
        pearson, spearman = (test(x, np.nanmean(objects, 0)) for test in (stats.pearsonr, stats.spearmanr))
        found = [row[name] for name in ("pearson", "p", "spearman", "spearman_p")]
        assert found == pytest.approx([*pearson, *spearman], rel=1e-6, abs=0)
        low, high = pearson.confidence_interval()
        assert low - 0.2 < row["low"] <= low + 1e-9 and high - 1e-9 <= row["high"] < high + 0.2


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("level", ["ordinal", "interval"])
def test_alpha_with_gaps_lone_ratings_and_unused_points(seed, level):
    chance = np.random.default_rng(seed)
    ratings = np.where(chance.random((4, 25)) < 0.4, np.nan, chance.choice([1, 2, 5, 7], (4, 25)))
    counts = (ratings[:, :, None] == np.arange(1, 8)).sum(axis=0)
    assert alpha(counts, level) == pytest.approx(krippendorff.alpha(ratings, level_of_measurement=level))


def test_alpha_is_undefined_when_no_two_ratings_differ():
    counts = np.array([[0, 3], [0, 2]])
    assert np.isnan([alpha(counts, "ordinal"), *alpha_interval(counts, "ordinal")]).all()


def test_the_command_writes_a_page_and_tables_and_compares_systems(cli, tmp_path):
    with make_study(tmp_path, 12, ("_a<i>", "$b$"), list_size=8) as study:
        fill(study)
        outcome = cli("study", "report", study.path, "--out", tmp_path / "r", "--metrics", "bleu1", "--json")
        means = []
        for system in ("$b$", "_a<i>"):
            ratings, items = matrix(study, "overall", system)
            means.append(np.nanmean(ratings, 0)[np.argsort([item.picture for item in items])])
    row, test = json.loads(outcome.out)["comparisons"][0], stats.ttest_rel(*means)
    assert (row["p"], row["low"], row["high"]) == pytest.approx((test.pvalue, *test.confidence_interval()))
    page = (tmp_path / "r" / "report.html").read_text("utf-8")
    assert "&lt;b&gt;careless" in page and "gave the very good control 1 of 7" in page and "<i>" not in page
    assert page.count("data:image/svg+xml") == 3 and "BLEU-1" in page and "://" not in page
    assert "_a&lt;i&gt;" in (tmp_path / "r" / "histogram-overall.svg").read_text()
    with (tmp_path / "r" / "captions.csv").open() as stream:
        assert len([row for row in csv.DictReader(stream) if row["overall"] and row["bleu1_words"]]) == 24


def test_the_report_leads_with_the_best_system_and_metric_and_keeps_the_warnings(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("seesay.scoring.registry.find_english_tables", lambda folder: None)
    write_inputs(tmp_path, 8)
    rows = [(f"p{n}", "a {} {} on a {} background".format(*scene(n)), "right") for n in range(8)]
    rows += [(f"p{n}", f"a {scene(n)[0]} thing" if n % 2 else "a thing", "poor") for n in range(8)]
    write_table(tmp_path / "c.csv", ["image", "caption", "system"], [*rows, ("lost", "a dog", "poor")])
    places = ["--images", tmp_path / "pictures", "--references", tmp_path / "references.tsv"]
    cli("study", "create", tmp_path / "c.csv", *places, "--out", tmp_path / "s")
    with Study(tmp_path / "s") as study:
        fill(study)
        alone = score({f"{key}.png": text for key, text, _ in rows[8:]}, study.references(), metrics="wer")
    outcome = cli("study", "report", tmp_path / "s", "--out", tmp_path, "--metrics", "bleu8,meteor,wer")
    first, second, *_ = outcome.out.splitlines()
    assert first.startswith("People rated “right” best.") and "unlikely to be chance" in first
    assert second.startswith(("METEOR in words agrees best", "WER in words agrees best"))
    with (tmp_path / "systems.csv").open() as stream:
        assert float(row_of(csv.DictReader(stream), system="poor", metric="wer")["score"]) == pytest.approx(
            alone["wer"]
        )
    page = html.unescape((tmp_path / "report.html").read_text("utf-8"))
    assert page.index("“right” best") < page.index("<table") and "lost (c.csv" in page
    said = [line.removeprefix("warning: ") for line in outcome.err.splitlines() if "METEOR" in line]
    assert said and all(line in page for line in said)


def test_a_report_needs_neither_many_ratings_nor_varied_ones(study, cli, tmp_path):
    assert "no statistics" in cli("study", "report", study.path, "--out", tmp_path / "r.html").err
    assert (tmp_path / "r.html").read_text("utf-8").count("data:image/jpeg") == 4  # the controls, to be checked
    for pictures in (1, 8):
        rows = [(f"p{n}", 4, 2) for n in range(pictures)]
        write_table(tmp_path / "anna.csv", ["id", "overall", "objects"], rows)
        cli("study", "import", study.path, tmp_path / "anna.csv")
        outcome = cli("study", "report", study.path, "--out", tmp_path / "r.html", "--metrics", "bleu1", "--json")
        report = json.loads(outcome.out)
        assert "NaN" not in outcome.out and report["means"][0]["captions"] == pictures
        assert [row["pearson"] for row in report["metrics"]] == [None] * 3
    assert (tmp_path / "r-means.csv").is_file()


def test_the_metrics_run_in_phones_and_against_the_picture_s_other_captions(rated, tmp_path):
    study, _ = rated
    rows = [(i.picture, text) for i in study.items.values() if i.role == "pair" for text in (i.text, "a red dog")]
    write_table(tmp_path / "r.csv", ["image", "caption"], rows)
    tables = analyse(study, Scoring(tmp_path / "r.csv", "phones", "per")).tables
    assert tables["metrics"][0]["unit"] == "phones" and tables["metrics"][0]["score"] > 100


def test_captions_with_phones_are_scored_both_ways_or_in_words_alone_without_the_extra(cli, tmp_path, monkeypatch):
    write_inputs(tmp_path, 2)
    rows = [("p0", "a red ball", "AH R EH D B AO L"), ("p1", "a dog", "AH D AO G")]
    write_table(tmp_path / "c.csv", ["image", "caption", "phones"], rows)
    write_table(tmp_path / "anna.csv", ["image", "overall"], [("p0", 5), ("p1", 2)])
    places = ["--images", tmp_path / "pictures", "--references", tmp_path / "references.tsv"]
    cli("study", "create", tmp_path / "c.csv", *places, "--out", tmp_path / "s")
    cli("study", "import", tmp_path / "s", tmp_path / "anna.csv")

    def units():
        return {row["unit"] for row in json.loads(cli("study", "report", tmp_path / "s", "--json").out)["metrics"]}

    def without_phones(hypotheses, references, unit, *arguments, **options):
        if unit == "phones":
            raise MissingExtraError("Pronouncing", "phones")
        return score(hypotheses, references, unit, "bleu1")

    assert units() == {"words", "phones"}
    monkeypatch.setattr("seesay.study.metric_scores.score", without_phones)
    assert units() == {"words"}


def test_systems_whose_means_are_equal_are_rated_alike(tmp_path):
    sums = {"a": [4, 5, 16], "b": [3, 5, 17]}  # of three ratings; as floats, the means of their thirds differ
    with make_study(tmp_path, 3, tuple(sums), list_size=6, controls=0) as study, study.transaction():
        items = study.items.values()
        for rater in range(3):
            ratings = {(i.key, "overall"): (sums[i.system][int(i.picture[1])] + rater) // 3 for i in items}
            study.save(Assignment(f"a{rater}", f"r{rater}", 1, "accepted", ratings=ratings))
        results = analyse(study, QUICK)
    one, other, _ = (row["mean"] for row in results.tables["means"])
    assert one != other and "alike. Both have 2.78" in str(results) and results.page({}, {}).count("<b>2.78</b>") == 2
