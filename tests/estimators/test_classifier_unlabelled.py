"""Learning from unlabelled documents."""

import io

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

import termweight as tw
from termweight.models.classifier import unlabelled


def topics(n, seed, shares=(1 / 3,) * 3, own_words=6):
    """Each class has 150 words, so a few labelled texts hold only some of them."""
    draw = np.random.default_rng(seed)
    words = ["".join(each) for each in np.random.default_rng(0).choice([*"abcdefghij"], (550, 6))]
    labels = draw.choice(len(shares), n, p=shares)
    rows = [
        [*100 + 150 * y + draw.integers(150, size=own_words), *draw.integers(100, size=6)]
        for y in labels
    ]
    return [" ".join(words[i] for i in row) for row in rows], labels


FEW, POOL, TEST = topics(30, 1), topics(900, 2), topics(400, 3)


@pytest.fixture(scope="module")
def helped():
    return tw.TermClassifier().fit(*FEW, unlabelled=POOL[0])


def test_unlabelled_texts_teach_the_words_that_the_labelled_ones_lack(helped):
    assert helped.score(*TEST) > tw.TermClassifier().fit(*FEW).score(*TEST) + 0.05


def test_the_result_is_an_ordinary_model(helped):
    tw.save(helped, file := io.BytesIO())
    file.seek(0)
    assert (tw.load(file).predict_proba(TEST[0]) == helped.predict_proba(TEST[0])).all()
    explanation = helped.explain(TEST[0][0], label=1)
    total = explanation.intercept + sum(each.contribution for each in explanation.terms)
    assert total == pytest.approx(helped.decision_function(TEST[0][:1])[0, 1])


def test_max_bytes_holds_and_the_gain_stays():
    small = tw.TermClassifier(max_bytes=30_000).fit(*FEW, unlabelled=POOL[0])
    tw.save(small, file := io.BytesIO())
    assert file.tell() <= 30_000
    assert small.score(*TEST) > tw.TermClassifier().fit(*FEW).score(*TEST)


def test_no_held_out_label_reaches_its_own_score():
    texts = topics(120, 4)[0]
    scores = [
        tw.TermClassifier()
        .fit(texts, np.random.default_rng(seed).integers(3, size=120), unlabelled=texts * 2)
        .held_out_score_.value
        for seed in range(3)
    ]
    assert np.mean(scores) < 0.45


def test_the_classes_get_the_sizes_that_they_have_in_use():
    train, use = topics(300, 5, (0.5, 0.5), 1), topics(1500, 6, (0.9, 0.1), 1)
    alone, told = (tw.TermClassifier().fit(*train, unlabelled=each) for each in (None, use[0]))
    assert alone.predict_proba(use[0])[:, 0].mean() < 0.75
    assert told.predict_proba(use[0])[:, 0].mean() > 0.8


def test_a_difference_that_chance_explains_shifts_nothing():
    held_out = np.tile([[0.9, 0.1], [0.1, 0.9]], (10, 1))
    assert not unlabelled._log_ratios(held_out, np.ones(20), held_out[:-1]).any()


@pytest.mark.parametrize(
    ("pool", "message"),
    [
        (["мама мыла раму"] * 50, "unlike the labelled"),
        ([" ".join(FEW[0][0].split()[-2:])] * 50, "unlike the labelled"),
        ([], "has any text"),
        (["", " "], "has any"),
    ],
)
def test_useless_texts_are_left_out_with_a_warning(pool, message):
    with pytest.warns(UserWarning, match=message):
        model = tw.TermClassifier().fit(*FEW, unlabelled=pool)
    alone = tw.TermClassifier().fit(*FEW)
    assert (model.decision_function(TEST[0]) == alone.decision_function(TEST[0])).all()


def test_threads_and_generators_change_nothing(helped):
    other = tw.TermClassifier(n_jobs=1).fit(*FEW, unlabelled=iter(POOL[0]))
    assert (other.decision_function(TEST[0]) == helped.decision_function(TEST[0])).all()


@pytest.mark.parametrize("size", [1, 2, 7])
@pytest.mark.parametrize("n_labelled", [3, 30])
def test_tiny_sets_work(size, n_labelled):
    texts, labels = FEW[0][:n_labelled], np.arange(n_labelled) % 3
    model = tw.TermClassifier().fit(texts, labels, unlabelled=FEW[0][:size])
    assert np.allclose(model.predict_proba(TEST[0]).sum(axis=1), 1)


def test_records_weights_and_one_scheme_in_a_pipeline():
    def records(texts):
        return [{"body": text, "size": len(text) % 5 + 0.5} for text in texts]

    pipeline = make_pipeline(tw.TermClassifier("logtf*idf", class_weight="balanced"))
    given = {"unlabelled": records(POOL[0]), "sample_weight": [1, 2] * 15}
    pipeline.fit(records(FEW[0]), FEW[1], **{f"termclassifier__{k}": v for k, v in given.items()})
    assert pipeline.score(records(TEST[0]), TEST[1]) > 0.85


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="only where each document has one label"):
        tw.TermClassifier().fit(FEW[0], [{y} for y in FEW[1]], unlabelled=POOL[0])
    with pytest.raises((TypeError, ValueError), match="In the unlabelled documents"):
        tw.TermClassifier().fit(*FEW, unlabelled=["a text", 3])


def test_blank_texts_do_not_pass_a_threshold_that_should_stop_them():
    texts, labels = topics(600, 7)
    texts[::10] = [""] * 60
    model = tw.TermClassifier().fit(texts, labels)
    assert model.top_k([""], 1, model.threshold_for(precision=0.97)) == [[]]
