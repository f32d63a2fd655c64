"""A global factor's values for a few terms, without scoring the whole vocabulary."""

from collections.abc import Iterable

import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.schemes.global_weights import is_seen, one_per_term, score_block
from termweight.schemes.scheme import Part
from termweight.statistics.corpus import CorpusStatistics


def raw_scores(part: Part, corpus: CorpusStatistics, columns: Array) -> FloatArray:
    """Before pooling and the power. A term that training never saw scores 0."""
    seen = is_seen(part, corpus, columns)
    classes = (len(corpus.by_class.classes),) if part.traits.per_class else ()
    scores = np.zeros((*classes, len(columns)))
    if seen.any():
        scores[..., seen] = score_block(part, corpus, columns[seen].astype(np.int64))
    return scores


def values_for(
    part: Part, corpus: CorpusStatistics, columns: Array, positive: object
) -> FloatArray:
    """As they enter the weights, where `positive` is the class that the weights are for, if any."""
    return one_per_term(part, corpus, positive, raw_scores(part, corpus, columns))


def by_name(values: Iterable[tuple[Part, FloatArray]]) -> dict[str, FloatArray]:
    """A factor that the scheme repeats is listed once, with the product."""
    named: dict[str, FloatArray] = {}
    for part, each in values:
        named[str(part)] = named.get(str(part), 1.0) * each
    return named
