"""Where a node, left as it came, cannot meet the fault of its `qnn` op's row.

A row covers whatever our own rewrites may build. The user's node is left alone wherever trials
show it to be safe.
"""

from __future__ import annotations

from xdsl.dialects.func import ReturnOp
from xdsl.ir import BlockArgument, Operation, SSAValue

from tosa_lite.dialects import onnx, qnn
from tosa_lite.dialects.onnx.quantization import DEQUANTIZE, QUANTIZE, as_linear
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.lowering.operands import dims, element, rank
from tosa_lite.numerics.elements import U8, U16
from tosa_lite.targets.qnn.table import patterns
from tosa_lite.targets.qnn.table.node_conditions import mixes_scales
from tosa_lite.targets.qnn.table.op_conditions import has_the_usual_window, is_unsafe_for_silu
from tosa_lite.targets.qnn.table.row import DataType as T
from tosa_lite.targets.qnn.table.row import data_type
from tosa_lite.targets.qnn.units import quantizers_of

_CHANNELS_OF_A_SAFE_AVERAGE = 32
_READING_REAL_VALUES = "Add", "Conv", "Div", "Gemm", "MatMul", "Mul", "Sub"
_MOVES_THAT_PASS_A_SCALE_ON = (
    *("Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze", "Transpose"),
    *("DepthToSpace", "SpaceToDepth", "Pad", "Resize", "Tile"),
)
_SUMS = "Add", "Sub", "Sum"
_SAFE_AT_RANK_5 = qnn.Add, qnn.Divide, qnn.MatMul, qnn.Multiply, qnn.Subtract, qnn.Transpose


def has_many_channels(op: qnn.PoolAvg2d, node: onnx.OnnxOp) -> bool:
    is_wide = dims(op.input)[3] >= _CHANNELS_OF_A_SAFE_AVERAGE
    return is_wide and has_the_usual_window(op) and min(dims(op.input)[1:3]) > 3


def has_plain_indices(op: qnn.Gather, node: onnx.OnnxOp) -> bool:
    """Only bytes went wrong with a matrix of indices, and on an inner axis."""
    if data_type(op) not in (T.FLOAT, T.U8, T.U16) or max(rank(op.input), rank(op.output)) > 4:
        return False
    is_risky = data_type(op) is T.U8 and op.axis > 0 and rank(op.indices) > 0
    return rank(op.indices) <= 2 and not is_risky


def rescales_all_parts(op: qnn.Concat, node: onnx.OnnxOp) -> bool:
    """A part keeps its integers if moves bring it from a stored input, or in 8 bits a Concat."""
    has_bytes = data_type(op) in (T.U8, T.I8)
    return not any(
        _is_moved_from_stored_input(part) or (has_bytes and _is_moved_from_a_concat(part))
        for part in node.operands
    )


def _before(value: SSAValue, *op_types: str) -> SSAValue:
    """What a chain of such nodes starts from."""
    while (node := patterns.made_by(value, *op_types)) is not None:
        value = node.operands[0]
    return value


def _is_moved_from_stored_input(value: SSAValue) -> bool:
    source = _before(value, QUANTIZE, DEQUANTIZE, "Transpose", "Reshape")
    return isinstance(source, BlockArgument) and element(source).is_integer


def _is_moved_from_a_concat(value: SSAValue) -> bool:
    source = _before(value, QUANTIZE, DEQUANTIZE, *_MOVES_THAT_PASS_A_SCALE_ON)
    concat = patterns.made_by(source, "Concat")
    is_moved = source is not _before(value, QUANTIZE, DEQUANTIZE)
    return is_moved and concat is not None and mixes_scales(concat)


def _readers_after_quantizing(node: onnx.OnnxOp) -> list[onnx.OnnxOp]:
    stored = quantizers_of(node.results[0])[-1].results[0]
    readers = [each for user in users_of(stored) for x in user.results for each in users_of(x)]
    return [each for each in readers if isinstance(each, onnx.OnnxOp)]


def is_not_added_to(op: qnn.TransposeConv2d, node: onnx.OnnxOp) -> bool:
    return not any(reader.op_type in _SUMS for reader in _readers_after_quantizing(node))


def gates_no_unsafe_convolution(op: qnn.Sigmoid, node: onnx.OnnxOp) -> bool:
    source = _before(node.operands[0], QUANTIZE, DEQUANTIZE)
    is_gated = any(
        reader.op_type == "Mul"
        and any(_before(x, QUANTIZE, DEQUANTIZE) is source for x in reader.operands)
        for reader in _readers_after_quantizing(node)
    )
    is_convolved = patterns.made_by(source, "Conv", "ConvTranspose") is not None
    return not (is_gated and is_convolved and is_unsafe_for_silu(*dims(source)[2:]))


def is_read_by_arithmetic(op: qnn.QnnOp, node: onnx.OnnxOp) -> bool:
    """The provider swaps in the op's own scale, which only a move or an output then ignores."""
    stored = quantizers_of(node.results[0])[-1].results[0]
    for user in users_of(stored):
        dequantizer = as_linear(user, DEQUANTIZE)
        if dequantizer is None or not all(map(_reads_real_values, users_of(user.results[0]))):
            return False
    return True


def _reads_real_values(op: Operation) -> bool:
    is_arithmetic = isinstance(op, onnx.OnnxOp) and op.op_type in _READING_REAL_VALUES
    return is_arithmetic or isinstance(op, ReturnOp)


def is_safe_at_rank_5(op: qnn.QnnOp, node: onnx.OnnxOp) -> bool:
    highest = max(map(rank, (*op.operands, *op.results)))
    if highest != 5 or data_type(op) not in (T.FLOAT, T.U8, T.U16):
        return False
    if isinstance(op, qnn.Maximum | qnn.Minimum):
        return {element(x).storage for x in op.operands} in ({U8}, {U16})
    if isinstance(op, qnn.Select):
        return len(set(map(dims, op.operands))) == 1  # a broadcast fails, or comes out wrong
    if node.op_type == "HardSigmoid":
        return data_type(op) is T.U8
    return isinstance(op, _SAFE_AT_RANK_5) or node.op_type == "LeakyRelu"
