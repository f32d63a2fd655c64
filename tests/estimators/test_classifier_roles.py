"""A column gets its role once, from its values, however the table is stored."""

import csv
import io
import uuid
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

import termweight as tw

pytestmark = pytest.mark.filterwarnings("ignore:Left out")


def table(size, seed):
    """Every column tells a little about the label, and some cells are blank."""
    draw = np.random.default_rng(seed)
    labels = draw.integers(3, size=size)

    def noisy():
        return np.where(draw.random(size) < 0.5, labels, draw.integers(3, size=size))

    def with_blanks(values):
        return [None if draw.random() < 0.1 else value for value in values]

    words = zip(noisy(), *draw.integers(200, size=(4, size)), strict=True)
    columns = {
        "body": with_blanks([f"topic{a} about w{b} w{c} and w{d} w{e}" for a, b, c, d, e in words]),
        "channel": with_blanks(np.array(["mail", "chat", "web form"])[noisy()].tolist()),
        "code": with_blanks(np.array([-1, 7, 1])[noisy()].tolist()),
        "urgent": [True if each == 1 else None for each in noisy()],
        "price": with_blanks((10 * noisy() + draw.integers(3000, size=size) / 100).tolist()),
        "vector": with_blanks((np.eye(3)[noisy()] + draw.normal(size=(size, 3))).round(3).tolist()),
    }
    return columns, labels


