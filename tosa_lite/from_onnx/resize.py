"""Resize. TOSA's `resize` is used where it samples the very same points; else rows are picked."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from math import ceil, isclose, isfinite
from typing import NamedTuple

from tosa_lite.dialects import tosa
from tosa_lite.from_onnx.builder import NodeBuilder
from tosa_lite.from_onnx.indexing import take
from tosa_lite.from_onnx.operands import (
    MAX_LISTED,
    Floats,
    Value,
    axes_in,
    dims,
    element,
    floats,
    ints,
    is_empty,
    need,
    need_float,
    need_one_of,
    rank,
)
from tosa_lite.from_onnx.table import converts
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import BOOL, F32, I8
from tosa_lite.rewriting import Decline

# What TOSA asks of `resize` at level 8K.
_MAX_NUMERATOR, _MAX_SCALE, _MAX_SHRINK, _MAX_SIZE = 2048, 256, 16, 16383
_NEAR_TIE = 1e-6  # a point this close to a half counts as one, as in ONNX Runtime
_SAME_POINT = 4e-7  # of the axis's length: a few roundings in f32


class Axis(NamedTuple):
    """`points` says where in the input each output lies. They are f32, as in ONNX Runtime."""

    number: int
    size: int
    scale: float
    points: Array


class Sampling(NamedTuple):
    """One axis of TOSA's `resize`: output o lies at (o * denominator + offset) / numerator."""

    numerator: int = 1
    denominator: int = 1
    offset: int = 0
    border: int = 0


@converts("Upsample", in_float32=True)
def upsample(b: NodeBuilder, x: Value, scales: Floats, *, mode: str = "nearest") -> Value:
    """Resize with asymmetric coordinates. Nearest rounds down, unless the axis shrinks."""
    mode = "linear" if mode == "bilinear" else mode
    need_one_of("mode", mode, "nearest", "linear")
    sizes = _scaled_sizes(x, range(rank(x)), floats(scales, "scales"))
    axes = [
        Axis(n, dims(x)[n], scale, _points("asymmetric", dims(x)[n], count, scale))
        for n, (count, scale) in sizes.items()
    ]
    return _nearest(b, x, axes, None) if mode == "nearest" else _linear(b, x, axes)


@converts("Resize", in_float32=True, takes_empty=True)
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
    """resize where it fits; else a weighted sum of picked rows, one axis after another."""
    need(not is_empty(x), "its input is empty")
    if b.node.opset < 11 and roi is not None:  # the second input was the scales then
        return upsample(b, x, roi, mode=mode)
    need_one_of("mode", mode, "nearest", "linear", "cubic")
    chosen = axes_in(axes or range(rank(x)), rank(x))
    scales, sizes = (None if z is None or is_empty(z) else z for z in (scales, sizes))
    if scales is not None and sizes is None:
        targets = _scaled_sizes(x, chosen, floats(scales, "scales"))
    elif sizes is not None and scales is None:
        targets = _given_sizes(x, chosen, ints(sizes, "sizes"), keep_aspect_ratio_policy)
    else:
        raise Decline("it needs either 'scales' or 'sizes'")
    crops = coordinate_transformation_mode == "tf_crop_and_resize"
    box = floats(roi, "roi") if crops and roi else [0.0] * len(chosen) + [1.0] * len(chosen)
    need(len(box) == 2 * len(chosen), f"'roi' must have {2 * len(chosen)} values")
    need(all(map(isfinite, box)), "'roi' must be finite")
    changed = []
    for (axis, (count, scale)), *ends in zip(targets.items(), box, box[len(chosen) :]):
        size = dims(x)[axis]
        # ONNX's own tests of shrinking contradict its formula, ONNX Runtime and PyTorch.
        if crops or (coordinate_transformation_mode == "align_corners" and scale < 1):
            is_whole = scales is None or isclose(size * scale, count, rel_tol=_SAME_POINT)
            need(is_whole, f"runtimes differ where {size} * {scale:g} is not whole: use 'sizes'")
        if scale != 1 or ends != [0, 1]:
            points = _points(coordinate_transformation_mode, size, count, scale, *ends)
            changed.append(Axis(axis, size, scale, points))
    if mode == "nearest":
        x = _nearest(b, x, changed, nearest_mode)
    elif mode == "linear" and not (antialias and any(axis.scale < 1 for axis in changed)):
        x = _linear(b, x, changed)
    else:
        sharpness = cubic_coeff_a if mode == "cubic" else None
        for each in changed:
            x = _weighted(b, x, each.number, *_taps(each, sharpness, antialias, exclude_outside))
    for number, size, _, points in changed if crops else ():
        is_inside = b.tensor((points >= 0) & (points <= size - 1), BOOL)
        need(element(x).is_float or isfinite(extrapolation_value), "integers cannot hold its fill")
        fill = extrapolation_value if element(x).is_float else int(extrapolation_value)
        x = b.select(b.along(is_inside, number, rank(x)), x, fill)
    return x


