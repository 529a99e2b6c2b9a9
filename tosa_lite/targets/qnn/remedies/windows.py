"""Remedies for padding, slices and convolutions."""

from __future__ import annotations

from functools import reduce
from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import qnn, tosa
from tosa_lite.dialects.qnn.base import rows_of
from tosa_lite.ir.op import constant_of
from tosa_lite.lowering.indexing import take
from tosa_lite.lowering.operands import Value, dims, element, need
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import np
from tosa_lite.numerics.shapes import with_size
from tosa_lite.numerics.windows import fields_of
from tosa_lite.operators.convolution.conv import Conv
from tosa_lite.rewriting import Rewrite
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, qnn_rule, real_constant
from tosa_lite.targets.qnn.translation.images import window_fields


@qnn_rule
def pad_by_concat(op: qnn.Pad, g: QnnBuilder) -> Rewrite:
    """Edges and mirror images are gathered."""
    if op.scheme == "CONSTANT":
        return g.padded(op.input, rows_of(op.pad_amount, 2), op.pad_constant_value)
    x = op.input
    for axis, (size, pad) in enumerate(zip(dims(x), rows_of(op.pad_amount, 2))):
        x = g.take(x, np.pad(np.arange(size), pad, op.numpy_mode), axis) if any(pad) else x  # type: ignore[call-overload]
    return x


def _over_constants(op: qnn.Concat, g: QnnBuilder, varying: SSAValue) -> SSAValue:
    """`varying` where the concatenation has no constant, and elsewhere its constants."""
    constants = list(map(real_constant, op.inputs))
    parts = [np.zeros(dims(v)) if c is None else c for v, c in zip(op.inputs, constants)]
    varies = np.repeat([c is None for c in constants], [part.shape[op.axis] for part in parts])
    mask = g.const(varies.reshape(with_size((1,) * op.result_type.rank, op.axis, -1)))
    others = g.real(np.concatenate(parts, op.axis), op.result_type.element)
    return g.op(qnn.Select, mask, varying, others)


@qnn_rule
def select_in_place(op: qnn.Pad | qnn.Concat, g: QnnBuilder) -> Rewrite:
    """The one slice is broadcast along the axis, and chosen where it belongs."""
    if isinstance(op, qnn.Pad):
        return g.padded(op.input, rows_of(op.pad_amount, 2), op.pad_constant_value)
    (x,) = [value for value in op.inputs if constant_of(value) is None]
    return _over_constants(op, g, x)


@qnn_rule
def refill_constants(op: qnn.Concat, g: QnnBuilder) -> Rewrite:
    return _over_constants(op, g, g.concat(op.inputs, op.axis))


@qnn_rule
def pad_first(op: qnn.Convolution, g: QnnBuilder) -> Rewrite:
    x = g.framed(op.input, op.window)
    return g.clone(op, [x, *op.operands[1:]], pad_amount=(0, 0, 0, 0))


@qnn_rule
def pad_to_the_end(op: qnn.PoolMax2d, g: QnnBuilder) -> Rewrite:
    """Enough padding that rounding down gives as many windows."""
    fields = window_fields(op.covering(dims(op.input)))
    return g.clone(op, op.operands, rounding_mode="FLOOR", **fields)


@qnn_rule
def grow_the_input(op: qnn.TransposeConv2d, g: QnnBuilder) -> Rewrite:
    """Zeros after the input reach at least as far as `output_padding`, and the rest is cropped."""
    more = [-(-extra // stride) for extra, stride in zip(op.output_padding, op.stride)]
    x = g.padded(op.input, [(0, 0), *((0, count) for count in more), (0, 0)], 0)
    pads = [
        (slide.before, slide.after + count * slide.stride - extra)
        for slide, count, extra in zip(op.window, more, op.output_padding)
    ]
    return g.clone(op, [x, *op.operands[1:]], pad_amount=sum(pads, ()), output_padding=(0, 0))


@qnn_rule
def repeat_the_column(op: qnn.ResizeBilinear, g: QnnBuilder) -> Rewrite:
    return g.clone(op, [g.concat([op.input, op.input], 2)])


@qnn_rule
def stride_afterwards(op: qnn.DepthWiseConv2d, g: QnnBuilder) -> Rewrite:
    fields = op.fields | {"stride": None, "element": op.result_type.element}
    dense = g.op(qnn.DepthWiseConv2d, *op.operands, **fields)
    steps = (1, *op.stride, 1)
    return g.slice(dense, [range(0, size, step) for size, step in zip(dims(dense), steps)])


@qnn_rule
def slice_by_gather(op: qnn.StridedSlice, g: QnnBuilder) -> Rewrite:
    x = op.input
    for axis, taken in enumerate(op.taken()):
        is_stepped = len(taken) > 1 and taken.step != 1
        x = g.take(x, np.array(taken), axis) if is_stepped else g.slice_axis(x, axis, taken)
    return g.as_result(op, x)


@qnn_rule
def slice_rows(op: qnn.StridedSlice, g: QnnBuilder) -> Rewrite:
    """Every fourth row, once the axis is merged with those before it."""
    shape, taken = dims(op.input), op.taken()
    axis = list(zip(shape, taken)).index((4, range(1)))
    rows = g.reshape(op.input, (-1, prod(shape[axis + 1 :])))
    first = g.slice_axis(rows, 0, range(0, dims(rows)[0], 4))
    return g.as_result(op, g.slice(g.reshape(first, with_size(shape, axis, 1)), taken))


@lowering()
def conv3d_as_an_operator(
    op: tosa.Conv3d, b: TensorBuilder, x: Value, weight: Value, bias: Value, *_: Value
) -> Rewrite:
    """conv3d = conv, for the rule below"""
    need(element(x).is_float, "it computes on stored integers, where QNN computes on real numbers")
    fields = {"stride": op.stride, "dilation": op.dilation, "pad": op.pad}
    return b.op(Conv, x, weight, b.expand(bias, dims(weight)[:1]), **fields)


@lowering()
def convolve_plane_by_plane(
    op: Conv, b: TensorBuilder, x: Value, weight: Value, *bias: Value
) -> Rewrite:
    """A convolution over three axes = the sum of one over two for each plane of its kernel"""
    if len(op.window) != 3 or not element(x).is_float:
        return None
    depth, *window = op.window
    need(min(depth.before, depth.after) >= 0, "its pads crop")
    x, count = b.pad_axis(x, 1, depth.before, depth.after), op.result_type.dims[1]
    terms = []
    for tap in range(depth.kernel):
        planes = take(b, x, 1, tap * depth.dilation + depth.stride * np.arange(count))
        kernel = b.reshape(b.slice_axis(weight, 1, tap, 1), with_size(dims(weight), 1))
        operands = b.reshape(planes, (-1, *dims(x)[2:])), kernel, *(() if tap else bias)
        terms.append(b.op(Conv, *operands, groups=op.groups, **fields_of(window)))
    return b.reshape(reduce(b.add, terms), op.result_type.dims)
