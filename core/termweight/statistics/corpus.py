"""The training corpus as factors see it: statistics, term strings, and totals derived from them."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from termweight._support.arrays import Array, FloatArray, read_only
from termweight._support.caching import Caching
from termweight._support.compiled import at, kernel
from termweight.statistics.formulas import FormulaCache
from termweight.statistics.gathering import Statistics

CELLS_PER_BLOCK = 1 << 15
# With thousands of classes, narrower blocks would spend their time outside numpy's loops.
_FEWEST_TERMS_PER_BLOCK = 32


class CorpusStatistics(Caching):
    """Everything here is derived on first use, so a scheme pays only for what it reads."""

    def __init__(self, statistics: Statistics, terms: Sequence[str] | None = None) -> None:
        self.statistics = statistics
        self.terms = terms

    @cached_property
    def by_class(self) -> ClassTable:
        return ClassTable(self.statistics)

    @cached_property
    def formulas(self) -> FormulaCache:
        return FormulaCache()

    @cached_property
    def df(self) -> FloatArray:
        return self.statistics.per_term("documents")

    @cached_property
    def ctf(self) -> FloatArray:
        return self.statistics.per_term("tokens")

    @cached_property
    def tf_log_tf(self) -> FloatArray:
        return self.statistics.per_term("tf_log_tf")

    @cached_property
    def tf_squared(self) -> FloatArray:
        return self.statistics.per_term("tf_squared")

    @cached_property
    def n_seen_terms(self) -> int:
        return len(self.statistics.overall["documents"].indices)

    @cached_property
    def total_df(self) -> float:
        return float(self.df.sum())

    @cached_property
    def total_tokens(self) -> float:
        return float(self.ctf.sum())

    @cached_property
    def total_characters(self) -> float:
        return float((self.ctf * self.characters).sum())

    @cached_property
    def strings(self) -> Array:
        assert self.terms is not None
        return read_only(np.fromiter(self.terms, object, len(self.terms)))

    @cached_property
    def characters(self) -> FloatArray:
        return np.fromiter(map(len, self.strings), np.float64, len(self.strings))

    @cached_property
    def letters(self) -> FloatArray:
        """Each term's characters, not counting combining marks or spaces."""
        text = "".join(self.strings.tolist()).encode("utf-32-le", "surrogatepass")
        code_points = np.frombuffer(text, np.uint32)
        ignored = np.bincount(code_points) > 0
        for code_point in np.flatnonzero(ignored):
            character = chr(code_point)
            ignored[code_point] = character.isspace() or unicodedata.category(character)[0] == "M"
        positions = np.flatnonzero(ignored[code_points])
        owners = np.searchsorted(self.characters.cumsum(), positions, side="right")
        return self.characters - np.bincount(owners, minlength=len(self.characters))


def tell_documents_apart(class_sizes: Array, n_documents: int) -> Array:
    """Whether each class holds some documents, but not all."""
    return (class_sizes > 0) & (class_sizes < n_documents)


