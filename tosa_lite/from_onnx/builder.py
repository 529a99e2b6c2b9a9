"""The builder that converters use. Its values keep ONNX's element types, such as i64 and ui8.

It adds three things to TOSA's builder. An op on constants is evaluated at once, in the constants'
own type. Operands of different ranks broadcast as in NumPy. And integer arithmetic wraps, where
TOSA's may not overflow. `--tosa-legalize-types` later takes out the types that TOSA lacks.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

from tosa_lite.dialects import tosa
from tosa_lite.dialects.lite import LiteOp
from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.dialects.tosa.builder import Builder, Term
from tosa_lite.from_onnx.operands import (
    MAX_LISTED,
    MAX_RANK,
    Value,
    dims,
    element,
    need,
    rank,
)
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.op import Op, constant_of, producer, splat_of
from tosa_lite.ir.types import Shape, type_of
from tosa_lite.ir.xdsl_internals import value_at
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I32, I64, SHAPE, Element

MAX_FOLDED_GROWTH = 1 << 18  # elements that a folded constant may have beyond its operands'
_MOVES = tosa.Reverse, tosa.Slice, tosa.Tile, tosa.Transpose
_SIGN_BIT = -(1 << 31)
_BITWISE = tosa.BitwiseAnd, tosa.BitwiseOr, tosa.BitwiseXor
_LOGICAL = tosa.LogicalAnd, tosa.LogicalOr, tosa.LogicalXor


def is_worth_folding(result: Shape, constants: Sequence[Constant]) -> bool:
    """Whether the work and the result are about as small as what is stored already."""
    stored = sum(constant.type.size for constant in constants if not constant.is_splat)
    largest = max(prod(result), *(constant.type.size for constant in constants))
    return largest <= stored + MAX_FOLDED_GROWTH


class NodeBuilder(Builder):
    """For one node, which converters may ask for its opset, its outputs and their users."""

    def __init__(self, node: OnnxOp) -> None:
        super().__init__(node.location)
        self.node = node

    # Constants

    def op(self, cls: type[Op], /, *operands: Value, **options: Any) -> Value:
        op = self.build(cls, *operands, **options)
        result = value_at(op.results, 0)
        constants = [c for c in map(constant_of, operands) if c is not None]
        tensor = type_of(result)
        if not operands or len(constants) < len(operands) or issubclass(cls, LiteOp):
            return result
        if cls is tosa.Reshape or (cls in _MOVES and constants[0].is_splat):
            return self.const(constants[0].with_type(tensor))
        if not is_worth_folding(tensor.dims, constants):
            return result
        arguments = [c.values() if c.type.element is SHAPE else c.array() for c in constants]
        return self.tensor(op.evaluate(*arguments), tensor.element)

    def like(self, term: Term, model: Value) -> Value:
        is_misfit = isinstance(term, float) and not element(model).is_float
        need(not is_misfit, f"it needs floats, not {element(model)}")
        return super().like(term, model)

    def tensor(self, values: Array | Sequence[float] | float, of: Element) -> Value:
        return self.const(Constant.of_array(np.asarray(values), of))

    def along(self, x: Value, axis: int, count: int) -> Value:
        """A vector, shaped to broadcast along one of `count` axes."""
        return self.reshape(x, [type_of(x).size if n == axis else 1 for n in range(count)])

    def counting(self, count: int) -> Value:
        """0, 1, 2... as i64."""
        need(count <= MAX_LISTED, f"it would need a table of {count} positions")
        return self.tensor(np.arange(count), I64)

    def positions(self, x: Value, axis: int) -> Value:
        """0, 1, 2... along one axis of `x`."""
        return self.along(self.counting(dims(x)[axis]), axis, rank(x))

    # Broadcasting

    def ranked(self, x: Value, count: int) -> Value:
        return self.reshape(x, (1,) * (count - rank(x)) + dims(x))

    def aligned(self, *terms: Term) -> list[Value]:
        """The terms at one rank. A number takes the type of the last term that is not one."""
        values = [term for term in terms if isinstance(term, Value)]
        count = max(map(rank, values))
        return [self.ranked(self.like(term, values[-1]), count) for term in terms]

    def expand(self, x: Value, shape: Shape) -> Value:
        x = self.ranked(x, len(shape))
        fits = rank(x) == len(shape) and all(n in (1, size) for n, size in zip(dims(x), shape))
        need(fits, f"{list(dims(x))} does not broadcast to {list(shape)}")
        return self.tile(x, [size if n == 1 else 1 for n, size in zip(dims(x), shape)])

    # Element types

    def widened(self, x: Value) -> Value:
        """Booleans and narrow integers as i32."""
        return self.cast(x, I32) if element(x).bits < 32 and not element(x).is_float else x

    def index(self, x: Value) -> Value:
        """Integers as i64, which ends as i32 with no care for overflow."""
        need(element(x).is_integer, f"it needs integers, not {element(x)}")
        return self.cast(x, I64)

    # Elementwise

    def binary(self, cls: type[Op], a: Term, b: Term, **fields: Any) -> Value:
        x, y = self.aligned(a, b)
        kind = element(x)
        need(kind == element(y), f"its operands differ in type: {kind} and {element(y)}")
        if kind.is_float or cls in _BITWISE or cls in _LOGICAL:
            return super().binary(cls, x, y, **fields)
        if kind is I32 and cls in (tosa.Add, tosa.Sub):
            return self._wrapping(cls, x, y)
        result = super().binary(cls, self.widened(x), self.widened(y), **fields)
        return result if issubclass(cls, tosa.Comparison) else self.cast(result, kind)

    def _wrapping(self, cls: type[Op], x: Value, y: Value) -> Value:
        """TOSA forbids overflow. With the sign bits set so that there is none, it is added back."""
        first = self.binary(tosa.BitwiseOr, x, _SIGN_BIT)
        if cls is tosa.Sub:
            second = self.binary(tosa.BitwiseOr, y, _SIGN_BIT)
        else:
            second = self.binary(tosa.BitwiseAnd, y, ~_SIGN_BIT)
            y = self.op(tosa.BitwiseNot, y)
        sign = self.binary(tosa.BitwiseAnd, self.binary(tosa.BitwiseXor, x, y), _SIGN_BIT)
        return self.binary(tosa.BitwiseXor, super().binary(cls, first, second), sign)

    def scaled(self, x: Value, factor: float) -> Value:
        return x if factor == 1 else self.mul(x, factor)

    def index_product(self, x: Value, y: Value) -> Value:
        """Of i64 values whose product fits i32, so that narrowing it calls for no remark."""
        return self.index(self.mul(self.cast(x, I32), self.cast(y, I32)))

    def negate(self, x: Value) -> Value:
        return super().negate(x) if element(x).is_float else self.mul(x, -1)

    def abs(self, x: Value) -> Value:
        if element(x).kind == "uint":
            return x
        if element(x) is I32:  # TOSA's abs may not be given the lowest value
            return self.maximum(x, self.negate(x))
        return self.cast(self.op(tosa.Abs, self.widened(x)), element(x))

    def less(self, a: Term, b: Term) -> Value:
        return self.greater(b, a)

    def logical_not(self, x: Value) -> Value:
        return self.op(tosa.LogicalNot, x)

    def logical_and(self, a: Value, b: Value) -> Value:
        return self.binary(tosa.LogicalAnd, a, b)

    def logical_or(self, a: Value, b: Value) -> Value:
        return self.binary(tosa.LogicalOr, a, b)

    def select(self, condition: Value, a: Term, b: Term) -> Value:
        condition, x, y = self.aligned(condition, *self.aligned(a, b))
        choice = splat_of(condition)
        result = super().select(condition, x, y)
        return result if choice is None else self.expand(x if choice else y, dims(result))

    # Layout

    def reshape(self, x: Value, shape: Sequence[int]) -> Value:
        """Of a tensor whose rank TOSA lacks, it reads the one that was reshaped to that."""
        source = producer(x, tosa.Reshape) if rank(x) > MAX_RANK else None
        return super().reshape(x if source is None else source.input1, shape)

    def transpose(self, x: Value, perms: Sequence[int]) -> Value:
        """Past TOSA's rank, one axis at a time moves ahead of those that it must precede."""
        if rank(x) <= MAX_RANK or constant_of(x) is not None:
            return super().transpose(x, perms)
        shape, order = dims(x), list(range(rank(x)))
        for place, axis in enumerate(perms):
            at, sizes = order.index(axis), [shape[n] for n in order]
            passed = prod(sizes[place:at])
            if passed > 1 and shape[axis] > 1:
                blocks = self.reshape(x, (prod(sizes[:place]), passed, shape[axis], -1))
                x = super().transpose(blocks, (0, 2, 1, 3))
            order.insert(place, order.pop(at))
        return self.reshape(x, [shape[axis] for axis in perms])

    def tile(self, x: Value, multiples: Sequence[int]) -> Value:
        shape = [count * size for count, size in zip(multiples, dims(x))]
        return self.splat(0, element(x), shape) if 0 in shape else super().tile(x, multiples)

    def reverse(self, x: Value, axis: int) -> Value:
        return x if dims(x)[axis] == 1 else self.op(tosa.Reverse, x, axis=axis)

    def pad_axis(self, x: Value, axis: int, before: int, after: int, value: float = 0) -> Value:
        return self.pad(x, [0, 0] * axis + [before, after] + [0, 0] * (rank(x) - axis - 1), value)
