"""How the precision of the answers falls as more documents are answered, on held-out ones."""

from numbers import Real

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.models.classifier.logistic import sigmoid

_MOST_POINTS = 100
# Without an error among n answers, the error rate may still be 3 / n: the rule of three.
_RULE_OF_THREE = 3
_LEAST_DOCUMENTS = 20


@attrs.frozen(eq=False)
class PrecisionCurve:
    """From each of the falling `log_odds` up, `coverage` is answered with this `precision`.

    It was measured on `n_documents` distinct ones. Its values are rounded to two bytes.
    """

    log_odds: FloatArray
    coverage: FloatArray
    precision: FloatArray
    n_documents: int

    @staticmethod
    def fit(confidence: FloatArray, is_right: Array, weights: FloatArray) -> PrecisionCurve | None:
        """From each document's likeliest label. None if there are too few to tell anything."""
        if weights.sum() < _LEAST_DOCUMENTS:
            return None
        clipped = confidence.clip(np.finfo(float).eps, 1 - np.finfo(float).eps)
        log_odds = _rounded_down(np.log(clipped) - np.log1p(-clipped))
        levels, level_of = np.unique(-log_odds[weights > 0], return_inverse=True)
        answered, right = (
            np.bincount(level_of, each[weights > 0]).cumsum()
            for each in (weights, weights * is_right)
        )
        coverage = answered / answered[-1]
        kept = np.unique(coverage.searchsorted(np.arange(1, _MOST_POINTS + 1) / _MOST_POINTS))
        points = _rounded(np.array([-levels, coverage, right / answered])[:, kept])
        return PrecisionCurve(points[0], points[1], points[2], round(answered[-1]))

    def point_for(self, precision: float) -> int | None:
        """The one that answers most at this precision, if enough answers show it."""
        meeting = np.flatnonzero((self.precision >= precision) & self._can_show(precision))
        return int(meeting[-1]) if len(meeting) else None

    def _can_show(self, precision: float) -> Array:
        return np.asarray(
            self.n_documents * self.coverage * (1 - precision) + 1e-9 >= _RULE_OF_THREE
        )

    def threshold_for(self, precision: float | None, coverage: float | None) -> float:
        if coverage is not None:
            log_odds = self.log_odds[self.coverage[:-1].searchsorted(np.float16(coverage))]
            return 0.0 if coverage == 1 else float(sigmoid(log_odds))
        assert precision is not None
        if (point := self.point_for(precision)) is not None:
            return float(sigmoid(self.log_odds[point]))
        if not self._can_show(precision).any():
            raise ValueError(
                f"{self.n_documents:,} held-out documents are too few to show a precision of "
                f"{precision:g}. Ask for less, or label more documents."
            )
        best = np.minimum(self.precision, 1 - _RULE_OF_THREE / (self.n_documents * self.coverage))
        raise ValueError(
            f"No threshold gives a precision of {precision:g}. The best that enough held-out "
            f"documents show is {np.floor(1000 * best.max()) / 1000:g}."
        )


def threshold_for(
    curve: PrecisionCurve | None, precision: float | None, coverage: float | None
) -> float:
    if (precision is None) == (coverage is None):
        raise ValueError("Give either precision or coverage, as in threshold_for(precision=0.95).")
    name, share = ("coverage", coverage) if precision is None else ("precision", precision)
    if isinstance(share, bool) or not (isinstance(share, Real) and 0 < float(share) <= 1):
        raise ValueError(f"{name} must be a share above 0 and up to 1, not {share!r}.")
    if curve is None:
        raise ValueError(
            f"A threshold needs at least {_LEAST_DOCUMENTS} distinct held-out documents. This "
            "model had too few, or was saved before version 0.3.0. Fit it again, with enough."
        )
    return curve.threshold_for(precision, coverage)


def _rounded(values: FloatArray) -> FloatArray:
    return values.astype(np.float16).astype(np.float64)


def _rounded_down(values: FloatArray) -> FloatArray:
    """A threshold that was rounded up would shut out the very documents that it was set by."""
    halves = values.astype(np.float16)
    return _rounded(np.where(halves < values, halves, np.nextafter(halves, np.float16(-np.inf))))
