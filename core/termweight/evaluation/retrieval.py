"""Which scheme finds the relevant documents best?"""

from collections.abc import Iterable, Mapping, Sequence
from time import perf_counter
from typing import Any, NamedTuple

import attrs
import numpy as np
from sklearn.base import clone

from termweight._support.arrays import Array, FloatArray
from termweight._support.errors import check_whole
from termweight._support.files import StrPath
from termweight.estimators.index import TermIndex
from termweight.estimators.vectorizer import TermVectorizer
from termweight.evaluation.comparison import BaseComparison, check_confidence, check_metric
from termweight.evaluation.design import (
    Competitor,
    find_sweeps,
    grid_points,
    read_tune,
    tuning_targets,
)
from termweight.evaluation.learners import same_value
from termweight.evaluation.results import Outcome, corrected, tuned_name
from termweight.evaluation.significance import paired_t_test
from termweight.evaluation.sweeps import Sweep
from termweight.evaluation.tables import TableColumn, contrast_table
from termweight.reports.report import percent
from termweight.reports.tables import Table
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import Scheme
from termweight.search.index_state import QUERY_SCHEME
from termweight.search.measures import DEPTH, MEASURES, Hits, Judgements

type Id = str | int
type SearchScheme = str | Scheme | tuple[str | Scheme, str | Scheme] | TermIndex


@attrs.frozen(kw_only=True)
class RetrievalResult(Outcome):
    """How one scheme did on the judged queries. Scores are means over them, from 0 to 1.

    It has the fields of a `Result` that concern no classifier, such as `difference` and `p_holm`.

    Attributes
    ----------
    ndcg, map, mrr, recall : nDCG at 10, MAP and MRR of 1,000 hits, and recall at 100.
    by_query : for each of these four, its value by each query's id.
    tuned : for each fold of queries, the value that was chosen for each key of `tune`.
    """

    ndcg: float
    map: float
    mrr: float
    recall: float
    by_query: Mapping[str, Mapping[Id, float]] = attrs.field(repr=False, hash=False)

    def spread(self, metric: str) -> float | None:
        """The standard error of the mean over the queries.

        Parameters
        ----------
        metric : str

        Returns
        -------
        float, or None for a single query
        """
        values = list(self.by_query[metric].values())
        return float(np.std(values, ddof=1) / len(values) ** 0.5) if len(values) > 1 else None

    def as_dict(self) -> dict[str, Any]:
        """The fields, as JSON can hold them."""
        return super().as_dict() | {
            "by_query": {
                m: {str(q): v for q, v in own.items()} for m, own in self.by_query.items()
            },
        }


class _Run(NamedTuple):
    hits: list[Hits]
    measures: dict[str, FloatArray]
    tuned: list[dict[str, Any]]
    seconds: float


class SearchComparison(BaseComparison[RetrievalResult]):
    """The measures of schemes on one collection, each tested against a baseline.

    `compare_search` makes it. It prints, plots and joins a `Ranking` as a `Comparison` does.

    Attributes
    ----------
    results : tuple of RetrievalResult
        From best to worst.
    baseline, metric : str
    confidence : float
    """

    metrics = MEASURES

    def __init__(
        self,
        runs: Mapping[str, _Run],
        judgements: Judgements,
        sweeps: Mapping[str, Sweep],
        metric: str,
        confidence: float,
    ) -> None:
        self._runs, self._judgements, self.sweeps = runs, judgements, sweeps
        self.baseline, self.metric, self.confidence = next(iter(runs)), metric, float(confidence)
        self.results = tuple(corrected(list(map(self._tested, runs)), self.confidence))

    def result(self, scheme: SearchScheme) -> RetrievalResult:
        """Find one row.

        Parameters
        ----------
        scheme : str, Scheme, pair of them or TermIndex
            The row's name, or its scheme in any spelling. "[tuned ...]" may be left off.

        Returns
        -------
        RetrievalResult
        """
        name = self._name_of(scheme)
        return next(each for each in self.results if each.scheme == name)

    def write_run(self, scheme: SearchScheme, path: StrPath) -> None:
        """Write one row's hits as a TREC run file, on which trec_eval gives the same measures.

        Parameters
        ----------
        scheme : as for `result`
        path : str or path
        """
        name = self._name_of(scheme)
        self._judgements.write_run(path, self._runs[name].hits, name)

    def in_given_order(self) -> list[RetrievalResult]:
        """The results in the order that the rows were given, and not by score."""
        return list(map(self.result, self._runs))

    def summary(self) -> dict[str, Any]:
        """What was compared on what, as plain values."""
        return {
            "n_documents": len(self._judgements.document_ids),
            "n_queries": len(self._judgements.queries),
            "tuned": list({key: None for r in self.results for own in r.tuned for key in own}),
            "baseline": self.baseline,
            "metric": self.metric,
            "confidence": self.confidence,
            "test": "paired t-test over the queries",
            "spread": "standard error over the queries",
            "n_tests": [len(self.results) - 1],
            "notes": list(self._judgements.notes),
        }

    def tables(self) -> list[Table]:
        """The table that is printed, with a row for each result."""

        def column(measure: str) -> TableColumn:
            return MEASURES[measure], lambda row: percent(getattr(row, measure))

        columns, metric = list(map(column, MEASURES)), MEASURES[self.metric]
        return [contrast_table(self.results, self.summary(), columns, metric, *self.design())]

    def design(self) -> tuple[str, list[str]]:
        """The collection in a few words, and what a reader must know about the scores."""
        facts = self.summary()
        tuning = f"{', '.join(facts['tuned'])}: chosen for each fold of queries on the other folds."
        subject = f"{facts['n_documents']:,} documents, {facts['n_queries']:,} queries"
        return subject, [tuning] * bool(facts["tuned"]) + facts["notes"]

    def _table(self, along: str, spread: bool) -> Table:
        table, metric = super()._table(along, spread), MEASURES[self.metric]
        if along != "classifier":
            return table
        # Nothing runs across, so the one column is named for the metric.
        title = f"{metric} in percent ({self.design()[0]})"
        return attrs.evolve(table, title=title, header=["scheme", metric])

    def _canonical(self, scheme: Any) -> str:
        return _name(_as_index(scheme))

    def _tested(self, name: str) -> RetrievalResult:
        run, ids = self._runs[name], self._judgements.query_ids
        means: dict[str, Any] = {key: float(each.mean()) for key, each in run.measures.items()}
        result = RetrievalResult(
            scheme=name,
            is_baseline=name == self.baseline,
            score=means[self.metric],
            seconds=run.seconds,
            tuned=run.tuned,
            by_query={k: dict(zip(ids, v.tolist(), strict=True)) for k, v in run.measures.items()},
            **means,
        )
        if result.is_baseline:
            return result
        gains = run.measures[self.metric] - self._runs[self.baseline].measures[self.metric]
        interval, p_value = paired_t_test(gains, self.confidence)
        return attrs.evolve(
            result, difference=float(gains.mean()), difference_interval=interval, p_value=p_value
        )


