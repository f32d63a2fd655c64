"""The terms that speak most for each class."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from termweight.estimators.classifying.class_weighting import ClassWeighting, shared_part
from termweight.estimators.classifying.member import Member
from termweight.estimators.classifying.model import Model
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


def top_terms(model: Model, n: int) -> TopTerms:
    """A term's coefficients in several members are added. Pieces of words are left out."""
    if not isinstance(n, Integral) or n < 1:
        raise ValueError(f"n must be a whole number from 1, not {n!r}.")
    own = model.panels[0]
    panels = [panel for panel in model.panels if panel is own or panel.lens.reads_words]
    lexicon = Lexicon()
    numbers = {panel: lexicon.add(panel.terms.spans) for panel in panels}
    terms, classes = Vocabulary(lexicon.spans()), model.answers.classes.tolist()
    votes = [
        (numbers[panel], weight, member.targets, _leanings(member, len(panel.terms)))
        for panel, member, weight in model.voters()
        if panel in numbers
    ]
    by_class = {}
    for number, label in enumerate(classes):
        totals = np.zeros(len(terms))
        for places, weight, targets, leanings in votes:
            for k, share in targets.shares(number, leanings.shape[1]).items():
                cells = slice(*leanings.indptr[k : k + 2])
                totals[places[leanings.indices[cells]]] += weight * share * leanings.data[cells]
        cutoff = np.partition(totals, -n)[-n] if n < len(totals) else 0
        best = np.flatnonzero((totals > 0) & (totals >= cutoff))
        pairs = zip(terms.spans.take(best).strings(), totals[best].tolist(), strict=True)
        by_class[label] = sorted(pairs, key=lambda pair: (-pair[1], pair[0]))[:n]
    return TopTerms(by_class)


def _leanings(member: Member, n_terms: int) -> Any:
    """The coefficients by model, with the sign turned where a term's global weight is negative."""
    weighting, cells = member.weighting, member.coefficients(np.arange(n_terms))
    if isinstance(weighting, ClassWeighting):
        cells.data *= np.sign(weighting.table[cells.col, weighting.places[cells.row]])
    cells.data *= np.sign(shared_part(weighting).global_weights[cells.row])
    return cells.tocsc()
