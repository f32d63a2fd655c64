"""`save` and `load`: from estimators to the records of `io.models`, and back."""

from typing import TYPE_CHECKING

from termweight.estimators.parameters import as_saved, read_estimator
from termweight.io.models import DEFAULT_MAX_BYTES, save_model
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
    save_model(as_saved(model), path)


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
    model: Model = read_estimator(path, max_bytes)
    return model
