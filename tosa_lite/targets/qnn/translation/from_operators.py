"""Rules from the `tosa_lite` operators to QNN's ops.

They compute on floats and move data with TOSA's ops, so that `quantized.py` can find their groups.
"""

from __future__ import annotations

from itertools import accumulate
from math import prod

from tosa_lite.dialects import qnn, quant
from tosa_lite.dialects.qnn.base import inverse
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.operands import (
    Value,
    array,
    channels_first,
    channels_last,
    constant_behind,
    dims,
    element,
    need,
    rank,
    stored_behind,
)
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I8, I32, U8, Element
from tosa_lite.operators.base import LiteOp
from tosa_lite.operators.cast import TruncatingCast
from tosa_lite.operators.divide import Divide
from tosa_lite.operators.gelu import Gelu
from tosa_lite.operators.hard_sigmoid import HardSigmoid, HardSwish
from tosa_lite.operators.indexed.coordinates import GatherNd, ScatterNd
from tosa_lite.operators.indexed.gather import Gather, GatherElements
from tosa_lite.operators.integer_binary import IntegerBinary
from tosa_lite.operators.leaky_relu import LeakyRelu, Prelu
from tosa_lite.operators.matmul import MatMul
from tosa_lite.operators.norms.batch_norm import BatchNorm
from tosa_lite.operators.norms.group_norm import GroupNorm
from tosa_lite.operators.norms.layer_norm import LayerNorm, RmsNorm
from tosa_lite.operators.pad import Pad
from tosa_lite.operators.power import Power
from tosa_lite.operators.reduce import Reduce
from tosa_lite.operators.round import Round
from tosa_lite.operators.scatter_elements import ScatterElements
from tosa_lite.operators.softmax import LogSoftmax, Softmax
from tosa_lite.operators.softplus import Softplus
from tosa_lite.operators.split import Split
from tosa_lite.operators.square_root import SquareRoot
from tosa_lite.operators.strided_slice import StridedSlice
from tosa_lite.operators.top_k import TopK
from tosa_lite.rewriting import Rewrite
from tosa_lite.targets.qnn.elements import channel_axis, quantized, real_type
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, qnn_rule
from tosa_lite.targets.qnn.translation.from_tosa import ELEMENTWISE

_ONE_TO_ONE: dict[type[LiteOp], type[qnn.QnnOp]] = {
    Divide: qnn.Divide,
    Prelu: qnn.Prelu,
    Round: qnn.Round,
    SquareRoot: qnn.SquareRoot,
}
_REDUCTIONS: dict[str, type[qnn.Reduce]] = {
    "SUM": qnn.ReduceSum,
    "MEAN": qnn.ReduceMean,
    "MAX": qnn.ReduceMax,
    "MIN": qnn.ReduceMin,
}
_PAD_SCHEMES = {"REFLECT": "MIRROR_REFLECT", "EDGE": "EDGE"}
_MAX_DOUBLED_TABLE = 1 << 18  # elements
_STEPS_OF_A_SLOPE = 64  # a quantized slope lies this far from its zero point, so it is exact

# Elementwise


@qnn_rule
def arithmetic_to_qnn(op: Divide | Prelu | Round | SquareRoot, g: QnnBuilder) -> Rewrite:
    """divide = ElementWiseDivide, and likewise for the others"""
    return g.op(_ONE_TO_ONE[type(op)], *op.operands)


@qnn_rule
def integer_binary_to_qnn(op: IntegerBinary, g: QnnBuilder) -> Rewrite:
    """integer_binary = the op that QNN has for its function"""
    return g.op(ELEMENTWISE[op.tosa_op], *op.operands)


@qnn_rule
def power_to_qnn(op: Power, g: QnnBuilder) -> Rewrite:
    """power = ElementWisePower"""
    return g.op(qnn.Power, op.input1, g.cast(op.input2, element(op.input1)))


@qnn_rule
def truncating_cast_to_qnn(op: TruncatingCast, g: QnnBuilder) -> Rewrite:
    """truncating_cast = Cast"""
    return g.cast(op.input, op.result_type.element)


