"""All that a weighter of count matrices has learnt, and how it learns it."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from termweight._support.threads import check_n_jobs
from termweight.fitting.state import TransformerState
from termweight.schemes.grammar import parse
from termweight.schemes.requirements import RequiredStatistics
from termweight.schemes.scheme import Scheme
from termweight.schemes.weighting import Weighting
from termweight.statistics.accumulator import Accumulator
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.gathering import Statistics
from termweight.statistics.sparse import SparseRows


@attrs.frozen(eq=False, slots=False, repr=False)
class WeighterState(TransformerState):
    """The fitted state of a `TermWeighter`. No method changes it.

    Attributes
    ----------
    scheme, pos_label, given_terms, n_jobs : the parameters as they were at the fit.
    accumulator : the statistics of all that was read.
    feature_names : the names that the input's columns had, if any.
    """

    scheme: Scheme
    pos_label: Any = None
    given_terms: tuple[str, ...] | None = None
    n_jobs: int | None = None
    accumulator: Accumulator[Statistics] = attrs.field(factory=Accumulator)
    feature_names: tuple[str, ...] | None = None

    @staticmethod
    def empty(
        scheme: str | Scheme, pos_label: Any, terms: Sequence[str] | None, n_jobs: int | None
    ) -> WeighterState:
        """The state before the first batch, with its parameters checked."""
        check_n_jobs(n_jobs)
        parsed = parse(scheme)
        RequiredStatistics((parsed,)).check_pos_label(pos_label)
        return WeighterState(parsed, pos_label, _checked_terms(terms, parsed), n_jobs)

    def fit(self, counts: SparseRows, y: Any = None) -> WeighterState:
        """As `partial_fit`, but the weights are derived at once."""
        state = self.partial_fit(counts, y)
        return attrs.evolve(state, fitted=state.weighting)

    def partial_fit(self, counts: SparseRows, y: Any = None) -> WeighterState:
        """The state after one more batch."""
        if self.given_terms is not None and len(self.given_terms) != counts.n_columns:
            raise ValueError(
                f"terms has {len(self.given_terms)} strings, but X has {counts.n_columns} columns."
            )
        statistics = RequiredStatistics((self.scheme,)).gather(counts, y, self.n_jobs)
        return attrs.evolve(self, accumulator=self.accumulator.add(statistics), fitted=None)

    @property
    def n_features(self) -> int:
        return self.accumulator.parts[0].n_terms

    @property
    def terms(self) -> Sequence[str]:
        return self.feature_names or self.given_terms or [f"x{j}" for j in range(self.n_features)]

    def corpus(self) -> CorpusStatistics:
        return CorpusStatistics(self.accumulator.merged(), self.given_terms)

    def _derive(self) -> Weighting:
        return Weighting.fit(self.scheme, self.corpus(), self.pos_label, self.n_jobs)

    def _pos_label(self) -> Any:
        return self.pos_label

    def _find(self, term: str) -> int:
        names = self.terms
        return names.index(term) if term in names else -1


def _checked_terms(terms: Any, scheme: Scheme) -> tuple[str, ...] | None:
    if terms is None:
        for part in scheme.parts:
            if part.traits.needs_terms:
                raise ValueError(
                    f"{part.entry.name!r} reads the terms' strings: pass them as terms=, "
                    "or use TermVectorizer."
                )
        return None
    terms = terms.tolist() if isinstance(terms, np.ndarray) else terms
    if isinstance(terms, str | dict | set | frozenset) or not all(
        issubclass(kind, str) for kind in set(map(type, terms))
    ):
        raise TypeError("terms must be a sequence of strings, in the order of the columns.")
    return tuple(terms)
