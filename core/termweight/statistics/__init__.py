"""Counts and labels in; mergeable statistics and contingency cells out."""
