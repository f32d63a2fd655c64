"""Round-robin selection."""

import numpy as np
import pytest

import termweight as tw
from termweight.fitting.pruning import round_robin_scores
from termweight.statistics.corpus import CorpusStatistics

TEXTS = ["aa bb cc dd"] * 6 + ["aa bb cc xx"] * 6 + ["rare xx", "ee ff", "ee ff gg"]
LABELS = ["big"] * 12 + ["tiny", "small", "small"]


def selected(select, count):
    vectorizer = tw.TermVectorizer(select=select, max_features=count).fit(TEXTS, LABELS)
    return vectorizer.get_feature_names_out().tolist()


def test_each_class_gets_a_turn_in_sorted_order():
    assert selected("gss_max", 3) == ["aa", "bb", "cc"]
    assert selected("gss_round_robin", 2) == ["aa", "ee"]
    assert selected("gss_round_robin", 4) == ["aa", "bb", "ee", "rare"]


@pytest.mark.parametrize("name", ["chi2", "or", "rf"])
@pytest.mark.parametrize("count", [1, 7, 60, 1000])
def test_against_a_plain_loop(name, count):
    random = np.random.RandomState(count)
    counts, labels = random.poisson(0.1, (40, 200)), random.choice(5, 40, p=[0.6, *[0.1] * 4])
    scores = [tw.scorer(name, pos_label=k)(counts, labels) for k in np.unique(labels)]
    unused, expected = np.flatnonzero(counts.any(axis=0)).tolist(), []
    while unused and len(expected) < count:
        expected.append(max(unused, key=scores[len(expected) % len(scores)].__getitem__))
        unused.remove(expected[-1])
    corpus = CorpusStatistics(tw.TermWeighter(name).fit(counts, labels).statistics_)
    found = round_robin_scores(tw.parse(f"{name}_round_robin"), corpus, count)
    assert np.argsort(-found)[: np.count_nonzero(found)].tolist() == expected


def test_it_survives_saving_and_batches(tmp_path):
    vectorizer = tw.TermVectorizer(select="bns_round_robin(clip=0.01)", max_features=3)
    tw.save(vectorizer.partial_fit(TEXTS[:13], LABELS[:13]), tmp_path / "model.tw")
    resumed = tw.load(tmp_path / "model.tw").partial_fit(TEXTS[13:], LABELS[13:])
    assert resumed.get_feature_names_out().tolist() == selected(vectorizer.select, 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scheme": "tf*chi2_round_robin"}, "gives no weights"),
        ({"select": "igm_round_robin"}, "no score per class"),
        ({"select": "chi2_round_robin*idf"}, "ranks terms alone"),
    ],
)
def test_misuse_is_explained(options, message):
    with pytest.raises(tw.SchemeError, match=message):
        tw.TermVectorizer(max_features=3, **options).fit(TEXTS, LABELS)
