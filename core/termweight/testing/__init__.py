"""Conformance checks for factors, for plugin authors. Only the parametriser needs pytest."""

from termweight.testing.running import ConformanceError, check_factor, parametrize_with_checks

__all__ = ["ConformanceError", "check_factor", "parametrize_with_checks"]
