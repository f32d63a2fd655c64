"""Naive Bayes of each class against the rest, on which terms a document has."""

from collections.abc import Iterator
from typing import Any, ClassVar

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import FloatArray
from termweight.models.linear.base_model import Problem, with_few_bits
from termweight.models.linear.scoring import Hyperplane, LinearModels


@attrs.frozen
class NaiveBayes:
    """A term's coefficient is its log-count ratio, as the factor `nb(alpha)` defines it."""

    alpha: float = 0.1

    is_thread_safe: ClassVar[bool] = True
    class_weight: ClassVar[None] = None

    def for_folds(self) -> NaiveBayes:
        return self

    def fit(self, problem: Problem) -> LinearModels:
        counts, weights = problem.counts, problem.weights.of_documents(len(problem.counts))
        cells = (weights / weights.mean()).repeat(np.diff(counts.indptr))
        presence = sp.csr_array(
            (cells, counts.indices, counts.indptr), (len(counts), counts.n_columns)
        )
        by_class = problem.labels.membership[problem.targets.learnt] @ presence
        df = np.bincount(counts.indices, cells, counts.n_columns)
        return self._rounded(problem, by_class, df)

    def from_statistics(self, problem: Problem) -> LinearModels:
        """Without the rows, and so without their weights."""
        corpus = problem.weighting.shared.corpus
        by_class = corpus.statistics.by_class["documents"].to_scipy()[problem.targets.learnt]
        return self._rounded(problem, by_class.astype(np.float64), corpus.df)

    def _rounded(self, problem: Problem, by_class: Any, df: FloatArray) -> LinearModels:
        models = self.from_counts(by_class, df, problem.levels, problem.support)
        if not problem.levels:
            return models
        return attrs.evolve(models, term_offsets=with_few_bits(models.term_offsets))

    def from_counts(
        self, by_class: Any, df: FloatArray, levels: int | None = None, support: Any = None
    ) -> LinearModels:
        """`by_class` is a `csr_array` of each class's documents with each term."""
        alpha, smoothing = self.alpha, self.alpha * np.count_nonzero(df)
        inside = by_class.sum(axis=1)
        model_offsets = np.log(
            (np.maximum(df.sum() - inside, 0) + smoothing) / (inside + smoothing)
        )
        if support is not None:
            by_class = sp.csr_array(by_class.multiply(support.T))

        def planes() -> Iterator[Hyperplane]:
            for start, stop in zip(by_class.indptr, by_class.indptr[1:], strict=False):
                terms, a = by_class.indices[start:stop], by_class.data[start:stop]
                others = np.maximum(df[terms] - a, 0) + alpha
                gains = np.log1p(a / alpha) + np.log((df[terms] + alpha) / others)
                plane = Hyperplane.from_dense(gains, 0, levels)
                yield plane._replace(columns=terms[plane.columns])

        models = LinearModels.from_hyperplanes(list(planes()), len(df))
        term_offsets = np.where(df > 0, -np.log1p(df / alpha), 0)
        return attrs.evolve(models, term_offsets=term_offsets, model_offsets=model_offsets)
