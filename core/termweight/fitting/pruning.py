"""Choosing which terms become columns."""

from __future__ import annotations

from numbers import Integral, Real
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array
from termweight.fitting.term_statistics import TermStatistics
from termweight.schemes.global_weights import global_weights
from termweight.schemes.scheme import Scheme
from termweight.statistics.corpus import CorpusStatistics
from termweight.text.options import TextOptions


def _check_bound(pruning: Pruning, field: Any, value: Any) -> None:
    is_count = isinstance(value, Integral) and not isinstance(value, bool)
    is_share = isinstance(value, Real) and not isinstance(value, Integral)
    if not ((is_count and value >= 0) or (is_share and 0 <= value <= 1)):
        raise ValueError(
            f"{field.name} must be a whole number of documents, or a share from 0.0 to 1.0, "
            f"not {value!r}."
        )


def _check_limit(pruning: Pruning, field: Any, value: Any) -> None:
    if value is not None and (
        not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1
    ):
        raise ValueError(f"max_features must be None or a whole number from 1, not {value!r}.")


@attrs.frozen
class Pruning:
    """Keep the terms within the bounds, then the `max_features` best by `select`, or by count."""

    min_df: Any = attrs.field(default=1, validator=_check_bound)
    max_df: Any = attrs.field(default=1.0, validator=_check_bound)
    max_features: Any = attrs.field(default=None, validator=_check_limit)
    select: Scheme | None = None

    @property
    def rankings(self) -> tuple[Scheme, ...]:
        return (self.select,) if self.select and self.max_features else ()

    @property
    def reads(self) -> frozenset[str]:
        return frozenset({"tokens"} if self.max_features and not self.select else ())

    def apply(
        self,
        tally: TermStatistics,
        options: TextOptions,
        pos_label: Any = None,
        n_jobs: int | None = None,
    ) -> tuple[TermStatistics, Array]:
        """The surviving terms in order, and the columns that they had. A fixed vocabulary stays."""
        if not tally.statistics.n_documents:
            raise ValueError("There are no documents to fit.")
        if tally.is_fixed:
            if not len(tally.statistics.overall["documents"].indices):
                raise ValueError("No term of the given vocabulary occurs in the documents.")
            return tally, np.arange(len(tally.terms))
        columns = tally.terms.in_order(self._within_bounds(tally, options), n_jobs)
        tally = tally.select(columns)
        if self.max_features is None or len(columns) <= self.max_features:
            return tally, columns
        corpus = CorpusStatistics(tally.statistics, tally.terms)
        scores = (
            global_weights(self.select, corpus, pos_label, n_jobs) if self.select else corpus.ctf
        )
        best = _best(scores, self.max_features)
        return tally.select(best), columns[best]

    def _within_bounds(self, tally: TermStatistics, options: TextOptions) -> Array:
        df, n_documents = tally.statistics.per_term("documents"), tally.statistics.n_documents
        if not df.any():
            raise _no_terms(options)

        def in_units_of(bound: Any) -> Array:
            # 0.07 * 100 is above 7 in floating point, but 7 / 100 is 0.07.
            return df if isinstance(bound, Integral) else (df / n_documents).astype(type(bound))

        common = (df > 0) & (in_units_of(self.min_df) >= self.min_df)
        rare = (df > 0) & (in_units_of(self.max_df) <= self.max_df)
        columns = np.flatnonzero(common & rare)
        if not len(columns):
            kept = {f"min_df={self.min_df}": common, f"max_df={self.max_df}": rare}
            causes = [setting for setting, terms in kept.items() if not terms.any()] or kept
            raise ValueError(
                f"After pruning, no terms remain: {' and '.join(causes)} removed all "
                f"{np.count_nonzero(df)} terms of the {n_documents} documents."
            )
        return columns


def _best(scores: Array, count: int) -> Array:
    """The places of the highest scores, ascending. Of equal ones, the first are taken."""
    threshold = np.partition(scores, -count)[-count]
    chosen = scores > threshold
    chosen[np.flatnonzero(scores == threshold)[: count - np.count_nonzero(chosen)]] = True
    return np.flatnonzero(chosen)


def _no_terms(options: TextOptions) -> ValueError:
    harmless = ("lowercase", "language", "stem")
    suspects = [name for name in options.differences(TextOptions()) if name not in harmless]
    cause = f", or none that survives {' and '.join(suspects)}" if suspects else ""
    return ValueError(
        f"No term was found (an empty vocabulary): the documents hold no word{cause}."
    )
