"""Arithmetic on `!tosa.shape` values, from the 1.1 draft. A shape's value is a tuple of ints."""

from __future__ import annotations

from typing import Any

from tosa_lite.dialects.tosa.base import ConstantOp, TosaOp
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Flag, Int
from tosa_lite.ir.op import ints_of
from tosa_lite.ir.operands import Operand, Operands, Result, ScalarOperand, ShapeOperand, Sizes
from tosa_lite.ir.shape_rules import check_axis, check_integer
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.numerics import Array, require
from tosa_lite.numerics.elements import I64, INDEX, SHAPE


class ConstShape(ConstantOp):
    """A constant shape."""

    name = "tosa.const_shape"

    def infer(self) -> Tensor:
        values = self.constant
        if values is None or values.resource or values.type.element is not INDEX:
            raise Invalid("attribute 'values' must be a dense tensor of index")
        if values.type.rank != 1:
            raise Invalid(f"attribute 'values' must have rank 1, not be {values.type}")
        return Tensor(values.type.shape, SHAPE)

    def evaluate(self) -> Shape:
        assert self.values is not None
        return self.values.values()


class Dim(TosaOp):
    """The size of one axis of a tensor."""

    name = "tosa.dim"
    EFFECT = Effect.EXACT
    input1 = Operand()
    axis = Int()
    output = Result()

    def infer(self, x: Tensor) -> Tensor:
        check_axis(self.axis, x)
        return Tensor((1,), SHAPE)

    def evaluate(self, x: Array) -> Shape:
        return (x.shape[self.axis],)


class ConcatShape(TosaOp):
    """Joins shapes end to end."""

    name = "tosa.concat_shape"
    input = Operands(ShapeOperand())
    output = Result()

    def infer(self, *shapes: Sizes) -> Tensor:
        if not shapes or not all(shapes):
            raise Invalid("requires at least one operand, and none of length 0")
        return Tensor((sum(map(len, shapes)),), SHAPE)

    def evaluate(self, *shapes: Shape) -> Shape:
        return sum(shapes, ())


class SliceShape(TosaOp):
    """`size` entries of a shape, from `start`."""

    name = "tosa.slice_shape"
    input = ShapeOperand()
    start = ScalarOperand()
    size = ScalarOperand()
    output = Result()

    def infer(self, shape: Sizes, start_type: Tensor, size_type: Tensor) -> Tensor:
        check_integer("start", start_type)
        check_integer("size", size_type)
        declared = self.result_type.shape if self.result_type.element is SHAPE else None
        (start,) = ints_of(self.start) or (0,)
        (size,) = ints_of(self.size) or declared or (1,)
        if start < 0 or size < 1 or start + size > len(shape):
            raise Invalid(f"cannot take {size} entries from {start} of a shape of {len(shape)}")
        return Tensor((size,), SHAPE)

    def evaluate(self, shape: Shape, start: Array, size: Array) -> Shape:
        first, count = int(start[0]), int(size[0])
        taken = shape[first : first + count]
        fits = first >= 0 and len(taken) == count and self.result_type.shape == (count,)
        require(fits, "takes entries that the shape does not have")
        return taken


def _common_length(a: Sizes, b: Sizes) -> int:
    if len(a) != len(b):
        raise Invalid(f"requires shapes of the same length, but has {len(a)} and {len(b)}")
    return len(a)


class AssertEqualShape(TosaOp):
    """Stops the program unless two shapes are equal, or with `allow_broadcast` can broadcast."""

    name = "tosa.assert_equal_shape"
    IS_PURE = False
    input1 = ShapeOperand()
    input2 = ShapeOperand()
    allow_broadcast = Flag()

    def infer(self, a: Sizes, b: Sizes) -> list[Tensor]:
        _common_length(a, b)
        return []

    def holds_for(self, a: Shape, b: Shape) -> bool:
        return all(m == n or (self.allow_broadcast and 1 in (m, n)) for m, n in zip(a, b))

    def evaluate(self, a: Shape, b: Shape, machine: Any) -> list[Array]:
        require(self.holds_for(a, b), f"fails for {list(a)} and {list(b)}")
        return []


class ShapeArithmetic(TosaOp):
    output = Result()

    def entry(self, *args: Any, **kwargs: Any) -> int:
        raise NotImplementedError

    def infer(self, *shapes: Sizes) -> Tensor:
        return Tensor((_common_length(shapes[0], shapes[-1]),), SHAPE)

    def evaluate(self, *shapes: Shape) -> Shape:
        sizes = tuple(map(self.entry, *shapes))
        require(all(I64.lowest <= size <= I64.highest for size in sizes), "overflows")
        return sizes


class ShapeUnary(ShapeArithmetic):
    input = ShapeOperand()


class ShapeBinary(ShapeArithmetic):
    input1 = ShapeOperand()
    input2 = ShapeOperand()


def _divide(a: int, b: int) -> tuple[int, int]:
    require(a >= 0 and b >= 1, f"cannot divide {a} by {b}")
    return divmod(a, b)


class AddShape(ShapeBinary):
    """a + b."""

    name = "tosa.add_shape"

    def entry(self, a: int, b: int) -> int:
        return a + b


class SubShape(ShapeBinary):
    """a - b."""

    name = "tosa.sub_shape"

    def entry(self, a: int, b: int) -> int:
        return a - b


class MulShape(ShapeBinary):
    """a * b."""

    name = "tosa.mul_shape"

    def entry(self, a: int, b: int) -> int:
        return a * b


class DivFloorShape(ShapeBinary):
    """a / b, rounded down."""

    name = "tosa.div_floor_shape"

    def entry(self, a: int, b: int) -> int:
        return _divide(a, b)[0]


class DivCeilShape(ShapeBinary):
    """a / b, rounded up."""

    name = "tosa.div_ceil_shape"

    def entry(self, a: int, b: int) -> int:
        quotient, remainder = _divide(a, b)
        return quotient + (remainder > 0)


class ModShape(ShapeBinary):
    """The remainder of a / b."""

    name = "tosa.mod_shape"

    def entry(self, a: int, b: int) -> int:
        return _divide(a, b)[1]


class MaxShape(ShapeBinary):
    """The larger of a and b."""

    name = "tosa.max_shape"

    def entry(self, a: int, b: int) -> int:
        return max(a, b)


class MinShape(ShapeBinary):
    """The smaller of a and b."""

    name = "tosa.min_shape"

    def entry(self, a: int, b: int) -> int:
        return min(a, b)


class Exp2Shape(ShapeUnary):
    """2 to the power of each entry."""

    name = "tosa.exp2_shape"

    def entry(self, a: int) -> int:
        require(0 <= a < 63, f"cannot raise 2 to the power of {a}")
        return 1 << a


class Log2CeilShape(ShapeUnary):
    """log2 of each entry, rounded up."""

    name = "tosa.log2_ceil_shape"

    def entry(self, a: int) -> int:
        require(a >= 1, f"cannot take the logarithm of {a}")
        return (a - 1).bit_length()


class Log2FloorShape(ShapeUnary):
    """log2 of each entry, rounded down."""

    name = "tosa.log2_floor_shape"

    def entry(self, a: int) -> int:
        require(a >= 1, f"cannot take the logarithm of {a}")
        return a.bit_length() - 1
