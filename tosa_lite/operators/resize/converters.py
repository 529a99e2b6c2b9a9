"""ONNX's Resize and Upsample."""

from __future__ import annotations

from collections.abc import Sequence
from math import isclose
from typing import Any

from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import (
    MAX_LISTED,
    FloatList,
    Value,
    axes_in,
    dims,
    floats,
    ints,
    is_empty,
    need,
    need_one_of,
    rank,
)
from tosa_lite.numerics import np
from tosa_lite.numerics.shapes import scaled_size
from tosa_lite.operators.resize import Resize, ResizeCoordinates, ResizeFilter
from tosa_lite.rewriting import Decline

_FIRST_OPSET_WITH_ROI = 11
_WHOLE_WITHIN = 4e-7  # a few roundings in f32
Targets = dict[int, tuple[int, float]]  # by axis: the new size and the scale


@converts("Upsample", opset=10)
def upsample(b: NodeBuilder, x: Value, scales: FloatList, *, mode: str = "nearest") -> Value:
    mode = "linear" if mode == "bilinear" else mode
    need_one_of("mode", mode, "nearest", "linear")
    targets = _scaled_sizes(x, range(rank(x)), floats(scales, "scales"))
    fields = {"filter": mode.upper(), "coordinates": "ASYMMETRIC", "rounding": "BY_SCALE"}
    return _resized(b, x, targets, **fields)


@converts("Resize", opset=19, takes_empty=True)
def resize(
    b: NodeBuilder,
    x: Value,
    roi: Value | None = None,
    scales: Value | None = None,
    sizes: Value | None = None,
    *,
    antialias: int = 0,
    axes: Sequence[int] | None = None,
    coordinate_transformation_mode: str = "half_pixel",
    cubic_coeff_a: float = -0.75,
    exclude_outside: int = 0,
    extrapolation_value: float = 0.0,
    keep_aspect_ratio_policy: str = "stretch",
    mode: str = "nearest",
    nearest_mode: str = "round_prefer_floor",
) -> Value:
    need(not is_empty(x), "its input is empty")
    if b.node.opset < _FIRST_OPSET_WITH_ROI and roi is not None:  # the second input was the scales
        return upsample(b, x, roi, mode=mode)
    coordinates = coordinate_transformation_mode
    need_one_of("mode", mode, *map(str.lower, ResizeFilter.CASES))
    need_one_of(
        "coordinate_transformation_mode", coordinates, *map(str.lower, ResizeCoordinates.CASES)
    )
    need_one_of(
        "nearest_mode", nearest_mode, "round_prefer_floor", "round_prefer_ceil", "floor", "ceil"
    )
    chosen = axes_in(axes or range(rank(x)), rank(x))
    scales, sizes = (None if z is None or is_empty(z) else z for z in (scales, sizes))
    if scales is not None and sizes is None:
        targets = _scaled_sizes(x, chosen, floats(scales, "scales"))
    elif sizes is not None and scales is None:
        targets = _given_sizes(x, chosen, ints(sizes, "sizes"), keep_aspect_ratio_policy)
    else:
        raise Decline("it needs either 'scales' or 'sizes'")

    crops = coordinates == "tf_crop_and_resize"
    for axis, (count, scale) in targets.items():
        # ONNX's own tests of shrinking contradict its formula, ONNX Runtime and PyTorch.
        if scales is not None and (crops or (coordinates == "align_corners" and scale < 1)):
            size = dims(x)[axis]
            is_whole = isclose(size * scale, count, rel_tol=_WHOLE_WITHIN)
            need(is_whole, f"runtimes differ where {size} * {scale:g} is not whole: use 'sizes'")
    return _resized(
        b,
        x,
        targets,
        filter=mode.upper(),
        coordinates=coordinates.upper(),
        rounding=nearest_mode.upper(),
        cubic_coefficient=cubic_coeff_a,
        antialias=bool(antialias),
        exclude_outside=bool(exclude_outside),
        box=_box(floats(roi, "roi"), chosen, rank(x)) if crops and roi else None,
        fill=extrapolation_value if crops else None,
    )


def _resized(b: NodeBuilder, x: Value, targets: Targets, **fields: Any) -> Value:
    sizes, scales = zip(*(targets.get(axis, (size, 1.0)) for axis, size in enumerate(dims(x))))
    return b.op(Resize, x, sizes=sizes, scales=scales, **fields)


def _box(roi: Sequence[float], axes: Sequence[int], count: int) -> tuple[float, ...]:
    need(len(roi) == 2 * len(axes), f"'roi' must have {2 * len(axes)} values")
    starts, ends = [0.0] * count, [1.0] * count
    for axis, start, end in zip(axes, roi, roi[len(axes) :]):
        starts[axis], ends[axis] = start, end
    return (*starts, *ends)


def _scaled_sizes(x: Value, axes: Sequence[int], scales: Sequence[float]) -> Targets:
    need(len(scales) == len(axes), f"'scales' must have {len(axes)} values")
    need(all(0 < scale <= MAX_LISTED for scale in scales), f"{list(scales)} are no scales")
    targets = {n: (scaled_size(dims(x)[n], s), s) for n, s in zip(axes, scales)}
    if all(count == dims(x)[axis] for axis, (count, _) in targets.items()):
        return {axis: (dims(x)[axis], 1.0) for axis in axes}  # ONNX Runtime then copies the input
    return targets


def _given_sizes(x: Value, axes: Sequence[int], sizes: Sequence[int], policy: str) -> Targets:
    need(len(sizes) == len(axes), f"'sizes' must have {len(axes)} values")
    need_one_of("keep_aspect_ratio_policy", policy, "stretch", "not_larger", "not_smaller")
    scales = [float(np.float32(size / dims(x)[axis])) for axis, size in zip(axes, sizes)]
    if policy == "stretch":
        return dict(zip(axes, zip(sizes, scales)))
    scale = min(scales) if policy == "not_larger" else max(scales)
    return {axis: (int(float(np.float32(scale * dims(x)[axis])) + 0.5), scale) for axis in axes}
