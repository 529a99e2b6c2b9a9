"""Where in its input each output of a resize lies, and which inputs it reads."""

from __future__ import annotations

from math import ceil
from typing import NamedTuple

from tosa_lite.lowering.operands import MAX_LISTED
from tosa_lite.numerics import Array, np, require

_NEAR_TIE = 1e-6  # a point this close to a half counts as one, as in ONNX Runtime


class Axis(NamedTuple):
    """`points` says where in the input each output lies. They are f32, as in ONNX Runtime."""

    number: int
    size: int
    scale: float
    points: Array

    @property
    def is_inside(self) -> Array:
        return (self.points >= 0) & (self.points <= self.size - 1)


def points_of(
    coordinates: str, size: int, count: int, scale: float, start: float = 0, end: float = 1
) -> Array:
    """For `count` outputs on an axis of `size`. Only a crop has a `start` and an `end`."""
    f32 = np.float32
    outputs, factor, half, last = np.arange(count, dtype=f32), f32(scale), f32(0.5), f32(size - 1)
    match coordinates:
        case "ASYMMETRIC":
            return outputs / factor
        case "ALIGN_CORNERS" | "PYTORCH_HALF_PIXEL" if count == 1:
            return outputs
        case "ALIGN_CORNERS":
            return outputs * last / f32(count - 1)
        case "HALF_PIXEL" | "PYTORCH_HALF_PIXEL":
            return (outputs + half) / factor - half
        case "HALF_PIXEL_SYMMETRIC":
            shift = f32(size / 2) * (f32(1) - f32(count) / (factor * f32(size)))
            return (float(shift) + (np.arange(count) + 0.5) / float(factor) - 0.5).astype(f32)
        case "TF_HALF_PIXEL_FOR_NN":
            return (outputs + half) / factor
    assert coordinates == "TF_CROP_AND_RESIZE"
    if count == 1:
        return outputs + half * (f32(start) + f32(end)) * last
    return f32(start) * last + outputs * (f32(end) - f32(start)) * last / f32(count - 1)


def nearest_inputs(axis: Axis, rounding: str) -> Array:
    if rounding == "BY_SCALE":
        rounding = "CEIL" if axis.scale < 1 else "FLOOR"
    points, half = axis.points.astype(float), 0.5 + _NEAR_TIE
    whole = {
        "FLOOR": np.floor(points),
        "CEIL": np.ceil(points),
        "ROUND_PREFER_FLOOR": np.ceil(points - half),
        "ROUND_PREFER_CEIL": np.floor(points + half),
    }
    return np.clip(whole[rounding], 0, axis.size - 1).astype(np.int64)


def taps_of(
    axis: Axis, sharpness: float | None = None, antialias: int = 0, exclude_outside: int = 0
) -> tuple[Array, Array]:
    """[taps, outputs]: the inputs that each output reads, and their weights.

    The filter is a triangle, or with a `sharpness` Keys' cubic. Antialiasing stretches it.
    """
    stretch = min(axis.scale, 1) if antialias else 1
    reach = ceil((1 if sharpness is None else 2) / stretch)
    require(2 * reach * len(axis.points) <= MAX_LISTED, "has a filter that is too large")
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