def records(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def as_csv(columns):
    return io.StringIO(pd.DataFrame(columns).to_csv(index=False))


def through_parquet(columns):
    pq.write_table(pa.table(columns), file := io.BytesIO())
    return pd.read_parquet(file)


def with_dictionaries(columns):
    arrays = {name: pa.array(cells) for name, cells in columns.items()}
    return pa.table(
        arrays | {n: arrays[n].dictionary_encode() for n in ("body", "channel", "code")}
    )


STORES = {
    "pandas": pd.DataFrame,
    "categories": lambda c: pd.DataFrame(c).astype(dict.fromkeys(["code", "channel"], "category")),
    "nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "polars": pl.DataFrame,
    "pyarrow": pa.table,
    "dictionaries": with_dictionaries,
    "records": records,
    "csv": lambda columns: pd.read_csv(as_csv(columns)),
    "csv of strings": lambda columns: list(csv.DictReader(as_csv(columns))),
    "parquet": through_parquet,
}
TRAIN, LABELS = table(300, 0)


@pytest.fixture(scope="module")
def model():
    return tw.TermClassifier().fit(records(TRAIN), LABELS)


def test_each_column_has_its_role(model):
    roles = {column.name: column.role for column in model.state_.schema.columns}
    assert roles == dict.fromkeys(TRAIN, "number") | {
        "body": "text",
        "channel": "category",
        "vector": "vector",
    }


@pytest.mark.parametrize("store", STORES)
def test_the_same_table_gives_the_same_model_however_it_is_stored(model, store):
    other, unseen = tw.TermClassifier().fit(STORES[store](TRAIN), LABELS), records(table(50, 1)[0])
    assert np.array_equal(other.predict_proba(unseen), model.predict_proba(unseen))


@given(st.sampled_from(sorted(STORES)), st.lists(st.integers(0, 59), min_size=1, max_size=20))
@settings(max_examples=150)
def test_no_rows_answer_depends_on_another_row_or_on_the_store(model, store, rows):
    columns = table(60, 2)[0]
    some = {name: [cells[row] for row in rows] for name, cells in columns.items()}
    expected = model.predict_proba(records(columns))[rows]
    assert np.array_equal(model.predict_proba(STORES[store](some)), expected)


def test_a_record_may_leave_out_a_key_that_had_blanks(model):
    whole = records(table(60, 3)[0])
    expected = model.predict_proba(whole)
    for record, row in zip(whole, expected, strict=True):
        filled = {name: cell for name, cell in record.items() if cell is not None}
        assert np.array_equal(model.predict_proba([filled])[0], row)


def test_a_saved_model_reads_by_the_same_roles(model):
    tw.save(model, file := io.BytesIO())
    loaded, unseen = tw.load(io.BytesIO(file.getvalue())), STORES["csv"](table(50, 1)[0])
    assert np.array_equal(loaded.predict_proba(unseen), model.predict_proba(unseen))
    explanation = loaded.explain(unseen.iloc[0])
    total = explanation.intercept + sum(each.contribution for each in explanation.terms)
    assert total == pytest.approx(model.decision_function(unseen[:1]).max())


@pytest.mark.parametrize(
    "values", [(0, 2, 1), (-1, 1, 0), (1, None, None), (True, None, None), ("a", None, "b")]
)
def test_codes_and_blanks_are_evidence(values):
    labels = np.array([values.index(values[k]) for k in LABELS])
    frame = pd.DataFrame({"text": table(300, 4)[0]["body"], "code": [values[k] for k in labels]})
    model = tw.TermClassifier().fit(frame[:200], labels[:200])
    assert model.score(frame[200:], labels[200:]) == 1


def test_a_column_may_be_called_num_rows():
    frame = pd.DataFrame({"text": TRAIN["body"], "num_rows": TRAIN["price"], "column_names": 1})
    assert tw.TermClassifier("tf").fit(frame, LABELS).columns_ == list(frame)


IDENTIFIERS = {
    "row numbers": lambda draw, n: np.arange(n),
    "shuffled": lambda draw, n: draw.permutation(n) * 10.0,
    "tickets": lambda draw, n: 10**6 + draw.integers(1, 900, n).cumsum(),
    "restarted": lambda draw, n: np.arange(n) % (n // 3),
    "codes": lambda draw, n: [f"T-{k:05}" for k in range(n)],
    "uuids": lambda draw, n: [str(uuid.UUID(bytes=draw.bytes(16))) for _ in range(n)],
}
NOISE = {
    "prices": lambda draw, n: draw.integers(10**5, 10**6, n),
    "counts": lambda draw, n: draw.poisson(40, n),
    "floats": lambda draw, n: draw.normal(size=n),
    "agents": lambda draw, n: [f"agent {k}" for k in draw.integers(40, size=n)],
    "vectors": lambda draw, n: list(draw.normal(size=(n, 64))),
    "words": lambda draw, n: [
        " ".join(f"w{k}" for k in r) for r in draw.integers(200, size=(n, 9))
    ],
}


@pytest.mark.parametrize("kind", IDENTIFIERS | NOISE)
def test_identifiers_and_noise_cost_at_most_about_a_point(kind):
    losses = []
    for seed in range(3):
        (columns, labels), draw = table(1400, seed), np.random.default_rng(seed + 100)
        frame = pd.DataFrame(columns)[["body", "channel"]].assign(label=labels)
        train, test = frame[:400].sort_values("label"), frame[400:]
        plain = tw.TermClassifier().fit(train[["body", "channel"]], train.label)
        added = (IDENTIFIERS | NOISE)[kind](draw, 1400)
        with warnings.catch_warnings(record=True, action="always") as said:
            wider = train[["body", "channel"]].assign(added=added[:400])
            model = tw.TermClassifier().fit(wider, train.label)
        assert ("added" in model.columns_) == (kind in NOISE)
        assert any("Left out 'added'" in str(w.message) for w in said) == (kind in IDENTIFIERS)
        test = test.assign(added=added[400:])
        losses.append(plain.score(test, test.label) - model.score(test, test.label))
    assert np.mean(losses) < 0.012


def split(corpus, name, size):
    frame = pd.DataFrame(corpus(name)).sample(frac=1, random_state=0)
    return frame[frame.split == "train"][:size], frame[frame.split == "test"][:1500]


def test_a_leftover_row_number_changes_nothing(corpus):
    train, test = split(corpus, "trec", 2000)
    train = train.sort_values("label", ignore_index=True)
    again = pd.read_csv(io.StringIO(train[["text"]].to_csv()))
    model, plain = (tw.TermClassifier().fit(each, train.label) for each in (again, train.text))
    assert model.held_out_score_ == plain.held_out_score_
    assert model.score(test, test.label) == plain.score(test.text, test.label) > 0.8


@pytest.mark.parametrize("other", ["agents", "floats", "words"])
def test_rows_with_the_same_text_are_held_out_together(corpus, other):
    (train, _), draw = split(corpus, "clinc150", 800), np.random.default_rng(0)

    def widened(frame):
        more = {"id": IDENTIFIERS["uuids"], "other": NOISE[other]}
        return frame[["text"]].assign(**{k: make(draw, len(frame)) for k, make in more.items()})

    train = pd.concat([train, train[:200]])
    model = tw.TermClassifier().fit(widened(train), train.label)
    _, value, n_documents = tw.TermClassifier().fit(train.text, train.label).held_out_score_
    assert model.held_out_score_.value == pytest.approx(value, abs=0.025)
    assert model.held_out_score_.n_documents == pytest.approx(n_documents, abs=10)


@pytest.mark.parametrize("as_one_column", [True, False])
def test_text_beside_its_own_lsa_is_no_worse_than_the_worse_alone(corpus, as_one_column):
    train, test = split(corpus, "r8", 2000)
    vectorizer = tw.TermVectorizer().fit(train.text)
    lsa = TruncatedSVD(100, n_iter=2, random_state=0).fit(vectorizer.transform(train.text))

    def vectors(rows):
        return lsa.transform(vectorizer.transform(rows.text))

    def both(rows):
        columns = {"vector": list(vectors(rows))} if as_one_column else vectors(rows)
        return pd.DataFrame(columns).assign(text=rows.text.tolist())

    scores = []
    for seed in range(3):
        few = train.sample(frac=1, random_state=seed).groupby("label").head(5)
        linear = LogisticRegression(alpha=0.1).fit(normalize(vectors(few)), few.label)
        scores.append(
            [
                tw.TermClassifier().fit(both(few), few.label).score(both(test), test.label),
                tw.TermClassifier().fit(few.text, few.label).score(test.text, test.label),
                linear.score(normalize(vectors(test)), test.label),
            ]
        )
    together, *alone = np.mean(scores, axis=0)
    assert together >= min(alone)


def test_what_only_resembles_an_identifier_is_kept():
    frame = pd.DataFrame({"body": TRAIN["body"], "price": range(0, 2100, 7)})
    frame["error"] = [f"ERR_{'DISK' if y else 'NET'}_{row}" for row, y in enumerate(LABELS)]
    frame["account"] = [str(9007199254740992000 + y) for y in LABELS.tolist()]
    model = tw.TermClassifier("tf").fit(frame, LABELS)
    assert set(model.columns_) == set(frame)
    assert len(model.state_.schema.columns[-1].categories) == 3


def test_a_row_is_not_taken_for_several_documents(model):
    frame = pd.DataFrame({"body": TRAIN["body"], "id": range(300)})
    with pytest.raises(TypeError, match="one row of a frame"):
        tw.TermClassifier("tf").fit(frame, LABELS).predict(frame.iloc[1])
    with pytest.raises(ValueError, match="lacks 'body'"):
        model.predict([{"Body": "topic1", "price": 1}])
