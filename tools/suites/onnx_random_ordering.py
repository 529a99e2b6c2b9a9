"""Random TopK nodes, scatters that are large enough to be sorted, MaxUnpool and LpPool."""

from __future__ import annotations

from math import prod
from typing import Any

import numpy as np

from tools.suites.onnx_random_nodes import FLOATS, Node, Rng, either, int64, pick, sizes, values

_REDUCTIONS = "none", "add", "mul", "max", "min"


def top_k(rng: Rng) -> Node:
    """Few distinct values make ties, and many special ones make rows of little else."""
    shape = sizes(rng, pick(rng, 1, 2, 3), 1, 4)
    dtype = pick(rng, *FLOATS, "int8", "int32", "int64")
    axis = int(rng.integers(-len(shape), len(shape)))
    length = shape[axis] = int(rng.integers(1, pick(rng, 8, 40, 200, 700)))
    x = values(rng, shape, dtype, pick(rng, 0, 0.02, 0.9))
    if rng.random() < 0.4:
        x = rng.choice(rng.choice(x.ravel(), 3), shape)
    k = int(rng.integers(1, min(length, pick(rng, 3, 12, length)) + 1))
    if dtype == "float32" and rng.random() < 0.1:
        return Node("TopK", [x], {"axis": axis, "k": k}, opset=9, outputs=2)
    return Node("TopK", [x, int64([k])], {"axis": axis, "largest": pick(rng, 0, 1)}, outputs=2)


def large_scatter(rng: Rng) -> Node:
    """Just large enough to be sorted."""
    dtype, reduction = pick(rng, "float32", "int8", "uint8", "int32"), pick(rng, *_REDUCTIONS)
    dtype = pick(rng, dtype, "float16") if reduction == "none" else dtype
    size, count = sizes(rng, 2, 1400, 2048)
    outer, inner = pick(rng, (1, 3), (3, 1), (2, 2))
    spread, by_rows = pick(rng, 5, size), rng.random() < 0.5
    shape = (size, outer, inner) if by_rows else (outer, size, inner)
    written = (count, outer, inner) if by_rows else (outer, count, inner)
    indices = rng.integers(-spread, spread, (count, 1) if by_rows else written)
    data, updates = values(rng, shape, dtype), values(rng, written, dtype)
    if reduction in ("add", "mul") and dtype in FLOATS:  # exact in any order
        data, updates = np.round(data), np.sign(updates)
    if by_rows:
        return Node("ScatterND", [data, indices, updates], {"reduction": reduction})
    return Node("ScatterElements", [data, indices, updates], {"reduction": reduction, "axis": 1})


def max_unpool(rng: Rng) -> Node:
    count = pick(rng, 1, 2, 2, 3)
    x = values(rng, sizes(rng, 2 + count, 1, 4), pick(rng, *FLOATS), 0.2)
    kernel, strides = np.array(sizes(rng, count, 1, 3)), np.array(sizes(rng, count, 1, 3))
    pads = rng.integers(0, (kernel + 1) // 2, (2, count))
    shape = [*x.shape[:2], *((np.array(x.shape[2:]) - 1) * strides + kernel - pads.sum(0))]
    indices = either(rng, rng.integers(0, prod(shape), x.shape))
    attributes = {"kernel_shape": kernel, "strides": strides, "pads": pads.ravel()}
    listed = {name: numbers.tolist() for name, numbers in attributes.items()}
    return Node("MaxUnpool", [x, indices, pick(rng, None, int64(shape))], listed)


def lp_pool(rng: Rng) -> Node:
    count, dtype = pick(rng, 1, 2, 2, 3), pick(rng, *FLOATS)
    x = values(rng, (*sizes(rng, 2, 1, 3), *sizes(rng, count, 5, 9)), dtype, pick(rng, 0, 0.05))
    kernel = sizes(rng, count, 1, 3)
    attributes: dict[str, Any] = {"kernel_shape": kernel, "p": pick(rng, 1, 2, 2, 3, 4)}
    attributes["auto_pad"] = pick(rng, "NOTSET", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
    if attributes["auto_pad"] == "NOTSET":
        attributes["pads"] = rng.integers(0, kernel * 2).tolist()
        attributes |= {"dilations": sizes(rng, count, 1, 2), "ceil_mode": pick(rng, 0, 1)}
        attributes["strides"] = sizes(rng, count, 1, 3)
    else:  # under SAME, runtimes differ on a stride that exceeds the kernel
        attributes["strides"] = rng.integers(1, np.add(kernel, 1)).tolist()
    return Node("LpPool", [x], attributes, tolerance=2e-3 if dtype == "float16" else 1e-5)


GENERATORS = large_scatter, lp_pool, max_unpool, top_k
