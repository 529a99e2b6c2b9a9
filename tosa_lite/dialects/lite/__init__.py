"""The `tosa_lite` dialect: the operators that TOSA lacks, channels last."""

from xdsl.ir import Dialect

from tosa_lite.dialects.lite.base import LiteOp
from tosa_lite.dialects.lite.max_roi_pool import BinEdges, MaxRoiPool
from tosa_lite.dialects.lite.pooling import AdaptiveAvgPool2d, AdaptiveMaxPool2d, AvgPool, MaxPool
from tosa_lite.dialects.lite.scatter_elements import Reduction, ScatterElements
from tosa_lite.ir.op import concrete_ops

TOSA_LITE = Dialect("tosa_lite", [*concrete_ops(LiteOp)], [BinEdges, Reduction])

__all__ = [
    "TOSA_LITE",
    "AdaptiveAvgPool2d",
    "AdaptiveMaxPool2d",
    "AvgPool",
    "LiteOp",
    "MaxPool",
    "MaxRoiPool",
    "ScatterElements",
]
