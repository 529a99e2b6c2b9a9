"""What a `tosa_lite` op must give: by a plain loop, and by ONNX Runtime where its rules are ours.

Nothing here uses the package's own numerics.
"""

from __future__ import annotations

import math
from fractions import Fraction
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from tools.suites.lowering_cases import Case

Window = tuple[list[int], int]  # the positions inside the input, and what an average divides by


def by_loop(case: Case) -> list[np.ndarray]:
    with np.errstate(all="ignore"):
        if case.op == "scatter_elements":
            return [_scatter(*case.operands, **case.attributes)]
        if case.op == "max_roi_pool":
            return [_roi_pool(*case.operands, **case.attributes)]
        return _pool(case)


def windows(case: Case) -> list[list[Window]]:
    """For each spatial axis of a pool."""
    sizes, attributes = case.operands[0].shape[1:-1], case.attributes
    if "output_size" in attributes:
        return [
            [(list(bin), len(bin)) for bin in _bins(size, count, "EXACT")]
            for size, count in zip(sizes, attributes["output_size"])
        ]
    return [_sliding(size, axis, **attributes) for axis, size in enumerate(sizes)]


def _sliding(size: int, axis: int, kernel: list[int], **attributes: Any) -> list[Window]:
    stride, dilation = (attributes.get(name, [1] * 3)[axis] for name in ("stride", "dilation"))
    before, after = attributes.get("pad", [0] * 6)[2 * axis : 2 * axis + 2]
    span = (kernel[axis] - 1) * dilation + 1
    moves = Fraction(size + before + after - span, stride)
    count = 1 + (math.ceil(moves) if attributes.get("ceil_mode") else math.floor(moves))
    if attributes.get("ceil_mode") and (count - 1) * stride - before >= size:
        count -= 1
    result = []
    for output in range(count):
        taps = [output * stride - before + tap * dilation for tap in range(kernel[axis])]
        real = [at for at in taps if 0 <= at < size]
        declared = [at for at in taps if at < size + after]
        result.append((real, len(declared if attributes.get("count_include_pad") else real)))
    return result


def _pool(case: Case) -> list[np.ndarray]:
    (x,), axes = case.operands, windows(case)
    shape = (len(x), *map(len, axes), x.shape[-1])
    result, indices = np.zeros(shape, x.dtype), np.zeros(shape, np.int32)
    for at in np.ndindex(shape):
        image, *outputs, channel = at
        reals, counts = zip(*(axis[output] for axis, output in zip(axes, outputs)))
        pixels = list(product(*reals))
        members = [x[image, *pixel, channel].item() for pixel in pixels]
        if "avg" in case.op:
            result[at] = _average(members, max(math.prod(counts), 1), x.dtype, case.zero_point or 0)
        elif not members:
            result[at] = (np.finfo if x.dtype.kind == "f" else np.iinfo)(x.dtype).min
        else:
            best = max(range(len(members)), key=lambda n: _rank(members[n]))  # the first of equals
            result[at] = members[best]
            indices[at] = np.ravel_multi_index(pixels[best], x.shape[1:-1])
    return [result, indices] if case.with_indices else [result]


def _rank(value: float) -> tuple[bool, float]:
    return (True, 0) if math.isnan(value) else (False, value)


def _average(members: list[Any], count: int, dtype: np.dtype, zero: int) -> float:
    if dtype.kind == "f":
        return sum(members) / count
    return _round_half_away(Fraction(sum(member - zero for member in members), count)) + zero


def _round_half_away(value: Fraction) -> int:
    return math.floor(abs(value) + Fraction(1, 2)) * (1 if value > 0 else -1)


def _bins(size: int, count: int, edges: str) -> list[range]:
    if edges == "EXACT":
        cuts = [Fraction(n * size, count) for n in range(count + 1)]
    else:
        cuts = [np.float32(n) * (np.float32(size) / np.float32(count)) for n in range(count + 1)]
    return [range(math.floor(start), math.ceil(end)) for start, end in pairwise(cuts)]


