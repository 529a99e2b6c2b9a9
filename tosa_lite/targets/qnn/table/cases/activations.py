"""Functions of one value."""

from __future__ import annotations

from xdsl.dialects.func import ReturnOp
from xdsl.ir import Operation

from tosa_lite.dialects import onnx, qnn, tosa
from tosa_lite.dialects.onnx.quantization import DEQUANTIZE, QUANTIZE, as_linear
from tosa_lite.ir.op import defining_op, splat_of
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.lowering.operands import dims, element
from tosa_lite.targets.qnn.remedies import arithmetic, retyping
from tosa_lite.targets.qnn.remedies.retyping import own_scale
from tosa_lite.targets.qnn.table import patterns
from tosa_lite.targets.qnn.table.cases.case import (
    Case,
    is_copied,
    readers_after_quantizing,
    source_before,
)
from tosa_lite.targets.qnn.table.row import DataType as T
from tosa_lite.targets.qnn.table.row import miscomputed, refused
from tosa_lite.targets.qnn.units import quantizers_of

_FINEST_SAFE_SCALE = 2.0**-18
_READING_REAL_VALUES = "Add", "Conv", "Div", "Gemm", "MatMul", "Mul", "Sub"


def may_lose_a_small_base(op: qnn.Power) -> bool:
    """A base that fp16 rounds to -0 gives -2 ** exponent."""
    exponent = splat_of(op.input1)
    return exponent is not None and (exponent == 1 or (exponent > 0 and exponent % 2 == 0))


def is_unsafe_for_silu(height: int, width: int) -> bool:
    return height > 8 and (height <= 12 or width <= 8)


def may_gate_an_unsafe_image(op: qnn.Sigmoid) -> bool:
    """In either layout."""
    shape = op.result_type.dims
    images = (shape[1:3], shape[2:]) if len(shape) == 4 else ()
    return any(is_unsafe_for_silu(*image) for image in images) and not is_copied(op)


def follows_a_clamp(op: Operation) -> bool:
    """For an op or a node. Some elements go through it twice, unless a Conv takes the clamp."""
    if isinstance(op, qnn.Neuron) and op.operation != "HARD_SIGMOID":
        return False
    if (clamp := patterns.made_by(op.operands[0], "Relu", "Clip")) is not None:
        return patterns.made_by(clamp.operands[0], "Conv") is None
    return isinstance(defining_op(op.operands[0]), qnn.Relu | qnn.ReluMinMax)


def is_softplus(op: qnn.Neuron) -> bool:
    return op.operation == "SOFTPLUS"


def has_a_very_fine_scale(op: qnn.QnnOp) -> bool:
    quantization = element(op.operands[0]).quantization
    return quantization is not None and quantization.scales[0] < _FINEST_SAFE_SCALE


def has_a_foreign_scale(op: qnn.QnnOp) -> bool:
    return own_scale(op) != op.result_type.element


def gates_no_unsafe_convolution(op: qnn.Sigmoid, node: onnx.OnnxOp) -> bool:
    source = source_before(node.operands[0], QUANTIZE, DEQUANTIZE)
    is_gated = any(
        reader.op_type == "Mul"
        and any(source_before(x, QUANTIZE, DEQUANTIZE) is source for x in reader.operands)
        for reader in readers_after_quantizing(node)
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


SOFTPLUS = miscomputed("softplus", "Softplus, by over 0.01", arithmetic.softplus_by_exp)

CLAMPED_GATE = miscomputed(
    "clamped-gate", "HardSigmoid after a clamp, at some sizes", arithmetic.hard_sigmoid_by_clamp
)

CASES = (
    Case(CLAMPED_GATE, qnn.Neuron, follows_a_clamp, types=[T.FLOAT]),
    Case(refused("erf", "erf outside a Gelu", arithmetic.erf_by_tanh), tosa.Erf, types=[T.FLOAT]),
    Case(
        miscomputed(
            "fixed-scale",
            "this activation at any output scale but its own",
            retyping.at_its_own_scale,
        ),
        qnn.Sigmoid | qnn.Tanh | qnn.Neuron | qnn.Softmax,
        has_a_foreign_scale,
        spares=is_read_by_arithmetic,
    ),
    Case(
        miscomputed("silu", "SiLU after a convolution, at some sizes", arithmetic.copy_afterwards),
        qnn.Sigmoid,
        may_gate_an_unsafe_image,
        types=[T.U16],
        spares=gates_no_unsafe_convolution,
    ),
    Case(SOFTPLUS, qnn.Neuron, is_softplus, types=[T.FLOAT, T.U16]),
    Case(
        miscomputed("logarithm-u16", "most logarithms in 16 bits", retyping.in_float),
        qnn.Log,
        types=[T.U16],
    ),
    Case(
        miscomputed("fine-scale", "this operator on very fine steps", retyping.in_float),
        qnn.Ceil | qnn.Softmax,
        has_a_very_fine_scale,
        types=[T.U16, T.I16],
    ),
    Case(
        miscomputed(
            "power-of-zero",
            "an even power of -0, and of what fp16 rounds to that",
            arithmetic.power_by_products,
        ),
        qnn.Power,
        may_lose_a_small_base,
        types=[T.FLOAT],
    ),
)
