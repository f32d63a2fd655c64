"""What the estimators share: the types of their input, and a scikit-learn interface to a state."""

import copyreg
import io
import math
from collections.abc import Collection, Hashable, Iterable
from typing import Any, Protocol, Self, SupportsIndex

import scipy.sparse as sp
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from termweight._support.arrays import FloatArray, read_only
from termweight.fitting.state import TransformerState
from termweight.fitting.term_explanation import TermExplanation
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import Scheme
from termweight.schemes.weighting import Weighting
from termweight.statistics.gathering import Statistics

type Documents = Iterable[str]
type SparseMatrix = sp.csr_matrix | sp.csr_array
type Matrix = ArrayLike | sp.spmatrix | sp.sparray
type LabelsLike = Iterable[object] | Matrix
type Predictions = NDArray[Any] | SparseMatrix | list[Collection[Hashable]]


class DataFrame(Protocol):
    """A pandas or Polars frame."""

    @property
    def columns(self) -> Iterable[Hashable]: ...

    def __getitem__(self, name: Any, /) -> Any: ...


class StatefulEstimator[State](BaseEstimator):  # type: ignore[misc]
    """All that it learns is one record, `state_`, which a fit replaces whole."""

    state_: State

    @classmethod
    def from_state(cls, state: State, **parameters: object) -> Self:
        """Make a fitted estimator from the `state_` of another.

        Parameters
        ----------
        state : object
            The `state_` of an estimator of this class.
        **parameters
            The constructor's arguments. Like those set after a fit, they wait for the next fit.

        Returns
        -------
        estimator
        """
        estimator = cls(**parameters)
        estimator.state_ = state
        return estimator

    def __sklearn_is_fitted__(self) -> bool:
        return "state_" in vars(self)

    @property
    def _state(self) -> State:
        if not self.__sklearn_is_fitted__():
            name = type(self).__name__
            raise NotFittedError(f"This {name} instance is not fitted yet. Call 'fit' first.")
        return self.state_

    def __getstate__(self) -> dict[str, Any]:
        """For skops: the bytes of `save`, if possible, so that only one class need be trusted."""
        from termweight.estimators.parameters import as_saved
        from termweight.io.models import save_model

        try:
            save_model(as_saved(self), file := io.BytesIO())
        except TypeError, ValueError:
            return dict(vars(self))
        parameters = self.get_params()
        n_jobs = {name: value for name, value in parameters.items() if name.endswith("n_jobs")}
        others = {k: v for k, v in vars(self).items() if k not in parameters and k != "state_"}
        return others | {"_saved": (file.getvalue(), n_jobs)}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)
        if "_saved" in attributes:
            from termweight.estimators.parameters import read_estimator

            content, n_jobs = self.__dict__.pop("_saved")
            model = read_estimator(io.BytesIO(content), math.inf).set_params(**n_jobs)
            self.__dict__.update(vars(model))

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """Pickles and copies hold the objects: that is faster, and needs no factor registered."""
        if type(self).__getstate__ is not StatefulEstimator.__getstate__:
            return super().__reduce_ex__(protocol)
        return copyreg.__newobj__, (type(self),), dict(vars(self))  # type: ignore[attr-defined]


class ReadsText:
    """Tells scikit-learn that the input is documents, not a matrix."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


class SchemeTransformer[Weights: TransformerState](
    TransformerMixin,  # type: ignore[misc]
    StatefulEstimator[Weights],
    auto_wrap_output_keys=None,
):  # type: ignore[call-arg]
    """A transformer whose state gives a `Weighting`."""

    scheme: str | Scheme

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        try:
            tags.target_tags.required = parse(self.scheme).needs_labels
        except TypeError, ValueError:
            tags.target_tags.required = False  # `fit` reports a bad scheme
        return tags

    @property
    def _weighting(self) -> Weighting:
        """For attributes: `hasattr` and `dir` expect an AttributeError, as NotFittedError is."""
        state = self._state
        try:
            return state.weighting
        except ValueError as error:
            raise NotFittedError(f"The batches so far give no weights. {error}") from error

    @property
    def scheme_(self) -> Scheme:
        """The parsed scheme."""
        return self._weighting.scheme

    @property
    def statistics_(self) -> Statistics:
        """What was gathered from the training data, for the columns of the output."""
        return self._weighting.corpus.statistics

    @property
    def global_weights_(self) -> FloatArray:
        """The product of the global factors, of shape (n_features,)."""
        return read_only(self._weighting.global_weights)

    def explain(self, term: str | int) -> TermExplanation:
        """Show a term's cells for each class, and each global factor's value.

        Parameters
        ----------
        term : str or int
            One of `get_feature_names_out()`, or a column number. A vectoriser also takes a word
            as the text would spell it.

        Returns
        -------
        TermExplanation
            It prints as tables, and `to_dict()` gives plain data.
        """
        return self._state.explain(term)
