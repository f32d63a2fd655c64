"""The built-in factors and normalisers, one entry point to a module."""