Targets = dict[int, tuple[int, float]]  # by axis: the new size and the scale


def _scaled_sizes(x: Value, axes: Sequence[int], scales: Sequence[float]) -> Targets:
    need(len(scales) == len(axes), f"'scales' must have {len(axes)} values")
    need(all(0 < scale <= MAX_LISTED for scale in scales), f"{list(scales)} are no scales")
    targets = {n: (int(np.float32(s) * np.float32(dims(x)[n])), s) for n, s in zip(axes, scales)}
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


def _points(
    mode: str, size: int, count: int, scale: float, start: float = 0, end: float = 1
) -> Array:
    need(0 < count <= MAX_LISTED, f"an axis would get the size {count}")
    f32 = np.float32
    outputs, factor, half, last = np.arange(count, dtype=f32), f32(scale), f32(0.5), f32(size - 1)
    match mode:
        case "asymmetric":
            return outputs / factor
        case "align_corners" | "pytorch_half_pixel" if count == 1:
            return outputs
        case "align_corners":
            return outputs * last / f32(count - 1)
        case "half_pixel" | "pytorch_half_pixel":
            return (outputs + half) / factor - half
        case "half_pixel_symmetric":
            shift = f32(size / 2) * (f32(1) - f32(count) / (factor * f32(size)))
            return (float(shift) + (np.arange(count) + 0.5) / float(factor) - 0.5).astype(f32)
        case "tf_half_pixel_for_nn":
            return (outputs + half) / factor
        case "tf_crop_and_resize" if count == 1:
            return outputs + half * (f32(start) + f32(end)) * last
        case "tf_crop_and_resize":
            return f32(start) * last + outputs * (f32(end) - f32(start)) * last / f32(count - 1)
    raise Decline(f"coordinate_transformation_mode '{mode}' is unknown")


