"""The terms that speak most for each class."""

from collections.abc import Callable, Iterator, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from termweight._support.arrays import FloatArray
from termweight.models.base_model import BaseModel
from termweight.models.classifier import ClassifierState
from termweight.reports.report import Report, quoted_if_padded
from termweight.reports.tables import Table
from termweight.text.lexicon import Lexicon
from termweight.text.vocabulary import Vocabulary


class TopTerms(Report, Mapping[Any, list[tuple[str, float]]]):
    """Maps each class to its (term, coefficient) pairs, the largest first."""

    def __init__(self, by_class: dict[Any, list[tuple[str, float]]]) -> None:
        self._by_class = by_class

    def __getitem__(self, label: Any) -> list[tuple[str, float]]:
        return self._by_class[label]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._by_class)

    def __len__(self) -> int:
        return len(self._by_class)

    def to_dict(self) -> dict[str, Any]:
        classes = [
            {"label": label, "terms": [{"term": t, "coefficient": c} for t, c in pairs]}
            for label, pairs in self.items()
        ]
        return {"classes": classes}

    def tables(self) -> list[Table]:
        rows = [
            (str(label), ", ".join(quoted_if_padded(term) for term, _ in pairs))
            for label, pairs in self.items()
        ]
        return [Table(("class", "top terms"), rows, align="<<")]


def top_terms(state: ClassifierState, n: int = 10) -> TopTerms:
    """A term's coefficients in several models are added. Pieces of words are left out."""
    if not isinstance(n, Integral) or n < 1:
        raise ValueError(f"n must be a whole number from 1, not {n!r}.")
    groups = [group for group in state.groups if group.extractor.reads_words] or state.groups[:1]
    lexicon = Lexicon()
    indices = {group: lexicon.add(group.terms.spans) for group in groups}
    terms, by_class = Vocabulary(lexicon.spans()), {}
    votes = [
        (indices[group], weight, _coefficients_by_class(model))
        for group, model, weight in state.base_models()
        if group in indices
    ]
    for class_index, label in enumerate(state.decoder.classes.tolist()):
        totals = np.zeros(len(terms))
        for own, weight, coefficients in votes:
            totals[own] += weight * coefficients(class_index)
        cutoff = np.partition(totals, -n)[-n] if n < len(totals) else 0
        best = np.flatnonzero((totals > 0) & (totals >= cutoff))
        pairs = zip(terms.spans.take(best).strings(), totals[best].tolist(), strict=True)
        by_class[label] = sorted(pairs, key=lambda pair: (-pair[1], pair[0]))[:n]
    return TopTerms(by_class)


def _coefficients_by_class(model: BaseModel) -> Callable[[int], FloatArray]:
    """Each term's, with the sign turned where its global weight is negative."""
    weighting, linear = model.weighting, model.linear
    cells = linear.cells()
    own = np.abs(weighting.own_factors(cells.col, cells.row))
    cells.data *= np.sign(weighting.shared.global_weights[cells.row]) / np.where(own, own, np.inf)
    by_model = cells.tocsc()

    def of_class(class_index: int) -> FloatArray:
        totals = np.zeros(cells.shape[0])
        for k, share in model.targets.shares(class_index, cells.shape[1]).items():
            column = slice(*by_model.indptr[k : k + 2])
            totals[by_model.indices[column]] += share * by_model.data[column]
            if linear.is_naive_bayes:
                totals += share * (linear.term_offsets + linear.model_offsets[k])
        return totals

    return of_class
