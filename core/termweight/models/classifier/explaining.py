"""Explaining a classifier: one document's score term by term, and each class's top terms."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import FloatArray
from termweight._support.errors import check_whole
from termweight.models.classifier.column_models import ColumnModel, NumericModel
from termweight.models.classifier.inputs import Inputs, Schema
from termweight.models.classifier.state import ClassifierState, FeatureGroup
from termweight.models.linear.base_model import BaseModel
from termweight.reports.report import Report, number, quoted_if_padded, signed
from termweight.reports.tables import Table
from termweight.schemes.global_weights import by_name
from termweight.statistics.sparse import SparseRows
from termweight.text.lexicon import Lexicon
from termweight.text.vocabulary import Vocabulary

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


def explain(state: ClassifierState, document: Any, label: object = None) -> Explanation:
    """`document` is a text, or a row of a frame: a mapping, or a frame of one row."""
    inputs, targets, classes = _one_document(state, document), state.targets, state.decoder.classes
    scores = state.scores(inputs, 1)
    if label is not None:
        index = state.decoder.index_of(label)
    else:
        index = 1 if targets.is_binary else int(scores.argmax())
    counts = {group: group.count(inputs, 1).sorted_floats() for group in state.groups}
    intercept = float(state.stacker.offsets[index])
    terms: list[Contribution] = []
    for group, model, weight in state.base_models():
        intercept += weight * float(targets.class_scores(model.linear.intercepts[None])[0, index])
        if len(counts[group].data):
            terms += _of_terms(group, model, counts[group], classes.tolist(), index, weight)
    has_terms = bool(terms)
    for columns, weight in state.weighed_columns():
        intercept += weight * float(targets.class_scores(columns.model.intercepts[None])[0, index])
        terms += _of_columns(columns, state.schema, inputs, index, weight)
    terms.sort(key=lambda each: -abs(each.contribution))
    decision = targets.decide(scores)[0]
    return Explanation(
        classes[decision].tolist() if targets.is_multilabel else classes.tolist()[decision],
        classes.tolist()[index],
        float(scores[0, index]),
        float(state.probabilities_of(inputs, 1)[0, state.decoder.order.tolist().index(index)]),
        intercept if has_terms else float(scores[0, index]) - sum(t.contribution for t in terms),
        tuple(terms),
        _note(state, counts),
    )


def _one_document(state: ClassifierState, document: Any) -> Inputs:
    is_row = isinstance(document, Mapping) or (
        hasattr(document, "items") and hasattr(document, "name")
    )
    if state.schema.text and is_row:
        return state.read([dict(document.items())])
    if hasattr(document, "columns"):
        if len(inputs := state.read(document)) != 1:
            raise ValueError(f"explain takes one document, but the frame has {len(inputs)} rows.")
        return inputs
    if len(state.schema.names) > 1:
        raise TypeError(
            "explain takes one row, as a dict or a frame with the columns "
            f"{', '.join(map(repr, state.schema.names[:12]))}, not a {type(document).__name__}."
        )
    if not (isinstance(document, str) or state.groups[0].extractor.analyzer.any_object):
        raise TypeError(
            f"explain takes one document, as a string, not a {type(document).__name__}."
        )
    return state.read([document])


def _note(state: ClassifierState, counts: dict[FeatureGroup, SparseRows]) -> str:
    known = [group.extractor for group, row in counts.items() if len(row.data)]
    if not known:
        rest = "rests on the other columns" if state.column_models else "is the intercept"
        return f"No term of the text is known, so the score {rest} alone."
    if state.groups[0].extractor.reads_words and not any(each.reads_words for each in known):
        return "No word of the text is known: the score rests on its characters alone."
    return ""


def _of_terms(
    group: FeatureGroup,
    model: BaseModel,
    row: SparseRows,
    classes: list[Any],
    class_index: int,
    model_weight: float,
) -> Iterator[Contribution]:
    """For a sorted row that is not empty."""
    weighting, title = model.weighting, f"{group}: {model}"
    coefficients = model_weight * model.linear.of_terms(row.indices)
    shares = model.targets.shares(class_index, coefficients.shape[1])
    parts = weighting.scheme.local_parts
    factors = by_name((part, weighting.shared.local_values(part, row)) for part in parts)
    factors |= {name: values[row.indices] for name, values in weighting.factors.items()}
    shared = weighting.shared.unnormalised(row)
    divisors = weighting.divisors(row, shared)[:, 0]
    terms = group.terms.spans.take(row.indices).strings()

    def rows(
        title: str,
        factors: dict[str, FloatArray],
        weights: FloatArray,
        divisor: float,
        net: FloatArray,
    ) -> Iterator[Contribution]:
        table = np.column_stack([row.data, weights / (divisor or np.inf), net, *factors.values()])
        for term, (count, weight, coefficient, *values) in zip(terms, table.tolist(), strict=True):
            named = dict(zip(factors, values, strict=True))
            numbers = float(divisor), weight, coefficient, weight * coefficient
            yield Contribution(term, title, int(count), named, *numbers, group.column)

    if weighting.table is None:
        if shares:
            net = coefficients[:, list(shares)] @ list(shares.values())
            yield from rows(title, factors, shared, divisors[0], net)
        return
    name = "*".join(str(part) for part in weighting.scheme.global_parts if part.stays_per_class)
    for k, share in shares.items():
        # Of two classes with mirrored weights, only the second has a model.
        label = classes[model.targets.learnt[k - len(weighting.table)]]
        own = weighting.own_factors(k, row.indices)
        net = share * coefficients[:, k] / np.where(own, own, np.inf)
        divisor = divisors[k % len(divisors)]
        yield from rows(f"{title} for {label!r}", factors | {name: own}, shared * own, divisor, net)


def _of_columns(
    columns: ColumnModel, schema: Schema, inputs: Inputs, class_index: int, model_weight: float
) -> Iterator[Contribution]:
    """A column of vectors is given as a whole, with the weight 1."""
    coefficients, title = columns.model.coefficients, columns.description[0]
    shares = columns.model.targets.shares(class_index, coefficients.shape[1])
    net = model_weight * coefficients[:, list(shares)] @ np.array(list(shares.values()))
    if not isinstance(columns, NumericModel):
        for (category,) in inputs.categories:
            if category >= 0:
                (name, value), total = schema.categories[category], float(net[category])
                term = f"{name} = {value}" if value else f"{name} is missing"
                yield Contribution(term, title, 1, {}, 1.0, 1.0, total, total, name)
        return
    features, stop = columns.features(inputs)[0], 0
    for name in columns.columns:
        own = slice(stop, stop := stop + schema.widths[name])
        weight, total = float(features[stop - 1]), float(features[own] @ net[own])
        factors, coefficient = {"standardised": weight}, float(net[stop - 1])
        if schema.widths[name] > 1:
            factors, weight, coefficient = {}, 1.0, total
        yield Contribution(name, title, 1, factors, 1.0, weight, coefficient, total, name)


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
    check_whole("n", n)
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
