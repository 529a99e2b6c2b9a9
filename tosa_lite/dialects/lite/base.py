"""What the `tosa_lite` ops share."""

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.op import Op
from tosa_lite.ir.types import Tensor
from tosa_lite.numerics.elements import Element


class LiteOp(Op):
    """Written with an attribute dictionary, whatever TOSA's spelling is."""


def check_poolable(x: Tensor) -> None:
    if not (x.element.is_float or x.element.is_integer):
        raise Invalid(f"pools floats and integers, not {x.element}")
    if x.shape is not None and 0 in x.shape[1:-1]:
        raise Invalid(f"cannot pool {x}, which has no pixels")


def stored_zero(element: Element) -> int:
    """The stored value that stands for 0."""
    if element.quantization is None:
        return 0
    if len(set(element.quantization.zero_points)) > 1:
        raise Invalid(f"needs one zero point for the whole tensor, not {element}")
    return element.quantization.zero_points[0]
