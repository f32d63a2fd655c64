import numpy as np
import pytest
from corpora import labelled_texts
from scipy import stats

import termweight as tw

SCHEMES = ["tf", "sqrt_tf*igm", "tf*or"]


@pytest.fixture(scope="module")
def ranking():
    corpora = {f"corpus {seed}": labelled_texts(seed=seed) for seed in range(3)}
    classifiers = ["centroid", "naive_bayes"]
    return tw.Ranking({k: tw.compare(*v, SCHEMES, classifiers, 3) for k, v in corpora.items()})


def test_schemes_are_ranked_within_each_classifier(ranking):
    standings = [each for each in ranking.standings if each.classifier == "centroid"]
    scores = [
        [each.result(standing.scheme, "centroid").accuracy for each in ranking.comparisons.values()]
        for standing in standings
    ]
    scores = np.round(scores, 9)
    expected = stats.rankdata(-scores, axis=0).mean(axis=1)
    assert [each.mean_rank for each in standings] == pytest.approx(sorted(expected))
    assert ranking.friedman["centroid", None] == pytest.approx(stats.friedmanchisquare(*scores))


def test_a_scheme_that_failed_is_left_out_of_the_ranks(ranking):
    *ranked, failed = (each for each in ranking.standings if each.classifier == "naive_bayes")
    assert (failed.scheme, failed.mean_rank) == ("tf*or", None)
    assert sum(each.mean_rank for each in ranked) == pytest.approx(1 + 2 + 3)
    assert "tf*or with naive_bayes on corpus 2" in str(ranking)


def test_wins_and_losses_count_significant_differences():
    texts, labels = ["x x x x y", "x y y y y"] * 20, ["a", "b"] * 20
    comparison = tw.compare(texts, labels, ["tf", "binary"], test=(texts, labels))
    for baseline, scheme, counts in [("binary", "tf", (2, 0)), ("tf", "binary", (0, 2))]:
        ranking = tw.Ranking(dict.fromkeys("AB", comparison.against(baseline)))
        assert [(e.wins, e.losses) for e in ranking.standings if e.scheme == scheme] == [counts]


def test_the_heat_map_shows_differences_in_points(ranking):
    panel = ranking.plot().axes[0]
    row = [label.get_text() for label in panel.get_yticklabels()].index("tf")
    expected = 100 * ranking.comparisons["corpus 1"].result("tf", "centroid").difference
    assert panel.images[0].get_array()[row, 1] == pytest.approx(expected)


def test_unlike_comparisons_are_refused(ranking):
    first = ranking.comparisons["corpus 0"]
    with pytest.raises(ValueError, match="'one' and 'other' differ"):
        tw.Ranking({"one": first, "other": first.against("tf")})
    with pytest.raises(TypeError, match="dict"):
        tw.Ranking([first])
    with pytest.raises(ValueError, match="at least one"):
        tw.Ranking({})


@pytest.mark.parametrize("post_hoc", ["nemenyi", "wilcoxon"])
def test_the_diagram_joins_what_the_post_hoc_test_cannot_tell_apart(post_hoc):
    texts, labels = ["x x x x y", "x y y y y"] * 20, ["a", "b"] * 20
    comparison = tw.compare(
        texts, labels, ["tf", "sqrt_tf"], test=(texts, labels), baseline="binary"
    )
    ranking = tw.Ranking(dict.fromkeys("ABCDEFGH", comparison), post_hoc)
    best = ranking.standings[0]
    assert best.p_values["binary"] < 0.05 < max(best.p_values.values())
    assert "differs from binary." in str(ranking)
    assert ranking.critical_difference["svm", None] == pytest.approx(
        2.343 * (12 / 48) ** 0.5, abs=1e-3
    )
    (axes,) = ranking.plot(kind="critical_difference").axes
    (bar,) = (line for line in axes.lines if line.get_linewidth() > 2)
    assert bar.get_xdata() == pytest.approx([1.5, 1.5], abs=0.05)
    assert "binary (3.00)" in [text.get_text() for text in axes.texts]
