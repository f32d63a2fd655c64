"""The explanation of one document's decision score, and how it prints."""

import math
from typing import Any

import attrs

from termweight.reports.report import Report, number, quoted_if_padded, signed
from termweight.reports.tables import Table

_ROWS_IN_ALL, _LEAST_ROWS_PER_MODEL = 15, 4


@attrs.frozen
class Contribution:
    """What one term adds to the score through one model.

    `weight` is the product of `factors` over the normaliser's `divisor`, and `contribution` is
    `weight` times `coefficient`. `column` is the frame's column that the model reads, or None if
    it reads the whole text. A numeric column is one term, with its own name.
    """

    term: str
    model: str
    count: int
    factors: dict[str, float]
    divisor: float
    weight: float
    coefficient: float
    contribution: float
    column: str | None = None


@attrs.frozen(repr=False)
class Explanation(Report):
    """`score` is `intercept` plus the contributions of `terms`.

    Attributes
    ----------
    prediction : the predicted label, or the list of them.
    label, score, probability : the class that is explained, and its two figures.
    terms : every known term of the text, the largest contribution first, whatever its sign.
    note : says so if no term, or no whole word, of the text is known. Otherwise it is empty.
    """

    prediction: Any
    label: Any
    score: float
    probability: float
    intercept: float
    terms: tuple[Contribution, ...]
    note: str

    def to_dict(self) -> dict[str, Any]:
        return {**attrs.asdict(self, recurse=False), "terms": list(map(attrs.asdict, self.terms))}

    def tables(self) -> list[Table]:
        by_model: dict[str, list[Contribution]] = {}
        for each in self.terms:
            by_model.setdefault(each.model, []).append(each)
        parts = [(model, _total(terms)) for model, terms in by_model.items()]
        parts += [("intercept", signed(self.intercept)), ("score", signed(self.score))]
        title = f"Predicted {self.prediction!r}. P({self.label!r}) = {self.probability:.3f}"
        notes = [self.note] if self.note else []
        summary = Table(("", f"for {self.label!r}"), parts, title=title, notes=notes)
        shown = max(_LEAST_ROWS_PER_MODEL, _ROWS_IN_ALL // max(1, len(by_model)))
        return [summary, *(_table(model, terms, shown) for model, terms in by_model.items())]


def _total(terms: list[Contribution]) -> str:
    return signed(math.fsum(each.contribution for each in terms))


def _table(model: str, terms: list[Contribution], shown: int) -> Table:
    names = list(dict.fromkeys(name for each in terms for name in each.factors))
    header = ("term", "count", *names, "weight", "contribution")
    shown += len(terms) == shown + 1
    rows = [
        (
            quoted_if_padded(each.term),
            number(each.count),
            *(number(each.factors[name]) if name in each.factors else "" for name in names),
            number(each.weight),
            signed(each.contribution),
        )
        for each in terms[:shown]
    ]
    if rest := terms[shown:]:
        rows.append((f"({len(rest)} more)", *[""] * (len(header) - 2), _total(rest)))
    return Table(header, rows, title=model)
