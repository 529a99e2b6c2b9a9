"""The nodes that are not left to ONNX Runtime, as docs/semantics.md departs from it on purpose.

The pools and scatters are the definitions of `tosa_lite`'s ops. Nothing here comes from the rules
that rewrite those nodes, so that a fault in a rule shows.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count
from math import prod
from typing import Any

import numpy as np
from xdsl.ir import Block

from tosa_lite.dialects import onnx
from tosa_lite.evaluation.evaluator import apply
from tosa_lite.ir.machine import Machine
from tosa_lite.ir.op import Op
from tosa_lite.ir.op_builder import OpBuilder
from tosa_lite.ir.types import Tensor, type_from, type_of
from tosa_lite.numerics import Array, require
from tosa_lite.numerics.elements import element_of_dtype
from tosa_lite.numerics.windows import fields_of
from tosa_lite.operators import dialect as lite
from tosa_lite.operators.scatter_mean import mean_along


def has_meaning(op: onnx.VerifiedNode, arguments: Sequence[Any]) -> bool:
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


def verified(op: onnx.VerifiedNode, x: Array, *rest: Array) -> list[Array | None]:
    """The results of a pool or a scatter."""
    op.result_types_for(*(Tensor(a.shape, element_of_dtype(a.dtype)) for a in (x, *rest)))
    if isinstance(op, onnx.ScatterElements):
        return [_scatter(op, x, *rest)]
    if isinstance(op, onnx.Pool):
        return _pool(op, x)
    assert isinstance(op, onnx.MaxRoiPool)
    return [_roi_pool(op, x, *rest)]


def _scatter(op: onnx.ScatterElements, x: Array, indices: Array, updates: Array) -> Array:
    axis, reduction = op.axis(x.ndim), op.reduction.upper()
    if reduction == "MEAN":
        return mean_along(x, indices, updates, axis)
    return _evaluated(lite.ScatterElements, x, indices, updates, axis=axis, reduction=reduction)[0]


def _roi_pool(op: onnx.MaxRoiPool, x: Array, rois: Array) -> Array:
    (pooled,) = _evaluated(
        lite.MaxRoiPool,
        np.moveaxis(x, 1, -1),
        rois.astype(np.float32),
        pooled_shape=op.pooled_shape,
        spatial_scale=op.spatial_scale,
        bin_edges="FLOAT32",
    )
    return np.moveaxis(pooled, -1, 1)


def _pool(op: onnx.Pool, x: Array) -> list[Array | None]:
    sizes, images = x.shape[2:], np.moveaxis(x, 1, -1)
    window = op.window(sizes)
    fields = fields_of(window)
    fields.update(kernel=tuple(slide.kernel for slide in window), ceil_mode=op.ceil_mode)
    if isinstance(op, onnx.AveragePool):
        results = _evaluated(lite.AvgPool, images, count_include_pad=op.count_include_pad, **fields)
    else:
        is_indexed = any(result.first_use for result in tuple(op.results)[1:])
        results = _evaluated(lite.MaxPool, images, results=2 if is_indexed else 1, **fields)
    pooled, *places = (np.moveaxis(result, -1, 1) for result in results)
    if not places:
        return [pooled, None][: len(op.results)]
    assert isinstance(op, onnx.MaxPool)
    coordinates = np.unravel_index(np.maximum(places[0], 0), sizes)
    within_plane = np.ravel_multi_index(coordinates, sizes, order="F" if op.column_major else "C")
    planes = np.arange(prod(x.shape[:2])).reshape(*x.shape[:2], *[1] * len(sizes))
    return [pooled, planes * prod(sizes) + within_plane]


def only_element(x: Any, role: str) -> Any:
    require(isinstance(x, np.ndarray) and x.size == 1, f"needs one element as its {role}")
    return x.item()


def _steps_of(sequences: Sequence[Any]) -> Iterator[tuple[Any, ...]]:
    require(len(set(map(len, sequences))) <= 1, "steps through operands of different lengths")
    return zip(*sequences)


def _scan_axis(axis: int, rank: int) -> int:
    require(-rank <= axis < rank, f"scans axis {axis} of a tensor of rank {rank}")
    return axis


def loop(op: onnx.OnnxOp, arguments: Sequence[Any], machine: Machine) -> list[Any]:
    """Loop, run here so that it is bounded and the nodes of its body have our meanings."""
    trips, goes_on, *carried = arguments
    steps = []
    condition = np.array(True) if goes_on is None else goes_on
    for trip in count() if trips is None else range(int(only_element(trips, "trip count"))):
        if not only_element(condition, "condition"):
            break
        machine.count_iteration()
        condition, *values = machine.run(op.regions[0], [np.array(trip), condition, *carried])
        carried = values[: len(carried)]
        steps.append(values[len(carried) :])
    return [*carried, *_scan_outputs(op, steps, len(op.results) - len(carried))]


def scan(op: onnx.OnnxOp, arguments: Sequence[Any], machine: Machine) -> list[Any]:
    """Scan, likewise."""
    states = len(arguments) - op.attrs.get("num_scan_inputs", 0)
    carried, inputs = arguments[:states], arguments[states:]
    rows = [
        np.moveaxis(x, _scan_axis(axis, x.ndim), 0)[::step]
        for x, (axis, step) in zip(inputs, _scan_orders(op, "input", len(inputs)), strict=True)
    ]
    steps = []
    for slices in _steps_of(rows):
        values = machine.run(op.regions[0], [*carried, *map(np.asarray, slices)])
        carried = values[:states]
        steps.append(values[states:])
    return [*carried, *_scan_outputs(op, steps, len(op.results) - states)]


def sequence_map(op: onnx.OnnxOp, arguments: Sequence[Any], machine: Machine) -> list[Any]:
    """SequenceMap, likewise. An operand that is no sequence goes to every step."""
    lists = [x if isinstance(x, list) else [x] * len(arguments[0]) for x in arguments]
    steps = [machine.run(op.regions[0], members) for members in _steps_of(lists)]
    return [[values[n] for values in steps] for n in range(len(op.results))]


def _scan_orders(op: onnx.OnnxOp, role: str, number: int) -> list[tuple[int, int]]:
    """For each scanned input or output: its axis, and 1 for forwards or -1 for backwards."""
    axes = op.attrs.get(f"scan_{role}_axes") or [0] * number
    directions = op.attrs.get(f"scan_{role}_directions") or [0] * number
    require(
        len(axes) == len(directions) == number, f"needs an axis and a direction for each {role}"
    )
    return [(axis, -1 if is_reversed else 1) for axis, is_reversed in zip(axes, directions)]


def _scan_outputs(op: onnx.OnnxOp, steps: Sequence[Sequence[Array]], number: int) -> list[Array]:
    """The node's last `number` results, each stacked from what the steps gave."""
    outputs = []
    for n, (axis, step) in enumerate(_scan_orders(op, "output", number)):
        if steps:
            parts = [values[n] for values in steps][::step]
            require(len({part.shape for part in parts}) == 1, "changes a scan output's shape")
            outputs.append(np.stack(parts, _scan_axis(axis, parts[0].ndim + 1)))
        else:
            shape = [max(size, 0) for size in type_of(op.results[n - number]).shape or (0,)]
            shape[_scan_axis(axis, len(shape))] = 0
            outputs.append(np.zeros(shape))
    return outputs
