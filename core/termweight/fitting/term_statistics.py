"""Statistics together with their terms, so that those of any two corpora can be merged."""

import attrs

from termweight._support.arrays import Array
from termweight.statistics.gathering import Statistics
from termweight.text.lexicon import Lexicon
from termweight.text.vocabulary import Vocabulary


@attrs.frozen(eq=False)
class TermStatistics:
    """`terms` names the statistics' columns. If `is_fixed`, all batches have the same ones."""

    terms: Vocabulary
    statistics: Statistics
    is_fixed: bool = False

    @property
    def n_cells(self) -> int:
        return self.statistics.n_cells

    def check_mergeable(self, other: TermStatistics) -> None:
        self.statistics.check_mergeable(other.statistics)

    def merge(self, *others: TermStatistics) -> TermStatistics:
        if self.is_fixed or not others:
            merged = self.statistics.merge(*(other.statistics for other in others))
            return TermStatistics(self.terms, merged, self.is_fixed)
        lexicon = Lexicon()
        first, *rest = (
            each.statistics.renumbered(lexicon.add(each.terms.spans), len(lexicon))
            for each in (self, *others)
        )
        return TermStatistics(Vocabulary(lexicon.spans()), first.merge(*rest))

    def select(self, columns: Array) -> TermStatistics:
        """Some columns, which must be in the order of their terms."""
        return TermStatistics(
            self.terms.take(columns, is_sorted=True), self.statistics.select(columns)
        )