@qnn_rule
def activation_to_qnn(op: Gelu | HardSigmoid | HardSwish | Softplus, g: QnnBuilder) -> Rewrite:
    """gelu = Gelu, and each of the others = ElementWiseNeuron"""
    if isinstance(op, Gelu):
        need(not op.by_tanh, "QNN's Gelu is not the approximation by tanh")
        return g.op(qnn.Gelu, op.input)
    if isinstance(op, HardSigmoid):
        return g.op(qnn.Neuron, op.input, operation="HARD_SIGMOID", alpha=op.alpha, beta=op.beta)
    operation = "HARD_SWISH" if isinstance(op, HardSwish) else "SOFTPLUS"
    return g.op(qnn.Neuron, op.input, operation=operation)


@qnn_rule
def leaky_relu_to_qnn(op: LeakyRelu, g: QnnBuilder) -> Rewrite:
    """leaky_relu = Prelu with one slope, which is quantized if the input is"""
    slope, real = np.array([op.alpha]), element(op.input)
    if (stored := stored_behind(op.input)) is None:
        return g.op(qnn.Prelu, op.input, g.real(slope, real))
    storage = I8 if element(stored).storage is I8 else U8
    middle = (int(storage.lowest + storage.highest) + 1) // 2
    kind = quantized(storage, abs(op.alpha) / _STEPS_OF_A_SLOPE or 1, middle, real)
    return g.op(qnn.Prelu, op.input, _dequantized_constant(g, slope, kind))


def _dequantized_constant(g: QnnBuilder, values: Array, kind: Element) -> Value:
    return g.base.op(quant.DequantizeCast, g.real(values, kind), element=real_type(kind))


# Sums


@lowering()
def matmul_operator_to_qnn(
    op: MatMul, b: TensorBuilder, x: Value, y: Value, *bias: Value
) -> Rewrite:
    """matmul = FullyConnected if it has weights or a bias for each column, and else MatMul"""
    need(element(x).is_float, "it computes on stored integers, where QNN computes on real numbers")
    columns = op.result_type.dims[-1]
    if rank(y) > 2 or not (bias or constant_behind(y)):
        product = b.op(qnn.MatMul, x, y, transpose_in1=op.transpose_right)
    else:
        weight = y if op.transpose_right else b.transpose(y, (1, 0))
        if bias and dims(bias[0])[-1:] == (type_of(bias[0]).size,) == (columns,):
            return b.op(
                qnn.FullyConnected, x, weight, b.reshape(bias[0], (-1,)), keep_dims=rank(x) > 2
            )
        product = b.op(qnn.FullyConnected, x, weight, keep_dims=rank(x) > 2)
    return b.add(product, bias[0]) if bias else product


@qnn_rule
def reduce_to_qnn(op: Reduce, g: QnnBuilder) -> Rewrite:
    """reduce = ReduceSum, ReduceMean, ReduceMax or ReduceMin"""
    return g.op(_REDUCTIONS[op.reducer], op.input, axes=tuple(sorted(op.axes)), keep_dims=True)


@lowering()
def softmax_to_qnn(op: Softmax | LogSoftmax, b: TensorBuilder, x: Value) -> Rewrite:
    """softmax = Softmax and log_softmax = LogSoftmax, on their axes merged into one"""
    first, last = min(op.axes), max(op.axes)
    need(len(op.axes) == last - first + 1, "its axes do not lie side by side")
    rows = b.reshape(x, (*dims(x)[:first], -1, *dims(x)[last + 1 :])) if last > first else x
    cls = qnn.Softmax if isinstance(op, Softmax) else qnn.LogSoftmax
    return b.reshape(b.op(cls, rows, axis=first), dims(x))


@lowering()
def batch_norm_to_qnn(op: BatchNorm, b: TensorBuilder, x: Value, *parameters: Value) -> Rewrite:
    """batch_norm = Batchnorm, with the mean and the variance folded into its weight and bias"""
    need(stored_behind(x) is None, "its statistics are folded only for floats")
    need(rank(x) > 1, "it has no channels")
    scale, bias, mean, variance = (
        array(each, "each statistic").astype(float) for each in parameters
    )
    weight = scale / np.sqrt(variance + op.epsilon)
    folded = [b.tensor(values, element(x)) for values in (weight, bias - mean * weight)]
    return channels_first(b, b.op(qnn.Batchnorm, channels_last(b, x), *folded))


@lowering()
def group_norm_to_qnn(op: GroupNorm, b: TensorBuilder, x: Value, *parameters: Value) -> Rewrite:
    """group_norm = GroupNorm"""
    fields = {"group": op.groups, "epsilon": op.epsilon}
    return channels_first(b, b.op(qnn.GroupNorm, channels_last(b, x), *parameters, **fields))


