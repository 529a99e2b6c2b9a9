"""Rules that tidy `qnn` ops. Most serve to cancel the transposes around each image op."""

from __future__ import annotations

from itertools import permutations
from math import ceil

from tosa_lite.dialects import qnn
from tosa_lite.dialects.qnn.base import inverse
from tosa_lite.ir.approximations import ErrorBound, state_error
from tosa_lite.ir.op import constant_of, producer
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.lowering.operands import dims, element
from tosa_lite.numerics.elements import BOOL, F32, F64, I32, I64
from tosa_lite.operators.hard_sigmoid import SWISH_OFFSET, SWISH_SLOPE, HardSigmoid
from tosa_lite.rewriting import Builder, Rewrite, rule
from tosa_lite.targets.qnn.elements import as_unsigned, channel_axis, scale_and_zero
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder

_SAME_CONSTANT = 1e-3  # exporters round the constants of a formula


@rule
def fold(op: qnn.QnnOp, b: Builder) -> Rewrite:
    """op(constants) = constant"""
    return QnnBuilder(b).folded(op)


@rule
def merge_casts(op: qnn.Cast, b: Builder) -> Rewrite:
    """cast(cast(x)) = cast(x), if the inner one loses nothing"""
    inner = producer(op.input, qnn.Cast)
    if inner is None:
        return None
    source, target = element(inner.input), op.result_type.element
    widens = (source, element(op.input)) in ((I32, I64), (F32, F64), (I32, F64), (BOOL, F64))
    if widens or (inner.keeps_storage and op.keeps_storage):
        return QnnBuilder(b).cast(inner.input, target)
    return None


@rule
def requantize(op: qnn.Quantize, b: Builder) -> Rewrite:
    """quantize(dequantize(x)) = convert(x), which is x if the two agree"""
    inner = producer(op.input, qnn.Dequantize)
    return None if inner is None else QnnBuilder(b).convert(inner.input, op.result_type.element)


@rule
def merge_converts(op: qnn.Convert, b: Builder) -> Rewrite:
    """convert(convert(x)) = convert(x), if the inner one only changes the signedness"""
    inner = producer(op.input, qnn.Convert)
    if inner is None or as_unsigned(element(inner.input)) != as_unsigned(element(op.input)):
        return None
    return QnnBuilder(b).convert(inner.input, op.result_type.element)


@rule
def pool_stored_integers(op: qnn.PoolMax2d, b: Builder) -> Rewrite:
    """max_pool(dequantize(x)) = dequantize(max_pool(x)), so nothing is rounded to fp16"""
    moved = producer(op.input, qnn.Transpose)
    inner = producer((moved or op).input, qnn.Dequantize)
    if inner is None or any(op.pad_amount):
        return None
    if element(inner.input).bits not in (8, 16) or channel_axis(element(inner.input)) is not None:
        return None
    g = QnnBuilder(b)
    stored = inner.input if moved is None else g.transpose(inner.input, moved.perm)
    (pooled,) = g.clone(op, [stored], Tensor(op.result_type.shape, element(stored)))
    return g.convert(pooled, op.result_type.element)


@rule
def merge_reshapes(op: qnn.Reshape, b: Builder) -> Rewrite:
    """reshape(reshape(x)) = reshape(x), also for a transpose that moves only axes of size 1"""
    inner = producer(op.input, qnn.Reshape) or producer(op.input, qnn.Transpose)
    if inner is None or len({element(v) for v in (inner.input, op.input, op.output)}) > 1:
        return None
    if isinstance(inner, qnn.Transpose) and not qnn.keeps_order(dims(inner.input), inner.perm):
        return None
    return QnnBuilder(b).reshape(inner.input, op.result_type.dims)


@rule
def merge_transposes(op: qnn.Transpose, b: Builder) -> Rewrite:
    """transpose(transpose(x, p), q) = transpose(x, p[q])"""
    inner = producer(op.input, qnn.Transpose)
    if inner is None or element(inner.input) != op.result_type.element:
        return None
    return QnnBuilder(b).transpose(inner.input, [inner.perm[axis] for axis in op.perm])


def is_swish_gate(op: qnn.Neuron | HardSigmoid) -> bool:
    """Whether a hard sigmoid is the one that HardSwish gates its input with."""
    return max(abs(op.alpha - SWISH_SLOPE), abs(op.beta - SWISH_OFFSET)) < _SAME_CONSTANT


def _state_error_of_fusing(product: qnn.Multiply, gate: qnn.Neuron) -> None:
    """A quantized gate is no longer rounded."""
    kinds = element(gate.input), gate.result_type.element, product.result_type.element
    if all(kind.quantization for kind in kinds):
        input_step, gate_step, result_step = (scale_and_zero(kind)[0] for kind in kinds)
        largest_input = input_step * (kinds[0].highest - kinds[0].lowest)
        error = largest_input * gate_step / 2
        state_error(product, ErrorBound(absolute=error, steps=ceil(error / result_step)))


@rule
def fuse_hard_swish(op: qnn.Multiply, b: Builder) -> Rewrite:
    """x * hard_sigmoid(x) = hard_swish(x). The provider's own fusion keeps the product."""
    for x, other in permutations(op.operands):
        gate = producer(other, qnn.Neuron)
        if gate and gate.input is x and gate.operation == "HARD_SIGMOID" and is_swish_gate(gate):
            _state_error_of_fusing(op, gate)
            fields = {"operation": "HARD_SWISH", "element": op.result_type.element}
            return QnnBuilder(b).op(qnn.Neuron, x, **fields)
    return None


@rule
def sink_transposes(op: qnn.QnnOp, b: Builder) -> Rewrite:
    """op(transpose(x), constant) = transpose(op(x, constant')), for ops that suit any layout"""
    sources = [producer(value, qnn.Transpose) for value in op.operands if not constant_of(value)]
    moved = [source for source in sources if source is not None]
    if len(moved) != len(sources) or len({source.perm for source in moved}) != 1:
        return None
    perm, results = moved[0].perm, [type_of(result) for result in op.results]
    changes = op.fields_before(perm) if results[0].rank == len(perm) else None
    if (
        changes is None
        or any(element(source.input) != element(source.output) for source in moved)
        or any(channel_axis(tensor.element) is not None for tensor in results)
    ):
        return None
    g, back = QnnBuilder(b), inverse(perm)
    operands = [
        source.input
        if (source := producer(value, qnn.Transpose))
        else g.transpose(g.aligned(value, len(perm)), back)
        for value in op.operands
    ]
    types = [Tensor(tuple(t.dims[axis] for axis in back), t.element) for t in results]
    return [g.transpose(value, perm) for value in g.clone(op, operands, *types, **changes)]


MERGING = [
    fold,
    merge_casts,
    requantize,
    merge_converts,
    pool_stored_integers,
    merge_reshapes,
    merge_transposes,
    fuse_hard_swish,
]
TIDYING = [*MERGING, sink_transposes]
