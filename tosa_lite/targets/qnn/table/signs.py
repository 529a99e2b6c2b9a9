"""Tells integers that are never negative, such as the indices that a search gives."""

from __future__ import annotations

from xdsl.ir import SSAValue

from tosa_lite.dialects import onnx
from tosa_lite.ir.op import defining_op
from tosa_lite.lowering.operands import element
from tosa_lite.numerics.elements import I32, I64
from tosa_lite.targets.qnn.load_time import LoadTime

# Each with the output that holds its indices.
_SEARCHES = {
    "ArgMax": 0,
    "ArgMin": 0,
    "MaxPool": 1,
    "NonMaxSuppression": 0,
    "NonZero": 0,
    "TopK": 1,
}

# These give nothing negative unless one of these inputs holds something negative.
_FIRST, _ALL = slice(1), slice(None)
_KEEPING_SIGNS = {
    **dict.fromkeys(["Add", "Concat", "Div", "Max", "Min", "Mod", "Mul"], _ALL),
    **dict.fromkeys(["Cast", "Expand", "Flatten", "Gather", "GatherElements", "Identity"], _FIRST),
    **dict.fromkeys(["Reshape", "Slice", "Squeeze", "Tile", "Transpose", "Unsqueeze"], _FIRST),
}


def may_be_negative(indices: SSAValue, load_time: LoadTime) -> bool:
    pending, seen = [indices], {indices}
    while pending:
        value = pending.pop()
        node, constant = defining_op(value), load_time.contents(value)
        if constant is not None:
            lowest = (
                constant.splat_value() if constant.is_splat else constant.array().min(initial=0)
            )
            if lowest < 0:
                return True
        elif not isinstance(node, onnx.OnnxOp) or node.op_domain:
            return True
        elif node.op_type in _KEEPING_SIGNS and element(value) in (I32, I64):
            sources = set(tuple(node.operands)[_KEEPING_SIGNS[node.op_type]]) - seen
            seen |= sources
            pending += sources
        elif _SEARCHES.get(node.op_type) != tuple(node.results).index(value):
            return True
    return False
