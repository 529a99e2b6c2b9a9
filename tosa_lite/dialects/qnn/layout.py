"""Ops that move elements, by rules that are known at compile time."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import prod

from tosa_lite.dialects.qnn.base import (
    Choice,
    Fields,
    OnImage,
    OnInput,
    QnnOp,
    Rows,
    check_axes,
    check_shape,
    rows_before,
    rows_of,
)
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Float, Int, Ints
from tosa_lite.ir.operands import Operand, Operands, Result, Results
from tosa_lite.ir.shape_rules import check_at_least
from tosa_lite.ir.types import Shape, Tensor, type_of
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.shapes import with_size


def _check_count(name: str, values: Shape, each: int, x: Tensor) -> None:
    if len(values) != each * x.rank:
        raise Invalid(f"needs {each * x.rank} {name} values for {x}, not {len(values)}")


class Reshaping(OnInput):
    SELECTS = True

    def compute(self, x: Array) -> Array:
        return x


class Reshape(Reshaping):
    """The same elements, in the result's shape."""

    name = "qnn.Reshape"

    def shape(self, x: Tensor) -> Shape:
        if prod(self.declared_shape()) != x.size:
            raise Invalid(f"cannot reshape {x} to {self.result_type}")
        return self.declared_shape()


class ExpandDims(Reshaping):
    """x with a new axis of size 1."""

    name = "qnn.ExpandDims"
    axis = Int()

    def shape(self, x: Tensor) -> Shape:
        return _with_new_axis(x, self.axis, 1)


def _with_new_axis(x: Tensor, axis: int, size: int) -> Shape:
    if not 0 <= axis <= x.rank:
        raise Invalid(f"cannot add axis {axis} to {x}")
    return (*x.dims[:axis], size, *x.dims[axis:])


class Squeeze(Reshaping):
    """x without `axes`, which have size 1; by default without every axis of size 1."""

    name = "qnn.Squeeze"
    axes = Ints(default=())

    def shape(self, x: Tensor) -> Shape:
        if not self.axes:
            return tuple(size for size in x.dims if size != 1)
        check_axes(self.axes, x)
        if any(x.dims[axis] != 1 for axis in self.axes):
            raise Invalid(f"cannot drop axes {list(self.axes)} of {x}")
        return tuple(size for axis, size in enumerate(x.dims) if axis not in self.axes)


def keeps_order(shape: Shape, perm: Sequence[int]) -> bool:
    """Whether a transposition moves only axes of size 1, and so is a reshape."""
    moved = [axis for axis in perm if shape[axis] > 1]
    return moved == sorted(moved)


class Transpose(OnInput):
    """Axis i of the result is axis perm[i] of x."""

    name = "qnn.Transpose"
    SELECTS = True
    perm = Ints()

    def shape(self, x: Tensor) -> Shape:
        if sorted(self.perm) != list(range(x.rank)):
            raise Invalid(f"perm {list(self.perm)} does not order the axes of {x}")
        return tuple(x.dims[axis] for axis in self.perm)

    def compute(self, x: Array) -> Array:
        return x.transpose(self.perm)


class Joining(QnnOp):
    SELECTS = True
    inputs = Operands(Operand())
    axis = Int()
    output = Result()


class Concat(Joining):
    """The operands one after another along `axis`."""

    name = "qnn.Concat"

    def shape(self, *parts: Tensor) -> Shape:
        first, axis = parts[0], self.axis
        for part in parts:
            check_axes((axis,), part)
            check_shape("an operand", part, with_size(first.dims, axis, part.dims[axis]))
        return with_size(first.dims, axis, sum(part.dims[axis] for part in parts))

    def compute(self, *parts: Array) -> Array:
        return np.concatenate(parts, self.axis)

    def fields_before(self, perm: Shape) -> Fields:
        return {"axis": perm[self.axis]}


