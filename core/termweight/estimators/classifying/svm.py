"""The default estimator: `LinearSVC`'s problem, solved without the GIL or a shared generator.

It minimises ½‖w‖² + ½b² + C·Σ max(0, 1 − y(w·x + b))² by dual coordinate descent with
shrinking (Hsieh et al. 2008).
"""

from __future__ import annotations

from typing import NamedTuple

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight._support.compiled import at, kernel
from termweight.statistics.sparse import SparseRows

MOST_PASSES = 1000
# What is left of a coefficient when a document joins the support vectors and leaves again.
_ROUNDING = 1e-13
# A document this far past the margin is set aside until the next full pass. Doing so from the
# start halves the work when a class is a small part of the corpus.
_SAFE_MARGIN = 0.1
_GAIN_BETWEEN_FULL_PASSES = 0.1


class Hyperplane(NamedTuple):
    """A linear model of one class: its coefficients other than 0, their columns, its intercept."""

    columns: Array
    values: FloatArray
    intercept: float
    converged: bool = True

    @staticmethod
    def of(coefficients: FloatArray, intercept: float, converged: bool = True) -> Hyperplane:
        sizes = np.abs(coefficients)
        columns = np.flatnonzero(sizes > _ROUNDING * sizes.max()).astype(np.int32)
        return Hyperplane(columns, coefficients[columns], float(intercept), converged)


@attrs.frozen
class Svm:
    """The defaults are `LinearSVC`'s."""

    cost: float = 1.0
    tolerance: float = 1e-4
    # Coefficients under this share of their root mean square are dropped.
    negligible: float = 0.0

    def rough(self) -> Svm:
        """Quicker and smaller, for scores that are off by a few hundredths."""
        return attrs.evolve(self, tolerance=0.5, negligible=0.15)

    def solve(self, rows: SparseRows, lengths: FloatArray, inside: Array, seed: int) -> Hyperplane:
        """Separate the rows `inside` from the rest. `lengths` are the rows' Euclidean lengths."""
        ridge = 0.5 / self.cost
        signs = np.where(inside, 1.0, -1.0)
        steps = 1 / (lengths * lengths + 1 + ridge)
        state = np.arange(len(rows)), np.zeros(len(rows)), np.zeros(rows.n_columns + 1)
        matrix = rows.indptr, rows.indices, rows.data
        converged = _descend(*matrix, signs, steps, ridge, self.tolerance, seed, *state)
        plane = Hyperplane.of(state[2][:-1], state[2][-1], converged)
        squares = np.square(plane.values)
        kept = squares * len(squares) >= self.negligible**2 * squares.sum()
        return plane._replace(columns=plane.columns[kept], values=plane.values[kept])


@kernel
def _descend(
    indptr: Array,
    indices: Array,
    data: Array,
    signs: Array,
    steps: Array,
    ridge: float,
    tolerance: float,
    seed: int,
    order: Array,
    duals: Array,
    w: Array,
) -> bool:
    """The last of `w` is the intercept. Rows past `active` in `order` are set aside for now."""
    size = active = len(order)
    visits, intercept, goal = 0, 0.0, 0.0
    while visits < MOST_PASSES * size:
        highest = lowest = 0.0
        place, sees_all = 0, active == size
        visits += active + 1
        while place < active:
            seed = seed * 6364136223846793005 + 1442695040888963407
            drawn = at(place + ((seed >> 33 & 0x7FFFFFFF) * (active - place) >> 31))
            row = at(order[drawn])
            order[drawn] = order[at(place)]
            order[at(place)] = row
            first, last = indptr[row], indptr[row + at(1)]
            # Two sums, so that each addition need not wait for the one before.
            even, odd, i = intercept, 0.0, first
            while i + 1 < last:
                even += w[at(indices[at(i)])] * data[at(i)]
                odd += w[at(indices[at(i + 1)])] * data[at(i + 1)]
                i += 2
            if i < last:
                even += w[at(indices[at(i)])] * data[at(i)]
            dual = duals[row]
            slope = signs[row] * (even + odd) - 1 + ridge * dual
            if dual == 0 and slope > _SAFE_MARGIN:
                active -= 1
                order[at(place)] = order[at(active)]
                order[at(active)] = row
                continue
            place += 1
            if dual == 0 and slope >= 0:
                continue
            highest = slope if slope > highest else highest
            lowest = slope if slope < lowest else lowest
            moved = dual - slope * steps[row]
            duals[row] = moved if moved > 0 else 0.0
            change = (duals[row] - dual) * signs[row]
            intercept += change
            while first < last:
                w[at(indices[at(first)])] += change * data[at(first)]
                first += 1
        w[len(w) - 1] = intercept
        violation = highest - lowest
        if sees_all:
            if violation <= tolerance:
                return True
            goal = violation * _GAIN_BETWEEN_FULL_PASSES
        elif violation <= goal or violation <= tolerance:
            active = size
    return False
