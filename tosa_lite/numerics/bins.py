"""The bins of MaxRoiPool and of output-size pools: which rows and columns each one covers."""

from __future__ import annotations

from typing import NamedTuple

from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.arithmetic import round_half_away, within
from tosa_lite.numerics.windows import Ranges


class RoiBins(NamedTuple):
    """Half-open ranges, clipped to the image. A range with `end <= start` is empty."""

    image: Array  # [R]
    top: Array  # [R, pooled height]
    bottom: Array
    left: Array  # [R, pooled width]
    right: Array


def bin_offsets(sizes: Array, count: int, edges: str) -> tuple[Array, Array]:
    """[len(sizes), count] twice: where each bin starts and ends within a ROI of each size."""
    sizes, steps = sizes.astype(np.int64)[:, None], np.arange(count + 1)
    if edges == "EXACT":
        return steps[:-1] * sizes // count, -(-steps[1:] * sizes // count)
    # Neither float64 nor a reciprocal gives ONNX Runtime's edges: only these very operations do.
    cuts = steps.astype(np.float32) * (sizes.astype(np.float32) / np.float32(count))
    return np.floor(cuts[:, :-1]).astype(np.int64), np.ceil(cuts[:, 1:]).astype(np.int64)


def adaptive_bins(size: int, count: int) -> Ranges:
    """An output-size pool cuts an axis as a ROI that covers it is cut."""
    (start,), (end,) = bin_offsets(np.array([size]), count, "EXACT")
    return Ranges(start, end - start)


def roi_corners(rois: Array, images: int | None, scale: float) -> tuple[Array, Array]:
    """The image of each ROI, and its corners [x1, y1, x2, y2] in whole pixels of the map."""
    require(np.isfinite(rois).all(), "has a ROI value that is not finite")
    image = np.trunc(rois[:, 0])
    last_image = (1 << 31 if images is None else images) - 1
    require(
        within(image, 0, last_image), f"has a ROI whose batch index is outside [0, {last_image}]"
    )
    with np.errstate(over="ignore", invalid="ignore"):
        corners = round_half_away(rois[:, 1:].astype(np.float32) * np.float32(scale))
    require(within(corners, -(1 << 31), (1 << 31) - 1), "has a ROI corner that exceeds int32")
    return image.astype(np.int64), corners.astype(np.int64)


def roi_bins(
    rois: Array, map_shape: tuple[int, ...], pooled: tuple[int, ...], scale: float, edges: str
) -> RoiBins:
    images, height, width, _ = map_shape
    image, corners = roi_corners(rois, images, scale)
    x1, y1, x2, y2 = corners.T

    def ranges(first: Array, last: Array, count: int, limit: int) -> list[Array]:
        offsets = bin_offsets(np.maximum(last - first + 1, 1), count, edges)
        return [np.clip(first[:, None] + offset, 0, limit) for offset in offsets]

    return RoiBins(image, *ranges(y1, y2, pooled[0], height), *ranges(x1, x2, pooled[1], width))
