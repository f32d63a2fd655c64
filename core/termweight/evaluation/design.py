"""The design of an experiment: its rows, and the parameters that are tuned or swept in them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from numbers import Real
from typing import Any, NamedTuple

import attrs
import numpy as np
from sklearn.base import clone

from termweight.estimators.classifier import TermClassifier
from termweight.estimators.vectorizer import TermVectorizer
from termweight.evaluation.learners import (
    ClassifierSpec,
    changed_parameters,
    estimator_parameters,
    logistic_penalties,
    same_value,
    with_parameters,
)
from termweight.evaluation.results import tuned_name, untuned_name
from termweight.evaluation.sweeps import ALIASES, Sweep
from termweight.models.classifier.config import is_auto
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import DEFAULT_SCHEME, Part, Scheme

_CLASSIFIER = "classifier__"
# For a parameter and a family of rows that differ in nothing else, each row's value by its name.
type Families = dict[tuple[str, str], dict[str, float]]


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
        """Whether it classifies by itself, and so ignores the comparison's classifiers."""
        return isinstance(self.model, TermClassifier)

    @property
    def parameters(self) -> dict[str, Any]:
        """The parameters of a scheme are named by their factor, as in `igm__lam`."""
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
    """The rows, with the baseline first. `plan_tuning` drops the rows that repeat."""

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
        if each.name in named and not same_value(named[each.name].model, each.model):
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


class Choice(NamedTuple):
    """One point of a grid: `values` by the keys of `tune`, and `parameters` by their full names."""

    values: dict[str, Any]
    parameters: dict[str, Any]


@attrs.frozen(eq=False)
class Grid:
    """Every model is tried with every choice for the classifier. Untuned, there is one of each."""

    learner: ClassifierSpec
    models: Sequence[tuple[Choice, Any]]
    learner_choices: Sequence[Choice]

    @property
    def size(self) -> int:
        return len(self.models) * len(self.learner_choices)


def read_tune(tune: Any) -> dict[str, list[Any]]:
    if not isinstance(tune, Mapping | None):
        raise TypeError('tune must be a dict of lists, such as {"C": [0.1, 1, 10]}.')
    lists = {}
    for key, values in (tune or {}).items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"tune needs a list of values for {key!r}, not {values!r}.")
        lists[str(key)] = [v.item() if isinstance(v, np.generic) else v for v in values]
        if not lists[str(key)]:
            raise ValueError(f"tune has no values for {key!r}.")
    return lists


def plan_tuning(
    tune: Mapping[str, list[Any]],
    competitors: Sequence[Competitor],
    learners: Sequence[ClassifierSpec],
) -> dict[Competitor, list[Grid]]:
    """Each distinct row, named for what is tuned in it, with a grid for each learner.

    The first competitor is the baseline. Its classifier is tuned, but not its own parameters.
    """
    targets = [{}, *(tuning_targets(tune, each) for each in competitors[1:])]
    rows = {}
    for each, names in zip(competitors, targets, strict=True):
        row = attrs.evolve(each, name=tuned_name(each.name, names), tuned=tuple(names))
        rows[row.name] = row, [_grid(tune, row, names, learner) for learner in learners]
    used = {key for names in targets for key in names}
    used.update(
        key for _, own in rows.values() for grid in own for key in grid.learner_choices[0].values
    )
    if unused := [key for key in tune if key not in used]:
        if _matches(unused[0], list(competitors[0].parameters)):
            raise ValueError(
                f"tune names {unused[0]!r}, which only the baseline has, and that is not tuned. "
                f"List {competitors[0].name} among the schemes to get a tuned row of it."
            )
        owners: list[ClassifierSpec | Competitor] = [*learners, *competitors[1:]]
        known = {name.rpartition("__")[2] for each in owners for name in each.parameters}
        raise ValueError(
            f"tune names {unused[0]!r}, which no classifier, factor or competitor here takes. "
            f"They have: {', '.join(sorted(known)) or 'no parameters'}."
        )
    return dict(rows.values())


