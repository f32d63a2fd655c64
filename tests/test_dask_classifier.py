import io
import os
import time

import dask
import dask.bag as db
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.callbacks import Callback
from sklearn.base import clone
from sklearn.svm import LinearSVC

import termweight as tw
import termweight.dask as twd
from termweight.dask import scheduling, svm, training

DRAW = np.random.default_rng(0)
CLASSES = np.sort(DRAW.choice(3, 400, p=[0.6, 0.3, 0.1]))
TEXTS = [" ".join(f"w{n}" for n in DRAW.integers(8 * y, 60 + 8 * y, 8)) for y in CLASSES]
LABELS = np.array(["a", "bb", "ccc"])[CLASSES].tolist()
TAGS = [{y, "x"} if "w20" in text else {y} for text, y in zip(TEXTS, LABELS, strict=True)]
SCHEME = "sublinear_tf*smooth_idf"


@pytest.fixture(autouse=True)
def _in_this_process():
    with dask.config.set(scheduler="synchronous"):
        yield


def bag(values, npartitions=4):
    return db.from_sequence(values, npartitions=npartitions)


def fitted(model, texts=TEXTS, labels=LABELS):
    """The partitions are sorted by class."""
    return twd.fit(model, bag(texts), bag(labels), progress=False)


@pytest.mark.parametrize(
    ("scheme", "options", "labels"),
    [
        (SCHEME, {}, LABELS),
        (SCHEME, {"class_weight": "balanced"}, LABELS),
        ("logtf*rf", {"vectorizer": tw.TermVectorizer(max_features=40, select="ig")}, LABELS),
        ("binary*nb|none", {"class_weight": {True: 3}}, [label == "a" for label in LABELS]),
        ("bm25_tf*bm25_idf", {"threshold": 0.5}, TAGS),
    ],
)
def test_it_converges_to_the_solution_in_memory(scheme, options, labels, monkeypatch):
    monkeypatch.setattr(svm, "_LEAST_GAIN", 1e-6)
    monkeypatch.setattr(training, "_MOST_CELLS", 160)
    model = tw.TermClassifier(scheme, **options)
    scores = fitted(model, labels=labels).decision_function(TEXTS)
    np.testing.assert_allclose(scores, model.fit(TEXTS, labels).decision_function(TEXTS), atol=0.02)


def test_auto_gives_an_ordinary_model():
    model, in_memory = fitted(tw.TermClassifier()), tw.TermClassifier().fit(TEXTS, LABELS)
    assert [each[:2] for each in model.members_] == [each[:2] for each in in_memory.members_]
    assert (model.predict(TEXTS) == in_memory.predict(TEXTS)).mean() > 0.9
    tw.save(model, file := io.BytesIO())
    loaded = tw.load(io.BytesIO(file.getvalue()))
    assert (loaded.predict_proba(TEXTS) == model.predict_proba(TEXTS)).all()
    assert model.explain(TEXTS[0]).terms
    assert 0 < model.threshold_for(coverage=0.5) < 1


def test_max_bytes_and_several_labels():
    model = fitted(tw.TermClassifier(max_bytes=6000), labels=TAGS)
    tw.save(model, file := io.BytesIO())
    assert file.tell() <= 6000
    predicted = twd.predict(model, bag(TEXTS)).compute().tolist()
    assert predicted == model.predict(TEXTS)
    assert np.mean([("x" in a) == ("x" in b) for a, b in zip(predicted, TAGS, strict=True)]) > 0.95


def test_a_huge_corpus_gets_one_model_of_its_commonest_words(monkeypatch):
    monkeypatch.setattr(training, "HUGE_CORPUS", 1000)
    monkeypatch.setattr(training, "WORDS_OF_A_HUGE_CORPUS", 50)
    (group,) = fitted(tw.TermClassifier()).state_.groups
    assert len(group.terms) == 50


def test_repeats_are_held_out_together():
    labels = DRAW.integers(2, size=150).tolist()
    texts = [f"only{n} unique{n}" for n in range(150)]
    model = fitted(tw.TermClassifier(SCHEME), texts * 4, labels * 4)
    assert model.held_out_score_.value < 0.8
    assert model.score(texts, labels) == 1


