"""What a fitted transformer knows of one term."""

from collections.abc import Hashable
from typing import Any

import attrs
import numpy as np

from termweight.reports.report import Report, number
from termweight.reports.tables import Table
from termweight.schemes.global_weights import by_name, one_per_term, raw_scores
from termweight.schemes.weighting import Weighting


@attrs.frozen
class ClassCells:
    """A term's contingency table for one class against the rest.

    Attributes
    ----------
    label : the class.
    a, b : how many of its documents have the term, and how many lack it.
    c, d : the same for the other documents.
    scores : each per-class factor's score, before pooling and powers.
    """

    label: Hashable
    a: int
    b: int
    c: int
    d: int
    scores: dict[str, float]


@attrs.frozen(repr=False)
class TermExplanation(Report):
    """A term's cells and factors. `global_weight` is the product of `factors`.

    `classes` is empty if the scheme reads no labels.
    """

    term: str
    column: int
    scheme: str
    df: int
    n_documents: int
    classes: tuple[ClassCells, ...]
    factors: dict[str, float]
    global_weight: float

    def to_dict(self) -> dict[str, Any]:
        return {**attrs.asdict(self), "classes": list(map(attrs.asdict, self.classes))}

    def tables(self) -> list[Table]:
        title = (
            f"{self.term!r} (column {self.column}) is in {self.df} of {self.n_documents} documents"
        )
        values = [*self.factors.items(), ("global weight", self.global_weight)]
        rows = [(name, number(value)) for name, value in values]
        tables = [Table((self.scheme, "value"), rows, title=title)]
        if self.classes:
            cells = [
                (str(k.label), *map(number, (k.a, k.b, k.c, k.d, *k.scores.values())))
                for k in self.classes
            ]
            note = "a, b: the class's documents with and without the term. c, d: the others'."
            tables.append(Table(("class", *"abcd", *self.classes[0].scores), cells, notes=[note]))
        return tables


def explain_term(weighting: Weighting, term: str, column: int, pos_label: Any) -> TermExplanation:
    corpus, parts, columns = weighting.corpus, weighting.scheme.global_parts, np.array([column])
    df, n_documents = int(corpus.df[column]), corpus.statistics.n_documents
    classes = []
    if weighting.scheme.needs_labels:
        table = corpus.by_class
        scores = {
            str(attrs.evolve(part, pooling=None, power=1.0)): raw_scores(part, corpus, columns)
            for part in parts
            if part.traits.per_class
        }
        with_term = table.block("documents", columns)
        for k, label in enumerate(table.classes):
            a, size = int(with_term[k, 0]), int(table.sizes[k, 0])
            own = {name: float(values[k, 0]) for name, values in scores.items()}
            classes.append(ClassCells(label, a, size - a, df - a, n_documents - size - df + a, own))
    values = by_name(
        (part, one_per_term(part, corpus, pos_label, raw_scores(part, corpus, columns)))
        for part in parts
    )
    factors = {name: float(each[0]) for name, each in values.items()}
    scheme, weight = str(weighting.scheme), float(weighting.global_weights[column])
    return TermExplanation(term, column, scheme, df, n_documents, tuple(classes), factors, weight)
