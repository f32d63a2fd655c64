"""A vectoriser's parameters, checked: the steps from documents to a fitted weighting."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array
from termweight._support.threads import check_n_jobs, run
from termweight.schemes.grammar import parse, parse_ranking
from termweight.schemes.plan import Plan
from termweight.schemes.scheme import Scheme
from termweight.schemes.weighting import Weighting
from termweight.statistics.corpus import Corpus
from termweight.statistics.pile import Pile
from termweight.statistics.sparse import SparseRows, positions_of
from termweight.text.options import TextOptions
from termweight.text.pruning import Pruning
from termweight.text.reader import Reader
from termweight.text.tally import Tally


@attrs.frozen(eq=False)
class Recipe:
    """A snapshot, so that `set_params` changes nothing in a model until it is fitted again."""

    reader: Reader
    pruning: Pruning
    scheme: Scheme
    pos_label: Any
    dtype: Any
    n_jobs: int | None

    @staticmethod
    def of(vectorizer: Any, reader: Reader | None = None) -> Recipe:
        check_n_jobs(vectorizer.n_jobs)
        scheme = parse(vectorizer.scheme)
        select = None if vectorizer.select is None else parse_ranking(vectorizer.select)
        pruning = Pruning(vectorizer.min_df, vectorizer.max_df, vectorizer.max_features, select)
        reader = reader or Reader.of(TextOptions.of(vectorizer))
        recipe = Recipe(
            reader,
            pruning if reader.fixed is None else Pruning(),
            scheme,
            vectorizer.pos_label,
            _float_type(vectorizer.dtype),
            vectorizer.n_jobs,
        )
        recipe.plan().check_pos_label(recipe.pos_label)
        return recipe

    def plan(self, *schemes: Scheme) -> Plan:
        """What to gather for pruning and for these schemes, or for the recipe's own."""
        return Plan((*(schemes or (self.scheme,)), *self.pruning.rankings), self.pruning.reads)

    def tally(self, documents: Any, y: Any, kept: list[SparseRows] | None = None) -> Tally:
        return self.reader.tally(documents, y, self.plan(), self.n_jobs, kept)

    def prune(self, tally: Tally) -> tuple[Tally, Array]:
        """The surviving terms, and the columns that they had."""
        return self.pruning.apply(tally, self.reader.options, self.pos_label, self.n_jobs)

    def weighting(self, pruned: Tally) -> Weighting:
        corpus = Corpus(pruned.statistics, pruned.terms)
        return Weighting.fit(self.scheme, corpus, self.pos_label, self.n_jobs)

    def derive(self, pile: Pile[Tally]) -> Weighting:
        return self.weighting(self.prune(pile.merged())[0])

    def keep_columns(self, parts: list[SparseRows], columns: Array, n_terms: int) -> None:
        """Cut each part of the counts of `n_terms` terms to these columns, freeing the old one."""
        positions = positions_of(columns, n_terms)

        def move(index: int) -> None:
            parts[index] = parts[index].renumbered(positions, len(columns))

        run(move, range(len(parts)), self.n_jobs)


def _float_type(dtype: Any) -> Any:
    try:
        if np.dtype(dtype) in (np.float64, np.float32):
            return np.dtype(dtype)
    except TypeError:
        pass
    raise ValueError(f"Weights are fractions: dtype must be float64 or float32, not {dtype!r}.")
