"""Corpus statistics: gathered from counts and labels, cut to some terms, and merged."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, Self

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.statistics.grouping import Reduction, merge_rows, merging, reduce_all, reduce_groups
from termweight.statistics.labels import Labels, sorted_classes
from termweight.statistics.sparse import SparseRows, positions_of

# Merging when the newcomers reach this share of the first part bounds both the memory and the
# number of times that a cell is copied.
_WAITING_SHARE = 0.25


class Statistic(NamedTuple):
    """A value for each count, and how those of a term's documents are reduced to one."""

    of_count: Callable[[Array], Array]
    reduction: Reduction


STATISTICS = {
    "documents": Statistic(lambda tf: tf, Reduction.COUNT),
    "tokens": Statistic(lambda tf: tf, Reduction.SUM),
    "max_tf": Statistic(lambda tf: tf, Reduction.MAX),
    "tf_log_tf": Statistic(lambda tf: np.log(tf, dtype=np.float64) * tf, Reduction.SUM),
    "tf_squared": Statistic(lambda tf: np.square(tf, dtype=np.float64), Reduction.SUM),
}


@attrs.frozen(eq=False, repr=False)
class Statistics:
    """All that a scheme learns from a corpus. Those of two corpora merge into those of both.

    Attributes
    ----------
    n_documents : int
        How many documents were read, empty ones included.
    n_terms : int
    classes : tuple
        The labels, sorted. It is empty if no labels were read.
    class_sizes : ndarray of shape (n_classes,)
        How many documents each class holds.
    overall, by_class : dict of str to sparse rows
        Each statistic, with a column for each term, in one row and in a row for each class.
    """

    n_documents: int
    overall: Mapping[str, SparseRows]
    by_class: Mapping[str, SparseRows]
    classes: tuple[Any, ...]
    class_sizes: Array

    def __repr__(self) -> str:
        return (
            f"Statistics({self.n_documents} documents, {self.n_terms} terms, "
            f"{len(self.classes)} classes: {', '.join(self.overall)})"
        )

    @property
    def n_terms(self) -> int:
        return self.overall["documents"].n_columns

    @property
    def n_cells(self) -> int:
        tables = (*self.overall.values(), *self.by_class.values())
        return sum(len(table.data) + len(table) for table in tables)

    def per_term(self, name: str) -> FloatArray:
        """Give one statistic over the whole corpus.

        Parameters
        ----------
        name : str
            "documents", or one that the scheme reads, such as "tokens".

        Returns
        -------
        ndarray of shape (n_terms,)
            Each term's value.
        """
        table = self.overall[name]
        values = np.zeros(table.n_columns)
        values[table.indices] = table.data
        return values

    def renumbered(self, columns: Array, n_terms: int) -> Statistics:
        """Move the terms to other columns.

        Parameters
        ----------
        columns : ndarray of int of shape (n_old_terms,)
            Each term's new column. A negative number drops the term.
        n_terms : int
            The new number of columns.

        Returns
        -------
        Statistics
            The same values in their new columns.
        """

        def move(tables: Mapping[str, SparseRows]) -> dict[str, SparseRows]:
            return {name: table.renumbered(columns, n_terms) for name, table in tables.items()}

        return attrs.evolve(self, overall=move(self.overall), by_class=move(self.by_class))

    def select(self, terms: Array) -> Statistics:
        """Keep only some terms.

        Parameters
        ----------
        terms : ndarray of int of shape (n_kept,)
            Their columns, in the order wanted.

        Returns
        -------
        Statistics
            The statistics of those terms.
        """
        return self.renumbered(positions_of(terms, self.n_terms), len(terms))

    def merge(self, *others: Statistics) -> Statistics:
        """Combine the statistics of several corpora.

        Parameters
        ----------
        *others : Statistics
            Their columns must stand for the same terms as these.

        Returns
        -------
        Statistics
            The statistics of all the corpora together.
        """
        parts = [self, *others]
        if not others:
            return self
        for other in others:
            self.check_mergeable(other)
        classes = sorted_classes(label for part in parts for label in part.classes)
        number = {label: k for k, label in enumerate(classes)}
        codes = [np.array([number[label] for label in part.classes], np.int64) for part in parts]
        sizes = np.zeros(len(classes), np.int64)
        np.add.at(sizes, np.concatenate(codes), np.concatenate([p.class_sizes for p in parts]))
        overall = _merge_rows(
            [part.overall for part in parts], [np.zeros(1, np.int64)] * len(parts)
        )
        by_class = _merge_rows([part.by_class for part in parts], codes)
        return Statistics(sum(p.n_documents for p in parts), overall, by_class, classes, sizes)

    def check_mergeable(self, other: Statistics) -> None:
        """Raise an error if two sets of statistics can't be merged.

        Parameters
        ----------
        other : Statistics
            It must hold the same statistics, and labels of the same type.
        """
        if (set(self.overall), set(self.by_class)) != (set(other.overall), set(other.by_class)):
            raise ValueError(
                "These statistics were gathered for different schemes and can't be merged. "
                "After changing the scheme, start again with fit or a new estimator."
            )
        sorted_classes(self.classes[:1] + other.classes[:1])


def gather(
    counts: SparseRows,
    labels: Labels | None = None,
    reads: Collection[str] = (),
    n_jobs: int | None = None,
) -> Statistics:
    """Gather document frequencies, and the statistics named in `reads`."""
    if labels is not None:
        labels.check_length(len(counts))
    overall, by_class = {}, {}
    for name in ("documents", *sorted(reads)):
        of_count, how = STATISTICS[name]
        values = SparseRows(counts.indptr, counts.indices, of_count(counts.data), counts.n_columns)
        if labels is not None:
            groups = labels.membership.indptr, labels.membership.indices
            by_class[name] = reduce_groups(values, *groups, how, n_jobs)
            if not labels.is_multilabel:
                values, how = by_class[name], merging(how)
        overall[name] = reduce_all(values, how, n_jobs)
    if labels is None:
        return Statistics(len(counts), overall, {}, (), np.zeros(0, np.int64))
    return Statistics(len(counts), overall, by_class, labels.classes, labels.class_sizes)


def _merge_rows(
    parts: Sequence[Mapping[str, SparseRows]], groups: Sequence[Array]
) -> dict[str, SparseRows]:
    return {
        name: merge_rows(
            [part[name] for part in parts], groups, merging(STATISTICS[name].reduction)
        )
        for name in parts[0]
    }


class Mergeable(Protocol):
    @property
    def n_cells(self) -> int: ...

    def check_mergeable(self, other: Self) -> None: ...

    def merge(self, *others: Self) -> Self: ...


@attrs.frozen(eq=False)
class Accumulator[Part: Mergeable]:
    """Adding gives a new accumulator, so a batch that fails leaves the old one as it was."""

    parts: tuple[Part, ...] = ()
    waiting_cells: int = 0

    def add(self, part: Part) -> Accumulator[Part]:
        if not self.parts:
            return Accumulator((part,))
        self.parts[0].check_mergeable(part)
        accumulator = Accumulator((*self.parts, part), self.waiting_cells + part.n_cells)
        if accumulator.waiting_cells >= _WAITING_SHARE * self.parts[0].n_cells:
            return Accumulator((accumulator.merged(),))
        return accumulator

    def merged(self) -> Part:
        return self.parts[0].merge(*self.parts[1:])
