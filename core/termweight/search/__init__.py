"""Ranking documents for a query, on an inverted index."""
