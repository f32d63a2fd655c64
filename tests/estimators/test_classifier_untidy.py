"""On untidy training sets, "auto" keeps up with plain TF-IDF, and its confidence is honest."""

from collections import Counter
from itertools import chain

import numpy as np
import pytest
from corpora import labelled_texts
from sklearn.metrics import f1_score, log_loss
from untidy import (
    FEW_EXAMPLES,
    VARIANTS,
    Sample,
    objects,
    plain_pipeline,
    variant,
    with_class_sizes,
)

import termweight as tw

pytestmark = pytest.mark.filterwarnings("ignore:The number of unique classes")


def split_of(records):
    """A corpus without a split of its own is shuffled, and cut at 70%."""
    draw = np.random.default_rng(0)
    trains = [
        each.get("split", "train" if draw.random() < 0.7 else "") == "train" for each in records
    ]
    return [
        [each[key] for each, is_train in zip(records, trains, strict=True) if is_train == wanted]
        for key in ("text", "label")
        for wanted in (True, False)
    ]


def macro_f1(model, train, test):
    return f1_score(test[1], model.fit(*train).predict(test[0]), average="macro")


def names(size, n_words=1, seed=0):
    letters = np.random.default_rng(seed).integers(97, 123, (size, n_words, 7), np.uint8)
    return [" ".join(word.tobytes().decode() for word in name) for name in letters]


def skewed_labels(size):
    shares = 1 / np.arange(1, 11) ** 2
    return np.random.default_rng(1).choice(10, size, p=shares / shares.sum()).tolist()


def weak_texts(size, seed):
    """Three classes that a dozen words tell apart about three times in four."""
    draw = np.random.default_rng(seed)
    labels, words = draw.choice(3, size, p=[0.5, 0.3, 0.2]), np.array(names(600))
    drawn = draw.integers(600, size=(size, 12))
    drawn = np.where(draw.random(drawn.shape) < 0.25, drawn % 30 + 30 * labels[:, None], drawn)
    return [" ".join(row) for row in words[drawn]], [f"class {k}" for k in labels]


@pytest.mark.parametrize("name", [name for name in VARIANTS if name not in FEW_EXAMPLES])
def test_auto_keeps_up_with_the_pipeline_on_generated_text(name):
    (texts, labels), (unseen, truth) = weak_texts(1200, 0), weak_texts(1000, 1)
    sets = variant(name, (texts, unseen, labels, truth), 0)
    assert macro_f1(tw.TermClassifier(), *sets) > macro_f1(plain_pipeline(), *sets) - 0.02


@pytest.mark.parametrize("name", ["conflicting copies", "skew", "label noise"])
def test_auto_keeps_up_with_the_pipeline_on_sms_spam(corpus, name):
    split = split_of(corpus("sms_spam"))
    sets = [variant(name, split, seed) for seed in range(3)]
    gains = [macro_f1(tw.TermClassifier(), *s) - macro_f1(plain_pipeline(), *s) for s in sets]
    assert np.mean(gains) > -0.01


@pytest.mark.parametrize("seed", range(3))
def test_a_stray_label_of_sms_spam_goes_to_no_text_but_its_own(corpus, seed):
    train, test = variant("stray labels", split_of(corpus("sms_spam")), seed)
    predicted = tw.TermClassifier().fit(*train).predict(test.texts)
    assert set(test.texts[["typo" in label for label in predicted]]) <= set(train.texts[:3])


def noise(size, seed):
    draw = np.random.default_rng(seed)

    def word():
        return draw.integers(97, 123, draw.integers(2, 10), np.uint8).tobytes().decode()

    return [" ".join(word() for _ in range(draw.integers(1, 9))) for _ in range(size)]


def intents():
    """One class has far shorter texts than the others, which gives its SVM a high intercept."""
    (texts, labels), farewells = weak_texts(300, 0), names(5, seed=7)
    return texts + [f"{a} {b}" for a in farewells for b in farewells], labels + ["bye"] * 25


def assert_no_confidence_without_evidence(classifier, labels):
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    np.testing.assert_allclose(classifier.predict_proba([""])[0], shares, atol=0.02)
    assert np.mean(classifier.predict_proba(noise(1000, 0)).max(axis=1) >= 0.9) <= 0.01


