"""Frames of text columns, numbers and vectors."""

import io
import math
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import cross_val_score

import termweight as tw


def tickets(size=300, seed=0):
    """The queue is named in the subject, and the body names one at random."""
    draw = np.random.default_rng(seed)
    queues = np.array(["billing", "access", "delivery"])
    labels = draw.integers(3, size=size)

    def noise(n):
        return [" ".join(f"w{i}" for i in row) for row in draw.integers(500, size=(size, n))]

    columns = {
        "subject": [f"{q} {rest}" for q, rest in zip(queues[labels], noise(1), strict=True)],
        "body": [
            f"{q} {rest}" for q, rest in zip(draw.choice(queues, size), noise(6), strict=True)
        ],
        "amount": (1000 * (labels + draw.normal(size=size) / 5)).tolist(),
        "vector": (np.eye(3, 40)[labels] * 6 + draw.normal(size=(size, 40))).tolist(),
    }
    return pd.DataFrame(columns), queues[labels]


TRAIN, LABELS = tickets()
TEST, TRUTH = tickets(200, 1)


@pytest.fixture(scope="module")
def model():
    return tw.TermClassifier().fit(TRAIN, LABELS)


@pytest.mark.parametrize("scheme", ["auto", "tf*idf"])
@pytest.mark.parametrize("columns", [["subject", "body"], ["body", "amount"], ["body", "vector"]])
def test_each_kind_of_column_is_learnt(columns, scheme):
    assert tw.TermClassifier(scheme).fit(TRAIN[columns], LABELS).score(TEST, TRUTH) > 0.93


@pytest.mark.parametrize(
    "untidy",
    [
        lambda frame: frame.assign(amount=[1e12, *frame.amount[1:]]),
        lambda frame: frame.assign(amount=np.exp(frame.amount / 300)),
        lambda frame: frame.assign(amount=list(map(Decimal, frame.amount))),
        lambda frame: frame.assign(
            amount=pd.Categorical((frame.amount / 1000).round().astype(int))
        ),
        lambda frame: frame.assign(
            body=np.resize(["disk full", "disk full", "no signal"], len(frame))
        ),
    ],
    ids=["an outlier", "a long tail", "decimals", "categories", "stock texts"],
)
def test_an_untidy_numeric_column_is_still_learnt(untidy):
    model = tw.TermClassifier().fit(untidy(TRAIN)[["body", "amount"]], LABELS)
    assert model.score(untidy(TEST), TRUTH) > 0.93


def test_numbers_that_tell_nothing_do_no_harm():
    noise = np.random.default_rng(0).normal(size=(500, 64))
    train, test = TRAIN[["subject"]].assign(v=list(noise[:300])), TEST.assign(v=list(noise[300:]))
    assert (
        tw.TermClassifier()
        .fit(train.assign(same=7, blank=np.nan), LABELS)
        .score(test.assign(same=8, blank=1.0), TRUTH)
        > 0.98
    )


def test_polars_gives_what_pandas_gives(model):
    def polars(frame, kind):
        return pl.DataFrame(frame.to_dict("list")).with_columns(pl.col("vector").cast(kind))

    other = tw.TermClassifier().fit(polars(TRAIN, pl.List(pl.Float64)), LABELS)
    unseen = polars(TEST, pl.Array(pl.Float64, 40))
    assert np.array_equal(other.predict_proba(unseen), model.predict_proba(TEST))


def test_columns_are_matched_by_name(model):
    shuffled = TEST.iloc[:, ::-1].assign(extra=pd.Timestamp(0)).set_axis(range(200, 0, -1))
    assert np.array_equal(model.predict_proba(shuffled), model.predict_proba(TEST))
    assert np.array_equal(model.predict_proba(TEST[7:8]), model.predict_proba(TEST)[7:8])
    assert model.predict(TEST[:0]).shape == (0,)
    assert model.columns_ == list(TRAIN.columns)


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_a_missing_text_is_empty_and_a_missing_number_is_the_median(model, missing):
    filled = TEST[:3].assign(body="", amount=TRAIN.amount.median())
    blank = TEST[:3].assign(body=missing, amount=missing)
    np.testing.assert_allclose(model.predict_proba(blank), model.predict_proba(filled))


