"""The base class of the `tosa_lite` ops."""

from tosa_lite.ir.op import Op


class LiteOp(Op):
    """Written with an attribute dictionary, whatever TOSA's spelling is."""
