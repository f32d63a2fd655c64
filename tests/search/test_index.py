import io
import pickle

import bm25s
import numpy as np
import pandas as pd
import pytest
from corpora import labelled_texts
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import termweight as tw

TEXTS, LABELS = labelled_texts(400)
QUERIES = [*TEXTS[::40], "w1 W1 w2", "w7 unheard", "unheard", ""]


def assert_ranks_as(result, product):
    for indices, scores, expected in zip(*result, product, strict=True):
        best = -np.sort(-expected[expected != 0])[: len(scores)]
        np.testing.assert_allclose(scores[: len(best)], best, 1e-9, 1e-12)
        np.testing.assert_allclose(expected[indices[: len(best)]], best, 1e-9, 1e-12)
        assert len(set(indices[: len(best)])) == len(best)
        assert (indices[len(best) :] == -1).all()
        assert not scores[len(best) :].any()


def reloaded(index):
    tw.save(index, file := io.BytesIO())
    return tw.load(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize(
    ("scheme", "query_scheme"),
    [
        ("bm25_tf*bm25_idf|none", "tf|none"),
        ("sublinear_tf", "sublinear_tf*idf"),
        ("dph|none", "tf|none"),
        ("dirichlet(mu=10)|none", "binary|none"),
        ("tf*idf|pivoted_chars", "tf|l1"),
        ("tf*nb_mean", "tf*wordlen"),
        ("binary|none", "bm25_tf*entropy*rf"),
    ],
)
def test_scores_are_the_products_of_the_weights_before_saving_and_after(scheme, query_scheme):
    documents = tw.TermVectorizer(scheme).fit(TEXTS, LABELS).transform(TEXTS)
    queries = tw.TermVectorizer(query_scheme).fit(TEXTS, LABELS).transform(QUERIES)
    index = tw.TermIndex(scheme, query_scheme=query_scheme).fit(iter(TEXTS), LABELS)
    for each in (index, reloaded(index), pickle.loads(pickle.dumps(index))):
        for k in (3, 500):
            assert_ranks_as(each.search(QUERIES, k), (queries @ documents.T).toarray())
    indices, scores = index.search(QUERIES[:1])
    assert index.explain(QUERIES[0], indices[0, 2]).score == pytest.approx(scores[0, 2])


def test_the_default_is_bm25s_times_its_constant():
    peer = bm25s.BM25(k1=1.2, dtype="float64")
    peer.index([text.split() for text in TEXTS], show_progress=False)
    queries = [query for query in TEXTS[::20] if query]
    expected = [2.2 * peer.get_scores(query.split()) for query in queries]
    assert_ranks_as(tw.TermIndex().fit(TEXTS).search(queries), expected)


def test_ties_go_by_row_and_rows_are_padded():
    index = tw.TermIndex().fit(pd.Series(["b", "a", "", "a", "a a"], index=[9, 8, 7, 6, 5]))
    assert index.search(["a", "z"], k=6).indices.tolist() == [[4, 1, 3, -1, -1, -1], [-1] * 6]
    assert index.search([]).scores.shape == (0, 10)
    assert index.n_documents_ == 5


def test_under_a_cosine_a_document_is_most_like_itself():
    index = tw.TermIndex("tf*idf", query_scheme="tf*idf").fit(["a b", "b c c", "d"])
    indices, scores = index.search(["b c c"], 2)
    assert indices.tolist() == [[1, 0]]
    assert scores[0, 0] == pytest.approx(1)


def test_queries_are_read_by_the_vectorizers_options():
    options = {"language": "english", "stem": True, "stop_words": ["the"], "dtype": np.float32}
    index = tw.TermIndex().set_params(**{f"vectorizer__{k}": v for k, v in options.items()})
    index = reloaded(clone(index).fit(["the dogs", "the cats purred"]))
    assert index.search(["The PURRING cat"], 2).indices.tolist() == [[1, -1]]
    assert index.vectorizer.stop_words == ["the"]


def test_an_explanation_lists_the_shared_terms_largest_first():
    index = tw.TermIndex("tf|none").fit(["a b b b c", "d"])
    explanation = index.explain("a a b d", 0)
    assert explanation.to_dict() == {
        "index": 0,
        "score": 5,
        "terms": [
            {"term": "b", "query_weight": 1, "document_weight": 3, "contribution": 3},
            {"term": "a", "query_weight": 2, "document_weight": 1, "contribution": 2},
        ],
    }
    assert "Document 0 scores 5.0000" in str(explanation)
    assert "scores 0.0000" in str(index.explain("a", 1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda index: index.search("a"), r"pass \[query\]"),
        (lambda index: index.search(["a", None]), "row 1 is missing"),
        (lambda index: index.search(["a"], 0), "k must be"),
        (lambda index: index.search(["a"], 2.0), "k must be"),
        (lambda index: index.explain("a", -1), "-1 stands for no hit"),
        (lambda index: index.explain("a", 2), "from 0 to 1"),
        (lambda index: index.explain("a", 0.0), "row number"),
        (lambda index: index.fit([]), "no documents"),
        (lambda index: index.set_params(query_scheme="rf").fit(["a"]), "needs labels"),
        (lambda index: index.set_params(vectorizer="x").fit(["a"]), "must be a TermVectorizer"),
        (lambda index: clone(index).search(["a"]), "not fitted"),
    ],
)
def test_mistakes_are_named_and_leave_the_index(call, message):
    index = tw.TermIndex().fit(["a", "b"])
    with pytest.raises((ValueError, TypeError, NotFittedError), match=message):
        call(index)
    assert index.search(["b"], 1).indices.tolist() == [[1]]


def test_the_vectorizers_own_scheme_is_not_ignored_in_silence():
    with pytest.warns(UserWarning, match="pass it as TermIndex's own"):
        tw.TermIndex(vectorizer=tw.TermVectorizer("tf*idf")).fit(["a", "b"])


@pytest.mark.parametrize("query_scheme", ["tf|none", "logtf*idf|none", "bm25_tf|none", "tf*idf"])
def test_a_query_scores_the_same_alone_and_in_a_batch(query_scheme):
    texts, _ = labelled_texts()
    index = tw.TermIndex(query_scheme=query_scheme).fit(texts)
    queries = [*texts[:20], "", "unknown"]
    alone = np.concatenate([index.search([query]) for query in queries], axis=1)
    assert np.array_equal(alone, index.search(queries))


def test_editing_a_results_rows_leaves_its_ids_alone():
    index = tw.TermIndex().fit(["a cat", "a dog", "cat cat"], ids=["x", "y", "z"])
    result = index.search(["cat", "dog"], 3)
    result.indices[0, 1] = -1
    assert result.ids == [["z", "x"], ["y"]]
