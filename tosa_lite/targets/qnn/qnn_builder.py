"""Builds `qnn` ops. A Python number stands for a real value, and an idle op is left out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import qnn, tosa
from tosa_lite.dialects.qnn.base import real_values, stored_values
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.op import constant_of, producer
from tosa_lite.ir.types import Shape, Tensor, type_from, type_of
from tosa_lite.ir.xdsl_internals import new_op
from tosa_lite.lowering.budget import Budget
from tosa_lite.lowering.operands import dims, element
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.lowering.rules import Lowering
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import BOOL, I32, Element
from tosa_lite.numerics.shapes import axis_after_reshape, with_size
from tosa_lite.numerics.windows import Slide
from tosa_lite.rewriting import Builder, Decline, Rewrite
from tosa_lite.targets.qnn.elements import (
    channel_axis,
    is_bare,
    quantized,
    scale_and_zero,
    with_channel_axis,
)

Term = SSAValue | float

_MAX_EXPANDED_SPLAT = 1 << 24  # elements
_MAX_GROWTH_BY_FOLDING = 1 << 12  # elements


def array_of(constant: Constant) -> Array:
    """For arithmetic, which would give each element of a splat memory of its own."""
    if constant.type.size > _MAX_EXPANDED_SPLAT and constant.is_splat:
        raise Decline(f"its constant {constant.type} is too large to write out")
    return constant.array()


def real_constant(value: SSAValue) -> Array | None:
    """The real numbers in a constant, which may be quantized."""
    constant = constant_of(value)
    return None if constant is None else real_values(array_of(constant), element(value))


class QnnBuilder:
    def __init__(self, builder: Builder, options: LoweringOptions | None = None) -> None:
        self.base = builder
        self.options = options or LoweringOptions()

    @property
    def budget(self) -> Budget:
        return Budget(self.options.max_bytes, self.options.max_bins)

    # Constants

    def const(self, stored: Array, element: Element | None = None) -> SSAValue:
        return self.base.const(stored if element is None else stored.astype(element.dtype), element)

    def indices(self, values: Array) -> SSAValue:
        return self.const(values, I32)

    def real(self, values: Array, element: Element) -> SSAValue:
        """The constant of this type that is nearest to real numbers."""
        return self.const(stored_values(values, element), element)

    def like(self, term: Term, model: SSAValue) -> SSAValue:
        if isinstance(term, SSAValue):
            return term
        return self.real(np.full((1,) * len(dims(model)), term), element(model))

    def operand(self, value: SSAValue) -> SSAValue:
        """Constants of every dialect become `tosa.const`."""
        constant = constant_of(value)
        is_foreign = constant is not None and producer(value, tosa.Const) is None
        return self.base.const(constant) if constant and is_foreign else value

    # Ops

    def build(self, cls: type[qnn.QnnOp], *operands: SSAValue, **options: Any) -> list[SSAValue]:
        op = self.base.build(cls, *map(self.operand, operands), **options)
        return self.folded(op) or list(op.results)

    def folded(self, op: qnn.QnnOp) -> list[SSAValue] | None:
        """The results of an op on constants, unless they would be much larger than those."""
        constants = [c for c in map(constant_of, op.operands) if c is not None]
        if len(constants) != len(op.operands):
            return None
        tensors = [type_of(result) for result in op.results]
        room = sum(constant.type.size for constant in constants) + _MAX_GROWTH_BY_FOLDING
        if sum(tensor.size for tensor in tensors) > room:
            return None
        arrays = op.evaluate(*map(array_of, constants))
        arrays = arrays if isinstance(arrays, list) else [arrays]
        return [self.base.const(array, tensor.element) for array, tensor in zip(arrays, tensors)]

    def op(self, cls: type[qnn.QnnOp], *operands: Term, **options: Any) -> SSAValue:
        """`element` is the result's type, where that may differ from the first operand's."""
        model = [value for value in operands if isinstance(value, SSAValue)][-1]
        return self.build(cls, *(self.like(term, model) for term in operands), **options)[0]

    def declared(
        self, cls: type[qnn.QnnOp], operands: Sequence[SSAValue], *results: Tensor, **fields: Any
    ) -> list[SSAValue]:
        """An op whose result types are given."""
        properties = {
            name: cls.FIELDS[name].encode(value)
            for name, value in fields.items()
            if value != cls.FIELDS[name].default
        }
        operands, types = [*map(self.operand, operands)], [*map(type_from, results)]
        op = self.base.adopt(new_op(cls, operands, types, properties, {}, self.base.location))
        op.check()
        return self.folded(op) or list(op.results)

    def clone(
        self, op: qnn.QnnOp, operands: Sequence[SSAValue], *results: Tensor, **changes: Any
    ) -> list[SSAValue]:
        results = results or tuple(map(type_of, op.results))
        return self.declared(type(op), operands, *results, **op.fields | changes)

    def as_result(self, op: qnn.QnnOp, value: SSAValue) -> SSAValue:
        """A value with the same elements as the op's result, in that one's shape and type."""
        return self.convert(self.reshape(value, op.result_type.dims), op.result_type.element)

    def copy(self, x: SSAValue) -> SSAValue:
        """An idle op, which keeps the provider from joining what lies before and after it."""
        return self.op(qnn.And if element(x) is BOOL else qnn.Maximum, x, x)

    # Element types

    def cast(self, x: SSAValue, kind: Element) -> SSAValue:
        source, constant = element(x), constant_of(x)
        if source == kind:
            return x
        if constant is not None and source.storage == kind.storage:
            return self.base.const(constant.with_type(Tensor(dims(x), kind)))
        return self.op(qnn.Cast, x, element=kind)

    def with_scale(self, x: SSAValue) -> SSAValue:
        """The HTP takes narrow integers only with a scale, and a selection cares for none."""
        return self.cast(x, quantized(element(x), 1, 0)) if is_bare(element(x)) else x

    def convert(self, x: SSAValue, kind: Element) -> SSAValue:
        """The same real numbers in another type."""
        source = element(x)
        if source == kind or not (source.quantization or kind.quantization):
            return self.cast(x, kind)
        if source.is_float:
            return self.op(qnn.Quantize, x, element=kind)
        return self.op(qnn.Dequantize if kind.is_float else qnn.Convert, x, element=kind)

    def wrapped(self, indices: SSAValue, sizes: int | Shape) -> SSAValue:
        """i32 indices, with those that count from the end made positive."""
        constant = constant_of(indices)
        if constant is not None:
            values, ends = array_of(constant), np.array(sizes)
            if ((values < -ends) | (values >= ends)).any():
                raise Decline("one of its indices is out of range")
            return self.indices(values % ends)
        indices = self.cast(indices, I32)
        from_the_end = self.op(qnn.Add, indices, self.indices(np.atleast_1d(sizes)))
        wrapped = self.op(qnn.Select, self.op(qnn.Less, indices, 0), from_the_end, indices)
        return self.reshape(wrapped, dims(indices))

    # Layout

    def reshape(self, x: SSAValue, shape: Sequence[int]) -> SSAValue:
        """One size may be -1."""
        before, kind, constant = dims(x), element(x), constant_of(x)
        if 0 in shape and -1 in shape:
            raise Decline("QNN has no empty tensors")
        after = tuple(prod(before) // -prod(shape) if size < 0 else int(size) for size in shape)
        if after == before:
            return x
        if constant is None or prod(after) != prod(before):
            return self.declared(qnn.Reshape, [x], Tensor(after, kind))[0]
        if (axis := channel_axis(kind)) is not None:
            if (axis := axis_after_reshape(before, axis, after)) is None:
                raise Decline("it would reshape the axis along which a scale varies")
            kind = with_channel_axis(kind, axis)
        return self.base.const(constant.with_type(Tensor(after, kind)))

    def aligned(self, x: SSAValue, rank: int) -> SSAValue:
        return self.reshape(x, (1,) * (rank - len(dims(x))) + dims(x))

    def transpose(self, x: SSAValue, perm: Sequence[int]) -> SSAValue:
        perm, kind, constant = tuple(perm), element(x), constant_of(x)
        if perm == tuple(range(len(dims(x)))):
            return x
        if sorted(perm) == list(range(len(dims(x)))):
            if (axis := channel_axis(kind)) is not None:
                kind = with_channel_axis(kind, perm.index(axis))
            if constant is not None:
                return self.const(array_of(constant).transpose(perm), kind)
        return self.op(qnn.Transpose, x, perm=perm, element=kind)

    def move_axis(self, x: SSAValue, source: int, target: int) -> SSAValue:
        perm = list(range(len(dims(x))))
        moved = perm.pop(source)
        perm.insert(target % len(dims(x)), moved)
        return self.transpose(x, perm)

    def slice(self, x: SSAValue, taken: Sequence[range]) -> SSAValue:
        if list(taken) == list(map(range, dims(x))):
            return x
        if not all(taken):
            raise Decline("QNN has no empty tensors")
        taken = [r if len(r) > 1 else range(r[0], r[0] + 1) for r in taken]
        bounds = [(r[0], r[-1] + (1 if r.step > 0 else -1), r.step) for r in taken]
        return self.op(qnn.StridedSlice, x, ranges=sum(bounds, ()))

    def slice_axis(self, x: SSAValue, axis: int, taken: range) -> SSAValue:
        sizes = enumerate(dims(x))
        return self.slice(x, [taken if n == axis else range(size) for n, size in sizes])

    def concat(self, parts: Sequence[SSAValue], axis: int) -> SSAValue:
        return parts[0] if len(parts) == 1 else self.op(qnn.Concat, *parts, axis=axis)

    def pad(self, x: SSAValue, pads: Sequence[Shape], value: float) -> SSAValue:
        if not any(map(any, pads)):
            return x
        kind = element(x)
        if not kind.is_float and kind.quantization is None:
            return self.padded(x, pads, value)  # the parameter is an f32
        if kind.quantization is not None:
            scale, zero = scale_and_zero(kind)
            value = min(max(value, scale * (kind.lowest - zero)), scale * (kind.highest - zero))
        return self.op(
            qnn.Pad, x, scheme="CONSTANT", pad_amount=sum(pads, ()), pad_constant_value=value
        )

    def clamp(self, x: SSAValue, low: float, high: float) -> SSAValue:
        kind = element(x)
        if not kind.is_float:
            x = x if low <= kind.lowest else self.op(qnn.Maximum, x, low)
            return x if high >= kind.highest else self.op(qnn.Minimum, x, high)
        if low == 0 and high >= kind.largest_finite:
            return self.op(qnn.Relu, x)
        return self.op(qnn.ReluMinMax, x, min_value=low, max_value=high)

    def bordered(self, x: SSAValue, pads: Sequence[Shape], value: float) -> SSAValue:
        """Concatenates constants, which works in every type."""
        fill = stored_values(np.array(value), element(x))
        for axis, counts in enumerate(pads):
            shapes = [with_size(dims(x), axis, count) for count in counts]
            before, after = (
                [self.const(np.broadcast_to(fill, shape), element(x))] if shape[axis] else []
                for shape in shapes
            )
            x = self.concat([*before, x, *after], axis)
        return x

    def padded(self, x: SSAValue, pads: Sequence[Shape], value: float) -> SSAValue:
        """The HTP may leave a border unwritten, or fold it into a window, so a Select fills it."""
        if not any(map(any, pads)):
            return x
        inside = np.ones([size if any(pad) else 1 for size, pad in zip(dims(x), pads)], bool)
        is_inside = self.const(np.pad(inside, pads))
        return self.op(qnn.Select, is_inside, self.bordered(x, pads, value), value)

    def framed(self, x: SSAValue, window: Sequence[Slide]) -> SSAValue:
        """An image with the zeros that a window's padding stands for."""
        return self.padded(x, [(0, 0), *((s.before, s.after) for s in window), (0, 0)], 0)

    def tile_to(self, x: SSAValue, shape: Shape) -> SSAValue:
        x = self.aligned(x, len(shape))
        multiples = tuple(size // own for size, own in zip(shape, dims(x)))
        return x if dims(x) == shape else self.op(qnn.Tile, x, multiples=multiples)

    def take(self, table: SSAValue, indices: SSAValue | Array, axis: int = 0) -> SSAValue:
        indices = indices if isinstance(indices, SSAValue) else self.indices(indices)
        return self.op(qnn.Gather, table, indices, axis=axis)

    # Reductions

    def reduce(self, cls: type[qnn.Reduce], x: SSAValue, axis: int) -> SSAValue:
        """The axis stays, with size 1."""
        return x if dims(x)[axis] == 1 else self.op(cls, x, axes=(axis,), keep_dims=True)

    def halved(self, cls: type[qnn.Binary], x: SSAValue, axis: int) -> SSAValue:
        """A reduction that QNN lacks: halves of the axis are combined until one element is left."""
        while (size := dims(x)[axis]) > 1:
            half, rest = size // 2, range(size // 2 * 2, size)
            halves = [self.slice_axis(x, axis, range(n, n + half)) for n in (0, half)]
            odd_one = [self.slice_axis(x, axis, rest)] if rest else []
            x = self.concat([self.op(cls, *halves), *odd_one], axis)
        return x


def qnn_rule(function: Callable[..., Rewrite]) -> Lowering:
    """Makes a rule of `function(op, g: QnnBuilder)`, which declines ops of dynamic shape."""

    def call(op: Operation, b: Builder, options: LoweringOptions) -> Rewrite:
        if not all(type_of(value).is_static for value in op.operands):
            raise Decline("its shapes are not all known: try --input-shape")
        return function(op, QnnBuilder(b, options))

    return Lowering(function, call)