def _grid(
    tune: Mapping[str, list[Any]],
    competitor: Competitor,
    for_model: Mapping[str, str],
    learner: ClassifierSpec,
) -> Grid:
    for_learner = tuning_targets(tune, learner)
    variants = {tuned_name(name, for_learner): each for name, each in learner.variants.items()}
    learner = attrs.evolve(learner, variants=variants, tuned=tuple(for_learner))
    if competitor.is_classifier:
        for_learner = {}
    for key in for_model.keys() & for_learner.keys():
        raise _ambiguous(key, [_CLASSIFIER + for_learner[key], for_model[key]])
    models = [
        (each, competitor.with_parameters(each.parameters)) for each in grid_points(tune, for_model)
    ]
    learner_choices = grid_points(tune, for_learner)
    for each in learner_choices:
        learner.with_parameters(each.parameters)  # refuses a bad C before any work
    return Grid(learner, models, learner_choices)


def tuning_targets(tune: Iterable[str], owner: Competitor | ClassifierSpec) -> dict[str, str]:
    """Maps each key of `tune` that applies to the owner to the parameter that it sets."""
    if isinstance(owner, Competitor):
        prefix, title, model = "", owner.name, owner.model
    else:
        prefix, title, model = _CLASSIFIER, next(iter(owner.variants)), owner.estimator
    targets: dict[str, str] = {}
    given = set(owner.given)
    for key in tune:
        names = _matches(key, [prefix + name for name in owner.parameters])
        if len(names) > 1:
            raise _ambiguous(key, names)
        for name in (each.removeprefix(prefix) for each in names):
            if name in targets.values():
                raise ValueError(f"Two keys of tune name {name!r} of {title}. Leave one out.")
            targets[key] = name
    for cost, alpha in logistic_penalties(model).items():
        # C and alpha are one parameter. If C is set, a tuned alpha is another classifier's.
        if cost in given or cost in targets.values():
            targets = {key: name for key, name in targets.items() if name != alpha}
        if alpha in given:
            given.add(cost)
    for key, name in targets.items():
        if name in given:
            raise ValueError(
                f"{key!r} is both given in {title} and tuned. Leave it out of one of them."
            )
    return targets


def _ambiguous(key: str, names: Sequence[str]) -> ValueError:
    return ValueError(f"In tune, {key!r} is ambiguous. Write {' or '.join(names)}.")


def _matches(key: str, names: Sequence[str]) -> list[str]:
    """The parameters that a key names, in full or by their last parts."""
    stem, separator, last = key.rpartition("__")
    keys = {key, stem + separator + ALIASES.get(last, last)}
    return [name for name in names if any(f"__{name}".endswith(f"__{each}") for each in keys)]


def grid_points(tune: Mapping[str, list[Any]], names: Mapping[str, str]) -> list[Choice]:
    return [
        Choice(
            dict(zip(names, values, strict=True)), dict(zip(names.values(), values, strict=True))
        )
        for values in product(*(tune[key] for key in names))
    ]


def find_sweeps(
    competitors: Sequence[Competitor], learners: Sequence[ClassifierSpec]
) -> dict[str, Sweep]:
    """The numeric parameters that vary between rows or between classifiers, by name."""
    classifiers = {
        name: (tuned_name(learner.kind, learner.tuned), _as_spelt(learner) | dict(parameters))
        for learner in learners
        for name, parameters in learner.variants.items()
    }
    sweeps = {
        key: Sweep("classifier", members)
        for key, members in _members(_families(classifiers), set()).items()
    }
    models = {
        each.name: (tuned_name(_kind(each), each.tuned), each.parameters) for each in competitors
    }
    named = {each.name for each in competitors if untuned_name(each.name) != str(each.model)}
    found = _members(_families(models) | _exponents(competitors), named)
    for key, members in found.items():
        short = key.rpartition("__")[2]
        # Rows that have names of their own, or only two exponents, are rivals and not a curve.
        n_values = len({value for _, value in members.values()})
        is_default = named.isdisjoint(members) and (short != "exponent" or n_values > 2)
        rivals = (found[other] for other in found if other != key and other.endswith(f"__{short}"))
        earlier = sweeps.get(short, Sweep("scheme", {}))
        if earlier.field != "scheme" or any(members.keys() & each.keys() for each in rivals):
            short = key
        else:
            members, is_default = {**earlier.members, **members}, is_default and earlier.is_default
        sweeps[short] = Sweep("scheme", members, is_default)
    return sweeps