def test_a_text_without_evidence_gets_the_base_rates():
    texts, labels = intents()
    classifier = tw.TermClassifier().fit(texts, labels)
    assert_no_confidence_without_evidence(classifier, labels)
    assert classifier.predict(["", "Ж"]).tolist() == ["class 0"] * 2
    assert classifier.explain("").score == classifier.explain("").intercept
    assert classifier.predict_proba(texts[-1:])[0, 0] > 0.9


@pytest.mark.parametrize("scheme", ["auto", "tf*idf"])
def test_random_letters_get_no_confident_intent_of_clinc150(corpus, scheme):
    chosen = {"goodbye", *sorted({each["label"] for each in corpus("clinc150")})[::17]}
    texts, _, labels, _ = split_of([r for r in corpus("clinc150") if r["label"] in chosen])
    assert_no_confidence_without_evidence(tw.TermClassifier(scheme).fit(texts, labels), labels)


def test_blank_training_texts_say_what_a_blank_one_means():
    texts, labels = weak_texts(300, 0)
    classifier = tw.TermClassifier().fit(texts + [""] * 30, labels + ["blank"] * 30)
    assert classifier.top_k([" "], 1, 0.8)[0][0][0] == "blank"


def test_a_useless_column_leaves_the_base_rates_to_a_text_without_terms():
    texts, labels = intents()
    classifier = tw.TermClassifier().fit([{"text": text, "via": "x"} for text in texts], labels)
    assert classifier.predict([{"text": "", "via": "x"}]).tolist() == ["class 0"]


def test_a_column_of_numbers_counts_without_any_text():
    texts, labels = weak_texts(300, 0)
    records = [{"text": text, "n": int(y[-1])} for text, y in zip(texts, labels, strict=True)]
    classifier = tw.TermClassifier().fit(records, labels)
    assert classifier.predict_proba([{"text": "", "n": 2}])[0, 2] > 0.9


def test_small_classes_keep_their_predictions_where_labels_are_noisy(corpus):
    sets = [variant("label noise", split_of(corpus("r52")), seed) for seed in range(20, 23)]
    gains = [macro_f1(tw.TermClassifier(), *s) - macro_f1(plain_pipeline(), *s) for s in sets]
    assert np.mean(gains) > 0


def test_a_few_larger_classes_among_single_examples_bring_no_false_confidence(corpus):
    texts, unseen, labels, truth = split_of(corpus("banking77"))
    train = with_class_sizes(Sample(objects(texts), objects(labels)), [5] * 5 + [1] * 72)
    classifier = tw.TermClassifier().fit(*train)
    assert log_loss(truth, classifier.predict_proba(unseen)) < np.log(77) - 0.5
    assert classifier.held_out_score_.value < classifier.score(unseen, truth) + 0.05


@pytest.mark.parametrize("n_typos", [1, 4])
@pytest.mark.parametrize("scheme", ["auto", ["tf*idf", "binary*nb"]], ids=str)
def test_a_mistyped_label_draws_no_predictions(scheme, n_typos):
    (texts, labels), (unseen, truth) = weak_texts(300, 0), weak_texts(1000, 1)
    mistyped = [f"typo {i}" for i in range(n_typos)] + labels[n_typos:]
    clean, typos = (tw.TermClassifier(scheme).fit(texts, each) for each in (labels, mistyped))
    assert not any("typo" in label for label in typos.predict([*unseen, "", "unheard"]))
    assert typos.score(unseen, truth) > clean.score(unseen, truth) - 0.02


@pytest.mark.parametrize("change", ["{} ", "{}!", "RE: {}", "{} (ticket 4711)"])
def test_conflicting_near_copies_do_what_exact_ones_do(change):
    (texts, labels), (unseen, _) = weak_texts(400, 0), weak_texts(500, 1)
    labels += ["class 1" if label == "class 0" else "class 0" for label in labels[:100]]
    exact, near = (
        tw.TermClassifier().fit(texts + list(map(form.format, texts[:100])), labels)
        for form in ("{}", change)
    )
    assert np.mean(exact.predict(unseen) == near.predict(unseen)) > 0.9
    assert near.held_out_score_.n_documents == exact.held_out_score_.n_documents == 400


