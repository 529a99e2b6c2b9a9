"""RoiAlign, the pooling layer of Mask R-CNN."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf, prod

from tosa_lite.dialects import tosa
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Domain, Finite, Range
from tosa_lite.ir.fields import Flag, Float, Int, Ints
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.shape_rules import check_at_least, check_integer
from tosa_lite.ir.types import Shape, Tensor, type_of
from tosa_lite.lowering import maths
from tosa_lite.lowering.budget import check_addressable
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import (
    Value,
    channels_first,
    channels_last,
    dims,
    element,
    known,
    need,
    need_one_of,
    rank,
)
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.arithmetic import within
from tosa_lite.numerics.elements import I32, widened
from tosa_lite.operators.base import StaticOp, check_floats, check_poolable
from tosa_lite.operators.divide import Divide
from tosa_lite.operators.matmul import MatMul
from tosa_lite.operators.samplers.sampler import Taps, linear_taps
from tosa_lite.rewriting import Rewrite

_FIRST_OPSET_WITH_HALF_PIXEL = 16
_MAX_SAMPLES = 1 << 16  # in a bin, along one axis, when the op is run
_Y, _X = 1, 0  # in a ROI's corner
# However large a bin is, at most size + 3 of its samples lie on the map along one axis.
# One more at each end stands for all those that do not.
_SAMPLES_BEYOND_THE_SIZE = 5


class RoiAlign(StaticOp):
    """Cuts each ROI [x1, y1, x2, y2] into bins, and averages bilinear samples in each.

    With `sampling_ratio` 0, a bin has as many samples as it is pixels long. A sample more than a
    pixel off the map is 0. `takes_maximum` gives the largest weighted pixel instead, as ONNX does.
    """

    name = "tosa_lite.roi_align"
    input = Operand(rank=4)
    rois = Operand(rank=2)
    images = Operand(rank=1)
    pooled_shape = Ints(2)
    spatial_scale = Float(1.0)
    sampling_ratio = Int(0)
    half_pixel = Flag(True)
    takes_maximum = Flag(False)
    output = Result()

    def infer(self, x: Tensor, rois: Tensor, images: Tensor) -> Tensor:
        check_floats(x, rois)
        check_poolable(x)
        check_integer("images", images)
        check_at_least("pooled_shape", self.pooled_shape, 1)
        check_at_least("sampling_ratio", [self.sampling_ratio], 0)
        if not 0 < self.spatial_scale < inf:
            raise Invalid(f"spatial_scale must be positive and finite, not {self.spatial_scale}")
        if rois.shape != (images.size, 4):
            raise Invalid(f"needs a ROI [x1, y1, x2, y2] for each of {images}, not {rois}")
        return Tensor((images.size, *self.pooled_shape, x.dims[3]), x.element)

    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        images, height, width, _ = type_of(self.input).dims
        margin = 2  # pixels, so that some samples lie off the map
        low, high = -margin / self.spatial_scale, (max(height, width) + margin) / self.spatial_scale
        return (Finite(), Range(int(low), int(high)), Range(0, images - 1))[index]

    def extents(self, rois: Array, axis: int) -> tuple[Array, Array]:
        """Where each ROI starts on the map along one axis, and how long its bins are."""
        corners = widened(rois) * np.float32(self.spatial_scale) - (0.5 if self.half_pixel else 0)
        start, length = corners[:, axis], corners[:, axis + 2] - corners[:, axis]
        return start, (length if self.half_pixel else np.maximum(length, 1)) / self.bins(axis)

    def bins(self, axis: int) -> int:
        return self.pooled_shape[0 if axis == _Y else 1]

    def size(self, axis: int) -> int:
        return type_of(self.input).dims[1 if axis == _Y else 2]

    def evaluate(self, x: Array, rois: Array, images: Array) -> Array:
        """The definition, a ROI at a time."""
        require(within(images, 0, len(x) - 1), "has a batch index out of range")
        require(np.isfinite(rois).all(), "has a ROI that is not finite")
        result = np.zeros(self.result_type.dims, widened(x).dtype)
        for pooled, roi, image in zip(result, rois, images):
            (rows, down), (columns, across) = (self._taps(roi, axis) for axis in (_Y, _X))
            if rows.size and columns.size:
                weights = down[:, :, None, None] * across
                terms = widened(x[image])[rows][:, :, columns] * weights[..., None]
                samples = rows.shape[1] // 2 * (columns.shape[1] // 2)
                is_maximum = self.takes_maximum
                pooled[...] = terms.max((1, 3)) if is_maximum else terms.sum((1, 3)) / samples
        return result

    def _taps(self, roi: Array, axis: int) -> tuple[Array, Array]:
        """[bins, 2 * samples]: the pixels on both sides of each sample, and their weights."""
        (start,), (length,) = self.extents(roi[None], axis)
        count, size = self.sampling_ratio or max(int(np.ceil(length)), 0), self.size(axis)
        require(count <= _MAX_SAMPLES, f"has bins of {count} samples, too many to run")
        bins, samples = (np.arange(n, dtype=length.dtype) for n in (self.bins(axis), count))
        places = start + bins[:, None] * length + (samples + 0.5) * length / max(count, 1)
        is_on_map = np.tile((places >= -1) & (places <= size), 2)
        places = np.clip(places, 0, size - 1)
        below, fraction = np.floor(places).astype(int), places % 1
        pixels = np.hstack([below, np.minimum(below + 1, size - 1)])
        return pixels, np.hstack([1 - fraction, fraction]) * is_on_map


@converts("RoiAlign", opset=22)
def roi_align(
    b: NodeBuilder,
    x: Value,
    rois: Value,
    batch_indices: Value,
    *,
    coordinate_transformation_mode: str | None = None,
    mode: str = "avg",
    output_height: int = 1,
    output_width: int = 1,
    sampling_ratio: int = 0,
    spatial_scale: float = 1.0,
) -> Value:
    has_half_pixel = b.node.opset >= _FIRST_OPSET_WITH_HALF_PIXEL
    default = "half_pixel" if has_half_pixel else "output_half_pixel"
    rule = coordinate_transformation_mode or default
    need_one_of("coordinate_transformation_mode", rule, "half_pixel", "output_half_pixel")
    need_one_of("mode", mode, "avg", "max")
    need(rank(x) == 4, "its input must have rank 4")
    images = known(batch_indices)
    is_in_range = images is None or within(images, 0, dims(x)[0] - 1)
    need(is_in_range, "a constant batch index is out of range")
    pooled = b.op(
        RoiAlign,
        channels_last(b, x),
        rois,
        batch_indices,
        pooled_shape=(output_height, output_width),
        spatial_scale=spatial_scale,
        sampling_ratio=sampling_ratio,
        half_pixel=rule == "half_pixel",
        takes_maximum=mode == "max",
    )
    return channels_first(b, pooled)


@lowering(in_float32=True)
def lower_adaptive_roi_align(
    op: RoiAlign, b: TensorBuilder, x: Value, rois: Value, images: Value
) -> Rewrite:
    """roi_align(x, rois) = rows @ x @ columns, where the ROIs decide how many samples there are"""
    if op.sampling_ratio or op.takes_maximum or known(rois) is not None:
        return None
    (batch, height, width, channels), (count, rows, columns, _) = dims(x), op.result_type.dims
    # A product would spread an infinity or a NaN over the whole ROI, so they are counted apart.
    is_high, is_low = b.logical_not(b.less(x, inf)), b.logical_not(b.greater(x, -inf))
    finite = b.select(b.logical_or(is_high, is_low), 0, x)
    planes = b.concat([finite, *(b.cast(flags, element(x)) for flags in (is_high, is_low))], 3)
    b.budget.tensor("its pooled rows", count * rows * width * 3 * channels, element(x))

    down = _taps(op, b, rois, _Y)
    down = down._replace(pixels=_rows_of_all_images(b, down.pixels, images, dims(x)))
    by_row = b.reshape(_as_matrix(b, down, batch * height), (count * rows, -1))
    pooled = b.op(MatMul, by_row, b.reshape(planes, (batch * height, -1)))
    pooled = b.transpose(b.reshape(pooled, (count, rows, width, -1)), (0, 2, 1, 3))
    by_column = _as_matrix(b, _taps(op, b, rois, _X), width)
    pooled = b.op(MatMul, by_column, b.reshape(pooled, (count, width, -1)))
    pooled = b.transpose(b.reshape(pooled, (count, columns, rows, -1)), (0, 2, 1, 3))

    means, highs, lows = (b.slice_axis(pooled, 3, n * channels, channels) for n in range(3))
    means = b.select(b.greater(highs, 0), inf, means)
    return b.select(b.greater(lows, 0), b.sub(means, inf), means)


@lowering(in_float32=True)
def lower_roi_align(
    op: RoiAlign, b: TensorBuilder, x: Value, rois: Value, images: Value
) -> Rewrite:
    """roi_align(x, rois) = the sum, or the maximum, of each bin's gathered pixels times weights"""
    (*pixels, channels), shape = dims(x), op.result_type.dims
    taps = 4 * _most_samples(op, rois, _Y) * _most_samples(op, rois, _X)
    check_addressable(prod(pixels))
    b.budget.tensor("its samples", prod(shape) * taps, element(x))

    # Both get the axes [ROIs * rows, columns, taps down, taps across].
    down, across = _taps(op, b, rois, _Y), _taps(op, b, rois, _X)
    down = down._replace(pixels=_rows_of_all_images(b, down.pixels, images, dims(x)))
    count, rows, columns, _ = shape
    down = Taps(*(b.reshape(each, (count * rows, 1, -1, 1)) for each in down))
    repeated = (b.tile(b.reshape(each, (count, 1, -1)), (1, rows, 1)) for each in across)
    across = Taps(*(b.reshape(each, (count * rows, columns, 1, -1)) for each in repeated))

    places = b.add(b.mul(down.pixels, dims(x)[2]), across.pixels)
    gathered = b.gather(b.reshape(x, (1, -1, channels)), b.reshape(places, (1, -1)))
    weights = b.reshape(b.mul(down.weights, across.weights), (-1, taps, 1))
    terms = b.mul(b.reshape(gathered, (-1, taps, channels)), weights)
    reduction = tosa.ReduceMax if op.takes_maximum else tosa.ReduceSum
    return b.reshape(b.reduce(reduction, terms, 1), shape)


