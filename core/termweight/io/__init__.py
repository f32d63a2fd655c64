"""Corpus files in, matrices out, and saved models."""
