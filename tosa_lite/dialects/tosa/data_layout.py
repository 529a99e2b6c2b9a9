"""Operators that move elements without changing them."""

from __future__ import annotations

from math import prod

from tosa_lite.dialects.tosa.base import TosaOp
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Int, Ints
from tosa_lite.ir.operands import Operand, Operands, Result, ScalarOperand, ShapeOperand, Sizes
from tosa_lite.ir.shape_rules import check_at_least, check_axis, common_element, common_size
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.elements import I32


def _dims(x: Tensor, name: str, sizes: Sizes, per_axis: int = 1) -> Shape:
    """The shape of `x`, whose rank must fit the length of a shape operand."""
    shape = (DYNAMIC,) * (len(sizes) // per_axis) if x.shape is None else x.shape
    if len(sizes) != per_axis * len(shape):
        raise Invalid(f"needs {per_axis * len(shape)} '{name}' values for {x}, not {len(sizes)}")
    return shape


def _known(name: str, sizes: Sizes) -> Shape:
    """LLVM writes -1 for a size that is not known."""
    check_at_least(name, sizes, DYNAMIC)
    return tuple([DYNAMIC if size is None else size for size in sizes])


class Concat(TosaOp):
    """Joins tensors along an axis."""

    name = "tosa.concat"
    EFFECT = Effect.MOVES
    input1 = Operands(Operand())
    axis = Int()
    output = Result()

    def infer(self, *parts: Tensor) -> Tensor:
        if not parts:
            raise Invalid("requires at least one operand")
        axis, element = self.axis, common_element(*parts)
        ranked = [part for part in parts if part.shape is not None]
        check_axis(axis, (ranked or parts)[0])
        if not ranked:
            return Tensor(None, element)
        if any(part.rank != ranked[0].rank for part in ranked):
            raise Invalid("requires operands of the same rank")
        shape = []
        for index, sizes in enumerate(zip(*(part.dims for part in ranked))):
            if index != axis:
                shape.append(common_size(f"size along axis {index}", *sizes))
            else:
                shape.append(DYNAMIC if DYNAMIC in sizes or len(sizes) < len(parts) else sum(sizes))
        return Tensor(tuple(shape), element)

    def evaluate(self, *parts: Array) -> Array:
        return np.concatenate(parts, self.axis)


class Pad(TosaOp):
    """Surrounds a tensor with a constant. `padding` is (before, after) for each axis in turn."""

    name = "tosa.pad"
    EFFECT = Effect.MOVES
    input1 = Operand()
    padding = ShapeOperand()
    pad_const = ScalarOperand()
    output = Result()

    def infer(self, x: Tensor, padding: Sizes, value: Tensor) -> Tensor:
        pads = _known("padding", padding)
        axes = zip(_dims(x, "padding", padding, 2), pads[::2], pads[1::2])
        shape = tuple([DYNAMIC if DYNAMIC in parts else sum(parts) for parts in axes])
        return Tensor(shape, common_element(x, value))

    def evaluate(self, x: Array, padding: Shape, value: Array) -> Array:
        require(DYNAMIC not in padding, "has a padding that is not known")
        before, after = padding[::2], padding[1::2]
        result = np.full(tuple(map(sum, zip(before, x.shape, after))), value.astype(x.dtype)[0])
        result[tuple(slice(start, start + size) for start, size in zip(before, x.shape))] = x
        return result


def reshaped(x: Tensor, sizes: Sizes) -> Tensor:
    shape = _known("shape", sizes)
    if sizes.count(DYNAMIC) > 1:
        raise Invalid(f"may have only one size of -1, but has {list(sizes)}")
    if x.is_static and None not in sizes:
        count = abs(prod(shape))
        if DYNAMIC in shape and count:
            shape = tuple([x.size // count if size < 0 else size for size in shape])
        if prod(shape) != x.size:
            raise Invalid(f"cannot reshape {x.size} elements into {list(sizes)}")
    return Tensor(shape, x.element)


class Reshape(TosaOp):
    """The same elements in another shape. One size may be -1, for whatever is left."""

    name = "tosa.reshape"
    EFFECT = Effect.MOVES
    input1 = Operand()
    shape = ShapeOperand()
    output = Result()

    def infer(self, x: Tensor, sizes: Sizes) -> Tensor:
        result = reshaped(x, sizes)
        if not result.is_static and x.is_static:
            declared = self.result_type
            if declared.is_static and declared.size != x.size:
                raise Invalid(f"cannot reshape {x.size} elements into {declared}")
        return result

    def evaluate(self, x: Array, shape: Shape) -> Array:
        return x.reshape(shape)


class Reverse(TosaOp):
    """Mirrors one axis."""

    name = "tosa.reverse"
    EFFECT = Effect.MOVES
    input1 = Operand()
    axis = Int()
    output = Result()

    def infer(self, x: Tensor) -> Tensor:
        check_axis(self.axis, x)
        return x

    def evaluate(self, x: Array) -> Array:
        return np.flip(x, self.axis)


class Slice(TosaOp):
    """A box of `size` from `start`. A size of -1 reaches the end of its axis."""

    name = "tosa.slice"
    EFFECT = Effect.MOVES
    input1 = Operand()
    start = ShapeOperand()
    size = ShapeOperand()
    output = Result()

    def infer(self, x: Tensor, starts: Sizes, sizes: Sizes) -> Tensor:
        _dims(x, "start", starts)
        if len(starts) != len(sizes):
            raise Invalid("requires as many 'start' as 'size' values")
        shape = []
        for extent, start, size in zip(_dims(x, "size", sizes), _known("start", starts), sizes):
            if size == DYNAMIC and DYNAMIC not in (extent, start):
                size = max(extent - start, 0)
            if size is None or size == DYNAMIC:
                size = DYNAMIC
            elif size < 1 or (extent != DYNAMIC and max(start, 0) + size > extent):
                raise Invalid(f"cannot take {list(sizes)} from {list(starts)} of {x}")
            shape.append(size)
        return Tensor(tuple(shape), x.element)

    def evaluate(self, x: Array, starts: Shape, sizes: Shape) -> Array:
        require(DYNAMIC not in starts, "has a start that is not known")
        return x[tuple(slice(at, None if n < 0 else at + n) for at, n in zip(starts, sizes))]


class Tile(TosaOp):
    """Repeats a tensor along each axis."""

    name = "tosa.tile"
    EFFECT = Effect.MOVES
    input1 = Operand()
    multiples = ShapeOperand()
    output = Result()

    def infer(self, x: Tensor, multiples: Sizes) -> Tensor:
        if 0 in multiples:
            raise Invalid(f"multiples must be positive, but are {list(multiples)}")
        axes = zip(_dims(x, "multiples", multiples), _known("multiples", multiples))
        return Tensor(
            tuple([DYNAMIC if DYNAMIC in pair else prod(pair) for pair in axes]), x.element
        )

    def evaluate(self, x: Array, multiples: Shape) -> Array:
        require(DYNAMIC not in multiples, "has a multiple that is not known")
        return np.tile(x, multiples)


class Transpose(TosaOp):
    """Axis i of the result is axis perms[i] of the input."""

    name = "tosa.transpose"
    EFFECT = Effect.MOVES
    input1 = Operand()
    perms = Ints(element=I32)
    output = Result()

    def infer(self, x: Tensor) -> Tensor:
        perms = self.perms
        shape = _dims(x, "perms", perms)
        if sorted(perms) != list(range(len(perms))):
            raise Invalid(f"perms must be a permutation of the axes, not {list(perms)}")
        return Tensor(tuple([shape[axis] for axis in perms]), x.element)

    def evaluate(self, x: Array) -> Array:
        return x.transpose(self.perms)
