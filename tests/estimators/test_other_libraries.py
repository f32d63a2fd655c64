"""The columns of pyarrow and Polars, and scikit-learn's settings."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from sklearn import config_context

import termweight as tw

TEXTS = ["the cat purrs", "a cat naps", "the dog barks", "a dog digs"] * 3
PETS = ["cat", "cat", "dog", "dog"] * 3
TAGS = {"num_rows": [1, 1, 0, 0] * 3, "column_names": [0, 1, 1, 1] * 3}


@pytest.mark.parametrize("nulls", ["mask", "encode"])
@pytest.mark.parametrize(
    "form",
    [
        lambda column: column,
        lambda column: pa.chunked_array([column[:5], column[5:]]),
        lambda column: pd.Series(pd.arrays.ArrowExtensionArray(pa.chunked_array([column]))),
    ],
    ids=["array", "chunked", "pandas"],
)
def test_a_null_in_a_dictionary_column_is_missing(form, nulls):
    def with_null(values):
        return form(pa.array([*values[:2], None, *values[3:]]).dictionary_encode(nulls))

    with pytest.raises(ValueError, match="label of row 2 is missing"):
        tw.TermVectorizer("tf*rf").fit(TEXTS, with_null(PETS))
    with pytest.raises(ValueError, match="document in row 2 is missing"):
        tw.TermIndex().fit(with_null(TEXTS))
    with pytest.raises(ValueError, match="group of row 2 is missing"):
        tw.compare(TEXTS, PETS, ["tf*rf_max"], groups=with_null(list("abcdefghijkl")), cv=2)
    with pytest.raises(ValueError, match=r"sample_weight .* row 2 has"):
        tw.TermClassifier().fit(TEXTS, PETS, with_null([1.0] * 12))


def test_a_null_in_a_tables_dictionary_column_is_missing():
    table = pa.table({"pet": pa.array([None, *PETS[1:]]).dictionary_encode()})
    with pytest.raises(ValueError, match="label of row 0 is missing"):
        tw.TermClassifier().fit(TEXTS, table)
    with pytest.raises(ValueError, match="document in row 0 is missing"):
        tw.TermVectorizer().fit(table)


@pytest.mark.parametrize("frame", [pa.table, pa.record_batch, pd.DataFrame, pl.DataFrame])
def test_an_indicator_table_keeps_its_names(frame):
    model = tw.TermClassifier().fit(TEXTS, frame(TAGS))
    assert model.classes_.tolist() == list(TAGS)
    assert model.score(TEXTS, frame(dict(reversed(TAGS.items())))) == 1


@pytest.mark.parametrize("pair", [(["cat", "pet"], ["dog", "pet"]), ([1, 7], [2, 7])])
def test_a_polars_array_holds_each_documents_labels(pair):
    rows = [pair[pet == "dog"] for pet in PETS]
    labels = pl.Series(rows).list.to_array(2)
    model = tw.TermClassifier().fit(TEXTS, labels)
    assert model.predict(TEXTS) == rows
    assert model.score(TEXTS, labels) == 1


@pytest.mark.parametrize(("name", "kind"), [("sparray", sp.csr_array), ("spmatrix", sp.csr_matrix)])
def test_sparse_predictions_follow_the_sparse_interface(name, kind):
    model = tw.TermClassifier().fit(TEXTS, sp.csr_array(np.column_stack(list(TAGS.values()))))
    with config_context(sparse_interface=name):
        assert type(model.predict(TEXTS)) is kind


def test_documents_are_not_metadata():
    assert tw.TermIndex().get_metadata_routing().fit.requests == {"ids": None}
