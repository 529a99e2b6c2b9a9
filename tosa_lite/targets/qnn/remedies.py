"""What replaces an op that the HTP refuses or miscomputes. The table names these functions."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from math import prod

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import qnn
from tosa_lite.dialects.qnn.base import rows_of, stored_values
from tosa_lite.ir.assembly import UNIT
from tosa_lite.ir.op import constant_of, defining_op
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import BOOL, F32, F64, I32, I64, U8, U16, U64, Element
from tosa_lite.numerics.shapes import with_size
from tosa_lite.rewriting import Decline, Rewrite
from tosa_lite.targets.qnn import scatter, staircase
from tosa_lite.targets.qnn.conditions import MAX_GATHERED_ROWS, SPARE_ROW, first_scale, own_scale
from tosa_lite.targets.qnn.images import window_fields
from tosa_lite.targets.qnn.node import real_constant
from tosa_lite.targets.qnn.qnn_builder import (
    QnnBuilder,
    as_unsigned,
    channel_axis,
    element_of,
    quantized,
    shape_of,
)
from tosa_lite.targets.qnn.ranks import merge_axes

__all__ = ["merge_axes"]  # a remedy with a module of its own

_ERF_LIMIT = 3.5
_ERF_ODD_POWERS = (1.1281434, 0.1040812, -0.0017865)  # a minimax fit of atanh(erf(x))


def _as_result(op: qnn.QnnOp, g: QnnBuilder, value: SSAValue) -> SSAValue:
    return g.convert(g.reshape(value, op.result_type.dims), op.result_type.element)


# Other types


def _in_other_types(
    op: qnn.QnnOp,
    g: QnnBuilder,
    retyped: Callable[[Element], Element],
    change: Callable[[SSAValue, Element], SSAValue],
) -> list[SSAValue]:
    has_weights = isinstance(op, qnn.Convolution | qnn.FullyConnected)
    operands = [
        value
        if n == op.INDEX_OPERAND or (has_weights and n)
        else change(value, retyped(element_of(value)))
        for n, value in enumerate(op.operands)
    ]
    types = [type_of(result) for result in op.results]
    if not isinstance(op, qnn.Comparison):
        types = [Tensor(tensor.shape, retyped(tensor.element)) for tensor in types]
    return [change(v, element_of(r)) for v, r in zip(g.clone(op, operands, *types), op.results)]


def unsigned(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    return _in_other_types(op, g, as_unsigned, g.convert)


def end_the_group(op: qnn.Dequantize, g: QnnBuilder) -> Rewrite:
    return g.copy(g.convert(op.input, op.result_type.element))


def in_float(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    x, *others = (g.convert(value, F32) for value in op.operands)
    (y,) = g.clone(op, [g.copy(x), *others], Tensor(op.result_type.shape, F32))
    return g.convert(y, op.result_type.element)


def give_a_scale(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    bare = element_of(op.data(op.operands)[0])
    return _in_other_types(op, g, lambda e: quantized(e, 1, 0) if e == bare else e, g.cast)


def narrow(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    """A constant that does not fit saturates, which keeps its order."""

    def change(value: SSAValue, element: Element) -> SSAValue:
        constant = constant_of(value)
        if constant is None or element_of(value) != I64:
            return g.cast(value, element)
        return g.indices(np.clip(constant.array(), I32.lowest, I32.highest))

    return _in_other_types(op, g, lambda e: {I64: I32, F64: F32}.get(e, e), change)


def count_flags(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    return _in_other_types(op, g, lambda e: I32 if e == BOOL else e, g.cast)


def wrap_from_i32(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    """Computes in i32, and looks up the narrow integer that has the same low bits."""
    element = op.result_type.element
    if isinstance(op, qnn.Multiply) and element == U16:
        return Decline("its products do not fit i32")
    count, scaled = 1 << element.bits, quantized(element, 1, 0)
    operands = [g.cast(value, I32) for value in op.operands]
    (wide,) = g.clone(op, operands, Tensor(op.result_type.shape, I32))
    rest = g.op(qnn.Subtract, wide, g.op(qnn.Multiply, g.op(qnn.Divide, wide, count), count))
    table = g.const(np.arange(-count, count), scaled)
    return g.cast(g.take(table, g.op(qnn.Add, rest, count)), element)


def cast_through_i32(op: qnn.Cast, g: QnnBuilder) -> Rewrite:
    source, scaled = element_of(op.input), first_scale(op.input)
    if scaled == U8:
        return g.cast(g.cast(op.input, I32), op.result_type.element)
    ordinals = staircase.ordinals(g, g.with_scale(g.cast(op.input, scaled)))
    return g.cast(g.op(qnn.Add, ordinals, source.lowest), op.result_type.element)


def cast_on_the_cpu(op: qnn.Cast, g: QnnBuilder) -> Rewrite:
    """The provider leaves u64 alone, and the way through it keeps the bits."""
    if U64 in (element_of(op.input), op.result_type.element):
        return None
    x = op.input if element_of(op.input).is_integer else g.cast(op.input, I32)
    target = op.result_type.element
    return g.cast(g.cast(g.cast(x, U64), target if target.is_integer else I32), target)


def convert_by_maximum(op: qnn.Convert, g: QnnBuilder) -> Rewrite:
    return g.op(qnn.Maximum, op.input, op.input, element=op.result_type.element)


def rescale_first(op: qnn.Concat, g: QnnBuilder) -> Rewrite:
    return g.concat([g.convert(part, op.result_type.element) for part in op.inputs], op.axis)


def rescale_by_table(op: qnn.Cast, g: QnnBuilder) -> Rewrite:
    target = op.result_type.element
    if channel_axis(target) is not None or target.bits > 16:
        return Decline("it is not quantized to 8 or 16 bits with one scale")
    ordinals = staircase.ordinals(g, g.cast(op.input, first_scale(op.input)))
    return g.take(g.const(staircase.all_values(target), target), ordinals)


def quantize_by_table(op: qnn.Quantize, g: QnnBuilder) -> Rewrite:
    element = op.result_type.element
    stored = stored_values(staircase.all_values(element_of(op.input)), element)
    return staircase.applied(g, op.input, stored, element)


def at_its_own_scale(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    (y,) = g.clone(op, op.operands, Tensor(op.result_type.shape, own_scale(op)))
    return g.convert(y, op.result_type.element)


# Arithmetic


def subtract_from_zero(op: qnn.Neg, g: QnnBuilder) -> Rewrite:
    return g.op(qnn.Subtract, 0, op.input)


def skip_unit_axes(op: qnn.Reduce, g: QnnBuilder) -> Rewrite:
    axes = tuple(axis for axis in op.axes if shape_of(op.input)[axis] > 1) or op.axes[:1]
    fields = {"axes": axes, "keep_dims": True, "element": op.result_type.element}
    return _as_result(op, g, g.op(type(op), op.input, **fields))


def sum_by_halves(op: qnn.ReduceSum, g: QnnBuilder) -> Rewrite:
    sums = reduce(lambda x, axis: g.halved(qnn.Add, x, axis), op.axes, op.input)
    return g.reshape(sums, op.result_type.dims)


def search_by_comparing(op: qnn.Search, g: QnnBuilder) -> Rewrite:
    x, axis, shape = op.input, op.axis, shape_of(op.input)
    best = g.reduce(qnn.ReduceMax if isinstance(op, qnn.Argmax) else qnn.ReduceMin, x, axis)
    places = g.indices(np.arange(shape[axis]).reshape(with_size((1,) * len(shape), axis, -1)))
    found = g.op(qnn.Select, g.op(qnn.Equal, x, best), places, shape[axis])
    return g.reshape(g.reduce(qnn.ReduceMin, found, axis), op.result_type.dims)


def erf_by_tanh(op: Operation, g: QnnBuilder) -> Rewrite:
    """To 4e-5, a tenth of what fp16 resolves near 1."""
    x = g.op(qnn.ReluMinMax, op.operands[0], min_value=-_ERF_LIMIT, max_value=_ERF_LIMIT)
    square, series = g.op(qnn.Multiply, x, x), g.like(_ERF_ODD_POWERS[-1], x)
    for coefficient in _ERF_ODD_POWERS[-2::-1]:
        series = g.op(qnn.Add, g.op(qnn.Multiply, square, series), coefficient)
    return g.op(qnn.Tanh, g.op(qnn.Multiply, x, series))


def normalize_rows(op: qnn.RmsNorm, g: QnnBuilder) -> Rewrite:
    operands = g.reshape(op.input, (-1, type_of(op.weight).size)), g.reshape(op.weight, (-1,))
    element = op.result_type.element
    return _as_result(
        op, g, g.op(qnn.RmsNorm, *operands, axes=(1,), epsilon=op.epsilon, element=element)
    )


# Padding and convolutions


def pad_by_concat(op: qnn.Pad, g: QnnBuilder) -> Rewrite:
    """Edges and mirror images are gathered."""
    if op.scheme == "CONSTANT":
        return g.padded(op.input, rows_of(op.pad_amount, 2), op.pad_constant_value)
    x = op.input
    for axis, (size, pad) in enumerate(zip(shape_of(x), rows_of(op.pad_amount, 2))):
        x = g.take(x, np.pad(np.arange(size), pad, op.numpy_mode), axis) if any(pad) else x  # type: ignore[call-overload]
    return x


def _over_constants(op: qnn.Concat, g: QnnBuilder, varying: SSAValue) -> SSAValue:
    """`varying` where the concatenation has no constant, and elsewhere its constants."""
    constants = list(map(real_constant, op.inputs))
    parts = [np.zeros(shape_of(v)) if c is None else c for v, c in zip(op.inputs, constants)]
    varies = np.repeat([c is None for c in constants], [part.shape[op.axis] for part in parts])
    mask = g.const(varies.reshape(with_size((1,) * op.result_type.rank, op.axis, -1)))
    others = g.real(np.concatenate(parts, op.axis), op.result_type.element)
    return g.op(qnn.Select, mask, varying, others)


def select_in_place(op: qnn.Pad | qnn.Concat, g: QnnBuilder) -> Rewrite:
    """The one slice is broadcast along the axis, and chosen where it belongs."""
    if isinstance(op, qnn.Pad):
        return pad_by_concat(op, g)
    (x,) = [value for value in op.inputs if constant_of(value) is None]
    return _over_constants(op, g, x)


def refill_constants(op: qnn.Concat, g: QnnBuilder) -> Rewrite:
    return _over_constants(op, g, g.concat(op.inputs, op.axis))


def pad_first(op: qnn.Convolution, g: QnnBuilder) -> Rewrite:
    x = g.framed(op.input, op.window)
    return g.clone(op, [x, *op.operands[1:]], pad_amount=(0, 0, 0, 0))


def pad_to_the_end(op: qnn.PoolMax2d, g: QnnBuilder) -> Rewrite:
    """Enough padding that rounding down gives as many windows."""
    fields = window_fields(op.covering(shape_of(op.input)))
    return g.clone(op, op.operands, rounding_mode="FLOOR", **fields)


def grow_the_input(op: qnn.TransposeConv2d, g: QnnBuilder) -> Rewrite:
    """Zeros after the input reach at least as far as `output_padding`, and the rest is cropped."""
    more = [-(-extra // stride) for extra, stride in zip(op.output_padding, op.stride)]
    x = g.padded(op.input, [(0, 0), *((0, count) for count in more), (0, 0)], 0)
    pads = [
        (slide.before, slide.after + count * slide.stride - extra)
        for slide, count, extra in zip(op.window, more, op.output_padding)
    ]
    return g.clone(op, [x, *op.operands[1:]], pad_amount=sum(pads, ()), output_padding=(0, 0))


def stride_afterwards(op: qnn.DepthWiseConv2d, g: QnnBuilder) -> Rewrite:
    fields = op.fields | {"stride": None, "element": op.result_type.element}
    dense = g.op(qnn.DepthWiseConv2d, *op.operands, **fields)
    steps = (1, *op.stride, 1)
    return g.slice(dense, [range(0, size, step) for size, step in zip(shape_of(dense), steps)])


def slice_by_gather(op: qnn.StridedSlice, g: QnnBuilder) -> Rewrite:
    x = op.input
    for axis, taken in enumerate(op.taken()):
        is_stepped = len(taken) > 1 and taken.step != 1
        x = g.take(x, np.array(taken), axis) if is_stepped else g.slice_axis(x, axis, taken)
    return _as_result(op, g, x)


def slice_rows(op: qnn.StridedSlice, g: QnnBuilder) -> Rewrite:
    """Every fourth row, once the axis is merged with those before it."""
    shape, taken = shape_of(op.input), op.taken()
    axis = list(zip(shape, taken)).index((4, range(1)))
    rows = g.reshape(op.input, (-1, prod(shape[axis + 1 :])))
    first = g.slice_axis(rows, 0, range(0, shape_of(rows)[0], 4))
    return _as_result(op, g, g.slice(g.reshape(first, with_size(shape, axis, 1)), taken))


# Gathers and scatters


def flatten(op: qnn.ScatterElements | qnn.GatherElements, g: QnnBuilder) -> Rewrite:
    if isinstance(op, qnn.ScatterElements):
        flat = scatter.flattened(g, scatter.Scatter.of_op(op)).native(g)
    else:
        cells = scatter.cells(g, op.indices, op.axis, shape_of(op.input))
        flat = g.take(g.reshape(op.input, (-1,)), cells)
    return _as_result(op, g, flat)


def name_the_batch(op: qnn.GatherNd, g: QnnBuilder) -> Rewrite:
    batches = np.moveaxis(np.indices(shape_of(op.indices)[:-1])[: op.batch_dims], 0, -1)
    indices = g.concat([g.indices(batches), g.cast(op.indices, I32)], batches.ndim - 1)
    return g.clone(op, [op.input, indices], batch_dims=0)


def gather_rows(op: qnn.Gather, g: QnnBuilder) -> Rewrite:
    """The axis goes to the front. Constant indices at even steps are a slice."""
    shape, axis, constant = shape_of(op.input), op.axis, constant_of(op.indices)
    if constant is not None:
        places = constant.array().ravel().tolist()
        step = (places[1] - places[0] if len(places) > 1 else 0) or 1
        taken = range(places[0], places[-1] + step, step)
        if places == list(taken) and (step == 1 or element_of(op.input) != I32):
            return _as_result(op, g, g.slice_axis(op.input, axis, taken))
    outer, count = prod(shape[:axis]), type_of(op.indices).size
    table = g.reshape(
        g.move_axis(g.reshape(op.input, (outer, shape[axis], -1)), 1, 0), (shape[axis], -1)
    )
    rows = g.take(table, g.reshape(op.indices, (count,)))
    return _as_result(op, g, g.move_axis(g.reshape(rows, (count, outer, -1)), 0, 1))


def spare_row(op: qnn.Gather, g: QnnBuilder) -> Rewrite:
    margins = [(0, 1), (0, 0)][: len(shape_of(op.input))]
    (rows,) = g.clone(op, [g.bordered(op.input, margins, 0), op.indices])
    gather = defining_op(rows)
    assert gather is not None
    gather.attributes[SPARE_ROW] = UNIT
    return rows


def gather_in_parts(op: qnn.Gather, g: QnnBuilder) -> Rewrite:
    places = range(type_of(op.indices).size)
    parts = [places[start : start + MAX_GATHERED_ROWS] for start in places[::MAX_GATHERED_ROWS]]
    return g.concat([g.take(op.input, g.slice_axis(op.indices, 0, part)) for part in parts], 0)
