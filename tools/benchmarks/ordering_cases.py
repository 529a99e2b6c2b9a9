"""TopK, large scatters, the rarer pools and control flow, for `lowerings`."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from onnx import numpy_helper, parser

from tools.suites.onnx_random_nodes import Node, Rng, int64, values

Case = Callable[[Rng], Node]


def _top_k(rows: int, length: int, k: int) -> Case:
    return lambda rng: Node("TopK", [values(rng, (rows, length)), int64([k])], outputs=2)


def _scatter(reduction: str) -> Case:
    def node(rng: Rng) -> Node:
        cells, count = 500_000, 100_000
        inputs = [values(rng, [cells]), rng.integers(-cells, cells, count), values(rng, [count])]
        return Node("ScatterElements", inputs, {"reduction": reduction}, tolerance=1e-5)

    return node


def _pillars(rng: Rng) -> Node:
    """PointPillars on KITTI: rows of 64 features onto a 496 x 432 canvas."""
    cells, count = 496 * 432, 12_000
    indices = rng.permutation(cells)[:count, None]
    return Node("ScatterND", [values(rng, (cells, 64)), indices, values(rng, (count, 64))])


def _max_unpool(rng: Rng) -> Node:
    """One of SegNet's, with indices whose pool is out of sight."""
    x = values(rng, (1, 64, 45, 60))
    indices = np.arange(4 * x.size).reshape(1, 64, 90, 120)[..., ::2, ::2]
    indices = indices + rng.choice([0, 1, 120, 121], x.shape)
    return Node("MaxUnpool", [x, indices], {"kernel_shape": [2, 2], "strides": [2, 2]})


def _lp_pool(rng: Rng) -> Node:
    window = {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1] * 4}
    return Node("LpPool", [values(rng, (1, 64, 112, 112))], window, tolerance=1e-5)


def _recurrence(op_type: str) -> Case:
    """64 steps of a plain recurrent cell of 256 units."""
    steps, size = 64, 256

    def node(rng: Rng) -> Node:
        row, start = f"float[1,{size}]", values(rng, (1, size))
        cell = "product = MatMul(state, weights) next = Tanh(product)"
        if op_type == "Loop":
            signature = f"(int64 i, bool c, {row} state) => (bool d, {row} next)"
            body = parser.parse_graph(f"body {signature} {{ d = Identity(c) {cell} }}")
        else:
            signature = f"({row} before, {row} x) => ({row} next)"
            body = parser.parse_graph(f"body {signature} {{ state = Add(before, x) {cell} }}")
        body.initializer.append(numpy_helper.from_array(values(rng, (size, size)) / 64, "weights"))
        if op_type == "Loop":
            return Node("Loop", [int64(steps), None, start], {"body": body}, tolerance=1e-5)
        inputs = [start, values(rng, (steps, 1, size))]
        return Node("Scan", inputs, {"body": body, "num_scan_inputs": 1}, tolerance=1e-5)

    return node


CASES: dict[str, Case] = {
    "TopK 2 of 8, 512 rows": _top_k(512, 8, 2),  # Mixtral's router
    "TopK 5 of 1,000": _top_k(1, 1000, 5),  # ImageNet's classes
    "TopK 50 of 32,000": _top_k(1, 32_000, 50),  # sampling a token
    "TopK 300 of 8,400": _top_k(1, 8400, 300),  # YOLOv10's boxes
    "ScatterElements none": _scatter("none"),
    "ScatterElements add": _scatter("add"),
    "ScatterND of rows": _pillars,
    "MaxUnpool": _max_unpool,
    "LpPool": _lp_pool,
    "Loop": _recurrence("Loop"),
    "Scan": _recurrence("Scan"),
}
