"""Scheme strings, the registry of factors, and applying a scheme to counts."""
