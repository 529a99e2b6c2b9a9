"""The `tosa_lite` dialect: the operators that TOSA lacks, channels last."""

from xdsl.ir import Dialect

from tosa_lite.dialects.lite.base import LiteOp
from tosa_lite.dialects.lite.max_roi_pool import BinEdges, MaxRoiPool
from tosa_lite.ir.op import concrete_ops

TOSA_LITE = Dialect("tosa_lite", [*concrete_ops(LiteOp)], [BinEdges])

__all__ = ["TOSA_LITE", "LiteOp", "MaxRoiPool"]
