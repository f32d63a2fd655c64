"""Turning one score per class and term into one per term."""

from collections.abc import Callable

import numpy as np

from termweight._support.arrays import FloatArray

_ROUNDING_NOISE = 1e-12

POOLINGS: dict[str, Callable[[FloatArray, FloatArray], FloatArray]] = {
    "max": lambda scores, sizes: scores.max(axis=0),
    "sum": lambda scores, sizes: scores.sum(axis=0),
    "mean": lambda scores, sizes: scores.mean(axis=0),
    "wmean": lambda scores, sizes: (scores * (sizes / sizes.sum())).sum(axis=0),
    "absmax": lambda scores, sizes: np.abs(scores).max(axis=0),
}
# A suffix like theirs, for rankings only: the classes take turns to choose terms.
ROUND_ROBIN = "round_robin"
SUFFIXES = (*POOLINGS, ROUND_ROBIN)


def split_pooling(name: str) -> tuple[str, str | None]:
    """A name without its pooling suffix, and that suffix if it has one."""
    for suffix in SUFFIXES:
        if name[1:].endswith(f"_{suffix}"):
            return name.removesuffix(f"_{suffix}"), suffix
    return name, None


def pool(scores: FloatArray, class_sizes: FloatArray, pooling: str) -> FloatArray:
    """Pool scores of shape (classes, terms).

    What is left when scores cancel becomes 0, or a normaliser would blow it up.
    """
    pooled = POOLINGS[pooling](scores, class_sizes)
    largest = np.maximum(scores.max(axis=0), -scores.min(axis=0))
    pooled[np.abs(pooled) < _ROUNDING_NOISE * largest] = 0.0
    return pooled