class Pack(Joining):
    """The operands stacked along a new axis."""

    name = "qnn.Pack"

    def shape(self, *parts: Tensor) -> Shape:
        for part in parts:
            check_shape("an operand", part, parts[0].dims)
        return _with_new_axis(parts[0], self.axis, len(parts))

    def compute(self, *parts: Array) -> Array:
        return np.stack(parts, self.axis)


class Split(QnnOp):
    """The pieces of x between the cut points `split_index`."""

    name = "qnn.Split"
    SELECTS = True
    input = Operand()
    axis = Int()
    split_index = Ints()
    outputs = Results()

    def infer(self, *operands: Tensor) -> Sequence[Tensor]:
        (x,) = operands
        check_axes((self.axis,), x)
        sizes = [end - start for start, end in pairwise((0, *self.split_index, x.dims[self.axis]))]
        if min(sizes) < 1:
            raise Invalid(f"cannot cut axis {self.axis} of {x} at {list(self.split_index)}")
        return [Tensor(with_size(x.dims, self.axis, size), self.element(x)) for size in sizes]

    def compute(self, x: Array) -> list[Array]:
        return np.split(x, self.split_index, self.axis)

    def fields_before(self, perm: Shape) -> Fields:
        return {"axis": perm[self.axis]}


class StridedSlice(OnInput):
    """Takes `range(begin, end, stride)` on each axis, so an end of -1 lies before element 0.

    Bit i of `begin_mask` or `end_mask` opens that bound of axis i. That of `shrink_axes` takes only
    `begin` and drops the axis, and that of `new_axes_mask` makes axis i of the result a new one.
    """

    name = "qnn.StridedSlice"
    SELECTS = True
    ranges = Rows(3)
    begin_mask = Int(0)
    end_mask = Int(0)
    shrink_axes = Int(0)
    new_axes_mask = Int(0)

    def taken(self) -> list[range]:
        """The positions on each axis, with the masks applied."""
        taken = []
        for axis, (begin, end, stride) in enumerate(rows_of(self.ranges, 3)):
            size = type_of(self.input).dims[axis]
            if self.begin_mask >> axis & 1:
                begin = 0 if stride > 0 else size - 1
            if self.end_mask >> axis & 1:
                end = size if stride > 0 else -1
            if self.shrink_axes >> axis & 1:
                end, stride = begin + 1, 1
            if not (
                stride and 0 <= begin < size and -1 <= end <= size and range(begin, end, stride)
            ):
                raise Invalid(f"has the range ({begin}, {end}, {stride}) on an axis of {size}")
            taken.append(range(begin, end, stride))
        return taken

    def shape(self, x: Tensor) -> Shape:
        _check_count("ranges", self.ranges, 3, x)
        masks = (self.begin_mask, self.end_mask, self.shrink_axes, self.new_axes_mask)
        check_at_least("mask", masks, 0)
        sizes = [len(r) for axis, r in enumerate(self.taken()) if not self.shrink_axes >> axis & 1]
        for axis in range(self.new_axes_mask.bit_length()):
            if self.new_axes_mask >> axis & 1:
                sizes = list(_with_new_axis(Tensor(tuple(sizes), x.element), axis, 1))
        return tuple(sizes)

    def compute(self, x: Array) -> Array:
        return x[
            tuple(slice(r.start, None if r.stop < 0 else r.stop, r.step) for r in self.taken())
        ]

    def fields_before(self, perm: Shape) -> Fields | None:
        if self.begin_mask or self.end_mask or self.shrink_axes or self.new_axes_mask:
            return None
        return {"ranges": rows_before(self.ranges, 3, perm)}


