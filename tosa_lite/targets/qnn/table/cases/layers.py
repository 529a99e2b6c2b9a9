"""Sums, matrix products and normalizations."""

from __future__ import annotations

from itertools import permutations

from tosa_lite.dialects import onnx, qnn
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.lowering.operands import dims, element
from tosa_lite.numerics.elements import F16, I8, I16
from tosa_lite.targets.qnn.qnn_builder import real_constant
from tosa_lite.targets.qnn.remedies import arithmetic, retyping
from tosa_lite.targets.qnn.remedies.ranks import merge_axes
from tosa_lite.targets.qnn.table.cases.case import Case
from tosa_lite.targets.qnn.table.row import DataType as T
from tosa_lite.targets.qnn.table.row import miscomputed, refused


def has_signed_weights(op: qnn.OfLastAxes) -> bool:
    return element(op.weight).storage == I8


def has_wide_weights(op: qnn.QnnOp) -> bool:
    """In 16 bits they need an input of 16 bits, and if they are signed, the zero point 0."""
    x, weight = map(element, op.operands[:2])
    if weight.quantization is None or weight.bits != 16:
        return False
    if x.bits == 16 and weight.storage == I16:
        return any(weight.quantization.zero_points)
    return x.bits == 8 or not isinstance(op, qnn.Convolution | qnn.MatMul)


def feeds_a_normalization(op: qnn.Dequantize) -> bool:
    users = [user for user in users_of(op.output) if user.operands[0] is op.output]
    nodes = [user for user in users if isinstance(user, onnx.OnnxOp)]
    return any(node.op_type in ("BatchNormalization", "LRN") for node in nodes)


def only_rescales(op: qnn.Add) -> bool:
    """The HTP drops a sum with zeros, and with it the clipping to the result's range."""
    for x, other in permutations(op.operands):
        zeros = real_constant(other)
        if zeros is not None and not zeros.any() and element(x) != op.result_type.element:
            return True
    return False


def multiplies_f16_above_rank_4(op: qnn.MatMul) -> bool:
    return op.result_type.element is F16 and op.result_type.rank > 4


def scales_each_row_of_a_batch(op: qnn.Multiply) -> bool:
    shape = op.result_type.dims
    is_a_row_each = len(shape) == 4 and shape[1:3] == (1, 1) and min(shape[0], shape[3]) > 1
    return is_a_row_each and any(dims(x) == (shape[0], 1, 1, 1) for x in op.operands)


def multiplies_a_constant(op: qnn.MatMul) -> bool:
    return constant_of(op.input0) is not None


def has_several_axes(op: qnn.OfLastAxes) -> bool:
    return len(op.axes) > 1


CASES = (
    Case(
        miscomputed("product-rank", "a matrix product of f16 at rank 5", merge_axes),
        qnn.MatMul,
        multiplies_f16_above_rank_4,
    ),
    Case(
        miscomputed("row-factors", "a factor for each image of one row", merge_axes),
        qnn.Multiply,
        scales_each_row_of_a_batch,
        types=[T.U16],
    ),
    Case(
        miscomputed(
            "sum-with-zeros", "the clipping after a sum with zeros", arithmetic.rescale_by_maximum
        ),
        qnn.Add,
        only_rescales,
        types=[T.U8, T.I8, T.U16, T.I16],
    ),
    Case(
        refused("constant-times-matrix", "a constant times a matrix in 16 bits", retyping.in_float),
        qnn.MatMul,
        multiplies_a_constant,
        types=[T.U16],
    ),
    Case(
        refused("signed-weights", "signed weights in a norm", retyping.unsigned),
        qnn.LayerNorm | qnn.RmsNorm,
        has_signed_weights,
    ),
    Case(
        refused("wide-weights", "some weights of 16 bits", retyping.in_float),
        qnn.Conv2d
        | qnn.DepthWiseConv2d
        | qnn.TransposeConv2d
        | qnn.FullyConnected
        | qnn.MatMul
        | qnn.Prelu
        | qnn.LayerNorm
        | qnn.RmsNorm,
        has_wide_weights,
    ),
    Case(
        refused("norm-group", "some quantized normalizations", retyping.end_the_group),
        qnn.Dequantize,
        feeds_a_normalization,
        types=[T.I8, T.U16, T.I16],
    ),
    Case(
        refused("rms-axes", "a norm over several axes", arithmetic.normalize_rows),
        qnn.OfLastAxes,
        has_several_axes,
    ),
)
