import numpy as np
import pandas as pd
import pytest

import termweight as tw

PER_CLASS = [name for name, factor in tw.factors().items() if getattr(factor, "per_class", False)]
TEXTS = ["cats purr", "cats nap", "dogs bark", "dogs nap", ""]


def names(pairs):
    return [term for term, _ in pairs]


@pytest.fixture(scope="module")
def corpus():
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{k % 300}" for k in random.zipf(1.3, size)) for size in range(60)]
    counter = tw.TermVectorizer("tf|none")
    counts = counter.fit_transform(texts).toarray()
    return texts, random.integers(-1, 5, len(texts)), counts, counter.get_feature_names_out()


def assert_best(found, scores, used, terms, n):
    cells = zip(terms, scores, used, strict=True)
    expected = {term: score for term, score, count in cells if count and score > 0}
    assert [score for _, score in found] == pytest.approx(sorted(expected.values())[::-1][:n])
    assert dict(found) == pytest.approx({term: expected[term] for term in names(found)})
    assert found == sorted(found, key=lambda pair: (-pair[1], pair[0]))


@pytest.mark.parametrize("factor", [*PER_CLASS, "idf", "igm", "rf_max", "idf*rf^2*gss"])
def test_factors_agree_with_scoring_each_group_alone(corpus, factor):
    texts, groups, counts, terms = corpus
    found = tw.keywords(texts, groups, 25, factor=factor)
    assert list(found) == [-1, 0, 1, 2, 3, 4]
    for group, best in found.items():
        own = group if tw.parse(factor).stays_per_class else None
        scores = tw.scorer(factor, pos_label=own)(counts, groups)
        assert_best(best, scores, counts[groups == group].sum(axis=0), terms, 25)


def test_a_plugin_may_compare_the_classes(monkeypatch):
    class Share(tw.PerClassFactor):
        def score(self, t):
            return t.a / t.a.sum(axis=0)

    monkeypatch.setattr("termweight.schemes.registry._default", None)
    tw.register("share", Share)
    found = tw.keywords(TEXTS, list("ccddd"), factor="share")
    assert found["c"] == [("cats", 1), ("purr", 1), ("nap", 0.5)]


@pytest.mark.parametrize("scheme", ["sublinear_tf*smooth_idf", "tf*igm", "logtf*rf|none"])
def test_a_scheme_gives_mean_weights(corpus, scheme):
    texts, groups, counts, terms = corpus
    for group, best in tw.keywords(texts, groups, scheme=scheme).items():
        own = group if tw.parse(scheme).stays_per_class else None
        weights = tw.TermVectorizer(scheme, pos_label=own).fit_transform(texts, groups).toarray()
        rows = groups == group
        assert_best(best, weights[rows].mean(axis=0), counts[rows].sum(axis=0), terms, 10)


@pytest.mark.parametrize("n", [1, 7, 10**30])
def test_each_document_gets_its_highest_weights(corpus, n):
    texts, _, counts, terms = corpus
    weights = tw.TermVectorizer().fit_transform(texts).toarray()
    for best, row, used in zip(tw.keywords(texts, n=n), weights, counts, strict=True):
        assert_best(best, row, used, terms, n)


def test_several_labels_one_group_and_other_containers():
    found = tw.keywords(TEXTS, [{"all", "cat"}] * 2 + [{"all", "dog"}] * 2 + [{"all"}], 1)
    assert list(map(names, found.values())) == [[], ["cats"], ["dogs"]]
    assert set(names(tw.keywords(TEXTS, [7] * 5, 3)[7])) == {"cats", "dogs", "nap"}
    groups = [0, 0, 1, 1, -1]
    expected = tw.keywords(TEXTS, groups)
    assert expected[-1] == []
    assert tw.keywords(iter(TEXTS), iter(groups)) == expected
    assert tw.keywords(pd.Series(TEXTS), pd.Series(groups, dtype="category")) == expected


def test_function_words_and_apostrophes():
    text = ["The dog's bone isn't here, and the cats're out. وفي البيت ومن خلالها"]
    assert set(names(tw.keywords(text)[0])) == {"dog", "bone", "cats", "البيت"}
    kept = set(names(tw.keywords(text, n=99, stop_words=None)[0]))
    assert {"the", "وفي"} <= kept
    assert not {"s", "t"} & kept


@pytest.mark.parametrize("tokenizer", ["unicode", "sklearn"])
def test_phrases_are_unbroken(tokenizer):
    texts = ["", "Red fox. Blue jay of green hills، grey\nowl", "the", "tall tree"]
    found = tw.keywords(texts, ngram_range=(2, 3), tokenizer=tokenizer)
    assert list(map(names, found)) == [
        [],
        ["blue jay", "green hills", "red fox"],
        [],
        ["tall tree"],
    ]


def test_a_phrase_and_its_parts_are_never_both_listed():
    text = "Los Angeles Times. " * 4 + "Space. " * 2 + "Space bar. Moon."
    [found] = tw.keywords([text], n=3, scheme="tf|none", ngram_range=(1, 3))
    assert found == [("los angeles times", 4), ("space", 3), ("bar", 1)]


def test_a_stem_is_spelled_as_its_group_spells_it():
    texts = ["Batteries, battery, batteries. Running shoes", "battery. run shoe. rare"]
    options = {"language": "english", "stem": True, "ngram_range": (1, 2), "min_df": 2}
    found = tw.keywords(texts, ["a", "b"], scheme="tf|none", **options)
    assert found["a"] == [("batteries", 3), ("running shoes", 1)]
    assert found["b"] == [("run shoe", 1), ("battery", 1)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"groups": [0, 0, None, 1, 1]}, "row 2 is missing"),
        ({"groups": [0, 1]}, "5 documents but 2 labels"),
        ({"groups": [0] * 5, "factor": "rf"}, "at least 2 classes"),
        ({"factor": "rf"}, "compares groups"),
        ({"factor": "idf", "scheme": "tf"}, "not both"),
        ({"groups": [0, 0, 1, 1, 1], "factor": "chi2_round_robin"}, "gives no weights"),
        ({"n": 0}, "n must"),
        ({"pos_label": 1}, "no pos_label"),
        ({"documents": ["", "the"], "ngram_range": (1, 2)}, "No term"),
        ({"documents": []}, "no documents"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        tw.keywords(**{"documents": TEXTS} | arguments)
