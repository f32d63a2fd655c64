"""What a report says is what ran: its scores, names, tests and numbers of terms."""

import numpy as np
import pytest
from corpora import labelled_texts
from matplotlib.text import Text
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import RepeatedKFold, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

import termweight as tw
from termweight.evaluation.classifiers import CosineNeighbours
from termweight.evaluation.significance import holm
from termweight.reports.evaluation import Evaluator

TEXTS, LABELS = map(np.array, labelled_texts(150))
# Most folds lack some of these classes.
RARE = np.array([f"rare {row % 40}" if row % 10 == 0 else y for row, y in enumerate(LABELS)])


def words_of(figure):
    return " ".join(each.get_text() for each in figure.findobj(Text))


def test_right_answers_score_100_on_a_file_that_lacks_some_labels():
    evaluator, decided = Evaluator(list("abcdef"), True, [], 0), np.eye(2, 6, dtype=bool)
    evaluator.add(["one", "two"], [{"a"}, {"b"}], decided, decided.astype(float))
    report = evaluator.report(0.95).to_dict()
    assert report["macro_f1"] == 1
    assert [each["label"] for each in report["classes"]] == ["a", "b"]


@pytest.mark.parametrize("cv", [10, RepeatedKFold(n_splits=5, n_repeats=2, random_state=0)])
def test_f1_is_pooled_and_tested_by_the_jackknife(cv):
    comparison = tw.compare(TEXTS, RARE, "tf", "centroid", cv, metric="macro_f1")
    own, base = comparison.result("tf"), comparison.result("tf*idf")

    def pooled(result, without=None):
        sides = result.true_labels, result.predictions
        kept = ([fold for k, fold in enumerate(side) if k != without] for side in sides)
        return f1_score(*map(np.concatenate, kept), average="macro")

    assert own.score == pytest.approx(pooled(own))
    assert own.score == pytest.approx(np.mean([each.f1 for each in own.by_class.values()]))
    assert own.difference == pytest.approx(pooled(own) - pooled(base))
    gains = [pooled(own, k) - pooled(base, k) for k in range(10)]
    train, test = map(len, comparison.splits[0])
    error = 9 * np.std(gains, ddof=1) * np.sqrt(1 / 10 + test / train)
    assert own.p_value == pytest.approx(2 * stats.t.sf(abs(own.difference) / error, 9))
    assert own.difference_interval == pytest.approx(
        stats.t.interval(0.95, 9, own.difference, error)
    )


def test_tuning_chooses_by_pooled_f1():
    ks = list(range(1, 20))
    comparison = tw.compare(
        TEXTS, RARE, [], "knn", 3, tune={"k": ks}, inner_cv=2, metric="macro_f1"
    )
    inner = StratifiedKFold(2, shuffle=True, random_state=0)
    for (train, _), chosen in zip(comparison.splits, comparison.best.tuned, strict=True):
        models = (make_pipeline(tw.TermVectorizer("tf*idf"), CosineNeighbours(k)) for k in ks)
        predictions = (cross_val_predict(m, TEXTS[train], RARE[train], cv=inner) for m in models)
        scores = [f1_score(RARE[train], each, average="macro") for each in predictions]
        assert chosen == {"k": ks[np.argmax(scores)]}


def test_tuned_rows_say_so_and_the_baseline_stays_as_it_is():
    tune = {"plus": [1, 5], "k": [1, 9]}
    comparison = tw.compare(TEXTS, LABELS, ["tf*idf", "binary*idf"], "knn", 2, tune=tune)
    assert [(each.scheme, list(each.tuned[0])) for each in comparison.in_given_order()] == [
        ("tf*idf", ["k"]),
        ("tf*idf [tuned plus]", ["plus", "k"]),
        ("binary*idf [tuned plus]", ["plus", "k"]),
    ]
    assert comparison.result("tf*idf").is_baseline
    assert comparison.result("IDF*binary", "knn").classifier == "knn [tuned k]"
    assert ("knn", None) in tw.Ranking({"a": comparison}).friedman


def test_tests_are_corrected_within_a_setting_and_counted():
    comparison = tw.compare(
        TEXTS, LABELS, ["tf", "binary"], ["centroid", "knn"], 3, n_features=[10, 40]
    )
    for setting in {each.setting for each in comparison.results}:
        family = [comparison.result(scheme, *setting) for scheme in ("tf", "binary")]
        assert [each.p_holm for each in family] == holm([each.p_value for each in family])
    ranking = tw.Ranking({"a": comparison, "b": comparison})
    plots = comparison.plot(kind="differences"), ranking.plot()
    for text in (comparison, comparison.table(), ranking, ranking.table(), *map(words_of, plots)):
        assert "Holm's correction for 2 tests per" in str(text)


def test_the_note_on_copies_counts_those_found():
    texts = [f"text{n} word{n}" for n in range(20)] + ["text0 word0", "Text1, word1!"]
    report = str(tw.compare(texts, [0, 1] * 11, [], "centroid"))
    assert "Copies found: 2 of 22 documents" in report
    assert "can be missed" in report


def test_limits_above_the_number_of_terms_are_one_point():
    options = {"n_features": [10, 5000, 20000], "competitors": {"sk": TfidfVectorizer()}}
    comparison = tw.compare(
        TEXTS[::2], LABELS[::2], [], "centroid", test=(TEXTS, LABELS), **options
    )
    n_terms = len(set(" ".join(TEXTS[::2]).split()))
    assert [each.n_terms for each in comparison.results] == [10] * 2 + [n_terms] * 4
    assert comparison.table().to_dict()["header"] == ["scheme", "10", str(n_terms)]
    lines = comparison.plot().axes[0].lines
    assert [list(each.get_xdata()) for each in lines] == [[10, n_terms]] * 2
    for text in (comparison, tw.Ranking({"a": comparison}).table()):
        assert f"{n_terms} of 5000" in str(text)


def test_logistic_regression_takes_c_as_the_inverse_of_alpha():
    names = ["logistic", "logistic(C=49)"]
    comparison = tw.compare(TEXTS, LABELS, [], names, 2)
    by_alpha = tw.compare(TEXTS, LABELS, [], f"logistic(alpha={1 / 49})", 2).best
    assert comparison.result("tf*idf", names[1]).fold_scores == by_alpha.fold_scores
    assert comparison.table("C").to_dict()["header"] == ["scheme", "1", "49"]
    tune = {"C": [0.1, 10], "alpha": [0.1, 2]}
    tuned = tw.compare(TEXTS, LABELS, [], ["svm", "logistic", "naive_bayes"], 2, tune=tune)
    assert [list(each.tuned[0]) for each in tuned.results] == [["C"], ["C"], ["alpha"]]
    assert not any(each.warnings for each in (*comparison.results, *tuned.results))