def _most_samples(op: RoiAlign, rois: Value, axis: int) -> int:
    """How many of a bin's samples along one axis can matter."""
    if op.sampling_ratio:
        return op.sampling_ratio
    most, boxes = op.size(axis) + _SAMPLES_BEYOND_THE_SIZE, known(rois)
    if boxes is None:
        return most
    need(np.isfinite(boxes).all(), "a constant ROI is not finite")
    return int(np.clip(np.ceil(op.extents(boxes, axis)[1].max()), 1, most))


def _taps(op: RoiAlign, b: TensorBuilder, rois: Value, axis: int) -> Taps:
    """[ROIs, bins, taps]. For an average, the weights of a bin on the map add up to 1."""
    places, shares = _samples(op, b, rois, axis)
    size = op.size(axis)
    is_on_map = b.logical_and(b.greater_equal(places, -1), b.greater_equal(size, places))
    shares = b.select(is_on_map, shares, 0)
    pixels, weights = linear_taps(b, places, range(size), axis=2)
    return Taps(pixels, b.mul(weights, b.concat([shares, shares], 2)))


def _samples(op: RoiAlign, b: TensorBuilder, rois: Value, axis: int) -> tuple[Value, Value]:
    """[ROIs, bins, samples]: where each lies, and its share in its bin."""
    corners = b.scaled(b.reshape(rois, (-1, 4, 1)), op.spatial_scale)
    corners = b.sub(corners, 0.5) if op.half_pixel else corners
    start, end = (b.slice_axis(corners, 1, n, 1) for n in (axis, axis + 2))
    length = b.sub(end, start) if op.half_pixel else b.maximum(b.sub(end, start), 1)
    length = b.op(Divide, length, b.like(op.bins(axis), length))
    most = _most_samples(op, rois, axis)
    bins, numbers = (b.tensor(np.arange(n), element(rois)) for n in (op.bins(axis), most))
    starts = b.add(start, b.mul(b.along(bins, 1, 3), length))

    if op.sampling_ratio:
        count = b.like(op.sampling_ratio, length)
        shares = b.like(1 if op.takes_maximum else 1 / op.sampling_ratio, length)
    else:
        count = b.maximum(b.op(tosa.Ceil, length), 1)
        if most == op.size(axis) + _SAMPLES_BEYOND_THE_SIZE:
            numbers = b.add(numbers, _skipped(b, starts, length, count, most))
        share = b.like(1, count) if op.takes_maximum else b.op(Divide, b.like(1, count), count)
        shares = b.select(b.greater(length, 0), share, 0)
        if op.takes_maximum:  # a bin with fewer samples repeats its last
            numbers = b.minimum(numbers, b.sub(count, 1))
        else:
            shares = b.select(b.less(numbers, count), shares, 0)
    return b.add(starts, b.op(Divide, b.mul(b.add(numbers, 0.5), length), count)), shares


