"""`save` and `load`: from estimators to the records of `io.models`, and back."""

from typing import TYPE_CHECKING

from termweight.estimators.base import not_fitted
from termweight.estimators.parameters import (
    class_named,
    constructor_arguments,
    name_of,
    plain_parameters,
)
from termweight.io.models import (
    DEFAULT_MAX_BYTES,
    KINDS,
    SavedModel,
    load_model,
    naming_file,
    save_model,
)
from termweight.io.models.container import File

if TYPE_CHECKING:
    from termweight.estimators.classifier import TermClassifier
    from termweight.estimators.index import TermIndex
    from termweight.estimators.vectorizer import TermVectorizer
    from termweight.estimators.weighter import TermWeighter

type Model = TermClassifier | TermIndex | TermVectorizer | TermWeighter


def save(model: Model, path: File) -> None:
    """Write a fitted model to one file of plain data.

    Parameters
    ----------
    model : TermClassifier, TermVectorizer, TermWeighter or TermIndex
        Its `n_jobs` is not saved.
    path : str, path or binary file object
        An existing file is replaced only once the new one is whole. A file object is written
        from where it stands, and is left open.

    Raises
    ------
    TypeError
        If the model, or a part of it, is not plain data: a function, or an estimator that is
        not linear.
    ValueError
        If it is not fitted, or has a factor that is neither installed nor registered.
    """
    if (kind := name_of(type(model))) not in KINDS:
        raise TypeError(
            f"save(model, path) takes one of {', '.join(KINDS)} itself, not a "
            f"{type(model).__name__}. From a Pipeline or a search, pass the step or the "
            "best_estimator_."
        )
    if not model.__sklearn_is_fitted__():
        raise not_fitted(model)
    reading = getattr(model, "reading_", {})
    save_model(SavedModel(kind, plain_parameters(model), model.state_, reading), path)


def load(path: File, *, max_bytes: float = DEFAULT_MAX_BYTES) -> Model:
    """Read a model that `save` wrote. No code that the file names is imported or run.

    Parameters
    ----------
    path : str, path or binary file object
        A file object need not be seekable. It is read up to the model's last byte.
    max_bytes : int, default=2 GiB
        A file that would unpack to more is refused.

    Returns
    -------
    TermClassifier, TermVectorizer, TermWeighter or TermIndex

    Raises
    ------
    TermweightError
        If the file is damaged, newer, too large or not a model, or a plugin is missing.
    ImportError
        If it needs an extra that is not installed.
    """
    saved = load_model(path, max_bytes=max_bytes)
    with naming_file(path):
        arguments = constructor_arguments(saved.kind, saved.parameters)
    model: Model = class_named(saved.kind).from_state(saved.state, **arguments)
    if saved.reading:
        model.reading_ = saved.reading
    return model
