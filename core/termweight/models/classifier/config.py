"""A classifier's parameters, checked."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import attrs

from termweight._support.errors import check_whole
from termweight.fitting.config import VectorizerConfig
from termweight.models.linear.base_model import Learner
from termweight.models.linear.loss_weights import check_class_weight
from termweight.models.linear.targets import ClassSizes, Targets
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import DEFAULT_SCHEME, Scheme

AUTO = "auto"


def is_auto(value: object) -> bool:
    return isinstance(value, str) and value.strip().lower() == AUTO


def parse_schemes(scheme: Any) -> tuple[Scheme, ...]:
    """One scheme or a list of them. "auto" gives none."""
    if is_auto(scheme):
        return ()
    if not isinstance(scheme, list | tuple):
        return (parse(scheme),)
    if not scheme:
        raise ValueError('scheme is an empty list. Name at least one, or pass "auto".')
    if any(map(is_auto, scheme)):
        raise ValueError('"auto" is a stack of models, not a scheme, so it only stands alone.')
    return tuple(dict.fromkeys(map(parse, scheme)))


def _as_threshold(value: Any) -> float | None:
    if is_auto(value):
        return None
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise ValueError(f'threshold must be "auto" or between 0 and 1, not {value!r}.')
    return float(value)


def _as_size(value: Any) -> int | None:
    if value is not None and not (
        isinstance(value, Real) and not isinstance(value, bool) and 1 <= float(value) < 2**63
    ):
        raise ValueError(f"max_bytes must be None or a number of bytes, not {value!r}.")
    return None if value is None else int(float(value))


def _check_seed(config: object, field: object, value: Any) -> None:
    check_whole("random_state", value, 0, 2**32 - 1)


@attrs.frozen(eq=False)
class ClassifierConfig:
    """No `schemes` stands for "auto", no `learner` for the SVM, no `threshold` for a learnt one."""

    vectorizer: VectorizerConfig
    schemes: tuple[Scheme, ...]
    learner: Learner | None
    class_weight: object
    threshold: float | None
    max_bytes: int | None
    seed: int = attrs.field(validator=_check_seed)

    def check_labels(self, labels: ClassSizes) -> None:
        Targets.from_labels(labels)
        if self.threshold is not None and not labels.is_multilabel:
            raise ValueError(
                "threshold applies where a document may have several labels, but these have one "
                "each. To give no label below a probability, use top_k(X, 1, threshold)."
            )

    @staticmethod
    def from_parameters(
        scheme: Any = AUTO,
        vectorizer: Mapping[str, Any] | None = None,
        learner: Learner | None = None,
        class_weight: object = None,
        threshold: float | str = AUTO,
        max_bytes: int | None = None,
        random_state: int = 0,
    ) -> ClassifierConfig:
        """As `TermClassifier`'s, but `vectorizer` holds a vectoriser's parameters."""
        schemes, options = parse_schemes(scheme), dict(vectorizer or {})
        if options.get("pos_label") is not None and not schemes:
            raise ValueError('"auto" treats all classes alike: leave out pos_label.')
        check_class_weight(class_weight)
        if class_weight is not None and learner and learner.class_weight is not None:
            raise ValueError("Both the classifier and its estimator have a class_weight. Keep one.")
        # A pos_label is in order if any of the schemes uses it.
        options["scheme"] = max(schemes, key=lambda s: s.stays_per_class, default=DEFAULT_SCHEME)
        config = VectorizerConfig.from_parameters(options)
        return ClassifierConfig(
            config,
            schemes,
            learner,
            class_weight,
            _as_threshold(threshold),
            _as_size(max_bytes),
            random_state,
        )
