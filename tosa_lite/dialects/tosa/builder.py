"""A builder in which lowerings read like the maths.

Constants, shapes and zero points are made as needed, a Python number stands for a constant of the
other operand's type and rank, and an op that would do nothing is not built.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import UNKNOWN_LOC
from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.limits import LEVEL_8K
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.op import Op
from tosa_lite.ir.op_builder import OpBuilder, as_element
from tosa_lite.ir.types import type_of
from tosa_lite.ir.usage import expect, misuse
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import F32, I8, I32, INDEX, Element
from tosa_lite.numerics.shapes import with_size
from tosa_lite.numerics.windows import Slide

Term = SSAValue | float


class Builder(OpBuilder):
    def __init__(self, location: Any = UNKNOWN_LOC) -> None:
        super().__init__(location)
        self._constants: dict[tuple[type[Op], Constant], SSAValue] = {}

    def discard(self) -> None:
        super().discard()
        self._constants = {}

    # Constants

    def _constant(self, cls: type[Op], values: Constant) -> SSAValue:
        if (cls, values) not in self._constants:
            self._constants[cls, values] = self.op(cls, values=values)
        return self._constants[cls, values]

    def const(self, values: Constant | Array, element: Element | None = None) -> SSAValue:
        """A quantized constant is made of its stored integers, as TOSA writes it."""
        if not isinstance(values, Constant):
            expect("a constant", values, np.ndarray | np.generic, "a NumPy array")
            values = Constant.of_array(values, None if element is None else as_element(element))
        tensor = values.type
        if tensor.element.quantization is None:
            return self._constant(tosa.Const, values)
        stored = values.with_type(tensor._replace(element=tensor.element.storage))
        result = self.op(tosa.Const, values=stored)
        self.retype(result, tensor)
        return result

    def splat(self, value: float, element: Element, shape: Sequence[int] = (1,)) -> SSAValue:
        return self.const(Constant.of_values([value], as_element(element), tuple(shape)))

    def shape(self, sizes: Sequence[int]) -> SSAValue:
        return self._constant(tosa.ConstShape, Constant.of_values(sizes, INDEX))

    def zero_point(self, of: SSAValue, value: int = 0) -> SSAValue:
        return self.splat(value, type_of(of).element.storage)

    def like(self, term: Term, model: SSAValue) -> SSAValue:
        """A number as a constant that broadcasts against `model`."""
        if isinstance(term, SSAValue):
            return term
        if not hasattr(term, "__float__") or getattr(term, "size", 1) != 1:
            raise misuse("an operand", "a value or a number", term)
        tensor = type_of(model)
        if tensor.shape is None:
            raise Invalid("needs the rank of its operand")
        return self.splat(term, tensor.element, (1,) * tensor.rank)

    # Elementwise

    def binary(self, cls: type[Op], a: Term, b: Term, **fields: Any) -> SSAValue:
        model = _value_among(a, b)
        shift = [self.splat(0, I8)] if cls is tosa.Mul else []
        return self.op(cls, self.like(a, model), self.like(b, model), *shift, **fields)

    def add(self, a: Term, b: Term) -> SSAValue:
        return self.binary(tosa.Add, a, b)

    def sub(self, a: Term, b: Term) -> SSAValue:
        return self.binary(tosa.Sub, a, b)

    def mul(self, a: Term, b: Term) -> SSAValue:
        return self.binary(tosa.Mul, a, b)

    def whole_power(self, x: SSAValue, exponent: int) -> SSAValue:
        """By repeated squaring, for an exponent that is not negative."""
        if exponent <= 1:
            return x if exponent else self.like(1, x)
        root = self.whole_power(x, exponent // 2)
        square = self.mul(root, root)
        return self.mul(square, x) if exponent % 2 else square

    def intdiv(self, a: Term, b: Term) -> SSAValue:
        return self.binary(tosa.IntDiv, a, b)

    def maximum(self, a: Term, b: Term) -> SSAValue:
        return self.binary(tosa.Maximum, a, b)

    def minimum(self, a: Term, b: Term) -> SSAValue:
        return self.binary(tosa.Minimum, a, b)

    def equal(self, a: Term, b: Term) -> SSAValue:
        return self.binary(tosa.Equal, a, b)

    def greater(self, a: Term, b: Term) -> SSAValue:
        return self.binary(tosa.Greater, a, b)

    def greater_equal(self, a: Term, b: Term) -> SSAValue:
        return self.binary(tosa.GreaterEqual, a, b)

    def select(self, condition: SSAValue, a: Term, b: Term) -> SSAValue:
        model = _value_among(a, b)
        return self.op(tosa.Select, condition, self.like(a, model), self.like(b, model))

    def negate(self, x: SSAValue) -> SSAValue:
        return self.op(tosa.Negate, x, self.zero_point(x), self.zero_point(x))

    def clamp(self, x: SSAValue, low: float, high: float, nan_mode: str = "PROPAGATE") -> SSAValue:
        element = type_of(x).element.storage
        return self.op(
            tosa.Clamp, x, min_val=(low, element), max_val=(high, element), nan_mode=nan_mode
        )

    def cast(self, x: SSAValue, element: Element) -> SSAValue:
        return x if type_of(x).element == element else self.op(tosa.Cast, x, element=element)

    # Layout

    def reshape(self, x: SSAValue, shape: Sequence[int]) -> SSAValue:
        shape = tuple(map(int, shape))
        return x if type_of(x).shape == shape else self.op(tosa.Reshape, x, self.shape(shape))

    def transpose(self, x: SSAValue, perms: Sequence[int]) -> SSAValue:
        perms = tuple(perms)
        return x if perms == tuple(range(len(perms))) else self.op(tosa.Transpose, x, perms=perms)

    def slice(self, x: SSAValue, start: Sequence[int], size: Sequence[int]) -> SSAValue:
        if type_of(x).shape == tuple(size) and not any(start):
            return x
        return self.op(tosa.Slice, x, self.shape(start), self.shape(size))

    def slice_axis(self, x: SSAValue, axis: int, start: int, size: int) -> SSAValue:
        shape = type_of(x).dims
        return self.slice(
            x, with_size((0,) * len(shape), axis, start), with_size(shape, axis, size)
        )

    def pad(self, x: SSAValue, padding: Sequence[int], value: float) -> SSAValue:
        """`padding` is (before, after) for each axis in turn."""
        if not any(padding):
            return x
        return self.op(tosa.Pad, x, self.shape(padding), self.splat(value, type_of(x).element))

    def tile(self, x: SSAValue, multiples: Sequence[int]) -> SSAValue:
        return x if set(multiples) <= {1} else self.op(tosa.Tile, x, self.shape(multiples))

    def concat(self, parts: Sequence[SSAValue], axis: int) -> SSAValue:
        """Any number of parts: more than the level allows become a tree."""
        most = LEVEL_8K.list_size
        while len(parts) > most:
            starts = range(0, len(parts), most)
            parts = [self.concat(parts[n : n + most], axis) for n in starts]
        return parts[0] if len(parts) == 1 else self.op(tosa.Concat, *parts, axis=axis)

    def gather(self, values: SSAValue, indices: SSAValue | Array) -> SSAValue:
        """Constant indices are taken as one flat list, from a batch of one."""
        if not isinstance(indices, SSAValue):
            indices = self.const(indices.reshape(1, -1), I32)
        return self.op(tosa.Gather, values, indices)

    # Windows and reductions

    def reduce(self, cls: type[tosa.Reduce], x: SSAValue, *axes: int) -> SSAValue:
        for axis in axes:
            x = x if type_of(x).dims[axis] == 1 else self.op(cls, x, axis=axis)
        return x

    def max_pool2d(
        self, x: SSAValue, window: Sequence[Slide], nan_mode: str = "PROPAGATE"
    ) -> SSAValue:
        return self.op(tosa.MaxPool2d, x, nan_mode=nan_mode, **_pool_fields(window))

    def avg_pool2d(self, x: SSAValue, window: Sequence[Slide], zero_point: int = 0) -> SSAValue:
        zero = self.zero_point(x, zero_point)
        accumulator = F32 if type_of(x).element.is_float else I32
        return self.op(tosa.AvgPool2d, x, zero, zero, acc_type=accumulator, **_pool_fields(window))


def _value_among(a: Term, b: Term) -> SSAValue:
    """The operand from which a number takes its type."""
    model = a if isinstance(a, SSAValue) else b
    if not isinstance(model, SSAValue):
        raise misuse("one of the operands", "a value", model)
    return model


def _pool_fields(window: Sequence[Slide]) -> dict[str, Any]:
    rows, columns = window
    return {
        "kernel": (rows.kernel, columns.kernel),
        "stride": (rows.stride, columns.stride),
        "pad": (rows.before, rows.after, columns.before, columns.after),
    }