class ClassTable:
    """The classes that tell documents apart: those with some documents, but not with all."""

    def __init__(self, statistics: Statistics) -> None:
        sizes = statistics.class_sizes
        self.is_usable = tell_documents_apart(sizes, statistics.n_documents)
        usable = np.flatnonzero(self.is_usable)
        if len(usable) < 2:
            _refuse_too_few(int(np.count_nonzero(sizes)), len(usable))
        self._statistics = statistics
        self.classes: tuple[Any, ...] = tuple(statistics.classes[k] for k in usable)
        self.sizes = read_only(sizes[usable].astype(np.float64)[:, None])
        self.columns = {}
        for name, table in statistics.by_class.items():
            rows = table.to_scipy()
            self.columns[name] = (rows if len(usable) == len(sizes) else rows[usable]).tocsc()
        self._totals: dict[str, FloatArray] = {}
        self.kf = np.diff(self.columns["documents"].indptr)

    def in_blocks(self, terms: Array) -> list[Array]:
        """The terms, cut so that the cells of each block fit the processor's cache."""
        size = max(_FEWEST_TERMS_PER_BLOCK, CELLS_PER_BLOCK // len(self.classes))
        return [terms[start : start + size] for start in range(0, len(terms), size)]

    def block(self, name: str, terms: Array) -> FloatArray:
        """One statistic, dense, of shape (classes, terms)."""
        columns = self.columns[name]
        dense = np.zeros((len(self.classes), len(terms)))
        _fill(columns.indptr, columns.indices, columns.data, terms, dense)
        return read_only(dense)

    def totals(self, name: str) -> FloatArray:
        """One statistic summed over all terms, of shape (classes, 1)."""
        if name not in self._totals:
            columns = self.columns[name]
            totals = np.bincount(columns.indices, columns.data, len(self.classes))
            self._totals[name] = read_only(totals.astype(np.float64)[:, None])
        return self._totals[name]

    @cached_property
    def representatives(self) -> Array:
        """For each term, the first term whose statistics are the same in every respect.

        Most terms are rare and so share their statistics, which a factor need score only once.
        """
        layout = self.columns["documents"]
        cells = _side_by_side([each.data for each in self.columns.values()])
        overall = _side_by_side([self._statistics.per_term(n) for n in self._statistics.overall])
        slots = np.full(1 << (3 * len(overall) // 2).bit_length(), -1, np.int32)
        representatives = np.empty(len(overall), np.int32)
        _find_representatives(layout.indptr, layout.indices, cells, overall, slots, representatives)
        return representatives

    @cached_property
    def copies(self) -> Array:
        """For each term, how many terms it is the representative of."""
        return np.bincount(self.representatives, minlength=len(self.kf))


def _side_by_side(columns: list[Array]) -> Array:
    """The columns' bits, as a table of int32."""
    bits = [column[:, None].view(np.int32) for column in columns]
    return np.hstack(bits) if len(bits) > 1 else bits[0]


def _refuse_too_few(present: int, usable: int) -> None:
    found = f"{present} class" if present == 1 else f"{present} classes"
    if present >= 2:
        found = f"only {usable} class that holds some documents but not all"
    raise ValueError(f"A supervised scheme needs at least 2 classes, but the labels have {found}.")


@kernel
def _fill(indptr: Array, classes: Array, values: Array, terms: Array, dense: Array) -> None:
    for j in range(len(terms)):
        for i in range(indptr[terms[j]], indptr[terms[j] + 1]):
            dense[at(classes[at(i)]), at(j)] = values[at(i)]


@kernel
def _find_representatives(
    indptr: Array,
    classes: Array,
    cells: Array,
    overall: Array,
    slots: Array,
    representatives: Array,
) -> None:
    mask, hash_seed = len(slots) - 1, 0x2545F4914F6CDD1D
    for term in range(len(representatives)):
        start, size = indptr[term], indptr[term + 1] - indptr[term]
        code = 0
        for j in range(overall.shape[1]):
            code = (code ^ code >> 32 ^ overall[term, j]) * hash_seed
        for i in range(start, start + size):
            code += classes[at(i)] << 32
            for j in range(cells.shape[1]):
                code = (code ^ code >> 32 ^ cells[at(i), j]) * hash_seed
        slot = np.int64(code >> 32 & mask)
        while slots[slot] >= 0:
            other = slots[slot]
            shift = indptr[other] - start
            differences = indptr[other + 1] - indptr[other] - size
            if differences == 0:
                for j in range(overall.shape[1]):
                    differences |= overall[term, j] ^ overall[other, j]
                for i in range(start, start + size):
                    differences |= classes[at(i)] ^ classes[at(i + shift)]
                    for j in range(cells.shape[1]):
                        differences |= cells[at(i), j] ^ cells[at(i + shift), j]
            if differences == 0:
                break
            slot = slot + 1 & mask
        if slots[slot] < 0:
            slots[slot] = term
        representatives[term] = slots[slot]
