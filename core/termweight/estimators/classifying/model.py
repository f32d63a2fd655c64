"""All that a fitted `TermClassifier` knows."""

from __future__ import annotations

from typing import Any

import attrs

from termweight._support.arrays import FloatArray
from termweight.estimators.classifying.answers import Answers
from termweight.estimators.classifying.blending import Blend, probabilities
from termweight.estimators.classifying.class_weighting import shared_part
from termweight.estimators.classifying.member import Member
from termweight.estimators.vectorizer import terms_of
from termweight.statistics.sparse import SparseRows
from termweight.text.documents import as_documents
from termweight.text.extractor import FeatureExtractor
from termweight.text.vocabulary import Vocabulary


@attrs.frozen(eq=False)
class Panel:
    """The members that share a lens, and so a vocabulary and one count of each document."""

    lens: FeatureExtractor
    members: tuple[Member, ...]

    @property
    def terms(self) -> Vocabulary:
        return terms_of(shared_part(self.members[0].weighting))

    def count(self, documents: Any, n_jobs: int | None) -> SparseRows:
        return self.lens.count(documents, self.terms, n_jobs)


@attrs.frozen(eq=False)
class Model:
    """`blend` makes decision scores of the members' scores; `calibration`, log-odds of those.

    One of the two is neutral: a lone member's scores are the decision scores, and those of
    several are blended straight into log-odds.
    """

    panels: tuple[Panel, ...]
    blend: Blend
    calibration: Blend
    answers: Answers

    @property
    def exclusive(self) -> bool:
        return self.answers.form == "single"

    @property
    def is_binary(self) -> bool:
        return self.exclusive and len(self.answers.classes) == 2

    def voters(self) -> list[tuple[Panel, Member, float]]:
        """Each member, with its panel and its weight in the decision score."""
        weights = iter(self.blend.weights.tolist())
        return [(panel, member, next(weights)) for panel in self.panels for member in panel.members]

    def scores(self, documents: Any, n_jobs: int | None) -> FloatArray:
        """Of shape (documents, classes)."""
        if len(self.panels) > 1:
            documents = list(as_documents(documents))
        scores = []
        for panel in self.panels:
            counts = panel.count(documents, n_jobs)
            scores += [member.scores(counts, n_jobs) for member in panel.members]
        return scores[0] if len(scores) == 1 else self.blend.logits(scores)

    def probabilities(self, scores: FloatArray) -> FloatArray:
        return probabilities(self.calibration.logits([scores]), scores, self.exclusive)