def compare_search(
    documents: Mapping[Any, Any],
    queries: Mapping[Any, Any],
    relevant: Mapping[Any, Iterable[Id] | Mapping[Any, float]],
    schemes: SearchScheme | Iterable[SearchScheme] | Mapping[str, SearchScheme],
    *,
    vectorizer: TermVectorizer | None = None,
    feedback: int | Iterable[int] = 0,
    tune: Mapping[str, Iterable[object]] | None = None,
    cv: int = 5,
    metric: str = "ndcg",
    confidence: float = 0.95,
    random_state: int = 0,
) -> SearchComparison:
    """Measure how well each scheme ranks the relevant documents, and test it against the first.

    Parameters
    ----------
    documents, queries : dict of id to text
        Ids are strings or whole numbers, and are compared as text.
    relevant : dict of a query's id to a set of ids, or to a dict of id to grade
        A grade above 0 is relevant. Queries without judgements are left out.
    schemes : list, or dict by your own names
        Each is a scheme, a pair of a document scheme and a query scheme, or a `TermIndex`.
        The first, untuned and without feedback, is the baseline.
    vectorizer : TermVectorizer, default=None
        Supplies the text options of each scheme that has none of its own.
    feedback : int or list of int, default=0
        As for `TermIndex.search`. Each scheme gets a row for each number.
    tune : dict of str to list, default=None
        Values to choose among, for "feedback" or a parameter of a document scheme, such as "k1".
        Each fold of queries is scored with the values that are best on the other folds.
    cv : int, default=5
        The number of those folds.
    metric : {"ndcg", "map", "mrr", "recall"}, default="ndcg"
        The one that ranks, tunes and is tested.
    confidence : float, default=0.95
    random_state : int, default=0
        Seeds the folds.

    Returns
    -------
    SearchComparison

    Examples
    --------
    >>> import termweight as tw
    >>> documents = {"a": "cats purr", "b": "dogs bark", "c": "dogs chase cats"}
    >>> tw.compare_search(documents, {1: "dogs"}, {1: {"c"}}, ["tf*idf"]).result("tf*idf").mrr
    0.5
    """
    for name, value in ("documents", documents), ("queries", queries), ("relevant", relevant):
        if not isinstance(value, Mapping):
            raise TypeError(f"{name} must be a dict by id, not a {type(value).__name__}.")
    check_metric(metric, MEASURES)
    check_confidence(confidence)
    check_whole("cv", cv, 2)
    check_whole("random_state", random_state, 0)
    choices = read_tune(tune)
    rows = _rows(_indexes(schemes, vectorizer), feedback, choices)
    judgements, texts = Judgements(documents, queries, relevant), list(documents.values())
    folds = _folds(judgements.queries, cv, random_state) if choices else None
    runs = {row.name: _run(own, texts, judgements, folds, metric) for row, own in rows.items()}
    return SearchComparison(runs, judgements, find_sweeps(list(rows), []), metric, confidence)


class _Candidate(NamedTuple):
    """One way to search, and the values of `tune` that it stands for."""

    index: TermIndex
    feedback: int
    values: dict[str, Any]


