"""Writing weights to `.npz` or `.svm`, with their terms and labels beside them."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import scipy.sparse as sp

from termweight._support.escaping import csv_cell
from termweight._support.files import StrPath, atomic_write
from termweight.statistics.labels import Labels, as_labels, sorted_classes

Block = tuple[Any, Labels | None]

_BESIDE = {".npz": ("terms", "labels"), ".svm": ("terms", "labels", "classes")}
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,8}")


def output_paths(path: StrPath) -> list[Path]:
    """The files that `write_weights` writes: the matrix, its terms, its labels, its classes."""
    path = Path(path)
    if path.suffix.lower() not in _BESIDE:
        raise ValueError(f"Cannot write {path}: the name must end in .npz or .svm.")
    return [path, *(Path(f"{path}.{what}.csv") for what in _BESIDE[path.suffix.lower()])]


def write_weights(
    path: StrPath,
    blocks: Iterable[tuple[Any, Any]],
    terms: Sequence[str],
    classes: Iterable[Any] = (),
) -> tuple[int, int]:
    """Write a matrix and the tables beside it. No file is replaced until all are written.

    Parameters
    ----------
    path : ends in ".npz" or ".svm".
    blocks : pairs of some rows of weights and their labels, or None. ".svm" holds one at a time.
    terms : the term of each column.
    classes : every label that the blocks have. ".svm" needs them in advance, to number them.

    Returns
    -------
    The shape of the matrix.
    """
    with ExitStack() as stack:
        files = [stack.enter_context(atomic_write(each)) for each in output_paths(path)]
        matrix_file, terms_file, labels_file = files[:3]
        n_rows = 0

        def recorded() -> Iterator[Block]:
            nonlocal n_rows
            for weights, y in blocks:
                weights, labels = _checked(weights, y, len(terms), n_rows)
                if labels is not None:
                    _write_rows(labels_file, _label_rows(labels, n_rows))
                n_rows += weights.shape[0]
                yield weights, labels

        is_svm = os.fspath(path).lower().endswith(".svm")
        _write_rows(terms_file, [("column", "term"), *enumerate(terms, 1 if is_svm else 0)])
        _write_rows(labels_file, [("row", "label")])
        if is_svm:
            numbers = _write_svm(matrix_file, recorded(), sorted_classes(classes))
            _write_rows(files[3], [("number", "label"), *((n, c) for c, n in numbers.items())])
        else:
            matrices = [weights for weights, _ in recorded()] or [sp.csr_matrix((0, len(terms)))]
            sp.save_npz(matrix_file, sp.vstack(matrices, format="csr"))
        # A full disk must show now, before the first file takes its place.
        for file in files:
            file.flush()
    return n_rows, len(terms)


def _checked(weights: Any, y: Any, n_terms: int, first_row: int) -> Block:
    weights = sp.csr_matrix(weights)
    if weights.shape[1] != n_terms:
        raise ValueError(f"The weights have {weights.shape[1]} columns, but {n_terms} terms.")
    if y is None:
        return weights, None
    labels = as_labels(y, first_row)
    labels.check_length(weights.shape[0])
    return weights, labels


def _label_rows(labels: Labels, first_row: int) -> Iterator[tuple[int, Any]]:
    rows, codes = _pairs(labels)
    names = map(labels.classes.__getitem__, codes.tolist())
    return zip((rows + first_row).tolist(), names, strict=True)


def _pairs(labels: Labels) -> tuple[Any, Any]:
    """The row and the class of each label, in order of rows."""
    rows, codes = labels.membership.T.tocsr().nonzero()
    return rows.astype(np.int64), codes


def _write_rows(file: BinaryIO, rows: Iterable[tuple[Any, Any]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows((number, csv_cell(str(name))) for number, name in rows)
    # JSON can spell half of a surrogate pair, which strict UTF-8 would refuse.
    file.write(text.getvalue().encode("utf-8", "surrogatepass"))


def _write_svm(file: BinaryIO, blocks: Iterable[Block], classes: tuple[Any, ...]) -> dict[Any, int]:
    """Write the blocks, and return the number that stands for each class."""
    from sklearn.datasets import dump_svmlight_file

    positions = {label: k for k, label in enumerate(classes)}
    numbers = positions
    if all(_WHOLE_NUMBER.fullmatch(str(label)) for label in classes):
        numbers = {label: int(label) for label in classes}
    forms = set()
    for weights, labels in blocks:
        if not weights.shape[0]:
            continue
        multilabel = labels is not None and labels.form != "single"
        forms.add(multilabel)
        if len(forms) > 1:
            raise ValueError("Some blocks have one label a row, and some have collections.")
        if multilabel:
            # scikit-learn's writer takes an indicator matrix, and writes its column numbers.
            numbers, weights = positions, _without_empty_rows(weights)
        y = _targets(labels, numbers) if labels is not None else np.zeros(weights.shape[0], int)
        dump_svmlight_file(weights, y, file, zero_based=False, multilabel=multilabel)
    return numbers


def _targets(labels: Labels, numbers: dict[Any, int]) -> Any:
    if unknown := [label for label in labels.classes if label not in numbers]:
        raise ValueError(f"The label {unknown[0]!r} is not among the classes that were given.")
    rows, codes = _pairs(labels)
    targets = np.array([numbers[label] for label in labels.classes], np.int64)[codes]
    if labels.form == "single":
        return targets
    shape = len(labels), max(len(numbers), 1)
    return sp.csr_matrix((np.ones(len(rows), np.int64), (rows, targets)), shape=shape)


def _without_empty_rows(weights: Any) -> Any:
    """Store a zero in each empty row. With no label either it would be a blank line, and lost."""
    empty = np.diff(weights.indptr) == 0
    starts = weights.indptr[:-1][empty]
    indptr = weights.indptr + np.concatenate([[0], np.cumsum(empty)])
    cells = np.insert(weights.data, starts, 0), np.insert(weights.indices, starts, 0), indptr
    return sp.csr_matrix(cells, shape=weights.shape)
