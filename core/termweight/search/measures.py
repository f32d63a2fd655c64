"""Relevance judgements, the measures of a ranking as trec_eval defines them, and TREC run files."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight._support.errors import is_whole
from termweight._support.files import StrPath, atomic_write

MEASURES = {"ndcg": "nDCG@10", "map": "MAP", "mrr": "MRR", "recall": "recall@100"}
DEPTH = 1000
_NDCG_DEPTH, _RECALL_DEPTH = 10, 100
_DISCOUNTS = 1 / np.log2(np.arange(2, _NDCG_DEPTH + 2))


class Hits(NamedTuple):
    """The positions and scores of one query's documents, best first."""

    rows: Array
    scores: FloatArray


class Judgements:
    """The judged queries of a collection. Ids are compared as text, so 1 and "1" are one id.

    Attributes
    ----------
    query_ids, queries : of the queries that have judgements, in the order given.
    notes : what was left out or can't be found, in sentences.
    """

    def __init__(
        self, document_ids: Iterable[Any], queries: Mapping[Any, Any], relevant: Mapping[Any, Any]
    ) -> None:
        self.document_ids = _distinct(document_ids, "documents")
        asked = dict(zip(_distinct(queries, "queries"), queries, strict=True))
        judged = {
            name: grades
            for name, given in zip(_distinct(relevant, "relevant"), relevant.values(), strict=True)
            if (grades := _grades(name, given))
        }
        names = [name for name in asked if name in judged]
        if not names:
            raise _no_match("No query has judgements", asked, judged)
        self.query_ids = [asked[name] for name in names]
        self.queries = [queries[each] for each in self.query_ids]
        gains = [{k: grade for k, grade in judged[name].items() if grade > 0} for name in names]
        rows = {name: row for row, name in enumerate(self.document_ids)}
        wanted = dict.fromkeys(name for each in gains for name in each)
        if not wanted:
            raise ValueError("No document is relevant to any query: every grade is 0 or less.")
        if (n_absent := len(wanted.keys() - rows.keys())) == len(wanted):
            raise _no_match("No relevant document is in the collection", rows, wanted)
        self._gains = [{rows[k]: gain for k, gain in each.items() if k in rows} for each in gains]
        self._ideals = [sorted(each.values(), reverse=True) for each in gains]
        self._place_by_id = np.argsort(sorted(range(len(rows)), key=self.document_ids.__getitem__))
        counts = {
            "Queries left out for having no judgements": len(asked) - len(names),
            "Judged queries left out for having no text": len(judged) - len(names),
            "Queries that score 0 for having no relevant document": gains.count({}),
            "Relevant documents that are not in the collection, and count as missed": n_absent,
        }
        self.notes = [f"{what}: {count:,}." for what, count in counts.items() if count]

    def ranked(self, indices: Array, scores: FloatArray) -> list[Hits]:
        """A search's hits in trec_eval's order: by single-precision score, then by falling id."""
        run = []
        for rows, own in zip(indices, scores, strict=True):
            rows, own = rows[rows >= 0], own[rows >= 0].astype(np.float32)
            order = np.lexsort((self._place_by_id[rows], own))[::-1]
            run.append(Hits(rows[order], own[order]))
        return run

    def measure(self, run: Sequence[Hits]) -> dict[str, FloatArray]:
        """Each of `MEASURES`, with a value for each query."""
        values = [
            _measures(np.array([gains.get(row, 0) for row in hits.rows.tolist()], float), ideal)
            for hits, gains, ideal in zip(run, self._gains, self._ideals, strict=True)
        ]
        return dict(zip(MEASURES, np.array(values).T, strict=True))

    def write_run(self, path: StrPath, run: Sequence[Hits], name: str) -> None:
        """The format has no quoting, so an id with white space is refused."""
        tag = "_".join("".join(c if c.isprintable() else " " for c in name).split()) or "run"

        def lines(query: str, hits: Hits) -> Iterator[str]:
            for rank, (row, score) in enumerate(zip(hits.rows.tolist(), hits.scores, strict=True)):
                yield f"{query} Q0 {_field(self.document_ids[row])} {rank + 1} {score!s} {tag}\n"

        with atomic_write(path) as file:
            for query, hits in zip(self.query_ids, run, strict=True):
                file.write("".join(lines(_field(str(query)), hits)).encode())


def _measures(gains: FloatArray, ideal: Sequence[float]) -> tuple[float, ...]:
    """`gains` are the hits' grades, and `ideal` those of all relevant documents, highest first."""
    if not len(ranks := np.flatnonzero(gains) + 1):
        return (0.0,) * len(MEASURES)
    return (
        _dcg(gains) / _dcg(ideal),
        float(np.sum(np.arange(1, len(ranks) + 1) / ranks)) / len(ideal),
        1 / ranks[0],
        int(np.sum(ranks <= _RECALL_DEPTH)) / len(ideal),
    )


def _dcg(gains: FloatArray | Sequence[float]) -> float:
    return float(_DISCOUNTS[: len(gains)] @ gains[:_NDCG_DEPTH])


def _grades(query: str, given: Any) -> dict[str, float]:
    where = f"the judgements of query {query!r}"
    if hasattr(given, "items"):
        grades = dict(given.items())
    elif isinstance(given, Iterable) and not isinstance(given, str | bytes):
        grades = dict.fromkeys(given, 1)
    else:
        raise TypeError(
            f"Query {query!r} needs a set of ids or a dict from id to grade, not {given!r}."
        )
    for grade in grades.values():
        if not (isinstance(grade, Real) and math.isfinite(grade)):
            raise ValueError(f"In {where}, a grade must be a number, not {grade!r}.")
    return dict(zip(_distinct(grades, where), map(float, grades.values()), strict=True))


def _distinct(ids: Iterable[Any], where: str) -> list[str]:
    names: dict[str, None] = {}
    for each in ids:
        if not (isinstance(each, str) or is_whole(each)):
            raise TypeError(f"In {where}, an id must be a string or a whole number, not {each!r}.")
        if str(each) in names:
            raise ValueError(f"In {where}, the id {str(each)!r} occurs twice.")
        names[str(each)] = None
    return list(names)


def _no_match(problem: str, own: Iterable[str], judged: Iterable[str]) -> ValueError:
    one, other = (next(map(repr, each), "missing") for each in (own, judged))
    return ValueError(f"{problem}: the first id is {one}, and the first judged id is {other}.")


def _field(name: str) -> str:
    if not name or " " in name or not name.isprintable():
        raise ValueError(
            f"A TREC run can't hold the id {name!r}: it is empty, or has white space or a "
            "control character."
        )
    return name
