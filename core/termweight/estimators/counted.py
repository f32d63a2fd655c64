"""Documents counted once, for any number of fits on parts of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array
from termweight._support.threads import run
from termweight.estimators.recipe import Recipe
from termweight.schemes.plan import Plan
from termweight.schemes.scheme import Scheme
from termweight.statistics.corpus import Corpus
from termweight.statistics.labels import Labels
from termweight.statistics.sparse import SparseRows
from termweight.text.pruning import Pruning
from termweight.text.tally import Tally
from termweight.text.vocabulary import Vocabulary


@attrs.frozen(eq=False)
class Counted:
    """The counts of every term, unpruned, in sorted rows. No label has touched them."""

    recipe: Recipe
    terms: Vocabulary
    counts: SparseRows

    @staticmethod
    def of(recipe: Recipe, documents: Any) -> Counted:
        parts: list[SparseRows] = []
        tally = recipe.reader.tally(documents, None, Plan(()), recipe.n_jobs, parts)
        ordered, columns = attrs.evolve(recipe, pruning=Pruning()).prune(tally)
        recipe.keep_columns(parts, columns, len(tally.terms))
        counts = SparseRows.stack(run(_sorted, parts, recipe.n_jobs), len(columns))
        counts.is_sorted = True
        return Counted(recipe, ordered.terms, counts)

    def fold(self, train: Array | None, labels: Labels | None, schemes: Sequence[Scheme]) -> Fold:
        """What a vectoriser fitted on the rows `train` (or all), with their `labels`, learns."""
        recipe, counts = self.recipe, self._rows(train)
        statistics = recipe.plan(*schemes).gather(counts, labels, recipe.n_jobs)
        tally, columns = recipe.prune(
            Tally(self.terms, statistics, recipe.reader.fixed is not None)
        )
        corpus = Corpus(tally.statistics, tally.terms)
        return Fold(self, corpus, columns, _in_columns(counts, columns))

    def _rows(self, rows: Array | None) -> SparseRows:
        if rows is None:
            return self.counts
        taken = self.counts.to_scipy()[np.asarray(rows)]
        return SparseRows(taken.indptr, taken.indices, taken.data, self.counts.width, True)


@attrs.frozen(eq=False)
class Fold:
    """The terms and statistics of some training rows, and those rows' counts of those terms."""

    counted: Counted
    corpus: Corpus
    columns: Array
    train_counts: SparseRows

    def counts(self, rows: Array) -> SparseRows:
        """Any rows' counts of the fold's terms."""
        return _in_columns(self.counted._rows(rows), self.columns)


def _sorted(counts: SparseRows) -> SparseRows:
    """Of the same type: floats would take more memory, and each kernel compiled a second time."""
    rows = counts.sorted_floats()
    return SparseRows(rows.indptr, rows.indices, rows.data.astype(counts.data.dtype), rows.width)


def _in_columns(counts: SparseRows, columns: Array) -> SparseRows:
    """The columns ascend, so the rows stay sorted."""
    if len(columns) < counts.width:
        counts = counts.select(columns)
        counts.is_sorted = True
    return counts
