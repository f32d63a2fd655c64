"""Per-class scores of just the terms that each class holds, with no table of classes by terms.

With many classes, few cells are filled. Most factors score a cell from its own statistics, and so
are shown only the filled ones. A factor that compares classes gets whole blocks of terms.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, FloatArray, blocks
from termweight._support.errors import FactorError
from termweight._support.threads import run
from termweight.schemes.global_weights import score_block, terms_to_score
from termweight.schemes.scheme import Part
from termweight.statistics.corpus import CELLS_PER_BLOCK, ClassTable, CorpusStatistics
from termweight.statistics.views import AllTerms, Contingency

_TERMS_TRIED = 64


def cell_weights(parts: Sequence[Part], corpus: CorpusStatistics, n_jobs: int | None) -> Any:
    """The product of per-class factors, as CSR. A class of all the documents has an empty row."""
    table, (terms, columns) = corpus.by_class, terms_to_score(parts, corpus)
    offsets = np.append(0, table.kf[terms].cumsum())
    values = np.ones(offsets[-1])
    for part in parts:
        if _scores_cells_alone(part, corpus, terms):
            spans = blocks(offsets, CELLS_PER_BLOCK)
            score, jobs = _score_cells, [terms[start:stop] for start, stop in spans]
        else:
            score, jobs = _score_terms, table.in_blocks(terms)
        values *= part.raised(np.concatenate(run(partial(score, part, corpus), jobs, n_jobs)))
    # Terms with the same statistics share the cells of the one that was scored.
    values = values[_ranges(offsets[columns - 1], table.kf)]
    layout = table.columns["documents"]
    rows = np.flatnonzero(table.is_usable)[layout.indices]
    shape = len(table.is_usable), len(table.kf)
    return sp.csc_array((values, rows, layout.indptr), shape=shape).tocsr()


def _ranges(starts: Array, sizes: Array) -> Array:
    """The numbers of several ranges, one range after another."""
    shifts: Array = (starts - sizes.cumsum() + sizes).repeat(sizes)
    return np.arange(len(shifts)) + shifts


class _FilledCells:
    """Stands in for a `ClassTable`: it has one row, which holds some terms' filled cells."""

    def __init__(self, table: ClassTable, terms: Array) -> None:
        layout = table.columns["documents"]
        self._table, self.classes, self.kf = table, table.classes, table.kf
        self._cells = _ranges(layout.indptr[terms], table.kf[terms])
        self.rows = layout.indices[self._cells]
        self.sizes = table.sizes[self.rows].T

    def block(self, name: str, terms: Array) -> FloatArray:
        return np.asarray(self._table.columns[name].data[None, self._cells], np.float64)

    def totals(self, name: str) -> FloatArray:
        return np.asarray(self._table.totals(name)[self.rows].T)


class _CellView(Contingency):
    def __init__(self, part: Part, corpus: CorpusStatistics, terms: Array) -> None:
        super().__init__(corpus, part.traits, terms.repeat(corpus.by_class.kf[terms]))
        self._cells = _FilledCells(corpus.by_class, terms)
        self.shape = 1, len(self._columns)

    @property
    def _table(self) -> Any:
        return self._cells

    @property
    def vocabulary(self) -> AllTerms[Any]:
        return Contingency(self._corpus, self._traits, self._columns).vocabulary


def _score_cells(part: Part, corpus: CorpusStatistics, terms: Array) -> FloatArray:
    view = _CellView(part, corpus, terms)
    return part.values(view, view.shape).ravel()


def _score_terms(part: Part, corpus: CorpusStatistics, terms: Array) -> FloatArray:
    table = corpus.by_class
    cells = _FilledCells(table, terms).rows, np.arange(len(terms)).repeat(table.kf[terms])
    return np.asarray(score_block(part, corpus, terms)[cells])


def _scores_cells_alone(part: Part, corpus: CorpusStatistics, terms: Array) -> bool:
    """Whether both ways agree, on terms that range from the rarest to the commonest."""
    by_spread = terms[corpus.by_class.kf[terms].argsort(kind="stable")]
    tried = np.unique(by_spread[np.linspace(0, len(terms) - 1, _TERMS_TRIED).astype(np.int64)])
    expected = _score_terms(part, corpus, tried)
    try:
        with np.errstate(all="ignore"):
            return np.array_equal(_score_cells(part, corpus, tried), expected)
    except FactorError:  # it needs a row for each class
        return False