def _skipped(b: TensorBuilder, starts: Value, length: Value, count: Value, most: int) -> Value:
    """How many of each bin's first samples to leave out, all before the map, to keep `most`."""
    before_the_map = b.mul(b.sub(-1, starts), maths.divide(b, count, length))
    skipped = b.clamp(b.op(tosa.Floor, b.sub(before_the_map, 0.5)), 0, inf, "IGNORE")
    return b.minimum(skipped, b.maximum(b.sub(count, most), 0))


def _rows_of_all_images(b: TensorBuilder, rows: Value, images: Value, shape: Shape) -> Value:
    batch, height, *_ = shape
    if batch == 1:
        return rows
    image = b.minimum(b.maximum(b.cast(b.reshape(images, (-1, 1, 1)), I32), 0), batch - 1)
    return b.add(rows, b.mul(image, height))


def _as_matrix(b: TensorBuilder, taps: Taps, size: int) -> Value:
    """[ROIs, bins, size]: each pixel's weight in each bin."""
    count, bins, _ = dims(taps.pixels)
    b.budget.tensor("its weights", type_of(taps.pixels).size * size, I32)
    pixels, weights = (b.reshape(each, (count * bins, -1, 1)) for each in taps)
    spread = b.select(b.equal(pixels, b.tensor(np.arange(size), I32)), weights, 0)
    return b.reshape(b.reduce(tosa.ReduceSum, spread, 1), (count, bins, size))
