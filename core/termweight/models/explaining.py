"""Taking one document's decision score apart, term by term."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from termweight._support.arrays import FloatArray
from termweight.models.base_model import BaseModel
from termweight.models.classifier import ClassifierState, FeatureGroup
from termweight.models.dense import ColumnModel, NumericModel
from termweight.models.explanation import Contribution, Explanation
from termweight.models.frames import Inputs, Schema
from termweight.schemes.global_weights import by_name
from termweight.statistics.sparse import SparseRows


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
        intercept if terms else float(scores[0, index]),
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
        for (number,) in inputs.categories:
            if number >= 0:
                (name, value), total = schema.categories[number], float(net[number])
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
