"""Training every member, on held-out folds for the blend and then on all the documents."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from termweight._support.arrays import FloatArray
from termweight._support.threads import run
from termweight.estimators.classifying.answers import Answers
from termweight.estimators.classifying.blending import Blend
from termweight.estimators.classifying.class_costs import log_costs
from termweight.estimators.classifying.member import Member, Voting, is_ours
from termweight.estimators.classifying.model import Model, Panel
from termweight.estimators.classifying.svm import Svm
from termweight.estimators.classifying.validation import HeldOut, held_out_folds
from termweight.fitting.config import VectorizerConfig
from termweight.fitting.counted import CountedCorpus, Fold
from termweight.schemes.scheme import Scheme
from termweight.statistics.labels import Labels
from termweight.text.extractor import FeatureExtractor


class Entrant(NamedTuple):
    """A member before training."""

    scheme: Scheme
    estimator: Any

    @property
    def reads(self) -> list[Scheme]:
        """The schemes whose statistics it needs."""
        return [
            self.scheme,
            *([self.estimator.factor] if isinstance(self.estimator, Voting) else []),
        ]


Lineup = dict[FeatureExtractor, list[Entrant]]

_MOST_TERMS_WITH_SINGLETONS = 200_000


@attrs.frozen(eq=False)
class Training:
    """Each fold refits the pruning and the statistics, so no held-out label reaches a weight."""

    config: VectorizerConfig
    documents: list[Any]
    labels: Labels
    seed: int

    def model(self, lineup: Lineup, answers: Answers) -> Model:
        """The first lens is the user's. Another is thinned if large, and left out if empty."""
        folds = held_out_folds(self.documents, self.labels, self.seed)
        panels: list[Panel] = []
        scores = []
        for lens, entrants in lineup.items():
            try:
                counted = CountedCorpus.from_documents(
                    attrs.evolve(self.config, extractor=lens), self.documents
                )
                counted = _thinned(counted) if panels else counted
                whole = counted.fold(None, self.labels, _schemes(entrants))
            except ValueError:
                if not panels:
                    raise
                continue
            members, held_out = self._panel(whole, entrants, folds)
            panels.append(Panel(lens, members))
            scores.append(held_out)
        rows = np.concatenate([np.zeros(0, np.int64), *(fold.scored for fold in folds)])
        fitted = Blend.fit(np.concatenate(scores), rows, self.labels)
        neutral = Blend.neutral(len(self.labels.classes))
        if len(fitted.weights) == 1:
            return Model(tuple(panels), neutral, fitted, answers)
        estimator = next(iter(lineup.values()))[0].estimator
        blend = Blend(fitted.weights, fitted.offsets + log_costs(estimator, self.labels))
        return Model(tuple(panels), blend, neutral, answers)

    def _panel(
        self, whole: Fold, entrants: Sequence[Entrant], folds: list[HeldOut]
    ) -> tuple[tuple[Member, ...], FloatArray]:
        """The members, and their held-out scores, of shape (members, rows, classes)."""
        # Two classes make one model, so the threads share out the folds instead.
        by_fold = len(self.labels.classes) == 2 and all(is_ours(e.estimator) for e in entrants)
        outer, inner = (self.config.n_jobs, 1) if by_fold else (1, self.config.n_jobs)

        def train(held: HeldOut | None) -> Any:
            if held is not None:
                return self._held_out_scores(whole.counted, entrants, held, inner)
            return tuple(Member.fit(whole, self.labels, *e, self.seed, inner) for e in entrants)

        members, *scores = run(train, [None, *folds], outer)
        return members, np.hstack([np.zeros((len(entrants), 0, len(self.labels.classes))), *scores])

    def _held_out_scores(
        self, counted: CountedCorpus, entrants: Sequence[Entrant], held: HeldOut, n_jobs: int | None
    ) -> FloatArray:
        rest = np.delete(np.arange(len(self.labels)), held.rows)
        labels = self.labels.take(rest)
        scores = np.zeros((len(entrants), len(held.scored), len(labels.classes)))
        try:
            fold = counted.fold(rest, labels, _schemes(entrants))
            counts = fold.counts(held.scored)
            for place, (scheme, estimator) in enumerate(entrants):
                rough = estimator.rough() if isinstance(estimator, Svm) else estimator
                member = Member.fit(fold, labels, scheme, rough, self.seed, n_jobs)
                scores[place] = member.scores(counts, n_jobs)
        except ValueError:
            # Fewer documents may fall short of `min_df` or of what the estimator needs. Such a
            # fold's scores stay 0, which tells the blend nothing about its members.
            pass
        return scores


def _schemes(entrants: Sequence[Entrant]) -> list[Scheme]:
    return [scheme for entrant in entrants for scheme in entrant.reads]


def _thinned(counted: CountedCorpus) -> CountedCorpus:
    """Terms of one document are most of a large vocabulary, and add little but its size."""
    config = counted.config
    if len(counted.terms) <= _MOST_TERMS_WITH_SINGLETONS or config.pruning.min_df != 1:
        return counted
    pruning = attrs.evolve(config.pruning, min_df=2)
    return attrs.evolve(counted, config=attrs.evolve(config, pruning=pruning))
