"""Moved to `fitting/factor_values.py`."""

from termweight.fitting.factor_values import by_name, values_for

__all__ = ["by_name", "values_for"]