def _rounded(axis: Axis, mode: str | None) -> Array:
    mode = mode or ("ceil" if axis.scale < 1 else "floor")
    need_one_of("nearest_mode", mode, "round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
    points = axis.points.astype(float)
    shift = 0.5 + _NEAR_TIE if mode.startswith("round") else 0
    goes_up = mode in ("ceil", "round_prefer_floor")
    whole = np.ceil(points - shift) if goes_up else np.floor(points + shift)
    return np.clip(whole, 0, axis.size - 1).astype(np.int64)


def _nearest(b: NodeBuilder, x: Value, axes: Sequence[Axis], mode: str | None) -> Value:
    fitted = {}
    for axis in axes:
        picks = _rounded(axis, mode)
        if np.array_equal(picks, np.arange(axis.size)):
            continue
        sampling = _sampling(axis, picks) if _is_spatial(x, axis) else None
        if sampling is None:
            x = take(b, x, axis.number, picks)
        else:
            fitted[axis.number] = sampling
    return _resized(b, x, fitted, "NEAREST_NEIGHBOR")


def _linear(b: NodeBuilder, x: Value, axes: Sequence[Axis]) -> Value:
    fitted = {}
    for axis in axes:
        if np.array_equal(axis.points, np.arange(axis.size)):
            continue
        need_float(x)
        sampling = _sampling(axis, None) if _is_spatial(x, axis) else None
        if sampling is None:
            x = _weighted(b, x, axis.number, *_taps(axis))
        else:
            fitted[axis.number] = sampling
    return _resized(b, x, fitted, "BILINEAR")


def _is_spatial(x: Value, axis: Axis) -> bool:
    has_resize = element(x) is F32 or element(x).stores_like(I8)
    return has_resize and rank(x) == 4 and axis.number >= 2 and max(dims(x)[2:]) <= _MAX_SIZE


def _sampling(axis: Axis, picks: Array | None) -> Sampling | None:
    """TOSA's parameters for these points, or for these nearest inputs, if there are any."""
    points, count = axis.points.astype(float), len(axis.points)
    if not 1 < count <= _MAX_SIZE or axis.size == 1:
        return None
    step = Fraction((points[-1] - points[0]) / (count - 1)).limit_denominator(_MAX_NUMERATOR // 2)
    if not Fraction(1, _MAX_SCALE) <= step < _MAX_SHRINK:
        return None
    n, d = 2 * step.denominator, 2 * step.numerator  # doubled, so that halves are whole
    first = round(points[0] * n)
    for offset in (first, first - 1, first - n // 2, first + n // 2 - 1):
        samples = np.arange(count) * d + offset
        if picks is None:
            fits = np.abs(samples / n - points).max() <= _SAME_POINT * axis.size
        else:
            fits = np.array_equal(np.clip((samples + n // 2) // n, 0, axis.size - 1), picks)
        border = int(samples[-1]) - (axis.size - 1) * n
        if fits and -n <= offset < _MAX_SHRINK * n and -_MAX_SHRINK * n <= border < n:
            return Sampling(n, d, offset, border)
    return None


def _resized(b: NodeBuilder, x: Value, fitted: dict[int, Sampling], mode: str) -> Value:
    if not fitted:
        return x
    rows, columns = fitted.get(2, Sampling()), fitted.get(3, Sampling())
    scale = b.shape([*rows[:2], *columns[:2]])
    offset, border = b.shape([rows.offset, columns.offset]), b.shape([rows.border, columns.border])
    result = b.op(tosa.Resize, b.transpose(x, (0, 2, 3, 1)), scale, offset, border, mode=mode)
    return b.transpose(result, (0, 3, 1, 2))


def _taps(
    axis: Axis, sharpness: float | None = None, antialias: int = 0, exclude_outside: int = 0
) -> tuple[Array, Array]:
    """[taps, outputs]: the inputs that each output reads, and their weights.

    The filter is a triangle, or with a `sharpness` Keys' cubic. Antialiasing stretches it.
    """
    stretch = min(axis.scale, 1) if antialias else 1
    reach = ceil((1 if sharpness is None else 2) / stretch)
    need(2 * reach * len(axis.points) <= MAX_LISTED, "its filter is too large")
    positions = np.floor(axis.points).astype(np.int64) + np.arange(1 - reach, reach + 1)[:, None]
    t = np.abs(positions - axis.points.astype(float)) * stretch
    if sharpness is None:
        weights = np.maximum(1 - t, 0)
    else:
        near = ((sharpness + 2) * t - (sharpness + 3)) * t * t + 1
        far = sharpness * (((t - 5) * t + 8) * t - 4)
        weights = np.where(t <= 1, near, np.where(t < 2, far, 0))
    inside = np.clip(positions, 0, axis.size - 1)
    if exclude_outside:
        weights = np.where(inside == positions, weights, 0)
    totals = weights.sum(axis=0)
    return inside, weights / np.where(totals == 0, 1, totals)


def _weighted(b: NodeBuilder, x: Value, axis: int, positions: Array, weights: Array) -> Value:
    need_float(x)
    terms = [
        b.mul(take(b, x, axis, picks), b.along(b.tensor(factors, element(x)), axis, rank(x)))
        for picks, factors in zip(positions, weights)
        if factors.any()
    ]
    need(terms, "every sample lies outside the input")
    return reduce(b.add, terms)
