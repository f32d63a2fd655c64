"""The fitted state of `TermIndex`."""

from collections.abc import Mapping
from typing import Any

from termweight.io.models.container import Field
from termweight.io.models.schemes import read_scheme, read_weighting, write_scheme, write_weighting
from termweight.io.models.statistics import read_layout, write_layout
from termweight.io.models.transformers import read_vectorizer, write_vectorizer
from termweight.search.index_state import IndexState
from termweight.search.inverted_index import InvertedIndex
from termweight.statistics.sparse import SparseRows


def write_index(state: IndexState, parameters: Mapping[str, Any]) -> dict[str, Any]:
    postings = state.index.postings
    return {
        "vectorizer": write_vectorizer(state.vectorizer, _options(parameters)),
        "query_scheme": write_scheme(state.query_weighting.scheme),
        "query_weighting": write_weighting(state.query_weighting),
        "postings": {**write_layout(postings), "values": postings.data},
    }


def read_index(field: Field, parameters: Mapping[str, Any]) -> IndexState:
    query_scheme = read_scheme(field["query_scheme"])
    vectorizer = read_vectorizer(field["vectorizer"], _options(parameters), (query_scheme,))
    corpus = vectorizer.weighting.corpus
    n_documents = corpus.statistics.n_documents
    field.require(0 < n_documents < 2**31, "has a number of documents out of range")
    indptr, indices = read_layout(field["postings"], corpus.statistics.n_terms, n_documents)
    values = field["postings"]["values"].floats(len(indices))
    return IndexState(
        vectorizer,
        read_weighting(field["query_weighting"], query_scheme, corpus),
        InvertedIndex(SparseRows(indptr, indices, values, n_documents, is_sorted=True)),
    )


def _options(parameters: Mapping[str, Any]) -> Mapping[str, Any]:
    vectorizer = parameters.get("vectorizer")
    return {} if vectorizer is None else vectorizer.parameters