def _exponents(competitors: Sequence[Competitor]) -> Families:
    """The family of `tf*idf^0.5` and `tf*idf` is `tf*idf^p`."""
    families: Families = {}
    for each in (row for row in competitors if row.is_scheme):
        product, bar, normaliser = str(each.model).partition("|")
        for number, part in enumerate(each.model.parts[:-1]):
            factors = product.split("*")
            factors[number] = factors[number].partition("^")[0] + "^p"
            family = tuned_name("*".join(factors) + bar + normaliser, each.tuned)
            key = f"{part.entry.name}__exponent"
            families.setdefault((key, family), {})[each.name] = part.power
    return families


def _kind(competitor: Competitor) -> str:
    model = competitor.model
    return re.sub(r"\([^)]*\)", "", str(model)) if competitor.is_scheme else type(model).__name__


def _as_spelt(learner: ClassifierSpec) -> dict[str, Any]:
    """Its parameters, with a logistic regression's alpha if the user gave that, or else its C."""
    pairs = logistic_penalties(learner.estimator).items()
    hidden = {cost if alpha in learner.given else alpha for cost, alpha in pairs}
    return {key: value for key, value in learner.parameters.items() if key not in hidden}


def _families(rows: Mapping[str, tuple[str, Mapping[str, Any]]]) -> Families:
    """`rows` has the kind and the parameters of each."""
    families: Families = {}
    for name, (kind, parameters) in rows.items():
        peers = [other for other_kind, other in rows.values() if other_kind == kind]
        # Leave out nested estimators, since their parameters are listed one by one.
        plain = {
            k: v
            for k, v in parameters.items()
            if not any(n.startswith(f"{k}__") for n in parameters) and k != "steps"
        }
        differing = [k for k, v in plain.items() if not all(same_value(p.get(k), v) for p in peers)]
        for key in differing:
            if isinstance(plain[key], Real) and not isinstance(plain[key], bool):
                rest = [f"{k.rpartition('__')[2]}={plain[k]}" for k in differing if k != key]
                families.setdefault((key, ", ".join([kind, *rest])), {})[name] = plain[key]
    return families


def _members(families: Families, named: set[str]) -> dict[str, dict[str, tuple[str, float]]]:
    """The members of each parameter's sweep. Rows that the user `named` get a line of their own."""

    def varies(values: Mapping[str, float]) -> bool:
        return 1 < len(set(values.values())) == len(values)

    found: dict[str, dict[str, tuple[str, float]]] = {}
    for (key, family), values in families.items():
        apart = [
            {n: v for n, v in values.items() if (n in named) == side} for side in (False, True)
        ]
        for line in list(filter(varies, apart)) or filter(varies, [values]):
            title = family if named.isdisjoint(line) else _shared_name(list(line))
            found.setdefault(key, {}).update({name: (title, v) for name, v in line.items()})
    return found


def _shared_name(names: Sequence[str]) -> str:
    """Makes "ours(a=...)" of "ours(a=1)" and "ours(a=2)", and "few / many" of "few" and "many"."""
    pieces = [re.split(r"(\d+(?:\.\d+)?)", name) for name in names]
    if any(each[::2] != pieces[0][::2] for each in pieces):
        return " / ".join(names)
    return "".join(own[0] if len(set(own)) == 1 else "..." for own in zip(*pieces, strict=True))
