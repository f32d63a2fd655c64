"""The training corpus as factors see it: statistics, term strings, and totals derived from them."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from termweight._support.arrays import Array, FloatArray, read_only
from termweight._support.caching import Caching
from termweight.statistics.class_table import ClassTable
from termweight.statistics.formulas import FormulaCache
from termweight.statistics.gathering import Statistics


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
