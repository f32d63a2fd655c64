"""Reading `tune`: which settings to try for each competitor with each classifier."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import attrs
import numpy as np

from termweight.evaluation.competitors import Competitor
from termweight.evaluation.learners import (
    ALIASES,
    ClassifierSpec,
    logistic_penalties,
    with_parameters,
)
from termweight.evaluation.trial import tuned_name

_CLASSIFIER = "classifier__"


class Choice(NamedTuple):
    """Values by the user's keys, and the same by the names of the parameters that they set."""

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

    def with_one_row(self) -> Grid:
        """For a model that has its own classifier, and so is trained only once."""
        return attrs.evolve(self, learner=attrs.evolve(self.learner, variants={"": {}}))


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
    targets = [{}, *(_targets(tune, each) for each in competitors[1:])]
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
    for_learner = _targets(tune, learner)
    variants = {tuned_name(name, for_learner): each for name, each in learner.variants.items()}
    learner = attrs.evolve(learner, variants=variants, tuned=tuple(for_learner))
    if competitor.is_classifier:
        for_learner = {}
    for key in for_model.keys() & for_learner.keys():
        raise _ambiguous(key, [_CLASSIFIER + for_learner[key], for_model[key]])
    models = [
        (each, competitor.with_parameters(each.parameters)) for each in _choices(tune, for_model)
    ]
    learner_choices = _choices(tune, for_learner)
    for each in learner_choices:
        with_parameters(learner.estimator, each.parameters)  # refuses a bad C before any work
    return Grid(learner, models, learner_choices)


def _targets(tune: Iterable[str], owner: Competitor | ClassifierSpec) -> dict[str, str]:
    """From each key that applies to a competitor or a classifier, to the parameter that it sets."""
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
        # The two are one parameter. Beside C, alpha is meant for another classifier.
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


def _choices(tune: Mapping[str, list[Any]], names: Mapping[str, str]) -> list[Choice]:
    return [
        Choice(
            dict(zip(names, values, strict=True)), dict(zip(names.values(), values, strict=True))
        )
        for values in product(*(tune[key] for key in names))
    ]
