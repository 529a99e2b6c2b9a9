"""Resize: any axes, by the nearest input or a weighted sum of those around it."""

from __future__ import annotations

from math import isfinite

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Finite
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Enum, EnumAttr, Flag, Float, Floats, Ints
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.lowering.operands import MAX_LISTED, Value, dims, element, need, rank
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.elements import F32, is_float_array, widened
from tosa_lite.numerics.shapes import with_size
from tosa_lite.operators.base import StaticOp
from tosa_lite.operators.resize.geometry import Axis, nearest_inputs, points_of, taps_of
from tosa_lite.rewriting import Rewrite


class ResizeFilter(EnumAttr):
    name = "tosa_lite.resize_filter"
    CASES = ("NEAREST", "LINEAR", "CUBIC")


class ResizeCoordinates(EnumAttr):
    name = "tosa_lite.resize_coordinates"
    CASES = (
        "HALF_PIXEL",
        "HALF_PIXEL_SYMMETRIC",
        "PYTORCH_HALF_PIXEL",
        "ALIGN_CORNERS",
        "ASYMMETRIC",
        "TF_HALF_PIXEL_FOR_NN",
        "TF_CROP_AND_RESIZE",
    )


class ResizeRounding(EnumAttr):
    """BY_SCALE rounds down, unless the axis shrinks."""

    name = "tosa_lite.resize_rounding"
    CASES = ("ROUND_PREFER_FLOOR", "ROUND_PREFER_CEIL", "FLOOR", "CEIL", "BY_SCALE")


class Resize(StaticOp):
    """ONNX's Resize, with a new size and a scale for every axis.

    `box` holds every axis's start and then every end, for TF_CROP_AND_RESIZE. What lies outside
    the input is then `fill`.
    """

    name = "tosa_lite.resize"
    DOMAINS = (Finite(),)
    input = Operand()
    sizes = Ints()
    scales = Floats()
    filter = Enum(ResizeFilter, "NEAREST")
    coordinates = Enum(ResizeCoordinates, "HALF_PIXEL")
    rounding = Enum(ResizeRounding, "ROUND_PREFER_FLOOR")
    cubic_coefficient = Float(-0.75)
    antialias = Flag(False)
    exclude_outside = Flag(False)
    box = Floats(())
    fill = Float(0.0)
    output = Result()

    @property
    def crops(self) -> bool:
        return self.coordinates == "TF_CROP_AND_RESIZE"

    @property
    def effect(self) -> Effect:
        if self.filter != "NEAREST":
            return Effect.SUMS
        return Effect.EXACT if self.crops else Effect.MOVES

    def changed_axes(self) -> list[Axis]:
        shape = type_of(self.input).dims
        box = self.box or (0.0,) * len(shape) + (1.0,) * len(shape)
        axes = []
        for number, (size, count, scale) in enumerate(zip(shape, self.sizes, self.scales)):
            start, end = box[number], box[len(shape) + number]
            if (count, scale, start, end) != (size, 1, 0, 1):
                points = points_of(self.coordinates, size, count, scale, start, end)
                axes.append(Axis(number, size, scale, points))
        return axes

    def taps(self, axis: Axis) -> tuple[Array, Array]:
        """As `taps_of`, for a filter other than NEAREST."""
        if self.is_bilinear:
            return taps_of(axis)
        sharpness = self.cubic_coefficient if self.filter == "CUBIC" else None
        return taps_of(axis, sharpness, self.antialias, self.exclude_outside)

    @property
    def is_bilinear(self) -> bool:
        """Whether each output lies on the line between two inputs, along each axis."""
        return self.filter == "LINEAR" and not (self.antialias and min(self.scales) < 1)

    def infer(self, x: Tensor) -> Tensor:
        if {len(self.sizes), len(self.scales)} != {x.rank} or len(self.box) not in (0, 2 * x.rank):
            raise Invalid(f"needs a size and a scale, and in a box two ends, for each axis of {x}")
        if not x.size or not all(0 < n <= MAX_LISTED for n in (*self.sizes, *self.scales)):
            raise Invalid(f"cannot resize {x} by {list(self.scales)} to {list(self.sizes)}")
        if not all(map(isfinite, self.box)):
            raise Invalid("needs a box that is finite")
        if not (x.element.is_float or isfinite(self.fill)):
            raise Invalid(f"cannot fill integers with {self.fill}")
        return Tensor(self.sizes, x.element)

    def evaluate(self, x: Array) -> Array:
        axes = self.changed_axes()
        for axis in axes:
            if self.filter == "NEAREST":
                x = np.take(x, nearest_inputs(axis, self.rounding), axis.number)
            elif not np.array_equal(axis.points, np.arange(axis.size)) or not self.is_bilinear:
                require(is_float_array(x), "interpolates floats only")
                x = _weighted(widened(x), axis.number, *self.taps(axis))
        if not self.crops:
            return x
        for axis in axes:
            is_inside = axis.is_inside.reshape(with_size((1,) * x.ndim, axis.number, -1))
            x = np.where(is_inside, x, np.array(self.fill).astype(x.dtype))
        return x


def _weighted(x: Array, axis: int, positions: Array, weights: Array) -> Array:
    along = with_size((1,) * x.ndim, axis, -1)
    total = np.zeros(with_size(x.shape, axis, positions.shape[1]), x.dtype)
    for picks, factors in zip(positions, weights):
        if factors.any():
            total += np.take(x, picks, axis) * factors.astype(x.dtype).reshape(along)
    return total


@spelling
def spell_resize(op: Resize, b: SpellingBuilder, x: Value) -> Rewrite:
    b.need_opset(13)
    is_image = rank(x) == 4 and element(x) is F32 and op.scales[:2] == (1, 1)
    is_usual = op.filter != "CUBIC" and op.rounding != "BY_SCALE" and not op.antialias
    is_usual &= op.coordinates in ("HALF_PIXEL", "PYTORCH_HALF_PIXEL", "ASYMMETRIC")
    scales = np.array(op.scales, np.float32)
    is_by_scales = op.sizes == tuple((scales * np.array(dims(x), np.float32)).astype(int))
    need(is_image and is_usual and is_by_scales, "Resize is written for its usual cases only")
    return b.node(
        "Resize",
        x,
        None,
        b.tensor(scales, F32),
        mode=op.filter.lower(),
        coordinate_transformation_mode=op.coordinates.lower(),
        nearest_mode=op.rounding.lower(),
    )
