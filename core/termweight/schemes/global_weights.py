"""Scoring every term with a scheme's global factors, a block of terms at a time."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight._support.errors import SchemeError
from termweight._support.threads import run
from termweight.schemes.scheme import DEFAULT_POOLING, ROUND_ROBIN, Part, Scheme, pool
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.views import Contingency

TERMS_PER_BLOCK = 1 << 15


def global_weights(
    scheme: Scheme, corpus: CorpusStatistics, pos_label: Any = None, n_jobs: int | None = None
) -> FloatArray:
    """The product of the global factors, one value per term."""
    if scheme.is_round_robin:
        raise SchemeError(
            f"The suffix _{ROUND_ROBIN} selects terms and gives no weights, so {str(scheme)!r} "
            "can't weigh them. Pass the factor as select=, or pool it with a suffix such as _max."
        )
    weights = np.ones(corpus.statistics.n_terms)
    for part in scheme.global_parts:
        terms, columns = terms_to_score([part], corpus)
        blocks = _in_blocks(terms, part.traits.needs_labels, corpus)
        values = run(partial(_values, part, corpus, pos_label), blocks, n_jobs)
        with np.errstate(all="ignore"):
            weights *= np.concatenate([[0.0], *values]).take(columns)
    if not np.isfinite(weights).all():
        raise ValueError(f"The global factors of {str(scheme)!r} overflow on these counts.")
    return weights


def class_weights(
    parts: Sequence[Part], corpus: CorpusStatistics, n_jobs: int | None = None
) -> tuple[FloatArray, Array]:
    """The product of per-class factors: class k's of term t is `table[k, columns[t]]`."""
    terms, columns = terms_to_score(parts, corpus)
    table = np.ones((len(corpus.by_class.classes), 1 + len(terms)))
    table[:, 0] = 0

    def fill(block: Array) -> None:
        span = slice(columns[block[0]], columns[block[-1]] + 1)
        for part in parts:
            values = part.raised(score_block(part, corpus, block))
            with np.errstate(all="ignore"):
                table[:, span] *= values

    run(fill, _in_blocks(terms, True, corpus), n_jobs)
    return table, columns


def score_block(part: Part, corpus: CorpusStatistics, terms: Array) -> FloatArray:
    """A factor's raw scores for some terms, each of which the training documents hold."""
    classes = (len(corpus.by_class.classes),) if part.traits.per_class else ()
    return part.evaluate(Contingency(corpus, part.traits, terms), (*classes, len(terms)))


def one_per_term(
    part: Part, corpus: CorpusStatistics, pos_label: Any, scores: FloatArray
) -> FloatArray:
    """Raw scores as they enter the weights: pooled or of one class, then raised to the power."""
    if part.stays_per_class and pos_label is not None:
        classes = corpus.by_class.classes
        if pos_label not in classes:
            shown = ", ".join(map(repr, classes[:20])) + (", ..." if len(classes) > 20 else "")
            raise ValueError(f"pos_label={pos_label!r} is not among the classes: {shown}.")
        scores = scores[classes.index(pos_label)].copy()
    elif part.traits.per_class:
        scores = pool(scores, corpus.by_class.sizes, part.pooling or DEFAULT_POOLING)
    return part.raised(scores)


def is_seen(part: Part, corpus: CorpusStatistics, terms: Array | slice = slice(None)) -> Array:
    """Whether the factor scores these terms. The others get 0."""
    return (corpus.by_class.kf if part.traits.needs_labels else corpus.df)[terms] > 0


def _values(part: Part, corpus: CorpusStatistics, pos_label: Any, terms: Array) -> FloatArray:
    return one_per_term(part, corpus, pos_label, score_block(part, corpus, terms))


def _in_blocks(terms: Array, by_class: bool, corpus: CorpusStatistics) -> list[Array]:
    if by_class:
        return corpus.by_class.in_blocks(terms)
    return [terms[at : at + TERMS_PER_BLOCK] for at in range(0, len(terms), TERMS_PER_BLOCK)]


def terms_to_score(parts: Sequence[Part], corpus: CorpusStatistics) -> tuple[Array, Array]:
    """The terms to score, and for every term its position among them, from 1, or 0 if unseen.

    Of the terms that have the same statistics, only one is scored.
    """
    scored = is_seen(parts[0], corpus)
    representatives: Array | slice = slice(None)
    if all(part.traits.needs_labels and not part.traits.needs_terms for part in parts):
        representatives = corpus.by_class.representatives
        scored &= representatives == np.arange(len(scored))
    return np.flatnonzero(scored), (scored.cumsum(dtype=np.int32) * scored)[representatives]


def raw_scores(part: Part, corpus: CorpusStatistics, columns: Array) -> FloatArray:
    """Before pooling and the power. A term that training never saw scores 0."""
    seen = is_seen(part, corpus, columns)
    classes = (len(corpus.by_class.classes),) if part.traits.per_class else ()
    scores = np.zeros((*classes, len(columns)))
    if seen.any():
        scores[..., seen] = score_block(part, corpus, columns[seen].astype(np.int64))
    return scores


def by_name(values: Iterable[tuple[Part, FloatArray]]) -> dict[str, FloatArray]:
    """A factor that the scheme repeats is listed once, with the product."""
    named: dict[str, FloatArray] = {}
    for part, each in values:
        named[str(part)] = named.get(str(part), 1.0) * each
    return named
