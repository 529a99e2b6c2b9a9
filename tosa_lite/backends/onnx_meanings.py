"""The nodes that are not left to ONNX Runtime, as docs/semantics.md departs from it on purpose.

The pools and scatters are the definitions of `tosa_lite`'s ops. Nothing here comes from the rules
that rewrite those nodes, so that a fault in a rule shows.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from math import prod
from typing import Any

import numpy as np
from xdsl.ir import Block

from tosa_lite.dialects import lite, onnx
from tosa_lite.evaluation.walker import apply
from tosa_lite.ir.builder import OpBuilder
from tosa_lite.ir.machine import Machine
from tosa_lite.ir.op import Op
from tosa_lite.ir.types import Tensor, type_from, type_of
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import element_of_dtype


def has_meaning(op: onnx.Selection, arguments: Sequence[Any]) -> bool:
    if isinstance(op, onnx.Pool) and op.axes > 3:
        return False
    if not all(
        isinstance(x, np.ndarray) and x.size and x.dtype.kind not in "OUSc" for x in arguments
    ):
        return False
    return arguments[0].dtype != bool or op.attrs.get("reduction", "none") == "none"


def _evaluated(cls: type[Op], *arrays: Array, results: int = 1, **fields: Any) -> list[Array]:
    types = [type_from(Tensor(x.shape, element_of_dtype(x.dtype))) for x in arrays]
    op = OpBuilder().build(cls, *Block(arg_types=types).args, results=results, **fields)
    return [
        np.asarray(x).astype(type_of(result).element.dtype, copy=False)
        for x, result in zip(apply(op, arrays), op.results)
    ]


def selection(op: onnx.Selection, x: Array, *rest: Array) -> list[Array | None]:
    op.result_types_for(*(Tensor(a.shape, element_of_dtype(a.dtype)) for a in (x, *rest)))
    if isinstance(op, onnx.ScatterElements):
        axis, reduction = op.axis(x.ndim), op.reduction.upper()
        return [*_evaluated(lite.ScatterElements, x, *rest, axis=axis, reduction=reduction)]
    if isinstance(op, onnx.Pool):
        return _pool(op, x)
    assert isinstance(op, onnx.MaxRoiPool)
    (pooled,) = _evaluated(
        lite.MaxRoiPool,
        np.moveaxis(x, 1, -1),
        rest[0].astype(np.float32),
        pooled_shape=op.pooled_shape,
        spatial_scale=op.spatial_scale,
        bin_edges="FLOAT32",
    )
    return [np.moveaxis(pooled, -1, 1)]


def _pool(op: onnx.Pool, x: Array) -> list[Array | None]:
    sizes, images = x.shape[2:], np.moveaxis(x, 1, -1)
    kernel, stride, dilation, before, after = zip(*op.window(sizes))
    pad = [amount for pair in zip(before, after) for amount in pair]
    fields: dict[str, Any] = {"kernel": kernel, "stride": stride, "dilation": dilation, "pad": pad}
    fields["ceil_mode"] = op.ceil_mode
    if isinstance(op, onnx.AveragePool):
        results = _evaluated(lite.AvgPool, images, count_include_pad=op.count_include_pad, **fields)
    else:
        is_indexed = any(result.first_use for result in tuple(op.results)[1:])
        results = _evaluated(lite.MaxPool, images, results=1 + is_indexed, **fields)
    pooled, *places = (np.moveaxis(result, -1, 1) for result in results)
    if not places:
        return [pooled, None][: len(op.results)]
    assert isinstance(op, onnx.MaxPool)
    coordinates = np.unravel_index(np.maximum(places[0], 0), sizes)
    within_plane = np.ravel_multi_index(coordinates, sizes, order="F" if op.column_major else "C")
    planes = np.arange(prod(x.shape[:2])).reshape(*x.shape[:2], *[1] * len(sizes))
    return [pooled, planes * prod(sizes) + within_plane]


def loop(op: onnx.OnnxOp, arguments: Sequence[Any], machine: Machine) -> list[Any]:
    """Loop, run here so that it is bounded and the nodes of its body have our meanings."""
    trips, goes_on, *carried = arguments
    scanned: list[list[Array]] = [[] for _ in range(len(op.results) - len(carried))]
    condition = np.array(True) if goes_on is None else goes_on
    for trip in count() if trips is None else range(trips.item()):
        if not condition.item():
            break
        machine.count_iteration()
        outcome, *values = machine.run(op.regions[0], [np.array(trip), condition, *carried])
        condition, carried = outcome, values[: len(carried)]
        for parts, part in zip(scanned, values[len(carried) :]):
            parts.append(part)
    types = [type_of(result) for result in op.results][len(carried) :]
    empty = [(0, *(max(size, 0) for size in (tensor.shape or ())[1:])) for tensor in types]
    return [*carried, *(np.stack(p) if p else np.zeros(shape) for p, shape in zip(scanned, empty))]