@pytest.mark.parametrize("scheme", ["auto", "tf*idf"])
def test_copies_with_ticket_numbers_bring_no_false_confidence(scheme):
    (texts, labels), (unseen, truth) = weak_texts(200, 0), weak_texts(2000, 1)
    numbers = np.random.default_rng(0).integers(10**6, size=1000)
    numbered = [f"{text} #{number}" for text, number in zip(texts * 5, numbers, strict=True)]
    classifier = tw.TermClassifier(scheme).fit(numbered, labels * 5)
    confidence = classifier.predict_proba(unseen).max(axis=1).mean()
    assert confidence == pytest.approx(classifier.score(unseen, truth), abs=0.05)


@pytest.mark.parametrize("n_words", [1, 2])
def test_recurring_names_are_remembered_and_new_ones_get_the_base_rates(n_words):
    texts, labels = names(1000, n_words), skewed_labels(1000)
    classifier = tw.TermClassifier().fit(texts * 3, labels * 3)
    assert classifier.predict(texts).tolist() == labels
    assert classifier.predict_proba(texts).max(axis=1).mean() > 0.9
    new = classifier.predict_proba(names(500, n_words, seed=5))
    assert new.max(axis=1).mean() == pytest.approx(labels.count(0) / 1000, abs=0.07)


def test_recurring_names_keep_their_several_labels():
    texts = names(1000, 2)
    labels = [{k, 10 + k % 3} if i % 2 else {k} for i, k in enumerate(skewed_labels(1000))]
    assert tw.TermClassifier().fit(texts * 2, labels * 2).predict(texts) == labels


def test_copies_with_other_tags_leave_the_threshold_sound(corpus):
    texts, tags = zip(*[(each["text"], each["labels"]) for each in corpus("cooking")], strict=True)
    commonest = [tag for tag, _ in Counter(chain(*tags)).most_common(30)]
    y = np.array([[tag in own for tag in commonest] for own in tags[:2000]])
    clean, untidy = (
        tw.TermClassifier().fit(texts[:1000] + texts[:n], np.vstack([y[:1000], y[200 : 200 + n]]))
        for n in (0, 150)
    )
    f1 = [f1_score(y[1000:], m.predict(texts[1000:2000]), average="micro") for m in (clean, untidy)]
    assert f1[1] > f1[0] - 0.06


def test_balanced_weights_give_a_mistyped_label_no_share_of_the_probability():
    texts, labels = weak_texts(400, 0)
    classifier = tw.TermClassifier(class_weight="balanced").fit(texts, ["typo", *labels[1:]])
    assert classifier.predict_proba(weak_texts(500, 1)[0])[:, -1].mean() < 0.02


@pytest.mark.parametrize("seed", range(3))
def test_uneven_weights_bring_no_false_confidence(seed):
    weights, (unseen, truth) = np.random.default_rng(seed).lognormal(0, 3, 400), weak_texts(1000, 1)
    classifier = tw.TermClassifier().fit(*weak_texts(400, 0), weights)
    assert classifier.held_out_score_.n_documents < 40
    confidence = classifier.predict_proba(unseen).max(axis=1).mean()
    assert confidence < classifier.score(unseen, truth) + 0.05


def test_a_factor_that_fails_only_on_a_fold_is_reported(monkeypatch):
    class NeedsEveryDocument(tw.TermFactor):
        def score(self, t):
            return np.full(len(t.df), 1.0 if t.N == 120 else np.nan)

    monkeypatch.setattr("termweight.schemes.registry._default", None)
    tw.register("needs_all", NeedsEveryDocument)
    with pytest.raises(tw.FactorError, match=r"needs_all.*NaN"):
        tw.TermClassifier(["tf*needs_all", "tf"]).fit(*labelled_texts(120))


def test_the_held_out_score_estimates_the_test_score():
    classifier = tw.TermClassifier().fit(*weak_texts(1000, 0))
    metric, value, n_documents = classifier.held_out_score_
    assert (metric, n_documents) == ("accuracy", 1000)
    assert value == pytest.approx(classifier.score(*weak_texts(2000, 1)), abs=0.04)
