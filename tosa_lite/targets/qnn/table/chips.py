"""What a chip lacks beyond the table."""

from __future__ import annotations

from xdsl.ir import Operation

from tosa_lite.dialects import onnx, qnn
from tosa_lite.dialects.qnn.chips import WITH_FLOATS, WITHOUT_FLOATS
from tosa_lite.ir.diagnostics import Diagnostic
from tosa_lite.targets.qnn.load_time import LoadTime
from tosa_lite.targets.qnn.table import patterns
from tosa_lite.targets.qnn.table.row import DataType, Row, data_type, left_on_the_cpu
from tosa_lite.targets.qnn.table.subject import Subject
from tosa_lite.targets.qnn.units import is_linear

_ANY_TYPE = "Cast", "Flatten", "Identity", "Reshape", "Squeeze", "Transpose", "Unsqueeze"


def row_on_chip(op: Operation, soc: int, load_time: LoadTime | None = None) -> Row | None:
    """None unless the chip refuses an op, or with `load_time` a node, that others take."""
    if soc not in WITHOUT_FLOATS or not op.operands:
        return None
    if isinstance(op, onnx.OnnxOp) and load_time is not None:
        if is_linear(op) or op.op_type in _ANY_TYPE:
            return None
        own, is_on_images = Subject(op, load_time).data_type, op.op_type in patterns.ON_IMAGES
    elif isinstance(op, qnn.Cast | qnn.Requantizing | qnn.Reshaping | qnn.Transpose):
        return None
    else:
        own, is_on_images = data_type(op), isinstance(op, qnn.OnImage)
    if own is not DataType.FLOAT:
        return None
    more = ", and the provider may then fail to prepare the model" if is_on_images else ""
    return left_on_the_cpu("no-floats", f"floats on chip {soc}{more}: quantize it")


def remark_on_chip(soc: int) -> Diagnostic | None:
    if soc in WITH_FLOATS | WITHOUT_FLOATS:
        return None
    tried = ", ".join(map(str, sorted(WITH_FLOATS | WITHOUT_FLOATS)))
    message = f"qnn-htp: chip {soc} has not been tried, unlike {tried}: use --check=qnn-htp"
    return Diagnostic("warning", message)
