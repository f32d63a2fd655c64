"""Moved to `compiled`."""

from termweight._support.compiled import prefetch

__all__ = ["prefetch"]