def _roi_pool(
    x: np.ndarray,
    rois: np.ndarray,
    pooled_shape: list[int],
    spatial_scale: float = 1.0,
    bin_edges: str = "EXACT",
    zero_point: int = 0,
) -> np.ndarray:
    def ranges(first: int, last: int, count: int) -> list[slice]:
        bins = _bins(max(last - first + 1, 1), count, bin_edges)
        return [slice(max(first + bin.start, 0), max(first + bin.stop, 0)) for bin in bins]

    result = np.full((len(rois), *pooled_shape, x.shape[3]), zero_point, x.dtype)
    for roi, pooled in zip(rois, result):
        scaled = (roi[1:] * np.float32(spatial_scale)).tolist()
        x1, y1, x2, y2 = (_round_half_away(Fraction(corner)) for corner in scaled)
        for i, rows in enumerate(ranges(y1, y2, pooled_shape[0])):
            for j, columns in enumerate(ranges(x1, x2, pooled_shape[1])):
                box = x[int(roi[0]), rows, columns]
                if box.size:
                    pooled[i, j] = box.max(axis=(0, 1))
    return result


def _scatter(
    data: np.ndarray, indices: np.ndarray, updates: np.ndarray, reduction: str, axis: int = 0
) -> np.ndarray:
    ufuncs = {"ADD": np.add, "MUL": np.multiply, "MAX": np.maximum, "MIN": np.minimum}
    result = data.copy()
    for at in np.ndindex(indices.shape):
        cell = list(at)
        cell[axis] = indices[at]
        old, update = result[*cell], updates[at]
        result[*cell] = update if reduction == "NONE" else ufuncs[reduction](old, update)
    return result


def by_onnx_runtime(case: Case) -> list[np.ndarray] | None:
    """None where it has no such op or other rules: at NaN, infinities, and pads past the kernel."""
    x, attributes = case.operands[0], case.attributes
    if not all(np.isfinite(operand).all() for operand in case.operands):
        return None
    if case.op == "scatter_elements":
        if x.dtype == np.float16 and attributes["reduction"] != "NONE":
            return None
        reduction = attributes["reduction"].lower()
        return _run("ScatterElements", case.operands, axis=attributes["axis"], reduction=reduction)
    if "adaptive" in case.op or (case.op == "avg_pool" and x.dtype.kind != "f"):
        return None
    planes = np.moveaxis(x, -1, 1).astype(np.float32)  # which holds every value of our types
    if case.op == "max_roi_pool":
        if attributes.get("bin_edges") != "FLOAT32" or attributes.get("zero_point"):
            return None
        shared = {name: attributes[name] for name in ("pooled_shape", "spatial_scale")}
        results = _run("MaxRoiPool", [planes, case.operands[1]], **shared)
    else:
        kernel, pad = attributes["kernel"], attributes["pad"]
        if any(width >= kernel[n // 2] for n, width in enumerate(pad)):
            return None
        if not all(real for axis in windows(case) for real, _ in axis):
            return None
        if case.with_indices and planes.min() == np.finfo(np.float32).min:
            return None
        flags = {k: int(v) for k, v in attributes.items() if isinstance(v, bool)}
        results = _run(
            "MaxPool" if case.op == "max_pool" else "AveragePool",
            [planes],
            outputs=1 + case.with_indices,
            kernel_shape=kernel,
            strides=attributes["stride"],
            dilations=attributes["dilation"],
            pads=pad[::2] + pad[1::2],
            **flags,
        )
    values, *indices = (np.moveaxis(result, 1, -1) for result in results)
    plane = math.prod(x.shape[1:-1])
    return [values.astype(x.dtype), *((part % plane).astype(np.int32) for part in indices)]


def _run(op: str, inputs: list[np.ndarray], outputs: int = 1, **attributes: Any) -> list[Any]:
    from onnx import helper

    from tools.suites.onnx_targets import run_on_onnx_runtime

    feeds = {f"x{n}": np.ascontiguousarray(x) for n, x in enumerate(inputs)}
    names = [f"y{n}" for n in range(outputs)]
    graph = helper.make_graph(
        [helper.make_node(op, feeds, names, **attributes)],
        op,
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in feeds.items()
        ],
        list(map(helper.make_empty_tensor_value_info, names)),
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    return run_on_onnx_runtime(model, list(feeds.values()))
