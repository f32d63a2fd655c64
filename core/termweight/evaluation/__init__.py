"""Comparing schemes: scores, significance, tables and plots."""
