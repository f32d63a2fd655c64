"""Pieces that several formulas share. Distributions over classes run down axis 0."""

import math

import numpy as np

import termweight as tw

_ROUNDING_NOISE = 1e-12


def at_least_half(x: tw.FloatArray) -> tw.FloatArray:
    """x⁺: an empty cell is read as half a document."""
    return np.maximum(x, 0.5)


def ratio(x: tw.FloatArray | float, y: tw.FloatArray) -> tw.FloatArray:
    """x / y with 0 / 0 = 0, for an x that is 0 wherever y is."""
    return x / _one_for_zero(y)


def log(x: tw.FloatArray, base: float) -> tw.FloatArray:
    return np.log(x) / math.log(base)


def log_or_zero(x: tw.FloatArray) -> tw.FloatArray:
    """ln x, or 0 where x is 0. This makes 0·log 0 = 0."""
    return np.log(_one_for_zero(x))


def log2_or_zero(x: tw.FloatArray) -> tw.FloatArray:
    """The same, in bits."""
    return np.log2(_one_for_zero(x))


def rate_gap(t: tw.Contingency) -> tw.FloatArray:
    """a / (a + b) − c / (c + d)."""
    return t.a / t.n_k - t.c / (t.N - t.n_k)


def sum_k(x: tw.FloatArray) -> tw.FloatArray:
    """Σ over the classes."""
    return np.asarray(x.sum(axis=0))


def max_k(x: tw.FloatArray) -> tw.FloatArray:
    """The largest over the classes."""
    return np.asarray(x.max(axis=0))


def shares(x: tw.FloatArray) -> tw.FloatArray:
    """The distribution p ∝ x."""
    return x / sum_k(x)


def entropy(p: tw.FloatArray) -> tw.FloatArray:
    """H(p), in bits."""
    return sum_k(p * log_or_zero(p)) / -math.log(2)


def without_noise(x: tw.FloatArray) -> tw.FloatArray:
    """A difference that can't be negative, with 0 for what rounding leaves when it cancels.

    A normaliser would blow that remainder up to a full-sized weight.
    """
    return np.where(x < _ROUNDING_NOISE, 0.0, x)


def leading_class(t: tw.Contingency) -> tuple[tw.FloatArray, tw.FloatArray]:
    """a_k and n_k of the class with the largest a_k; on a tie, of the smallest such class."""
    largest = max_k(t.a)
    return largest, np.min(np.where(t.a == largest, t.n_k, np.inf), axis=0)


def _one_for_zero(x: tw.FloatArray) -> tw.FloatArray:
    return x if x.all() else np.where(x == 0, 1.0, x)
