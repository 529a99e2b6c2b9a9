"""Runs TOSA with `reciprocal`, `rsqrt` and `pow` as far off as the specification allows."""

import numpy as np

import tosa_lite
from tools.suites.onnx_targets import narrowed

ULP = 2.0**-23


def _farthest(exact, bound, directions, dtype):
    """The last float within `bound` of the exact value."""
    is_usual = np.isfinite(exact) & (exact != 0)
    edge = np.where(is_usual, exact + directions(exact.shape) * bound, exact)
    rounded = edge.astype(dtype)
    is_beyond = is_usual & (np.abs(rounded - exact) > bound)
    return np.where(is_beyond, np.nextafter(rounded, exact.astype(dtype)), rounded)


def _ulp(exact, dtype):
    info = np.finfo(dtype)
    return np.maximum(np.exp2(np.floor(np.log2(np.abs(exact)))), info.tiny) * float(info.eps)


def run_sloppily(module, inputs, direction):
    """Each errs upwards for 1, downwards for -1, and either way at random for 0."""
    rng = np.random.default_rng(0)

    def directions(shape):
        return direction or rng.choice([-1, 1], shape)

    def reciprocal(op, x):
        exact = 1 / x.astype(float)
        return _farthest(exact, _ulp(exact, x.dtype), directions, x.dtype)

    def rsqrt(op, x):
        exact = x.astype(float) ** -0.5
        return _farthest(exact, 2 * _ulp(exact, x.dtype), directions, x.dtype)

    def power(op, x, y):
        exact, logarithm = x.astype(float) ** y, np.abs(y * np.log(x.astype(float)))
        product_error = ULP * np.maximum(5.5 * logarithm, 0.55 * np.abs(y))
        relative = np.expm1(product_error) + ULP * (3 + 2 * (logarithm + product_error))
        return _farthest(exact, exact * relative, directions, x.dtype)

    meanings = {"tosa.reciprocal": reciprocal, "tosa.rsqrt": rsqrt, "tosa.pow": power}
    return tosa_lite.evaluate(module, narrowed(module, inputs), meanings=meanings)
