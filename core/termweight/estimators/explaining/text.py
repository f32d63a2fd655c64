"""Taking one document's decision score apart, term by term."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.estimators.classifying.class_weighting import ClassWeighting, shared_part
from termweight.estimators.classifying.member import Member
from termweight.estimators.classifying.model import Model, Panel
from termweight.estimators.classifying.targets import decide
from termweight.estimators.explaining.decision import Contribution, Explanation
from termweight.estimators.explaining.factors import by_name, values_for
from termweight.statistics.sparse import SparseRows


def explain_text(model: Model, text: Any, label: Any) -> Explanation:
    if not (isinstance(text, str) or model.panels[0].lens.analyzer.any_object):
        raise TypeError(f"explain takes one document, as a string, not a {type(text).__name__}.")
    scores, classes = model.scores([text], 1), model.answers.classes.tolist()
    if label is not None:
        number = model.answers.number_of(label)
    else:
        number = 1 if model.is_binary else int(scores.argmax())
    intercept = float(model.blend.offsets[number])
    terms: list[Contribution] = []
    counts = {panel: panel.count([text], 1).sorted_floats() for panel in model.panels}
    for panel, member, weight in model.voters():
        intercept += weight * float(member.targets.widen(member.linear.intercepts[None])[0, number])
        if len(counts[panel].data):
            terms += _contributions(panel, member, counts[panel], number, weight)
    terms.sort(key=lambda each: -abs(each.contribution))
    decision = decide(scores, model.exclusive)[0]
    return Explanation(
        classes[decision] if model.exclusive else model.answers.classes[decision].tolist(),
        classes[number],
        float(scores[0, number]),
        float(model.probabilities(scores)[0, number]),
        intercept,
        tuple(terms),
        _note(counts),
    )


def _note(counts: dict[Panel, SparseRows]) -> str:
    known = [panel.lens for panel, row in counts.items() if len(row.data)]
    if not known:
        return "No term of the text is known, so the score is the intercept alone."
    own = next(iter(counts)).lens
    if own not in known:
        return "No word of the text is known: the score rests on its characters alone."
    return ""


def _contributions(
    panel: Panel, member: Member, row: SparseRows, number: int, member_weight: float
) -> Iterator[Contribution]:
    """For a sorted row that is not empty, and the class with this number."""
    weighting, title = member.weighting, f"{panel.lens}: {member}"
    coefficients = member.coefficients(row.indices).toarray()
    shares = member.targets.shares(number, coefficients.shape[1])
    if isinstance(weighting, ClassWeighting):
        shared = weighting.shared.unnormalised(row)
        own, divisors = weighting.of_terms(row.indices), weighting.divisors(row, shared)[:, 0]
        for k, share in shares.items():
            # A mirrored pair of classes keeps only the second's weights.
            label = weighting.corpus.by_class.classes[k - len(own)]
            numbers = shared * own[k], divisors[k], member_weight * share * coefficients[:, k]
            yield from _rows(
                panel, f"{title} for {label!r}", row, _factors(member, row, label), *numbers
            )
    elif shares:
        weights = weighting.unnormalised(row)
        net = member_weight * coefficients[:, list(shares)] @ list(shares.values())
        factors = _factors(member, row, member.pos_label)
        yield from _rows(
            panel, title, row, factors, weights, weighting.divisors(row, weights)[0], net
        )


def _factors(member: Member, row: SparseRows, positive: Any) -> dict[str, FloatArray]:
    weighting, scheme = member.weighting, member.weighting.scheme
    values = [(part, shared_part(weighting).local_values(part, row)) for part in scheme.local_parts]
    for part in scheme.global_parts:
        values.append((part, values_for(part, weighting.corpus, row.indices, positive)))
    return by_name(values)


def _rows(
    panel: Panel,
    title: str,
    row: SparseRows,
    factors: dict[str, FloatArray],
    unnormalised: FloatArray,
    divisor: float,
    coefficients: Array,
) -> Iterator[Contribution]:
    weights = unnormalised / (divisor or np.inf)
    terms = panel.terms.spans.take(row.indices).strings()
    table = np.column_stack([row.data, weights, coefficients, *factors.values()]).tolist()
    for term, (count, weight, coefficient, *values) in zip(terms, table, strict=True):
        named = dict(zip(factors, values, strict=True))
        yield Contribution(
            term,
            title,
            int(count),
            named,
            float(divisor),
            weight,
            coefficient,
            weight * coefficient,
        )
