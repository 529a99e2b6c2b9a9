"""Rules that tidy `qnn` ops. Most serve to cancel the transposes around each image op."""

from __future__ import annotations

from itertools import permutations

from xdsl.ir import SSAValue

from tosa_lite.dialects import qnn
from tosa_lite.dialects.qnn.base import inverse
from tosa_lite.ir.op import constant_of, defining_op, producer, splat_of
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.numerics.elements import BOOL, F32, F64, I32, I64
from tosa_lite.rewriting import Builder, Rewrite, rule
from tosa_lite.targets.qnn.qnn_builder import (
    QnnBuilder,
    array_of,
    as_unsigned,
    channel_axis,
    element_of,
    shape_of,
)

_MAX_GROWTH_BY_FOLDING = 1 << 12  # elements


@rule
def fold(op: qnn.QnnOp, b: Builder, *, groups_are_made: bool = False) -> Rewrite:
    """op(constants) = constant"""
    constants = [c for c in map(constant_of, op.operands) if c is not None]
    if len(constants) != len(op.operands):
        return None
    if type(op) is qnn.Dequantize and not (
        groups_are_made and all(isinstance(user, qnn.QnnOp) for user in users_of(op.output))
    ):
        return None  # it may yet be the weight of a quantized op
    tensors = [type_of(result) for result in op.results]
    room = sum(constant.type.size for constant in constants) + _MAX_GROWTH_BY_FOLDING
    if sum(tensor.size for tensor in tensors) > room:
        return None
    arrays = op.evaluate(*map(array_of, constants))
    arrays = arrays if isinstance(arrays, list) else [arrays]
    return [b.const(array, tensor.element) for array, tensor in zip(arrays, tensors)]


@rule
def merge_casts(op: qnn.Cast, b: Builder) -> Rewrite:
    """cast(cast(x)) = cast(x), if the inner one loses nothing"""
    inner = producer(op.input, qnn.Cast)
    if inner is None:
        return None
    source, target = element_of(inner.input), op.result_type.element
    widens = (source, element_of(op.input)) in ((I32, I64), (F32, F64), (I32, F64), (BOOL, F64))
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
    if inner is None or as_unsigned(element_of(inner.input)) != as_unsigned(element_of(op.input)):
        return None
    return QnnBuilder(b).convert(inner.input, op.result_type.element)


@rule
def merge_reshapes(op: qnn.Reshape, b: Builder) -> Rewrite:
    """reshape(reshape(x)) = reshape(x), also for a transpose that moves only axes of size 1"""
    inner = producer(op.input, qnn.Reshape) or producer(op.input, qnn.Transpose)
    if inner is None or len({element_of(v) for v in (inner.input, op.input, op.output)}) > 1:
        return None
    if isinstance(inner, qnn.Transpose) and not qnn.keeps_order(shape_of(inner.input), inner.perm):
        return None
    return QnnBuilder(b).reshape(inner.input, op.result_type.dims)


@rule
def merge_transposes(op: qnn.Transpose, b: Builder) -> Rewrite:
    """transpose(transpose(x, p), q) = transpose(x, p[q])"""
    inner = producer(op.input, qnn.Transpose)
    if inner is None or element_of(inner.input) != op.result_type.element:
        return None
    return QnnBuilder(b).transpose(inner.input, [inner.perm[axis] for axis in op.perm])


def _is_about(value: SSAValue, number: float) -> bool:
    splat = splat_of(value)
    return splat is not None and element_of(value).is_float and abs(splat - number) < 1e-3


def _beside(value: SSAValue, cls: type[qnn.Binary], number: float) -> SSAValue | None:
    """x, if the value is x combined with this number."""
    op = producer(value, cls)
    if op is not None and _is_about(op.input1, number):
        return op.input0
    return op.input1 if op and cls is not qnn.Divide and _is_about(op.input0, number) else None


def _argument_of_gate(value: SSAValue) -> SSAValue | None:
    """x, if the value is 1 + erf(x / sqrt(2))."""
    summand = _beside(value, qnn.Add, 1)
    erf = None if summand is None else defining_op(summand)
    if erf is None or erf.name not in ("onnx.Erf", "tosa.erf"):
        return None
    scaled = erf.operands[0]
    return _beside(scaled, qnn.Divide, 2**0.5) or _beside(scaled, qnn.Multiply, 0.5**0.5)


@rule
def fuse_gelu(op: qnn.Multiply, b: Builder) -> Rewrite:
    """x * (1 + erf(x / sqrt(2))) * 0.5 = Gelu(x), in any order. QNN has no erf."""
    for outer, product in permutations(op.operands):
        inner = producer(product, qnn.Multiply)
        for x, gate, half in permutations([outer, *inner.operands]) if inner else ():
            if _is_about(half, 0.5) and _argument_of_gate(gate) == x:
                return QnnBuilder(b).op(qnn.Gelu, x)
    return None


@rule
def sink_transposes(op: qnn.QnnOp, b: Builder, *, groups_are_made: bool = False) -> Rewrite:
    """op(transpose(x), constant) = transpose(op(x, constant')), for ops that suit any layout"""
    sources = [producer(value, qnn.Transpose) for value in op.operands if not constant_of(value)]
    moved = [source for source in sources if source is not None]
    if len(moved) != len(sources) or len({source.perm for source in moved}) != 1:
        return None
    perm, results = moved[0].perm, [type_of(result) for result in op.results]
    changes = op.fields_before(perm) if results[0].rank == len(perm) else None
    if (
        changes is None
        or (type(op) is qnn.Dequantize and not groups_are_made)
        or any(element_of(source.input) != element_of(source.output) for source in moved)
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
