"""Compares two arrays under one tolerance, and says where they differ."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import is_float_array


class Tolerance(NamedTuple):
    """Floats may differ by `relative * |expected| + of_scale * max|expected| + absolute`."""

    relative: float = 0.0
    of_scale: float = 0.0
    absolute: float = 0.0
    steps: int = 0  # for integers of 8 or 16 bits, and for their dequantized values
    zero_signs: bool = False  # whether 0.0 differs from -0.0


def first_difference(expected: Array, actual: Array, tolerance: Tolerance) -> str | None:
    """A sentence on where two arrays differ by more than is allowed."""
    if expected.shape != actual.shape:
        return other_shape(expected, actual)
    if is_float_array(expected) and is_float_array(actual):
        wrong = ~_floats_agree(expected, actual, tolerance)
    else:
        signs_differ = {expected.dtype.kind, actual.dtype.kind} == {"i", "u"}
        if signs_differ and expected.itemsize == actual.itemsize:
            actual = actual.view(expected.dtype)  # TOSA has no unsigned types: the bits count
        wrong = np.asarray(expected != actual)
        if expected.dtype.kind in "iu" and expected.itemsize <= 2:
            wrong = np.asarray(abs(expected.astype(np.int64) - actual) > tolerance.steps)
    return describe_difference(expected, actual, wrong) if wrong.any() else None


def other_shape(expected: Array, actual: Array) -> str:
    return f"has shape {list(actual.shape)} instead of {list(expected.shape)}"


def describe_difference(expected: Array, actual: Array, wrong: Array) -> str:
    at = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
    counts = f"{int(wrong.sum())} of {wrong.size} elements differ"
    return f"at {list(at)} was {expected[at]!s} and is now {actual[at]!s} ({counts})"


def _floats_agree(expected: Array, actual: Array, tolerance: Tolerance) -> Array:
    with np.errstate(all="ignore"):
        if actual.itemsize < expected.itemsize:
            expected = expected.astype(actual.dtype)  # a signature that was narrowed
        a, b = expected.astype(np.float64), actual.astype(np.float64)
        finite = np.isfinite(a)
        scale = np.abs(a[finite]).max(initial=0)
        room = tolerance.relative * np.abs(a) + tolerance.of_scale * scale + tolerance.absolute
        agree = (a == b) | (finite & (np.abs(a - b) <= room))
    if tolerance.zero_signs:
        agree &= np.signbit(a) == np.signbit(b)
    return np.asarray(agree | (np.isnan(a) & np.isnan(b)))
