"""The builder of converters and lowerings. Its values keep ONNX's types, such as i64 and ui8.

It adds three things to TOSA's builder. An op on constants is evaluated at once, in the constants'
own type. Operands of different ranks broadcast as in NumPy. And narrow integers are widened for
arithmetic. `--tosa-legalize-types` later takes out the types that TOSA lacks.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

from tosa_lite.dialects import quant, tosa
from tosa_lite.dialects.tosa.builder import Term
from tosa_lite.dialects.tosa.limits import LEVEL_8K
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.op import Op, constant_of, producer, splat_of
from tosa_lite.ir.quantized import quantized_element
from tosa_lite.ir.types import Shape, Tensor, type_of
from tosa_lite.ir.xdsl_internals import operands_of, value_at
from tosa_lite.lowering.lowering_builder import LoweringBuilder
from tosa_lite.lowering.operands import (
    MAX_LISTED,
    Value,
    constant_behind,
    dims,
    element,
    is_narrow_float,
    known,
    need,
    rank,
    stored_behind,
)
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import F32, I32, I64, SHAPE, Element
from tosa_lite.numerics.shapes import axis_after_reshape

MAX_FOLDED_GROWTH = 1 << 18  # elements that a folded constant may have beyond its operands'
_MOVES = tosa.Reverse, tosa.Slice, tosa.Tile, tosa.Transpose
_BITWISE = tosa.BitwiseAnd, tosa.BitwiseOr, tosa.BitwiseXor
_LOGICAL = tosa.LogicalAnd, tosa.LogicalOr, tosa.LogicalXor


def is_worth_folding(result: Shape, constants: Sequence[Constant]) -> bool:
    """Whether the work and the result are about as small as what is stored already."""
    stored = sum(constant.type.size for constant in constants if not constant.is_splat)
    largest = max(prod(result), *(constant.type.size for constant in constants))
    return largest <= stored + MAX_FOLDED_GROWTH


def _argument_of(x: Value, constant: Constant) -> Any:
    """What an op's `evaluate` takes for an operand with this constant behind it."""
    if constant.type.element is SHAPE:
        return constant.values()
    return known(x) if stored_behind(x) else constant.array()


class TensorBuilder(LoweringBuilder):
    # Constants

    def op(self, cls: type[Op], /, *operands: Value, **options: Any) -> Value:
        op = self.build(cls, *operands, **options)
        folded = self._folded(op) if operands else None
        return folded or value_at(op.results, 0)

    def _folded(self, op: Op) -> Value | None:
        tensor, operands = op.result_type, operands_of(op)
        if tensor.is_static and not tensor.size:
            return self.splat(0, tensor.element, tensor.dims)
        constants = [c for c in map(constant_behind, operands) if c is not None]
        if len(constants) < len(operands) or isinstance(op, quant.DequantizeCast):
            return None
        stored = stored_behind(operands[0])
        if stored is not None and (moved := self._moved_weights(op, stored)):
            return self.op(quant.DequantizeCast, moved, element=tensor.element)
        keeps_bytes = isinstance(op, tosa.Reshape | quant.StorageCast)
        if stored is None and (keeps_bytes or (isinstance(op, _MOVES) and constants[0].is_splat)):
            return self.const(constants[0].with_type(tensor))
        if not is_worth_folding(tensor.dims, constants):
            return None
        arguments = list(map(_argument_of, operands, constants))
        with np.errstate(all="ignore"):  # constants overflow and divide by 0 as tensors do
            return self.tensor(op.evaluate(*arguments), tensor.element)

    def _moved_weights(self, op: Op, stored: Value) -> Value | None:
        """A quantized constant in its new layout, if the axis of its scales survives."""
        if not isinstance(op, tosa.Reshape | tosa.Transpose):
            return None
        constant, moved, shape = constant_of(stored), element(stored), op.result_type.dims
        assert constant is not None and moved.quantization is not None
        if (axis := moved.quantization.axis) is not None:
            if isinstance(op, tosa.Transpose):
                axis = op.perms.index(axis)
            else:
                axis = axis_after_reshape(dims(stored), axis, shape)
            if axis is None:
                return None
            moved = quantized_element(moved.quantization._replace(axis=axis))
        if isinstance(op, tosa.Reshape) or constant.is_splat:
            return self.const(constant.with_type(Tensor(shape, moved)))
        return self.tensor(constant.array().transpose(op.perms), moved)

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

    def at_least_float32(self, x: Value) -> Value:
        """Narrow floats as f32, so that a formula's steps neither overflow nor add up errors."""
        return self.cast(x, F32) if is_narrow_float(x) else x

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
        result = super().binary(cls, self.widened(x), self.widened(y), **fields)
        return result if issubclass(cls, tosa.Comparison) else self.cast(result, kind)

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
        source = producer(x, tosa.Reshape) if rank(x) > LEVEL_8K.rank else None
        return super().reshape(x if source is None else source.input1, shape)

    def unsqueeze(self, x: Value, axis: int) -> Value:
        """With a new axis of size 1."""
        return self.reshape(x, (*dims(x)[:axis], 1, *dims(x)[axis:]))

    def stack(self, parts: Sequence[Value], axis: int) -> Value:
        """Joins tensors of one shape along a new axis."""
        return self.concat([self.unsqueeze(x, axis) for x in parts], axis)

    def transpose(self, x: Value, perms: Sequence[int]) -> Value:
        """Past TOSA's rank, one axis at a time moves ahead of those that it must precede."""
        if rank(x) <= LEVEL_8K.rank or constant_of(x) is not None:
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
