"""Scoring every term with a scheme's global factors, a block of terms at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight._support.threads import run
from termweight.schemes.pooling import pool
from termweight.schemes.scheme import DEFAULT_POOLING, Part, Scheme
from termweight.statistics.corpus import Corpus
from termweight.statistics.term_views import Contingency

CELLS_PER_BLOCK = 1 << 15
# With thousands of classes, narrower blocks would spend their time outside numpy's loops.
NARROWEST_BLOCK = 32


def global_weights(
    scheme: Scheme, corpus: Corpus, pos_label: Any = None, n_jobs: int | None = None
) -> FloatArray:
    """The product of the global factors, one value per term."""
    values = [factor_values(part, corpus, pos_label, n_jobs) for part in scheme.global_parts]
    return _product(scheme, values, (corpus.statistics.n_terms,))


def class_weights(scheme: Scheme, corpus: Corpus, n_jobs: int | None = None) -> FloatArray:
    """The same for each of `corpus.by_class.classes` as the positive class: (classes, terms)."""
    values = [
        _scores(part, corpus, lambda scores: scores, n_jobs)
        if part.stays_per_class
        else factor_values(part, corpus, None, n_jobs)
        for part in scheme.global_parts
    ]
    return _product(scheme, values, (len(corpus.by_class.classes), corpus.statistics.n_terms))


def factor_values(
    part: Part, corpus: Corpus, pos_label: Any = None, n_jobs: int | None = None
) -> FloatArray:
    """One global factor's value for each term, after pooling and its power."""
    if not part.traits.per_class:
        return _scores(part, corpus, lambda scores: scores, n_jobs)
    if part.pooling or pos_label is None:
        sizes, pooling = corpus.by_class.sizes, part.pooling or DEFAULT_POOLING
        return _scores(part, corpus, lambda scores: pool(scores, sizes, pooling), n_jobs)
    classes = corpus.by_class.classes
    if pos_label not in classes:
        shown = ", ".join(map(repr, classes[:20])) + (", ..." if len(classes) > 20 else "")
        raise ValueError(f"pos_label={pos_label!r} is not among the classes: {shown}.")
    positive = classes.index(pos_label)
    return _scores(part, corpus, lambda scores: scores[positive].copy(), n_jobs)


def score_block(part: Part, corpus: Corpus, terms: Array) -> FloatArray:
    """A factor's raw scores for some terms, each of which the training documents hold."""
    classes = (len(corpus.by_class.classes),) if part.traits.per_class else ()
    return part.evaluate(Contingency(corpus, part.traits, terms), (*classes, len(terms)))


def _scores(
    part: Part, corpus: Corpus, reduce: Callable[[FloatArray], FloatArray], n_jobs: int | None
) -> FloatArray:
    terms, places = _terms_to_score(part, corpus)
    width = CELLS_PER_BLOCK
    if part.traits.needs_labels:
        width = max(NARROWEST_BLOCK, width // len(corpus.by_class.classes))

    def score(start: int) -> FloatArray:
        return part.raised(reduce(score_block(part, corpus, terms[start : start + width])))

    classes = (len(corpus.by_class.classes),) if part.traits.per_class else ()
    unseen = reduce(np.zeros((*classes, 1)))
    scored = run(score, range(0, len(terms), width), n_jobs)
    return np.concatenate([unseen, *scored], axis=-1).take(places, axis=-1)


def _terms_to_score(part: Part, corpus: Corpus) -> tuple[Array, Array]:
    """The terms that a factor must see, and each term's place among them from 1; 0 if unseen."""
    seen = (corpus.by_class.kf if part.traits.needs_labels else corpus.df) > 0
    if not part.traits.needs_labels or part.traits.needs_terms:
        return np.flatnonzero(seen), seen.cumsum() * seen
    twins = corpus.by_class.twins
    first = seen & (twins == np.arange(len(twins)))
    return np.flatnonzero(first), (first.cumsum() * first)[twins]


def _product(scheme: Scheme, factors: list[FloatArray], shape: tuple[int, ...]) -> FloatArray:
    weights = np.ones(shape)
    with np.errstate(all="ignore"):
        for values in factors:
            weights *= values
    if not np.isfinite(weights).all():
        raise ValueError(f"The global factors of {str(scheme)!r} overflow on these counts.")
    return weights
