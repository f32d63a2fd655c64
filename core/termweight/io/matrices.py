"""Writing weights to `.npz` or `.svm`, with their terms and labels beside them."""

import csv
import io
import os
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import scipy.sparse as sp

from termweight._support.files import StrPath, atomic_write, csv_cell
from termweight.statistics.labels import Labels, as_labels, sorted_classes

type LabelledRows = tuple[Any, Labels | None]

_BESIDE = {".npz": ("terms", "labels"), ".svm": ("terms", "labels", "classes")}
_WHOLE_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]{0,8})(\.0+)?")


def output_paths(path: StrPath) -> list[Path]:
    """Name the files that `write_weights` writes.

    Parameters
    ----------
    path : str or path
        The matrix's file, which ends in ".npz" or ".svm".

    Returns
    -------
    list of Path
        The matrix, its terms, its labels and, for ".svm", its classes.
    """
    path = Path(path)
    if path.suffix.lower() not in _BESIDE:
        raise ValueError(f"Cannot write {path}: the name must end in .npz or .svm.")
    return [path, *(Path(f"{path}.{what}.csv") for what in _BESIDE[path.suffix.lower()])]


def write_weights(
    path: StrPath,
    blocks: Iterable[tuple[sp.spmatrix | sp.sparray | np.ndarray, Iterable[object] | None]],
    terms: Sequence[str],
    classes: Iterable[Hashable] = (),
) -> tuple[int, int]:
    """Write a matrix and the tables beside it. No file is replaced until all are written.

    Parameters
    ----------
    path : str or path
        Ends in ".npz" or ".svm".
    blocks : iterable of (matrix of shape (n_rows, n_terms), n_rows labels or None)
        For ".svm", one block is held at a time.
    terms : sequence of str, of length n_terms
        The term of each column.
    classes : iterable, default=()
        Every label that the blocks have. ".svm" needs them in advance, to number them.

    Returns
    -------
    tuple of int
        The shape of the whole matrix, (n_documents, n_terms).
    """
    with ExitStack() as stack:
        files = [stack.enter_context(atomic_write(each)) for each in output_paths(path)]
        matrix_file, terms_file, labels_file = files[:3]
        n_rows = 0

        def recorded() -> Iterator[LabelledRows]:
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


def _checked(weights: Any, y: Any, n_terms: int, first_row: int) -> LabelledRows:
    weights = sp.csr_matrix(weights)
    if weights.shape[1] != n_terms:
        raise ValueError(f"The weights have {weights.shape[1]} columns, but {n_terms} terms.")
    if y is None:
        return weights, None
    labels = as_labels(y, first_row)
    labels.check_length(weights.shape[0])
    return weights, labels


def _label_rows(labels: Labels, first_row: int) -> Iterator[tuple[int, Any]]:
    """The row and the class of each label, in order of rows."""
    rows, codes = labels.membership.T.tocsr().nonzero()
    names = map(labels.classes.__getitem__, codes.tolist())
    return zip((rows.astype(np.int64) + first_row).tolist(), names, strict=True)


def _write_rows(file: BinaryIO, rows: Iterable[tuple[Any, Any]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows((number, csv_cell(str(name))) for number, name in rows)
    # JSON can spell half of a surrogate pair, which strict UTF-8 would refuse.
    file.write(text.getvalue().encode("utf-8", "surrogatepass"))


def _write_svm(
    file: BinaryIO, blocks: Iterable[LabelledRows], classes: tuple[Any, ...]
) -> dict[Any, int]:
    """Write the blocks, and return the number that stands for each class."""
    numbers = positions = {label: k for k, label in enumerate(classes)}
    if all(_WHOLE_NUMBER.fullmatch(str(label)) for label in classes):
        own = {label: int(float(label)) for label in classes}
        numbers = own if len(set(own.values())) == len(own) else positions
    forms = set()
    for weights, labels in blocks:
        if not weights.shape[0]:
            continue
        multilabel = labels is not None and labels.is_multilabel
        forms.add(multilabel)
        if len(forms) > 1:
            raise ValueError("Some blocks have one label a row, and some have collections.")
        numbers = positions if multilabel else numbers
        targets = ["0"] * weights.shape[0] if labels is None else _targets(labels, numbers)
        file.write(_svm_lines(weights.sorted_indices(), targets))
    return numbers


def _targets(labels: Labels, numbers: dict[Any, int]) -> list[str]:
    if unknown := [label for label in labels.classes if label not in numbers]:
        raise ValueError(f"The label {unknown[0]!r} is not among the classes that were given.")
    rows: list[list[int]] = [[] for _ in range(len(labels))]
    for row, label in _label_rows(labels, 0):
        rows[row].append(numbers[label])
    return [",".join(map(str, sorted(row))) for row in rows]


def _svm_lines(weights: sp.csr_matrix, targets: list[str]) -> bytes:
    # With no label and no weight a row would be a blank line, and lost, so it gets a zero.
    template = "".join(
        f"{target}{' %d:%.16g' * size}\n" if target or size else " 1:0\n"
        for target, size in zip(targets, np.diff(weights.indptr).tolist(), strict=True)
    )
    cells: list[float] = [0] * (2 * weights.nnz)
    cells[::2], cells[1::2] = (weights.indices + 1).tolist(), weights.data.tolist()
    return template.encode() % tuple(cells)