@lowering()
def layer_norm_to_qnn(
    op: LayerNorm | RmsNorm, b: TensorBuilder, x: Value, *parameters: Value
) -> Rewrite:
    """layer_norm = LayerNorm, and rms_norm = RmsNorm"""
    shape, real = dims(x)[op.axis :], element(x)
    fitted = [
        b.reshape(each, shape) if type_of(each).size == prod(shape) else b.expand(each, shape)
        for each in parameters
    ]
    if isinstance(op, LayerNorm) and len(fitted) == 1:
        fitted.append(
            _dequantized_constant(QnnBuilder(b), np.zeros(shape), quantized(U8, 1, 0, real))
        )
    cls = qnn.LayerNorm if isinstance(op, LayerNorm) else qnn.RmsNorm
    return b.op(cls, x, *fitted, axes=op.axes, epsilon=op.epsilon)


# Moves and selections


@qnn_rule
def top_k_to_qnn(op: TopK, g: QnnBuilder) -> Rewrite:
    """top_k = TopK, with its axis last"""
    order = [*(axis for axis in range(rank(op.input)) if axis != op.axis), op.axis]
    found = g.build(qnn.TopK, g.base.transpose(op.input, order), k=op.k, largest=op.largest)
    return [g.base.transpose(value, inverse(order)) for value in found]


@qnn_rule
def pad_operator_to_qnn(op: Pad, g: QnnBuilder) -> Rewrite:
    """pad = Pad"""
    need(op.mode in _PAD_SCHEMES, f"QNN's Pad has no mode '{op.mode.lower()}'")
    return g.op(qnn.Pad, op.input, scheme=_PAD_SCHEMES[op.mode], pad_amount=op.padding)


@qnn_rule
def split_to_qnn(op: Split, g: QnnBuilder) -> Rewrite:
    """split = Split"""
    cuts = tuple(accumulate(op.sizes[:-1]))
    return g.build(qnn.Split, op.input, results=len(op.sizes), axis=op.axis, split_index=cuts)


@qnn_rule
def strided_slice_to_qnn(op: StridedSlice, g: QnnBuilder) -> Rewrite:
    """strided_slice = StridedSlice"""
    return g.slice(op.input, op.spans)


@qnn_rule
def gather_to_qnn(op: Gather | GatherElements, g: QnnBuilder) -> Rewrite:
    """gather = Gather, and gather_elements = GatherElements"""
    cls = qnn.Gather if isinstance(op, Gather) else qnn.GatherElements
    (size,), is_small = op.bounds(), type_of(op.input).size <= _MAX_DOUBLED_TABLE
    has_one_scale = channel_axis(element(op.input)) is None
    if is_small and has_one_scale and constant_of(op.input) and not constant_of(op.indices):
        # Twice the table serves negative indices with one op, where wrapping them takes three.
        indices = g.op(qnn.Add, g.cast(op.indices, I32), size)
        return g.op(cls, g.concat([op.input, op.input], op.axis), indices, axis=op.axis)
    return g.op(cls, op.input, g.wrapped(op.indices, size), axis=op.axis)


@qnn_rule
def gather_nd_to_qnn(op: GatherNd, g: QnnBuilder) -> Rewrite:
    """gather_nd = GatherNd"""
    indices = g.wrapped(op.indices, op.bounds())
    return g.op(qnn.GatherNd, op.input, indices, batch_dims=op.batch_dims)


@qnn_rule
def scatter_nd_to_qnn(op: ScatterNd, g: QnnBuilder) -> Rewrite:
    """scatter_nd = ScatterNd"""
    has_it = op.reduction in ("NONE", "ADD", "MUL")
    need(has_it, f"QNN's ScatterNd has no reduction {op.reduction}")
    indices = g.wrapped(op.indices, op.bounds())
    return g.op(qnn.ScatterNd, op.input, indices, op.updates, reduction=op.reduction)


@qnn_rule
def scatter_elements_to_qnn(op: ScatterElements, g: QnnBuilder) -> Rewrite:
    """scatter_elements = ScatterElements"""
    need(op.reduction != "MIN", "QNN's ScatterElements has no reduction MIN")
    axis = op.axis % rank(op.data)
    indices = g.wrapped(op.indices, dims(op.data)[axis])
    fields = {"axis": axis, "reduction": op.reduction}
    return g.op(qnn.ScatterElements, op.data, indices, op.updates, **fields)
