"""The base models of a frame's numbers, vectors and categories."""

import math
from typing import Any, ClassVar

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, FloatArray
from termweight.models.classifier.inputs import Inputs
from termweight.models.linear.loss_weights import LossWeights
from termweight.models.linear.svm import MatrixModel, Svm
from termweight.statistics.labels import Labels

_FURTHEST = 4.0
# In standard deviations of a normal distribution.
_QUARTILES_APART = 1.35
_NUMERIC_SVM = Svm(C=0.5, tolerance=0.1)


@attrs.frozen(eq=False)
class NumericModel:
    """The base model of some columns of numbers, or of a column of vectors.

    It reads `asinh((value - centres) * scales)`, which tames long tails, and 0 for a missing value.
    `positions` are those of its `columns` among all of a row's numbers.
    """

    columns: tuple[str, ...]
    positions: Array
    centres: FloatArray
    scales: FloatArray
    model: MatrixModel

    @staticmethod
    def fit(
        columns: tuple[str, ...],
        positions: Array,
        share_a_scale: bool,
        inputs: Inputs,
        labels: Labels,
        weights: LossWeights,
        seed: int,
        n_jobs: int | None,
    ) -> NumericModel:
        """`share_a_scale` suits an embedding, whose narrower dimensions also tell less."""
        values = np.asarray(inputs.numbers)[:, positions]
        centres, scales = np.array([_centre_and_scale(column) for column in values.T]).T.copy()
        if share_a_scale and scales.any():
            scales[scales > 0] = np.mean(scales[scales > 0] ** -2.0) ** -0.5
        matrix = _standardised(values, centres, scales)
        relevance = np.ones(len(scales))
        if not share_a_scale:
            relevance = _relevance(matrix, labels, np.arange(len(scales))) * math.sqrt(len(scales))
        model = _fit_scaled(matrix, relevance, labels, weights, seed, n_jobs)
        return NumericModel(columns, positions, centres, scales, model)

    def features(self, inputs: Inputs) -> FloatArray:
        values = np.asarray(inputs.numbers).take(self.positions, axis=1)
        return _standardised(values, self.centres, self.scales)

    def scores(self, inputs: Inputs) -> FloatArray:
        return self.model.scores(self.features(inputs))

    @property
    def description(self) -> tuple[str, str]:
        is_vector = len(self.columns) == 1 < len(self.positions)
        return f"vector {self.columns[0]!r}" if is_vector else "numeric columns", "standardised"


@attrs.frozen(eq=False)
class CategoryModel:
    """The base model of the categories. Its last row of coefficients, for new values, is 0."""

    model: MatrixModel

    description: ClassVar[tuple[str, str]] = "categories", "one-hot"

    @staticmethod
    def fit(
        column_of_category: Array,
        inputs: Inputs,
        labels: Labels,
        weights: LossWeights,
        seed: int,
        n_jobs: int | None,
    ) -> CategoryModel:
        numbers = np.array(inputs.categories)
        known = numbers >= 0
        cells = np.ones(known.sum()), (known.nonzero()[1], numbers[known])
        matrix = sp.csr_array(cells, (len(inputs), len(column_of_category) + 1))
        relevance = _relevance(matrix, labels, np.append(column_of_category, 0))
        return CategoryModel(_fit_scaled(matrix, relevance, labels, weights, seed, n_jobs))

    def scores(self, inputs: Inputs) -> FloatArray:
        total = self.model.intercepts
        for numbers in inputs.categories:
            total = total + self.model.coefficients.take(numbers, axis=0)
        return self.model.targets.class_scores(total)


type ColumnModel = NumericModel | CategoryModel


def _relevance(matrix: Any, labels: Labels, columns: Array) -> FloatArray:
    """A factor for each feature, from how much more its column differs by class than by chance.

    It is James and Stein's shrinkage of the F statistic, so a column of noise gets about 0. The
    squares of the columns' factors add up to 1.
    """
    sizes, means = labels.class_sizes, matrix.mean(axis=0)
    sums = sp.csr_array(labels.membership @ matrix).toarray()
    between = (np.square(sums - np.outer(sizes, means)) / np.maximum(sizes, 1)[:, None]).sum(axis=0)
    chance = ((matrix * matrix).mean(axis=0) - means**2) * (
        1 - sizes[sizes > 0] / len(labels)
    ).sum()
    between, chance = np.bincount(columns, between), np.bincount(columns, chance)
    factors = np.maximum(1 - chance / np.where(between > 0, between, np.inf), 0) * (between > 0)
    return np.asarray((factors / (np.linalg.norm(factors) or 1))[columns])


def _fit_scaled(
    matrix: Any,
    factors: FloatArray,
    labels: Labels,
    weights: LossWeights,
    seed: int,
    n_jobs: int | None,
) -> MatrixModel:
    """It is trained on the features times `factors`, and then reads them as they are."""
    svm = _NUMERIC_SVM
    (model,) = MatrixModel.fit_path(matrix * factors, labels, svm, [svm.C], seed, n_jobs, weights)
    # Half the bytes, for a change in the fourth digit.
    rounded = (model.coefficients * factors[:, None]).astype(np.float16).astype(np.float64)
    return attrs.evolve(model, coefficients=rounded)


def _centre_and_scale(column: FloatArray) -> tuple[float, float]:
    """From the quartiles, so that no single value can squash the others together."""
    known = column[~np.isnan(column)]
    if not len(known) or known.min() == known.max():
        return 0.0, 0.0
    low, median, high = np.quantile(known, [0.25, 0.5, 0.75])
    # A column of mostly one value, such as a flag, is measured by how far the others lie from it.
    spread = (high - low) / _QUARTILES_APART or np.median(np.abs(known[known != median] - median))
    return float(median), 1 / max(float(spread), 1e-100)


def _standardised(values: FloatArray, centres: FloatArray, scales: FloatArray) -> FloatArray:
    """Rows have a length of about 1, as those of term weights do."""
    deviations = np.arcsinh((values - centres) * scales)
    deviations[deviations != deviations] = 0
    clipped = np.maximum(np.minimum(deviations, _FURTHEST), -_FURTHEST)
    return np.asarray(clipped / math.sqrt(len(centres)))
