"""The documents and labels of a comparison, with any given test set after them."""

from typing import Any

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array
from termweight.estimators.adapter import encoded_classes
from termweight.statistics.labels import LabelForm, Labels, as_labels, sorted_classes
from termweight.text.documents import as_documents, check_documents


@attrs.frozen(eq=False)
class Dataset:
    """The last `n_given_tests` documents are the test set that the user gave, if any."""

    documents: list[Any]
    labels: Labels
    n_given_tests: int = 0

    @staticmethod
    def from_inputs(texts: Any, labels: Any, test: Any, any_object: bool) -> Dataset:
        data = _read(texts, labels, any_object)
        if len(data.labels.classes) < 2:
            raise ValueError(
                "A comparison needs at least 2 classes, but the labels have "
                f"{len(data.labels.classes)} class."
            )
        if test is None:
            return data
        if not isinstance(test, tuple | list) or len(test) != 2:
            raise TypeError("test must be a pair: (texts, labels).")
        try:
            given = _read(test[0], test[1], any_object)
            joined = _joined(data.labels, given.labels)
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"In the test set: {error}") from None
        return Dataset(data.documents + given.documents, joined, len(given.documents))


def target_of(labels: Labels) -> Array:
    """Labels as scikit-learn takes them: one for each document, or an indicator matrix."""
    if not labels.is_multilabel:
        return np.asarray(encoded_classes(labels)[labels.class_indices])
    return np.asarray(labels.membership.T.toarray(), np.int8)


def _read(texts: Any, y: Any, any_object: bool) -> Dataset:
    documents = list(as_documents(texts))
    check_documents(documents, 0, any_object)
    if not documents:
        raise ValueError("There are no documents.")
    labels = as_labels(y)
    labels.check_length(len(documents))
    return Dataset(documents, labels)


def _joined(train: Labels, test: Labels) -> Labels:
    if train.is_indicator != test.is_indicator:
        raise ValueError("An indicator matrix needs one with the same columns in the other set.")
    if test.is_indicator:
        if train.columns is None and len(train.classes) != len(test.classes):
            raise ValueError("An indicator matrix without names needs the same columns in both.")
        test = test.matched_to(train.columns or train.classes)
    classes = sorted_classes(train.classes + test.classes)
    if len(classes) == len(train.classes) + len(test.classes):
        raise ValueError("None of the labels occurs in the training set.")
    form = train.form if train.form == test.form else LabelForm.COLLECTIONS
    return Labels(
        classes, sp.csr_array(sp.hstack([train.among(classes), test.among(classes)])), form
    )
