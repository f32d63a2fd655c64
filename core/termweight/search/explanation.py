"""Why a document has its score for a query."""

from typing import Any

import attrs

from termweight.reports.report import Report, number, quoted_if_padded, signed
from termweight.reports.tables import Table


@attrs.frozen
class MatchedTerm:
    """A term of both the query and the document. Its two weights multiply to `contribution`."""

    term: str
    query_weight: float
    document_weight: float
    contribution: float


@attrs.frozen(repr=False)
class HitExplanation(Report):
    """One document's score for one query, term by term.

    Attributes
    ----------
    index : int
        The document's row.
    score : float
        The sum of the terms' contributions.
    terms : tuple of MatchedTerm
        The largest contribution comes first. Each has a `term`, its `query_weight` and
        `document_weight`, and their product, `contribution`.
    """

    index: int
    score: float
    terms: tuple[MatchedTerm, ...]

    def to_dict(self) -> dict[str, Any]:
        return {**attrs.asdict(self), "terms": self.to_records()}

    def to_records(self) -> list[dict[str, Any]]:
        return list(map(attrs.asdict, self.terms))

    def tables(self) -> list[Table]:
        rows = [
            (
                quoted_if_padded(each.term),
                *map(number, (each.query_weight, each.document_weight)),
                signed(each.contribution),
            )
            for each in self.terms
        ]
        header = "term", "in query", "in document", "contribution"
        return [Table(header, rows, title=f"Document {self.index} scores {self.score:.4f}")]
