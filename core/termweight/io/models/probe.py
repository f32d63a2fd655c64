"""Noticing that a plugin has changed since a model was saved.

Global weights are stored, but the local factors and the normaliser run again after loading. So
the file holds what they gave on some made-up documents.
"""

import math
from contextlib import suppress
from itertools import pairwise

import attrs
import numpy as np

from termweight._support.arrays import FloatArray
from termweight._support.errors import FactorError
from termweight.io.models.container import Unreadable
from termweight.io.models.fields import Field
from termweight.schemes.weighting import Weighting
from termweight.statistics.sparse import SparseRows

_TOLERANCE = 1e-9
# The counts of each document. They are part of the format.
_DOCUMENTS = (
    [1],
    [7],
    [2, 1, 5],
    [1] * 40,
    [*range(1, 17)],
    [*range(17, 257)],
    [(8 + step) << power for power in range(5, 21) for step in (1, 4, 8)],
    [1 / 64, 1 / 8, 1 / 2, 3 / 4, 3 / 2, 5 / 2],
)
_COUNTS = np.concatenate(_DOCUMENTS, dtype=np.float64)
_BOUNDS = np.cumsum([0, *map(len, _DOCUMENTS)])
# Each document's terms are spread evenly over the columns.
_POSITIONS = np.concatenate([(np.arange(len(row)) + 0.5) / len(row) for row in _DOCUMENTS])
_WEIGHTS = np.where(_COUNTS % 3, _COUNTS, -_COUNTS) / 2
# Unequal, so that a rise in one value does not cancel a fall in another.
_MULTIPLIERS = 1 + 1 / _COUNTS


def write_probe(weighting: Weighting) -> FloatArray:
    """A checksum of each document's local weights, and then each document's divisor."""
    n_columns = weighting.corpus.statistics.n_terms
    documents = SparseRows(_BOUNDS, _POSITIONS * n_columns, _COUNTS, n_columns, True)
    try:
        local, divisors = (
            weighting.local_weights(documents),
            weighting.divisors(documents, _WEIGHTS),
        )
    except FactorError:
        # A factor may be undefined on counts that its model never meets, such as fractions.
        local, divisors = np.zeros(len(_COUNTS)), np.zeros(len(_DOCUMENTS))
        for row, (start, stop) in enumerate(pairwise(_BOUNDS)):
            document = documents.rows(row, row + 1)
            with suppress(FactorError):
                local[start:stop] = weighting.local_weights(document)
                divisors[row] = weighting.divisors(document, _WEIGHTS[start:stop])[0]
    # Large values must not drown small ones.
    checksums = np.add.reduceat(np.arcsinh(_finite(local)) * _MULTIPLIERS, _BOUNDS[:-1])
    return np.concatenate([checksums, _finite(divisors)])


def _probe_of_format_1(weighting: Weighting) -> FloatArray:
    n_columns = weighting.corpus.statistics.n_terms
    counts = np.array([2.0, 1.0, 5.0])[:n_columns]
    row = SparseRows(np.array([0, len(counts)]), np.arange(len(counts)), counts, n_columns, True)
    return _finite(np.append(weighting.local_weights(row), weighting.divisors(row, counts / 2)))


def _finite(values: FloatArray) -> FloatArray:
    return np.where(np.isfinite(values), values, 0.0)


def check_probe(field: Field, weighting: Weighting) -> None:
    now = (_probe_of_format_1 if field.version == 1 else write_probe)(weighting)
    then = field.floats(len(now))
    pairs = zip(now.tolist(), then.tolist(), strict=True)
    if not all(math.isclose(*pair, rel_tol=_TOLERANCE, abs_tol=1e-13) for pair in pairs):
        applied = attrs.evolve(weighting.scheme, global_parts=())
        raise Unreadable(
            f"{str(applied)!r} no longer gives the values that it gave when the model was saved. "
            "Install the version of its plugin that was used then, or fit again."
        )
