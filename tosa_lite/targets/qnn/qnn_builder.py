"""Builds `qnn` ops. A Python number stands for a real value, and an idle op is left out."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

from xdsl.ir import SSAValue

from tosa_lite.dialects import qnn, tosa
from tosa_lite.dialects.qnn.base import stored_values
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.op import constant_of, producer
from tosa_lite.ir.quantized import quantized_element
from tosa_lite.ir.types import Shape, Tensor, type_from, type_of
from tosa_lite.ir.xdsl_internals import new_op
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import BY_NAME, F32, I32, Element, Quantization
from tosa_lite.numerics.shapes import with_size
from tosa_lite.numerics.windows import Slide
from tosa_lite.rewriting import Builder, Decline

Term = SSAValue | float

_MAX_EXPANDED_SPLAT = 1 << 24  # elements


def shape_of(value: SSAValue) -> Shape:
    if not type_of(value).is_static:
        raise Decline("its shapes are not all known: try --input-shape")
    return type_of(value).dims


def element_of(value: SSAValue) -> Element:
    return type_of(value).element


def array_of(constant: Constant) -> Array:
    """For arithmetic, which would give each element of a splat memory of its own."""
    if constant.type.size > _MAX_EXPANDED_SPLAT and constant.is_splat:
        raise Decline(f"its constant {constant.type} is too large to write out")
    return constant.array()


def quantized(storage: Element, scale: float, zero_point: int) -> Element:
    scale = float(np.float32(scale))
    return quantized_element(Quantization(storage, F32, (scale,), (zero_point,)))


def scale_and_zero(element: Element) -> tuple[float, int]:
    quantization = element.quantization
    if quantization is None or quantization.axis is not None:
        raise Decline(f"it needs one scale for the whole tensor, not {element}")
    return quantization.scales[0], quantization.zero_points[0]


def channel_axis(element: Element) -> int | None:
    """The axis along which the scale varies."""
    return None if element.quantization is None else element.quantization.axis


def as_unsigned(element: Element) -> Element:
    """The same real numbers, with the zero point moved by half the range."""
    is_narrow = element.bits in (8, 16) and element.kind == "int"
    if not is_narrow or element.quantization is None or channel_axis(element) is not None:
        return element
    scale, zero = scale_and_zero(element)
    return quantized(BY_NAME[f"ui{element.bits}"], scale, zero - int(element.lowest))


def _along(element: Element, axis: int) -> Element:
    assert element.quantization is not None
    return quantized_element(element.quantization._replace(axis=axis))


class QnnBuilder:
    def __init__(self, builder: Builder) -> None:
        self.base = builder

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
        return self.real(np.full((1,) * len(shape_of(model)), term), element_of(model))

    def operand(self, value: SSAValue) -> SSAValue:
        """Constants of every dialect become `tosa.const`."""
        shape_of(value)
        constant = constant_of(value)
        return (
            value if constant is None or producer(value, tosa.Const) else self.base.const(constant)
        )

    # Ops

    def build(self, cls: type[qnn.QnnOp], *operands: SSAValue, **options: Any) -> list[SSAValue]:
        return list(self.base.build(cls, *map(self.operand, operands), **options).results)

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
        return list(op.results)

    def clone(
        self, op: qnn.QnnOp, operands: Sequence[SSAValue], *results: Tensor, **changes: Any
    ) -> list[SSAValue]:
        results = results or tuple(map(type_of, op.results))
        return self.declared(type(op), operands, *results, **op.fields | changes)

    def copy(self, x: SSAValue) -> SSAValue:
        """An idle op, which keeps the provider from joining what lies before and after it."""
        return self.op(qnn.Maximum, x, x)

    # Element types

    def cast(self, x: SSAValue, element: Element) -> SSAValue:
        source, constant = element_of(x), constant_of(x)
        if source == element:
            return x
        if constant is not None and source.storage == element.storage:
            return self.base.const(constant.with_type(Tensor(shape_of(x), element)))
        return self.op(qnn.Cast, x, element=element)

    def with_scale(self, x: SSAValue) -> SSAValue:
        """The HTP takes narrow integers only with a scale, and a selection cares for none."""
        element = element_of(x)
        is_bare = element.is_integer and element.bits <= 16 and element.quantization is None
        return self.cast(x, quantized(element, 1, 0)) if is_bare else x

    def convert(self, x: SSAValue, element: Element) -> SSAValue:
        """The same real numbers in another type."""
        source = element_of(x)
        if source == element or not (source.quantization or element.quantization):
            return self.cast(x, element)
        cls = (
            qnn.Quantize if source.is_float else qnn.Dequantize if element.is_float else qnn.Convert
        )
        return self.op(cls, x, element=element)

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
        return self.reshape(wrapped, shape_of(indices))

    # Layout

    def reshape(self, x: SSAValue, shape: Sequence[int]) -> SSAValue:
        """One size may be -1."""
        before, element, constant = shape_of(x), element_of(x), constant_of(x)
        after = tuple(prod(before) // -prod(shape) if size < 0 else int(size) for size in shape)
        if after == before:
            return x
        if constant is None or prod(after) != prod(before):
            return self.declared(qnn.Reshape, [x], Tensor(after, element))[0]
        if (axis := channel_axis(element)) is not None:
            places = [(prod(after[:n]), size) for n, size in enumerate(after)]
            if (prod(before[:axis]), before[axis]) not in places:
                raise Decline("it would reshape the axis along which a scale varies")
            element = _along(element, places.index((prod(before[:axis]), before[axis])))
        return self.base.const(constant.with_type(Tensor(after, element)))

    def aligned(self, x: SSAValue, rank: int) -> SSAValue:
        return self.reshape(x, (1,) * (rank - len(shape_of(x))) + shape_of(x))

    def transpose(self, x: SSAValue, perm: Sequence[int]) -> SSAValue:
        perm, element, constant = tuple(perm), element_of(x), constant_of(x)
        if perm == tuple(range(len(shape_of(x)))):
            return x
        if sorted(perm) == list(range(len(shape_of(x)))):
            if (axis := channel_axis(element)) is not None:
                element = _along(element, perm.index(axis))
            if constant is not None:
                return self.const(array_of(constant).transpose(perm), element)
        return self.op(qnn.Transpose, x, perm=perm, element=element)

    def move_axis(self, x: SSAValue, source: int, target: int) -> SSAValue:
        perm = list(range(len(shape_of(x))))
        moved = perm.pop(source)
        perm.insert(target % len(shape_of(x)), moved)
        return self.transpose(x, perm)

    def slice(self, x: SSAValue, taken: Sequence[range]) -> SSAValue:
        if list(taken) == list(map(range, shape_of(x))):
            return x
        if not all(taken):
            raise Decline("QNN has no empty tensors")
        taken = [r if len(r) > 1 else range(r[0], r[0] + 1) for r in taken]
        bounds = [(r[0], r[-1] + (1 if r.step > 0 else -1), r.step) for r in taken]
        return self.op(qnn.StridedSlice, x, ranges=sum(bounds, ()))

    def slice_axis(self, x: SSAValue, axis: int, taken: range) -> SSAValue:
        sizes = enumerate(shape_of(x))
        return self.slice(x, [taken if n == axis else range(size) for n, size in sizes])

    def concat(self, parts: Sequence[SSAValue], axis: int) -> SSAValue:
        return parts[0] if len(parts) == 1 else self.op(qnn.Concat, *parts, axis=axis)

    def pad(self, x: SSAValue, pads: Sequence[Shape], value: float) -> SSAValue:
        if not any(map(any, pads)):
            return x
        element = element_of(x)
        if not element.is_float and element.quantization is None:
            return self.padded(x, pads, value)  # the parameter is an f32
        if element.quantization is not None:
            scale, zero = scale_and_zero(element)
            value = min(
                max(value, scale * (element.lowest - zero)), scale * (element.highest - zero)
            )
        return self.op(
            qnn.Pad, x, scheme="CONSTANT", pad_amount=sum(pads, ()), pad_constant_value=value
        )

    def bordered(self, x: SSAValue, pads: Sequence[Shape], value: float) -> SSAValue:
        """Concatenates constants, which works in every type."""
        fill = stored_values(np.array(value), element_of(x))
        for axis, counts in enumerate(pads):
            shapes = [with_size(shape_of(x), axis, count) for count in counts]
            before, after = (
                [self.const(np.broadcast_to(fill, shape), element_of(x))] if shape[axis] else []
                for shape in shapes
            )
            x = self.concat([*before, x, *after], axis)
        return x

    def padded(self, x: SSAValue, pads: Sequence[Shape], value: float) -> SSAValue:
        """The HTP may leave a border unwritten, or fold it into a window, so a Select fills it."""
        if not any(map(any, pads)):
            return x
        inside = np.ones([size if any(pad) else 1 for size, pad in zip(shape_of(x), pads)], bool)
        is_inside = self.const(np.pad(inside, pads))
        return self.op(qnn.Select, is_inside, self.bordered(x, pads, value), value)

    def framed(self, x: SSAValue, window: Sequence[Slide]) -> SSAValue:
        """An image with the zeros that a window's padding stands for."""
        return self.padded(x, [(0, 0), *((s.before, s.after) for s in window), (0, 0)], 0)

    def tile_to(self, x: SSAValue, shape: Shape) -> SSAValue:
        x = self.aligned(x, len(shape))
        multiples = tuple(size // own for size, own in zip(shape, shape_of(x)))
        return x if shape_of(x) == shape else self.op(qnn.Tile, x, multiples=multiples)

    def take(self, table: SSAValue, indices: SSAValue | Array, axis: int = 0) -> SSAValue:
        indices = indices if isinstance(indices, SSAValue) else self.indices(indices)
        return self.op(qnn.Gather, table, indices, axis=axis)

    # Reductions

    def reduce(self, cls: type[qnn.Reduce], x: SSAValue, axis: int) -> SSAValue:
        """The axis stays, with size 1."""
        return x if shape_of(x)[axis] == 1 else self.op(cls, x, axes=(axis,), keep_dims=True)

    def halved(self, cls: type[qnn.Binary], x: SSAValue, axis: int) -> SSAValue:
        """A reduction that QNN lacks: halves of the axis are combined until one element is left."""
        while (size := shape_of(x)[axis]) > 1:
            half, rest = size // 2, range(size // 2 * 2, size)
            halves = [self.slice_axis(x, axis, range(n, n + half)) for n in (0, half)]
            odd_one = [self.slice_axis(x, axis, rest)] if rest else []
            x = self.concat([self.op(cls, *halves), *odd_one], axis)
        return x