class Pad(OnInput):
    """x with (before, after) more elements on each axis. `pad_constant_value` is a real number."""

    name = "qnn.Pad"
    scheme = Choice({"CONSTANT": 0, "MIRROR_SYMMETRIC": 1, "MIRROR_REFLECT": 2, "EDGE": 3})
    pad_amount = Rows(2)
    pad_constant_value = Float(0.0)

    @property
    def numpy_mode(self) -> str:
        return self.scheme.removeprefix("MIRROR_").lower()

    def shape(self, x: Tensor) -> Shape:
        _check_count("pad_amount", self.pad_amount, 2, x)
        check_at_least("pad_amount", self.pad_amount, 0)
        value, element = self.pad_constant_value, x.element
        is_real = element.is_float or element.quantization
        if not (is_real or (value.is_integer() and element.lowest <= value <= element.highest)):
            raise Invalid(f"cannot pad {element} with {value}")
        pads = rows_of(self.pad_amount, 2)
        for size, pad in zip(x.dims, pads):
            most = {"symmetric": size, "reflect": size - 1}.get(self.numpy_mode)
            if most is not None and max(pad) > most:
                raise Invalid(f"cannot mirror {max(pad)} elements of an axis of {size}")
        return tuple(size + sum(pad) for size, pad in zip(x.dims, pads))

    def compute(self, x: Array) -> Array:
        options = {"constant_values": self.pad_constant_value} if self.scheme == "CONSTANT" else {}
        return np.pad(x, rows_of(self.pad_amount, 2), self.numpy_mode, **options)  # type: ignore[call-overload]

    def fields_before(self, perm: Shape) -> Fields:
        return {"pad_amount": rows_before(self.pad_amount, 2, perm)}


class Tile(OnInput):
    """x, repeated along each axis."""

    name = "qnn.Tile"
    SELECTS = True
    multiples = Ints()

    def shape(self, x: Tensor) -> Shape:
        _check_count("multiples", self.multiples, 1, x)
        check_at_least("multiples", self.multiples, 1)
        return tuple(size * count for size, count in zip(x.dims, self.multiples))

    def compute(self, x: Array) -> Array:
        return np.tile(x, self.multiples)

    def fields_before(self, perm: Shape) -> Fields:
        return {"multiples": rows_before(self.multiples, 1, perm)}


class Blocking(OnImage):
    """In DCR order the channels are (row, column, channel); in CRD, (channel, row, column)."""

    SELECTS = True
    block_size = Ints(2)
    mode = Choice({"DCR": 0, "CRD": 1}, "DCR")


class DepthToSpace(Blocking):
    """Spreads each pixel's channels over a block of pixels."""

    name = "qnn.DepthToSpace"

    def shape(self, x: Tensor) -> Shape:
        check_at_least("block_size", self.block_size, 1)
        (images, height, width, channels), (rows, columns) = x.dims, self.block_size
        if channels % (rows * columns):
            raise Invalid(f"cannot spread {channels} channels over {rows} by {columns} pixels")
        return (images, height * rows, width * columns, channels // (rows * columns))

    def compute(self, x: Array) -> Array:
        if self.mode == "DCR":
            return x.reshape(*x.shape[:3], *self.block_size, -1).transpose(0, 1, 3, 2, 4, 5)
        return x.reshape(*x.shape[:3], -1, *self.block_size).transpose(0, 1, 4, 2, 5, 3)


class SpaceToDepth(Blocking):
    """Gathers each block of pixels into the channels of one."""

    name = "qnn.SpaceToDepth"

    def shape(self, x: Tensor) -> Shape:
        check_at_least("block_size", self.block_size, 1)
        (images, height, width, channels), (rows, columns) = x.dims, self.block_size
        if height % rows or width % columns:
            raise Invalid(f"cannot cut {x} into blocks of {rows} by {columns}")
        return (images, height // rows, width // columns, channels * rows * columns)

    def compute(self, x: Array) -> Array:
        (images, height, width, _), (rows, columns) = self.result_type.dims, self.block_size
        blocks = x.reshape(images, height, rows, width, columns, -1)
        return blocks.transpose((0, 1, 3, 2, 4, 5) if self.mode == "DCR" else (0, 1, 3, 5, 2, 4))
