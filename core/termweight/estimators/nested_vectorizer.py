"""The `vectorizer` parameter, through which another estimator is given its text options."""

import warnings
from collections.abc import Collection
from typing import Any

from termweight.estimators.vectorizer import TermVectorizer
from termweight.fitting.config import parameters_of
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import DEFAULT_SCHEME, Scheme


def vectorizer_options(
    vectorizer: object, owner: Any, schemes: Collection[Scheme]
) -> dict[str, Any]:
    """Its parameters, with the `n_jobs` of the estimator that weighs by `schemes` instead."""
    if vectorizer is None:
        return {"n_jobs": owner.n_jobs}
    if not isinstance(vectorizer, TermVectorizer):
        raise TypeError(f"vectorizer must be a TermVectorizer or None, not {vectorizer!r}.")
    if parse(vectorizer.scheme) not in (parse(DEFAULT_SCHEME), *schemes):
        warnings.warn(
            f"The vectorizer's scheme {str(vectorizer.scheme)!r} will not be used: "
            f"pass it as {type(owner).__name__}'s own.",
            stacklevel=3,
        )
    n_jobs = vectorizer.n_jobs if owner.n_jobs is None else owner.n_jobs
    return parameters_of(vectorizer) | {"n_jobs": n_jobs}


def with_vectorizer_if_needed(params: dict[str, Any], vectorizer: object) -> dict[str, Any]:
    """For `set_params`, so that `vectorizer__min_df` can be set while `vectorizer` is None."""
    is_needed = any(name.startswith("vectorizer__") for name in params)
    if is_needed and params.get("vectorizer", vectorizer) is None:
        return params | {"vectorizer": TermVectorizer()}
    return params
