"""Reading the rows of a comparison: schemes, and models of text under the user's names."""

from collections.abc import Iterable, Mapping
from typing import Any

import attrs
from sklearn.base import clone

from termweight.estimators.classifier import TermClassifier
from termweight.estimators.vectorizer import TermVectorizer
from termweight.evaluation.learners import changed_parameters, estimator_parameters, with_parameters
from termweight.models.config import is_auto
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import DEFAULT_SCHEME, Part, Scheme


@attrs.frozen(eq=False)
class Competitor:
    """`model` is a `Scheme`, a `TermClassifier`, or a scikit-learn transformer of text.

    `tuned` holds the keys of `tune` that apply to it.
    """

    name: str
    model: Any
    tuned: tuple[str, ...] = ()

    @property
    def is_scheme(self) -> bool:
        return isinstance(self.model, Scheme)

    @property
    def is_classifier(self) -> bool:
        """If so, it takes no classifier of the comparison's."""
        return isinstance(self.model, TermClassifier)

    @property
    def parameters(self) -> dict[str, Any]:
        """A scheme's are named by their factor, as in `igm__lam`."""
        if not self.is_scheme:
            return estimator_parameters(self.model)
        return {
            f"{part.entry.name}__{key}": value
            for part in self.model.parts
            for key, value in {**part.entry.defaults, **dict(part.arguments)}.items()
        }

    @property
    def given(self) -> frozenset[str]:
        """The parameters that the user set."""
        if not self.is_scheme:
            return changed_parameters(self.model)
        return frozenset(
            f"{part.entry.name}__{key}"
            for part in self.model.parts
            for key in (*part.written, *dict(part.arguments))
        )

    def with_parameters(self, parameters: Mapping[str, Any]) -> Any:
        """A changed copy of the model."""
        if not self.is_scheme:
            return with_parameters(self.model, parameters)
        if not parameters:
            return self.model
        parts = [_with_arguments(part, parameters) for part in self.model.parts]
        n_local = len(self.model.local_parts)
        return Scheme(parts[:n_local], parts[n_local:-1], parts[-1])


def competitors_of(
    baseline: Any,
    schemes: Any,
    competitors: Any,
    vectorizer: TermVectorizer | None,
    sets_n_features: bool,
) -> list[Competitor]:
    """The baseline comes first. It comes again if it is listed, and so may a scheme's spellings."""

    def read(value: Any) -> Competitor:
        if is_auto(value):
            # These concern the listed schemes only.
            unused = {"scheme": DEFAULT_SCHEME, "pos_label": None}
            unused |= {"max_features": None} if sets_n_features else {}
            own = None if vectorizer is None else clone(vectorizer).set_params(**unused)
            return Competitor("auto", TermClassifier(vectorizer=own))
        return Competitor(str(parse(value)), parse(value))

    if not isinstance(competitors, Mapping | None):
        raise TypeError('competitors must be a dict by your own names, such as {"mine": model}.')
    named = {
        str(name): Competitor(
            str(name),
            read(value).model if isinstance(value, str | Scheme) else _checked(name, value),
        )
        for name, value in (competitors or {}).items()
    }
    if len(named) < len(competitors or {}) or "" in named:
        raise ValueError("Each competitor needs a name of its own.")
    listed = [schemes] if isinstance(schemes, str) or not isinstance(schemes, Iterable) else schemes
    is_named = isinstance(baseline, str) and baseline in named
    unnamed = [read(each) for each in (listed if is_named else [baseline, *listed])]
    for each in unnamed:
        if each.name in named and repr(named[each.name].model) != repr(each.model):
            raise ValueError(f"The competitor {each.name!r} has the name of a scheme. Rename it.")
    return [*([named[baseline]] if is_named else []), *unnamed, *named.values()]


def _checked(name: Any, model: Any) -> Any:
    is_estimator = hasattr(model, "get_params") and not isinstance(model, type)
    if not (isinstance(model, TermClassifier) or (is_estimator and hasattr(model, "transform"))):
        raise TypeError(
            f'The competitor {name!r} must be a scheme, "auto", a TermClassifier or a '
            f"scikit-learn transformer of text, such as TfidfVectorizer(), not {model!r}."
        )
    return model


def _with_arguments(part: Part, parameters: Mapping[str, Any]) -> Part:
    given = dict(part.arguments)
    arguments = []
    for key, default in part.entry.defaults.items():
        value = parameters.get(f"{part.entry.name}__{key}", given.get(key, default))
        if value != default:
            arguments.append((key, value))
    try:
        return Part(part.entry, tuple(arguments), part.pooling, part.power)
    except (TypeError, ValueError, ArithmeticError) as error:
        raise ValueError(f"tune has a bad value for {part.entry.name!r}: {error}") from None