def test_a_column_without_any_text_is_passed_over():
    model = tw.TermClassifier().fit(TRAIN[["subject"]].assign(notes=np.nan, more=""), LABELS)
    assert model.score(TEST.assign(notes="new", more=None), TRUTH) > 0.98


@pytest.mark.parametrize(
    "form", [lambda row: row, lambda row: row.iloc[0], lambda row: dict(row.iloc[0])]
)
def test_explanations_name_each_terms_column_and_add_up(model, form):
    explanation = model.explain(form(TEST[:1]))
    assert explanation.score == model.decision_function(TEST[:1]).max()
    total = explanation.intercept + math.fsum(each.contribution for each in explanation.terms)
    assert total == pytest.approx(explanation.score, abs=1e-12)
    assert {each.column for each in explanation.terms} == {None, *TRAIN.columns}
    assert "subject" in {each.column for each in explanation.terms if each.term == TRUTH[0]}
    assert "words of 'subject'" in str(explanation)


def test_it_is_saved_with_its_columns(model):
    tw.save(model, file := io.BytesIO())
    loaded = tw.load(io.BytesIO(file.getvalue()))
    assert np.array_equal(loaded.predict_proba(TEST), model.predict_proba(TEST))
    assert loaded.explain(TEST[:1]) == model.explain(TEST[:1])


def test_cross_validation_takes_a_frame():
    assert cross_val_score(tw.TermClassifier("tf*idf"), TRAIN, LABELS, cv=2).min() > 0.95


def test_one_column_is_plain_documents_that_a_wider_frame_can_supply():
    model = tw.TermClassifier("tf").fit(TRAIN[["subject"]], LABELS)
    assert np.array_equal(model.predict(TEST), model.predict(TEST.subject.tolist()))
    with pytest.raises(ValueError, match="lacks 'subject'"):
        model.predict(TEST[["body"]])
    blank = model.predict_proba(pd.DataFrame({"subject": ["a", None]}))
    assert np.array_equal(blank, model.predict_proba(["a", ""]))


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (TEST.drop(columns="body"), "lacks 'body'"),
        (TEST[["subject"]], "lacks 'body', 'amount', 'vector'"),
        ([dict(TEST.iloc[0]), {"subject": "a"}], "Record 1 lacks 'body'"),
        (["a text"], "needs a frame"),
        (pl.LazyFrame({"subject": ["a"]}), "collect"),
        (TEST.assign(vector=[["a"] * 40] * 200), r"row 0 has \['a'"),
        (TEST.assign(body=b"a"), "'body' needs a text or a number a row, but row 0 has b'a'"),
        ({"subject": "a"}, r"such as \[record\]"),
        ([{"subject": "a", "bdoy": "b", "amount": 1, "vector": None}], "lacks 'body'"),
        ([{"subject": "a"}, "b"], "row 1 is a str"),
        (TEST.assign(amount="1,200"), "'amount' needs a number a row, but row 0 has '1,200'"),
        (TEST.assign(amount=np.inf), "'amount' has an infinite"),
        (TEST.assign(vector=[[1, 2]] * 200), "a vector of 40 numbers"),
        (TEST[["body", "body", "subject"]], "Two columns"),
    ],
)
def test_a_wrong_frame_is_named(model, frame, message):
    with pytest.raises((TypeError, ValueError), match=message):
        model.predict(frame)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (TRAIN[["amount", "vector"]], "no column of text"),
        (TRAIN.assign(amount=[f"${k:,}.50" for k in range(900, 1200)]), "looks like numbers"),
        (TRAIN.assign(day=pd.Timestamp(0)), "'day' holds"),
        (TRAIN.assign(wait=pd.Timedelta(1)), "'wait' holds"),
        (
            TRAIN.assign(amount=["$5", *TRAIN.amount[1:]]),
            "'amount' looks like numbers, but row 0",
        ),
    ],
)
def test_a_frame_that_cannot_be_learnt_is_named(frame, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tw.TermClassifier().fit(frame, LABELS)