def _as_index(scheme: Any) -> TermIndex:
    match scheme:
        case TermIndex():
            return _copy(scheme)
        case str() | Scheme():
            return TermIndex(scheme)
        case [for_documents, for_queries]:
            return TermIndex(for_documents, query_scheme=for_queries)
    raise TypeError(f"Each of schemes must be a scheme, a pair of them or a TermIndex: {scheme!r}.")


def _copy(index: TermIndex, **changes: object) -> TermIndex:
    copy: TermIndex = clone(index)
    return copy.set_params(**changes)


def _name(index: TermIndex) -> str:
    scheme, for_queries = parse(index.scheme), parse(index.query_scheme)
    return str(scheme) + f" / {for_queries}" * (for_queries != parse(QUERY_SCHEME))


def _indexes(schemes: Any, vectorizer: TermVectorizer | None) -> dict[str, TermIndex]:
    if isinstance(schemes, Mapping):
        named = [(str(name), _as_index(each)) for name, each in schemes.items()]
    else:
        is_one = isinstance(schemes, str) or not isinstance(schemes, Iterable)
        named = [(_name(each), each) for each in map(_as_index, [schemes] if is_one else schemes)]
    if not named:
        raise ValueError("schemes is empty.")
    indexes: dict[str, TermIndex] = {}
    for name, index in named:
        index.scheme, index.query_scheme = str(parse(index.scheme)), str(parse(index.query_scheme))
        if index.vectorizer is None:
            index.vectorizer = vectorizer
        if not same_value(indexes.setdefault(name, index), index):
            raise ValueError(f"Two rows would be called {name!r}. Pass a dict by your own names.")
    return indexes


def _rows(
    indexes: Mapping[str, TermIndex], feedback: Any, tune: Mapping[str, list[Any]]
) -> dict[Competitor, list[_Candidate]]:
    """Each distinct row with the candidates among which it chooses, and the baseline first."""
    depths = list(feedback) if isinstance(feedback, Iterable) else [feedback]
    if not depths:
        raise ValueError("feedback is empty.")
    for depth in (*depths, *tune.get("feedback", ())):
        check_whole("feedback", depth, 0)
    if "feedback" in tune and any(depths):
        raise ValueError("feedback is both given and tuned. Pass one or other.")
    first = next(iter(indexes))
    plans = [(first, 0, {}), *((name, depth, tune) for name in indexes for depth in depths)]
    rows = {}
    for name, depth, own in plans:
        index = indexes[name]
        row = Competitor(name + f", feedback={depth}" * bool(depth), parse(index.scheme))
        targets = tuning_targets(own, row) | {key: key for key in own if key == "feedback"}
        candidates = [
            _Candidate(
                _copy(index, scheme=row.with_parameters(parameters)),
                parameters.get("feedback", depth),
                values,
            )
            for values, parameters in grid_points(own, targets)
        ]
        row = attrs.evolve(row, name=tuned_name(row.name, targets), tuned=tuple(targets))
        rows[row.name] = row, candidates
    if unused := [key for key in tune if not any(key in row.tuned for row, _ in rows.values())]:
        known = {key.rpartition("__")[2] for row, _ in rows.values() for key in row.parameters}
        raise ValueError(
            f"tune names {unused[0]!r}, which no document scheme here takes. "
            f"It may name: {', '.join(sorted({*known, 'feedback'}))}."
        )
    return dict(rows.values())


def _folds(queries: Sequence[Any], cv: int, seed: int) -> Array:
    """Each query's fold. Copies of a query share one, or each would help to tune the other."""
    groups = {text: number for number, text in enumerate(dict.fromkeys(map(str, queries)))}
    if len(groups) < cv:
        raise ValueError(
            f"Tuning on cv={cv} folds needs that many different judged queries, not {len(groups)}."
        )
    folds = np.random.default_rng(seed).permutation(len(groups)) % cv
    return folds[[groups[str(each)] for each in queries]]


def _run(
    candidates: Sequence[_Candidate],
    texts: Sequence[Any],
    judgements: Judgements,
    folds: Array | None,
    metric: str,
) -> _Run:
    def search(candidate: _Candidate) -> list[Hits]:
        index, k = _copy(candidate.index).fit(texts), min(DEPTH, len(texts))
        return judgements.ranked(*index.search(judgements.queries, k, feedback=candidate.feedback))

    start, tuned = perf_counter(), []
    if folds is None or not candidates[0].values:
        hits = search(candidates[0])
    else:
        scores = np.array([judgements.measure(search(each))[metric] for each in candidates])
        best = [int(scores[:, folds != fold].mean(axis=1).argmax()) for fold in np.unique(folds)]
        # The winners search again, since the hits of a whole grid may not fit in memory.
        found = {number: search(candidates[number]) for number in set(best)}
        hits = [found[best[fold]][query] for query, fold in enumerate(folds)]
        tuned = [dict(candidates[number].values) for number in best]
    seconds = perf_counter() - start
    return _Run(hits, judgements.measure(hits), tuned, seconds)
