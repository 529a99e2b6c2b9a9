"""Random nodes of optimized and dynamically quantized transformers."""

from __future__ import annotations

from typing import Any

import numpy as np

from tools.suites.onnx_random_nodes import (
    FLOATS,
    Fixed,
    Node,
    Rng,
    conv,
    either,
    pick,
    sizes,
    values,
)
from tosa_lite.numerics import Array

_RUNTIME_DOMAIN = "com.microsoft"
_TOLERANCES = {"float32": 2e-5, "float16": 1e-2}


def rotary_embedding(rng: Rng) -> Node:
    dtype, (batch, tokens, heads, half) = pick(rng, *FLOATS), sizes(rng, 4, 1, 4)
    attributes, pairs = {"interleaved": pick(rng, 0, 1)}, int(rng.integers(1, half + 1))
    if pairs < half or rng.random() < 0.5:
        attributes |= {"rotary_embedding_dim": 2 * pairs, "num_heads": heads}
    shape = pick(rng, (batch, heads, tokens, 2 * half), (batch, tokens, heads * 2 * half))
    if len(shape) == 3:
        attributes["num_heads"] = heads
    positions = pick(rng, None, either(rng, rng.integers(9, size=(batch, tokens))))
    angles = values(rng, (batch, tokens, pairs) if positions is None else (9, pairs), dtype)
    tables = either(rng, np.cos(angles)), either(rng, np.sin(angles))
    inputs = [values(rng, shape, dtype), *tables, positions]
    return Node("RotaryEmbedding", inputs, attributes, 23, tolerance=_TOLERANCES[dtype])


def dynamic_quantize(rng: Rng) -> Node:
    """Halves of whole numbers give ties."""
    x = values(rng, sizes(rng, rng.integers(0, 4), 1, 9))
    halves = np.append(np.rint(x * 20) / 2, np.float32([-100.5, 154.5]))
    x = pick(rng, x, x * np.float32(1e-4), np.abs(x), -np.abs(x), 0 * x, halves, halves * 3)
    return Node("DynamicQuantizeLinear", [np.asarray(x)], outputs=3)


def _zero_points(rng: Rng, dtype: str, *shapes: tuple[int, ...]) -> Array | Fixed | None:
    points = values(rng, pick(rng, (), (1,), *shapes), dtype)
    return pick(rng, None, points, points, Fixed(points))


def matmul_integer(rng: Rng) -> Node:
    first, second = pick(rng, ("uint8", "uint8"), ("uint8", "int8"), ("int8", "int8"))
    rows, inner, columns = sizes(rng, 3, 1, 6)
    x = values(rng, pick(rng, (inner,), (rows, inner), (2, rows, inner)), first)
    y = values(rng, pick(rng, (inner,), (inner, columns), (2, inner, columns)), second) // 2
    by_column = {1: (), 2: (columns,), 3: (2, 1, columns)}[y.ndim] if x.ndim > 1 else ()
    points = _zero_points(rng, first), _zero_points(rng, second, by_column)
    return Node("MatMulInteger", [x, either(rng, y), *points])


def conv_integer(rng: Rng) -> Node:
    """Its weights have 7 bits, as ONNX Runtime's sums of pairs saturate on some processors."""
    node, first, second = conv(rng), pick(rng, "uint8", "int8"), pick(rng, "uint8", "int8")
    image, kernel = (x.values if isinstance(x, Fixed) else x for x in node.inputs[:2])
    assert image is not None and kernel is not None
    weight = either(rng, values(rng, kernel.shape, second) // 2)
    points = _zero_points(rng, first), _zero_points(rng, second, kernel.shape[:1])
    return Node("ConvInteger", [values(rng, image.shape, first), weight, *points], node.attributes)


def _fused_matmul(rng: Rng, dtype: str) -> Node:
    rows, inner, columns = sizes(rng, 3, 1, 4)
    batch, operands = sizes(rng, rng.integers(3), 1, 3), []
    attributes: dict[str, Any] = {"alpha": pick(rng, 1.0, 0.125, -3.0)}
    for name, matrix in ("A", [rows, inner]), ("B", [inner, columns]):
        swaps = attributes[f"trans{name}"] = pick(rng, 0, 1)
        moves = attributes[f"transBatch{name}"] = pick(rng, 0, 0, 1) if batch else 0
        first, last = matrix[::-1] if swaps else matrix
        shape = [first, *batch, last] if moves else [*batch, first, last]
        is_vector = not (moves or attributes["transA"]) and rng.random() < 0.3
        operands.append(either(rng, values(rng, [inner] if is_vector else shape, dtype)))
    return Node("FusedMatMul", operands, attributes, domain=_RUNTIME_DOMAIN)


def runtime_operators(rng: Rng) -> Node:
    dtype = pick(rng, *FLOATS)
    x, axis = values(rng, sizes(rng, 3, 2, 5), dtype), int(rng.integers(-3, 3))
    scale = either(rng, values(rng, x.shape[axis:], dtype))
    node = pick(
        rng,
        Node("Gelu", [x], domain=_RUNTIME_DOMAIN),
        Node("QuickGelu", [x], pick(rng, {}, {"alpha": 1.0}), domain=_RUNTIME_DOMAIN),
        Node("SimplifiedLayerNormalization", [x, scale], {"axis": axis}, outputs=pick(rng, 1, 2)),
        _fused_matmul(rng, dtype),
        _fused_matmul(rng, dtype),
    )
    return node._replace(tolerance=_TOLERANCES[dtype])


GENERATORS = rotary_embedding, dynamic_quantize, matmul_integer, conv_integer, runtime_operators
