"""Remedies that compute in another element type."""

from __future__ import annotations

from collections.abc import Callable

from xdsl.ir import SSAValue

from tosa_lite.dialects import qnn
from tosa_lite.dialects.onnx.quantization import QUANTIZE, as_linear, stored_element
from tosa_lite.dialects.qnn.base import stored_values
from tosa_lite.ir.approximations import ErrorBound, state_error
from tosa_lite.ir.op import constant_of, defining_op, producer
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.lowering.operands import element, rank
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import BOOL, F32, F64, I32, I64, U8, U16, U64, Element
from tosa_lite.rewriting import Decline, Rewrite
from tosa_lite.targets.qnn.elements import (
    as_unsigned,
    channel_axis,
    quantized,
    real_type,
    scale_and_zero,
)
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, qnn_rule
from tosa_lite.targets.qnn.remedies import staircase
from tosa_lite.targets.qnn.remedies.ranks import SAFE_RANK


def own_scale(op: qnn.QnnOp) -> Element:
    """The output type that the HTP takes an activation to have, whatever the model says."""
    kind = op.result_type.element
    if kind.quantization is None:
        return kind
    storage, lowest, real = kind.storage, int(kind.lowest), real_type(kind)
    if isinstance(op, qnn.Softmax):
        return quantized(storage, kind.quantization.scales[0], 0, real) if storage == U8 else kind
    is_other_neuron = isinstance(op, qnn.Neuron) and op.operation != "HARD_SIGMOID"
    if kind.bits != 16 or is_other_neuron:
        return kind
    if isinstance(op, qnn.Tanh):
        return quantized(storage, 2.0**-15, lowest + (1 << 15), real)
    return quantized(storage, 2.0**-16 if storage == U16 else 2.0**-15, 0, real)


def first_scale(stored: SSAValue) -> Element:
    """The provider gives a tensor one scale. That of its maker, or else of one reader."""
    cast = producer(stored, qnn.Cast)
    if cast is not None and cast.keeps_storage:
        stored = cast.input
    if element(stored).quantization is not None:
        return element(stored)
    if (node := as_linear(defining_op(stored), QUANTIZE)) is not None:
        return stored_element(node) or element(stored)
    casts = [user.result_type.element for user in users_of(stored) if isinstance(user, qnn.Cast)]
    scaled = [kind for kind in casts if kind.quantization is not None]
    return min(scaled, key=str, default=element(stored))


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
        else change(value, retyped(element(value)))
        for n, value in enumerate(op.operands)
    ]
    types = [type_of(result) for result in op.results]
    if not isinstance(op, qnn.Comparison):
        types = [Tensor(tensor.shape, retyped(tensor.element)) for tensor in types]
    return [change(v, element(r)) for v, r in zip(g.clone(op, operands, *types), op.results)]


@qnn_rule
def unsigned(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    return _in_other_types(op, g, as_unsigned, g.convert)


@qnn_rule
def end_the_group(op: qnn.Dequantize, g: QnnBuilder) -> Rewrite:
    return g.copy(g.convert(op.input, op.result_type.element))


@qnn_rule
def in_float(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    real = real_type(op.result_type.element)
    x, *others = (g.convert(value, real) for value in op.operands)
    (y,) = g.clone(op, [g.copy(x), *others], Tensor(op.result_type.shape, real))
    return g.convert(y, op.result_type.element)


@qnn_rule
def give_a_scale(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    bare = element(op.data(op.operands)[0])
    return _in_other_types(op, g, lambda e: quantized(e, 1, 0) if e == bare else e, g.cast)


@qnn_rule
def narrow(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    """A constant that does not fit saturates, which keeps its order."""

    def change(value: SSAValue, kind: Element) -> SSAValue:
        constant = constant_of(value)
        if constant is None or element(value) != I64:
            return g.cast(value, kind)
        return g.indices(np.clip(constant.array(), I32.lowest, I32.highest))

    return _in_other_types(op, g, lambda e: {I64: I32, F64: F32}.get(e, e), change)


@qnn_rule
def count_flags(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    return _in_other_types(op, g, lambda e: I32 if e == BOOL else e, g.cast)


@qnn_rule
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


@qnn_rule
def cast_by_i32(op: qnn.Cast, g: QnnBuilder) -> Rewrite:
    return g.cast(g.cast(op.input, I32), op.result_type.element)


@qnn_rule
def cast_through_i32(op: qnn.Cast, g: QnnBuilder) -> Rewrite:
    source, scaled = element(op.input), first_scale(op.input)
    if scaled == U8:
        return g.cast(g.cast(op.input, I32), op.result_type.element)
    ordinals = staircase.ordinals(g, g.with_scale(g.cast(op.input, scaled)))
    return g.cast(g.op(qnn.Add, ordinals, source.lowest), op.result_type.element)


@qnn_rule
def cast_on_the_cpu(op: qnn.Cast, g: QnnBuilder) -> Rewrite:
    """The provider leaves u64 alone, and the way through it keeps the bits."""
    if I64 not in (ends := (element(op.input), op.result_type.element)) or U64 in ends:
        return None
    if rank(op.input) <= SAFE_RANK:
        return None
    x = op.input if element(op.input).is_integer else g.cast(op.input, I32)
    target = op.result_type.element
    return g.cast(g.cast(g.cast(x, U64), target if target.is_integer else I32), target)


@qnn_rule
def convert_by_maximum(op: qnn.Convert, g: QnnBuilder) -> Rewrite:
    return g.op(qnn.Maximum, op.input, op.input, element=op.result_type.element)


@qnn_rule
def rescale_first(op: qnn.Concat, g: QnnBuilder) -> Rewrite:
    return g.concat([g.convert(part, op.result_type.element) for part in op.inputs], op.axis)


@qnn_rule
def cast_flat(op: qnn.Cast, g: QnnBuilder) -> Rewrite:
    flat = g.cast(g.reshape(op.input, (-1,)), op.result_type.element)
    return g.reshape(flat, op.result_type.dims)


@qnn_rule
def rescale_by_table(op: qnn.Cast, g: QnnBuilder) -> Rewrite:
    target = op.result_type.element
    if channel_axis(target) is not None or target.bits > 16:
        return Decline("it is not quantized to 8 or 16 bits with one scale")
    ordinals = staircase.ordinals(g, g.cast(op.input, first_scale(op.input)))
    return g.take(g.const(staircase.all_values(target), target), ordinals)


@qnn_rule
def quantize_by_table(op: qnn.Quantize, g: QnnBuilder) -> Rewrite:
    kind = op.result_type.element
    stored = stored_values(staircase.all_values(element(op.input)), kind)
    return staircase.applied(g, op.input, stored, kind)


@qnn_rule
def at_its_own_scale(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    own_step, _ = scale_and_zero(own_scale(op))
    state_error(op, ErrorBound(absolute=own_step, steps=1))
    (y,) = g.clone(op, op.operands, Tensor(op.result_type.shape, own_scale(op)))
    return g.convert(y, op.result_type.element)