@pytest.mark.parametrize("texts", [["cat", "dog"], ["same"] * 2, ["", "a cat"]])
def test_tiny_corpora_and_empty_partitions(texts):
    pairs = bag([None] * 6 + list(zip(texts, "ab", strict=True))).filter(bool)
    model = twd.fit(tw.TermClassifier(), pairs.pluck(0), pairs.pluck(1), progress=False)
    assert np.allclose(model.predict_proba(texts).sum(axis=1), 1)


def test_labels_keep_their_form_and_predictions_their_index():
    table = pd.DataFrame(
        {"text": TEXTS, "z": CLASSES == 0, "y": CLASSES > 0, "n": CLASSES}, range(7, 407)
    )
    frame, model = dd.from_pandas(table, npartitions=3), tw.TermClassifier(SCHEME)
    for labels, in_memory in (
        (frame.n, table.n),
        (LABELS, LABELS),
        (frame[["z", "y"]], table[["z", "y"]]),
    ):
        own = twd.fit(model, frame.text, labels, progress=False)
        expected = clone(model).fit(TEXTS, in_memory).classes_
        assert (own.classes_.tolist(), own.classes_.dtype) == (expected.tolist(), expected.dtype)
        predicted = twd.predict(own, frame.text).compute()
        assert (np.asarray(predicted) == own.predict(TEXTS)).all()
        assert predicted.ndim == 2 or predicted.index.equals(table.index)


def test_predictions_can_be_written_to_parquet(tmp_path):
    frame, model = (
        dd.from_pandas(pd.DataFrame({"text": TEXTS}), npartitions=2),
        tw.TermClassifier(SCHEME),
    )
    model.fit(TEXTS, LABELS)
    frame.assign(answer=twd.predict(model, frame.text)).to_parquet(tmp_path)
    assert pd.read_parquet(tmp_path).answer.tolist() == model.predict(TEXTS).tolist()


def test_what_is_not_supported_is_refused_before_any_work():
    frame = dd.from_pandas(pd.DataFrame({"a": TEXTS, "b": TEXTS}), npartitions=2)
    with Callback(start=lambda graph: pytest.fail("work was done")):
        for model, texts, labels, message in [
            (tw.TermClassifier(estimator=LinearSVC()), frame.a, LABELS, "leave out estimator"),
            (tw.TermClassifier(), frame, LABELS, "one column of text"),
            (tw.TermClassifier(), frame.a, None, "requires y"),
            (tw.TermClassifier(class_weight="even"), frame.a, LABELS, "class_weight must be"),
            (tw.TermClassifier(), TEXTS, LABELS, "must be a Dask bag"),
            (tw.TermIndex(), frame.a, LABELS, "not a TermIndex"),
        ]:
            with pytest.raises((TypeError, ValueError), match=message):
                twd.fit(model, texts, labels)


def test_a_bad_row_is_named_with_its_partition():
    with pytest.raises(ValueError, match=r"In partition 3.*row 99 is missing"):
        fitted(tw.TermClassifier(), [*TEXTS[:-1], None])


def test_progress_is_shown(capsys):
    twd.fit(tw.TermClassifier(SCHEME), bag(TEXTS), bag(LABELS))
    assert "Counting words\nTraining" in capsys.readouterr().err


def at_step(monkeypatch, number, act):
    steps = []

    def report(self, stage, detail=""):
        steps.extend([detail] if detail else [])
        if detail and len(steps) == number:
            act()

    monkeypatch.setattr(scheduling.Job, "report", report)
    return steps


def test_a_worker_that_dies_changes_nothing(client, monkeypatch):
    expected = fitted(tw.TermClassifier(SCHEME))

    def kill():
        holders = client.who_has()
        address = next(
            each for key in holders if str(key).startswith("step") for each in holders[key]
        )
        os.kill(client.run(os.getpid)[address], 9)

    steps = at_step(monkeypatch, 3, kill)
    with dask.config.set(scheduler=client):
        model = fitted(tw.TermClassifier(SCHEME))
    assert len(steps) > 3
    assert (model.predict_proba(TEXTS) == expected.predict_proba(TEXTS)).all()


def test_ctrl_c_leaves_no_task_behind(client, monkeypatch):
    def interrupt():
        assert n_tasks()
        raise KeyboardInterrupt

    def n_tasks():
        return client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))

    at_step(monkeypatch, 2, interrupt)
    with dask.config.set(scheduler=client), pytest.raises(KeyboardInterrupt) as kept:
        fitted(tw.TermClassifier())
    deadline = time.monotonic() + 20
    while n_tasks() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert kept.traceback
    assert not n_tasks()
