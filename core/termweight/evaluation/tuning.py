"""Reading `tune`: which settings to try for each competitor with each classifier."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import attrs
import numpy as np

from termweight.evaluation.competitors import Competitor
from termweight.evaluation.learners import ALIASES, ClassifierSpec, with_parameters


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


def grids_of(
    tune: Mapping[str, list[Any]],
    competitors: Sequence[Competitor],
    learners: Sequence[ClassifierSpec],
) -> list[list[Grid]]:
    """For each competitor, a grid for each learner."""
    grids = [[_grid(tune, each, learner) for learner in learners] for each in competitors]
    used = {
        key
        for row in grids
        for grid in row
        for key in (*grid.models[0][0].values, *grid.learner_choices[0].values)
    }
    if unused := [key for key in tune if key not in used]:
        owners: list[ClassifierSpec | Competitor] = [*learners, *competitors]
        known = {name.rpartition("__")[2] for each in owners for name in each.parameters}
        raise ValueError(
            f"tune names {unused[0]!r}, which no classifier, factor or competitor here has. "
            f"They have: {', '.join(sorted(known)) or 'no parameters'}."
        )
    return grids


def _grid(tune: Mapping[str, list[Any]], competitor: Competitor, learner: ClassifierSpec) -> Grid:
    own = [] if competitor.is_classifier else [f"classifier__{key}" for key in learner.parameters]
    for_model, for_learner = {}, {}
    for key in tune:
        names = _matches(key, [*own, *competitor.parameters])
        if len(names) > 1:
            raise ValueError(f"In tune, {key!r} is ambiguous. Write {' or '.join(names)}.")
        for name in names:
            if name in own:
                for_learner[key] = name.removeprefix("classifier__")
            else:
                for_model[key] = name
    models = [
        (each, competitor.with_parameters(each.parameters)) for each in _choices(tune, for_model)
    ]
    learner_choices = _choices(tune, for_learner)
    for each in learner_choices:
        with_parameters(learner.estimator, each.parameters)  # refuses a bad C before any work
    return Grid(learner, models, learner_choices)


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
