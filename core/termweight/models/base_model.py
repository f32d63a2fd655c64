"""One scheme and one learner, trained on a fold: counts in, scores out."""

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.models.class_weighting import ClassWeighting
from termweight.models.linear import LinearModels
from termweight.models.problem import Learner, Problem, Scorer
from termweight.models.targets import Targets
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.sparse import SparseRows


@attrs.frozen(eq=False)
class BaseModel:
    """What `TermClassifier` is for one scheme, and what it stacks for several."""

    weighting: ClassWeighting
    scorer: Scorer
    targets: Targets

    @staticmethod
    def fit(problem: Problem, learner: Learner) -> BaseModel:
        return BaseModel.from_scorer(problem, learner.fit(problem))

    @staticmethod
    def from_scorer(problem: Problem, scorer: Scorer) -> BaseModel:
        """It keeps only what predicting and explaining need."""
        weighting = problem.weighting
        corpus = without_classes(weighting.shared.corpus)
        kept = ClassWeighting.from_factors(weighting.scheme, corpus, weighting.factors)
        is_linear = isinstance(scorer, LinearModels)
        # Rounded coefficients include the table, so then only a normaliser needs it.
        if weighting.table is not None and not (
            is_linear and problem.levels and not weighting.is_normalised
        ):
            n_models = len(scorer.intercepts) if isinstance(scorer, LinearModels) else 0
            table = weighting.table[-n_models:]
            kept = attrs.evolve(kept, table=table, term_columns=weighting.term_columns)
        return BaseModel(kept, scorer, problem.targets)

    def scores(self, counts: SparseRows, n_jobs: int | None = None) -> FloatArray:
        """Of shape (rows, classes), for counts of the fold's terms. Two classes get -s and s."""
        return self.targets.class_scores(self.scorer.scores(self.weighting, counts, n_jobs))

    def predict(self, counts: SparseRows, n_jobs: int | None = None) -> Array:
        """Each row's class index; for several labels, booleans of the shape of `scores`."""
        return self.targets.decide(self.scores(counts, n_jobs))

    def __str__(self) -> str:
        is_naive_bayes = isinstance(self.scorer, LinearModels) and self.scorer.is_naive_bayes
        return str(self.weighting.scheme) + (", naive Bayes" if is_naive_bayes else "")

    @property
    def linear(self) -> LinearModels:
        if not isinstance(self.scorer, LinearModels):
            raise TypeError(f"{self.scorer} is not linear, so its scores are not a sum over terms.")
        return self.scorer


def without_classes(corpus: CorpusStatistics) -> CorpusStatistics:
    """Local factors and normalisers read no labels, and global factors are not run again."""
    overall = attrs.evolve(corpus.statistics, by_class={}, classes=(), class_sizes=np.zeros(0, int))
    return CorpusStatistics(overall, corpus.terms)
