"""Term weighting schemes for text classification.

Names load on first use, so that importing the package costs neither scikit-learn nor numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from termweight._support.arrays import FloatArray as FloatArray
    from termweight._support.errors import FactorError as FactorError
    from termweight._support.errors import SchemeError as SchemeError
    from termweight._support.errors import TermweightError as TermweightError
    from termweight.estimators.classifier import TermClassifier as TermClassifier
    from termweight.estimators.scorer import scorer as scorer
    from termweight.estimators.vectorizer import TermVectorizer as TermVectorizer
    from termweight.estimators.weighter import TermWeighter as TermWeighter
    from termweight.evaluation.compare import compare as compare
    from termweight.evaluation.comparison import Comparison as Comparison
    from termweight.evaluation.ranking import Ranking as Ranking
    from termweight.io.models import load as load
    from termweight.io.models import save as save
    from termweight.protocols import AllClassFactor as AllClassFactor
    from termweight.protocols import CountFactor as CountFactor
    from termweight.protocols import GlobalFactor as GlobalFactor
    from termweight.protocols import LocalFactor as LocalFactor
    from termweight.protocols import Normaliser as Normaliser
    from termweight.protocols import PerClassFactor as PerClassFactor
    from termweight.protocols import RowNormaliser as RowNormaliser
    from termweight.protocols import TermFactor as TermFactor
    from termweight.schemes.discovery import hookimpl as hookimpl
    from termweight.schemes.grammar import parse as parse
    from termweight.schemes.registry import Registry as Registry
    from termweight.schemes.registry import factors as factors
    from termweight.schemes.registry import register as register
    from termweight.schemes.scheme import Scheme as Scheme
    from termweight.statistics.document_views import Counts as Counts
    from termweight.statistics.document_views import Rows as Rows
    from termweight.statistics.term_views import Contingency as Contingency
    from termweight.statistics.term_views import Terms as Terms

__version__ = "0.1.0"

_EXPORTS = {
    "_support.arrays": "FloatArray",
    "_support.errors": "FactorError SchemeError TermweightError",
    "estimators.classifier": "TermClassifier",
    "estimators.scorer": "scorer",
    "estimators.vectorizer": "TermVectorizer",
    "estimators.weighter": "TermWeighter",
    "evaluation.compare": "compare",
    "evaluation.comparison": "Comparison",
    "evaluation.ranking": "Ranking",
    "io.models": "load save",
    "protocols": "AllClassFactor CountFactor GlobalFactor LocalFactor Normaliser PerClassFactor "
    "RowNormaliser TermFactor",
    "schemes.discovery": "hookimpl",
    "schemes.grammar": "parse",
    "schemes.registry": "Registry factors register",
    "schemes.scheme": "Scheme",
    "statistics.document_views": "Counts Rows",
    "statistics.term_views": "Contingency Terms",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'termweight' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"termweight.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
