"""The fitted state of `TermIndex`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp

from termweight.fitting.state import VectorizerState
from termweight.io.models.container import Field
from termweight.io.models.schemes import read_scheme, read_weighting, write_scheme, write_weighting
from termweight.io.models.statistics import read_layout, sorted_rows, write_layout
from termweight.io.models.text import read_terms, write_terms
from termweight.io.models.transformers import read_vectorizer, write_vectorizer
from termweight.io.models.values import read_values, write_values
from termweight.search.collection import Collection, Fields
from termweight.search.ids import Ids
from termweight.search.index_state import IndexState, IndexWeights
from termweight.search.inverted_index import InvertedIndex
from termweight.statistics.counts import LARGEST_COUNT, SMALLEST_COUNT
from termweight.statistics.labels import LabelForm, Labels, sorted_classes
from termweight.statistics.sparse import SparseRows
from termweight.text.vocabulary import Vocabulary


def write_index(state: IndexState, parameters: Mapping[str, Any]) -> dict[str, Any]:
    weights, collection = state.weights, state.collection
    postings = weights.index.postings
    return {
        "vectorizer": write_vectorizer(weights.vectorizer, _options(parameters)),
        "query_scheme": write_scheme(weights.query_weighting.scheme),
        "query_weighting": write_weighting(weights.query_weighting),
        "postings": {**write_layout(postings), "values": postings.data},
        "ids": state.ids,
        "next_id": state.row_ids.next_number,
        "collection": collection and _write_collection(collection, weights.vectorizer),
    }


def _write_collection(collection: Collection, vectorizer: VectorizerState) -> dict[str, Any]:
    (terms, counts), labels = collection.in_order(), collection.labels
    counts = sorted_rows(counts)
    return {
        "fields": [[name, weight] for name, weight in collection.fields.weights.items()],
        "terms": None if len(terms) == len(vectorizer.terms) else write_terms(terms),
        "counts": {**write_layout(counts), "values": counts.data},
        "labels": labels and _write_labels(labels),
    }


def _write_labels(labels: Labels) -> dict[str, Any]:
    cells = labels.membership.sorted_indices()
    layout = write_layout(SparseRows(cells.indptr, cells.indices, cells.data, len(labels)))
    classes = write_values(labels.classes, "the labels")
    return {"classes": classes, "form": labels.form.value, **layout}


def read_index(field: Field, parameters: Mapping[str, Any]) -> IndexState:
    query_scheme = read_scheme(field["query_scheme"])
    vectorizer = read_vectorizer(field["vectorizer"], _options(parameters), (query_scheme,))
    corpus = vectorizer.weighting.corpus
    n_documents = corpus.statistics.n_documents
    field.require(0 < n_documents < 2**31, "has a number of documents out of range")
    field.reserve(8 * n_documents)
    indptr, indices = read_layout(field["postings"], corpus.statistics.n_terms, n_documents)
    values = field["postings"]["values"].floats(len(indices))
    weights = IndexWeights(
        vectorizer,
        read_weighting(field["query_weighting"], query_scheme, corpus),
        InvertedIndex(SparseRows(indptr, indices, values, n_documents, is_sorted=True)),
    )
    ids, collection = Ids().plus(None, n_documents), None
    if field.version > 2 and not field["ids"].is_null:
        next_id = None if field["next_id"].is_null else field["next_id"].whole_number()
        ids = Ids(Ids().plus(field["ids"].of_type(list), n_documents).values, next_id)
    if field.version > 2 and not field["collection"].is_null:
        collection = _read_collection(field["collection"], vectorizer, n_documents)
    return IndexState(collection, ids, weights)


def _read_collection(field: Field, vectorizer: VectorizerState, n_documents: int) -> Collection:
    fields = {}
    for pair in field["fields"].elements():
        name, weight = pair.elements()
        fields[name.of_type(str)] = weight.of_type(float)
    # A copy, since adding documents extends its lookup table.
    terms = vectorizer.config.extractor.fixed or Vocabulary(vectorizer.terms.spans)
    if not field["terms"].is_null:
        terms = Vocabulary(read_terms(field["terms"]).spans)
    indptr, indices = read_layout(field["counts"], n_documents, len(terms))
    values = field["counts"]["values"].bounded(
        ("<i4", "<f8"), len(indices), SMALLEST_COUNT, LARGEST_COUNT
    )
    counts, labels = SparseRows(indptr, indices, values, len(terms)), None
    if vectorizer.config.requirements().needs_labels:
        classes = tuple(read_values(field["labels"]["classes"]))
        field.require(classes == sorted_classes(classes), "has classes that are out of order")
        indptr, indices = read_layout(field["labels"], len(classes), n_documents)
        cells = np.ones(len(indices), bool), indices, indptr
        form = field["labels"]["form"].choice(list(LabelForm))
        labels = Labels(classes, sp.csr_array(cells, (len(classes), n_documents)), form)
    return Collection(vectorizer.config, Fields(fields), terms, (counts,), labels)


def _options(parameters: Mapping[str, Any]) -> Mapping[str, Any]:
    vectorizer = parameters.get("vectorizer")
    return {} if vectorizer is None else vectorizer.parameters
