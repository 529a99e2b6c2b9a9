"""Random nodes of float remainders, and of the inverse and hyperbolic trigonometric functions."""

from __future__ import annotations

import numpy as np

from tools.suites.onnx_random_nodes import FLOATS, Node, Rng, either, pick, values


def float_remainder(rng: Rng) -> Node:
    """Quotients reach about 2 ** 30, and the remainders must be equal."""
    dtype = pick(rng, *FLOATS)
    x = values(rng, (3, 8), "float32", 0.2) * np.float32(2.0 ** rng.integers(-6, 12))
    y = values(rng, pick(rng, (3, 8), (8,), (3, 1), ()), "float32", 0.3)
    y = y * np.float32(2.0 ** rng.integers(-10, 4))
    return Node("Mod", [x.astype(dtype), either(rng, np.asarray(y, dtype))], {"fmod": 1})


def trigonometry(rng: Rng) -> Node:
    op_type = pick(rng, "Asin", "Acos", "Atan", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh")
    dtype, scale = pick(rng, *FLOATS), pick(rng, 1e-3, 0.3, 1.0, 1.0, 10.0)
    x = (values(rng, [60], "float32", 0.2) * np.float32(scale)).astype(dtype)
    tolerance = 1e-3 if dtype == "float16" else 1e-6
    return Node(op_type, [either(rng, x)], opset=pick(rng, 9, 21), tolerance=tolerance)


GENERATORS = float_remainder, trigonometry
