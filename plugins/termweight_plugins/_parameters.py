"""Validators for the factors' parameters."""

from collections.abc import Callable
from typing import Any

# Within these bounds no formula overflows, whatever the counts.
SMALLEST, LARGEST = 1e-50, 1e50


def between(low: float, high: float) -> Callable[[Any, Any, float], None]:
    def validate(factor: Any, field: Any, value: float) -> None:
        if not low <= value <= high:
            raise ValueError(f"{field.name} must be from {low:g} to {high:g}, not {value:g}")

    return validate


def log_base(factor: Any, field: Any, value: float) -> None:
    if not value > 1:
        raise ValueError(f"{field.name} must be above 1, not {value:g}")


share = between(0, 1)
non_negative = between(0, LARGEST)
positive = between(SMALLEST, LARGEST)
