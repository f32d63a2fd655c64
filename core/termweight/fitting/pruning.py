"""Choosing which terms become columns."""

from collections.abc import Iterator
from itertools import cycle, islice
from numbers import Integral, Real
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight._support.errors import EmptyVocabularyError, is_whole
from termweight.fitting.term_statistics import TermStatistics
from termweight.schemes.global_weights import class_weights, global_weights, is_seen
from termweight.schemes.scheme import Scheme
from termweight.statistics.corpus import CorpusStatistics
from termweight.text.options import TextOptions


def _check_bound(pruning: Pruning, field: Any, value: Any) -> None:
    is_share = isinstance(value, Real) and not isinstance(value, Integral)
    if not (is_whole(value, 0) or (is_share and 0 <= value <= 1)):
        raise ValueError(
            f"{field.name} must be a whole number of documents, or a share from 0.0 to 1.0, "
            f"not {value!r}."
        )


def _check_limit(pruning: Pruning, field: Any, value: Any) -> None:
    if value is not None and not is_whole(value, 1):
        raise ValueError(f"max_features must be None or a whole number from 1, not {value!r}.")


@attrs.frozen
class Pruning:
    """Keep the terms within the bounds, then the `max_features` best by `select`, or by count."""

    min_df: Any = attrs.field(default=1, validator=_check_bound)
    max_df: Any = attrs.field(default=1.0, validator=_check_bound)
    max_features: Any = attrs.field(default=None, validator=_check_limit)
    select: Scheme | None = None

    @property
    def may_drop_terms(self) -> bool:
        # The number 1 is one document, and 1.0 is all of them.
        has_bounds = not is_whole(self.min_df, 0, 1) or is_whole(self.max_df) or self.max_df < 1
        return has_bounds or self.max_features is not None

    @property
    def rankings(self) -> tuple[Scheme, ...]:
        return (self.select,) if self.select and self.max_features else ()

    @property
    def reads(self) -> frozenset[str]:
        return frozenset({"tokens"} if self.max_features and not self.select else ())

    def apply(
        self,
        gathered: TermStatistics,
        options: TextOptions,
        pos_label: Any = None,
        n_jobs: int | None = None,
    ) -> tuple[TermStatistics, Array]:
        """The surviving terms in order, and the columns that they had. A fixed vocabulary stays."""
        if not gathered.statistics.n_documents:
            raise ValueError("There are no documents to fit.")
        if gathered.is_fixed:
            if not len(gathered.statistics.overall["documents"].indices):
                raise EmptyVocabularyError(
                    "No term of the given vocabulary occurs in the documents."
                )
            return gathered, np.arange(len(gathered.terms))
        columns = gathered.terms.in_order(self._within_bounds(gathered, options), n_jobs)
        gathered = gathered.select(columns)
        if self.max_features is None or len(columns) <= self.max_features:
            return gathered, columns
        corpus = CorpusStatistics(gathered.statistics, gathered.terms)
        if self.select:
            best = select_terms(self.select, corpus, self.max_features, pos_label, n_jobs)
        else:
            best = highest(corpus.ctf, self.max_features)
        return gathered.select(best), columns[best]

    def _within_bounds(self, gathered: TermStatistics, options: TextOptions) -> Array:
        df, n_documents = gathered.statistics.per_term("documents"), gathered.statistics.n_documents
        if not df.any():
            raise _no_terms(options)

        def in_units_of(bound: Any) -> Array:
            # 0.07 * 100 is above 7 in floating point, but 7 / 100 is 0.07.
            return df if is_whole(bound) else (df / n_documents).astype(type(bound))

        common = (df > 0) & (in_units_of(self.min_df) >= self.min_df)
        rare = (df > 0) & (in_units_of(self.max_df) <= self.max_df)
        columns = np.flatnonzero(common & rare)
        if not len(columns):
            kept = {f"min_df={self.min_df}": common, f"max_df={self.max_df}": rare}
            causes = [setting for setting, terms in kept.items() if not terms.any()] or kept
            raise EmptyVocabularyError(
                f"After pruning, no terms remain: {' and '.join(causes)} removed all "
                f"{np.count_nonzero(df)} terms of the {n_documents} documents."
            )
        return columns


def _no_terms(options: TextOptions) -> EmptyVocabularyError:
    harmless = ("lowercase", "language", "stem")
    suspects = [name for name in options.differences(TextOptions()) if name not in harmless]
    cause = f", or none that survives {' and '.join(suspects)}" if suspects else ""
    return EmptyVocabularyError(
        f"No term was found (an empty vocabulary): the documents hold no word{cause}."
    )


def select_terms(
    ranking: Scheme, corpus: CorpusStatistics, count: int, pos_label: Any, n_jobs: int | None
) -> Array:
    """The columns of the `count` best terms, ascending."""
    if ranking.is_round_robin:
        return highest(round_robin_scores(ranking, corpus, count, n_jobs), count)
    return highest(global_weights(ranking, corpus, pos_label, n_jobs), count)


def highest(scores: Array, count: int) -> Array:
    """The indices of the highest scores, ascending. Of equal ones, the first are taken."""
    threshold = np.partition(scores, -count)[-count]
    chosen = scores > threshold
    chosen[np.flatnonzero(scores == threshold)[: count - np.count_nonzero(chosen)]] = True
    return np.flatnonzero(chosen)


def round_robin_scores(
    ranking: Scheme, corpus: CorpusStatistics, count: int, n_jobs: int | None = None
) -> FloatArray:
    """Classes take turns to choose their best unused term, until `count` are chosen.

    The first to be chosen has the highest score and the last has 1. The others have 0.
    """
    table, columns = class_weights(ranking.global_parts, corpus, n_jobs)
    seen = np.flatnonzero(is_seen(ranking.global_parts[0], corpus))
    count, columns = min(count, len(seen)), columns[seen]
    share = 1 + 4 * count // len(table)
    queues = [_best_first(row, columns, share) for row in table]
    chosen: dict[int, None] = {}
    for queue in islice(cycle(queues), count):
        chosen[next(term for term in queue if term not in chosen)] = None
    scores = np.zeros(corpus.statistics.n_terms)
    scores[seen[list(chosen)]] = np.arange(count, 0, -1)
    return scores


def _best_first(row: FloatArray, columns: Array, depth: int) -> Iterator[int]:
    """The indices of `row[columns]`, highest first, sorted only as deep as they are asked for."""

    def best(count: int) -> Array:
        scores = row[columns]
        top = highest(scores, min(count, len(scores)))
        return top[np.argsort(-scores[top], kind="stable")]

    done = 0
    while done < len(columns):
        yield from best(depth)[done:].tolist()
        done, depth = depth, 4 * depth
