"""Reshapes. Most go wrong only beside another op."""

from __future__ import annotations

from xdsl.ir import Operation

from tosa_lite.dialects import onnx, qnn
from tosa_lite.ir.op import defining_op
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.lowering.operands import dims, rank
from tosa_lite.targets.qnn.remedies import arithmetic
from tosa_lite.targets.qnn.table.cases.case import Case
from tosa_lite.targets.qnn.table.row import DataType as T
from tosa_lite.targets.qnn.table.row import miscomputed, refused
from tosa_lite.targets.qnn.units import is_linear


def spreads_a_layer(op: Operation) -> bool:
    """Whether an op or a node reshapes to rank 5 what a fully connected layer has just made."""
    source: Operation | None = op
    while source is not None and _joins_the_layer(source):
        source = defining_op(source.operands[0])
    is_node = isinstance(source, onnx.OnnxOp) and source.op_type in ("Gemm", "MatMul")
    is_layer = isinstance(source, qnn.FullyConnected) or (
        is_node and source and rank(source.operands[1]) == 2
    )
    return bool(is_layer) and rank(op.results[0]) > 4


def splits_a_transposed_row(op: Operation) -> bool:
    """Whether a Reshape follows a Transpose of a convolution of several rows."""
    transpose = defining_op(op.operands[0])
    if not isinstance(transpose, onnx.OnnxOp) or transpose.op_type != "Transpose":
        return False
    source, rows = defining_op(transpose.operands[0]), dims(transpose.operands[0])
    is_convolved = isinstance(source, onnx.OnnxOp) and source.op_type == "Conv"
    return is_convolved and len(rows) == 3 and rows[0] > 1 and rank(op.results[0]) == 4


def halves_rows_of_rank_5(op: qnn.Reshaping) -> bool:
    """Whether it makes two rows of each, where the HTP has dropped a fifth axis of size 1."""
    before, after = (
        shape[:-1] if len(shape) == 5 and shape[-1] == 1 else shape
        for shape in (dims(op.input), op.result_type.dims)
    )
    if len(before) == rank(op.input):
        return False
    rows, columns = before[-2:]
    return after[-2:] == (2 * rows, columns / 2)


def lifts_an_image(op: qnn.Reshaping) -> bool:
    """Whether an image gets a fifth axis in a way that fails after a change of layout."""
    before, after = dims(op.input), op.result_type.dims
    is_transposed = any(isinstance(user, qnn.Transpose) for user in users_of(op.output))
    if is_transposed or isinstance(defining_op(op.input), qnn.Convolution):
        return (len(before), len(after)) == (4, 5)  # the exporter chooses the layouts
    return before[3:] == (1,) and after == (*before[:2], 1, *before[2:])


def _joins_the_layer(op: Operation) -> bool:
    if isinstance(op, onnx.OnnxOp):
        return is_linear(op) or op.op_type in (
            "Reshape",
            "Unsqueeze",
            "Squeeze",
            "Flatten",
            "Relu",
            "Clip",
        )
    return isinstance(op, qnn.Reshaping | qnn.Relu | qnn.ReluMinMax) or (
        isinstance(op, qnn.Cast) and op.keeps_storage
    )


LAYER_TO_RANK_5 = miscomputed(
    "layer-to-rank-5", "a quantized layer that is reshaped to rank 5", arithmetic.copy_first
)


TRANSPOSED_ROWS = refused(
    "transposed-rows", "some reshapes after a Conv of rows and a Transpose", arithmetic.copy_first
)


CASES = (
    Case(TRANSPOSED_ROWS, qnn.Reshape, splits_a_transposed_row, types=[T.FLOAT]),
    Case(
        refused("halved-rows", "some reshapes from rank 5", arithmetic.flatten_first),
        qnn.Reshaping,
        halves_rows_of_rank_5,
    ),
    Case(
        refused("lifted-image", "some reshapes of an image to rank 5", arithmetic.flatten_first),
        qnn.Reshaping,
        lifts_an_image,
    ),
    Case(LAYER_TO_RANK_5, qnn.Reshaping, spreads_a_layer, types=[T.U8, T.I8, T.U16, T.I16]),
)
