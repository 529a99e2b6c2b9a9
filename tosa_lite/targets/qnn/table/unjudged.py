"""What `--check=qnn-htp` must not judge, since the HTP is known to treat it otherwise."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.quantization import DEQUANTIZE, QUANTIZE, as_linear
from tosa_lite.from_onnx.node import understood
from tosa_lite.ir.op import defining_op
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.numerics import Array, np
from tosa_lite.operators.samplers.roi_align import RoiAlign
from tosa_lite.rewriting import Decline
from tosa_lite.targets.qnn.table.node_conditions import starts_above_the_map
from tosa_lite.targets.qnn.table.patterns import made_by
from tosa_lite.targets.qnn.units import dequantizer_of, quantizers_of

_WITH_A_SCALE_OF_THEIR_OWN = "HardSigmoid", "Sigmoid", "Softmax", "Tanh"  # the row `fixed-scale`


def changes_as_an_output(value: SSAValue) -> bool:
    """A float between DQ and Q nodes would break their group up, and be in fp16."""
    if dequantizer_of(value) is not None or quantizers_of(value):
        return True
    quantizer = as_linear(defining_op(value), QUANTIZE)
    return bool(quantizer and made_by(quantizer.operands[0], *_WITH_A_SCALE_OF_THEIR_OWN))


def open_elements(op: Operation, values: Mapping[SSAValue, Array]) -> Array | None:
    if not isinstance(op, onnx.OnnxOp):
        return None
    if op.op_type == "RoiAlign":
        return _from_rois_above_the_map(op, values[op.operands[1]])
    if as_linear(op, DEQUANTIZE) and any(map(_is_concat, users_of(op.results[0]))):
        return _saturated(values[op.operands[0]], values[op.results[0]])
    return None


def _is_concat(op: Operation) -> bool:
    return isinstance(op, onnx.OnnxOp) and op.op_type == "Concat"


def _saturated(stored: Array, real: Array) -> Array | None:
    """The HTP may compute a part at the Concat's scale, where it saturates later. 0 still clips."""
    if stored.dtype.kind not in "iu":
        return None
    limits = np.iinfo(stored.dtype)
    return np.asarray(((stored == limits.min) | (stored == limits.max)) & (real != 0))


def _from_rois_above_the_map(node: onnx.OnnxOp, rois: Array) -> Array | None:
    with suppress(Decline), understood(node) as (ops, _):
        for op in ops:
            if isinstance(op, RoiAlign):
                return starts_above_the_map(op, rois).reshape(-1, 1, 1, 1)
    return None
