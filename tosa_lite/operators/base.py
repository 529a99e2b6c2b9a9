"""What the `tosa_lite` ops share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import Op
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.shape_rules import broadcast_shapes
from tosa_lite.ir.types import Shape, Tensor, type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.lowering.operands import Value, need_float
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import I8, I32, Element, widened


class LiteOp(Op):
    """Written with an attribute dictionary, whatever TOSA's spelling is."""

    DATA: ClassVar[tuple[int, ...]] = (0,)  # of an op that moves or selects: the operands it reads

    def fields_on_stored(self, element: Element) -> dict[str, Any]:
        """The fields to change if such an op is to run on integers of this quantized type."""
        return {}

    @property
    def may_give_the_lowest_float(self) -> bool:
        """Whether such an op can give a value that is none of its data's, and saturates."""
        return False

    @property
    def wraps_integers(self) -> bool:
        """Whether an integer result that is too large loses its high bits, and is no error."""
        return False


class StaticOp(LiteOp):
    """An operator for static shapes. Its lowerings keep ONNX's types, such as i64 and ui8."""

    TAKES_EMPTY: ClassVar[bool] = False  # of one that combines elements: whether there may be none

    def inferred_types(self) -> Sequence[Tensor]:
        for value in operands_of(self):
            if not (type_of(value).is_tensor and type_of(value).is_static):
                raise Invalid(f"needs tensors of static shape, not {type_of(value)}")
        return super().inferred_types()

    def check(self) -> None:
        super().check()
        computes = self.effect > Effect.SELECTS
        for tensor in map(type_of, operands_of(self)):
            if tensor.element.kind == "opaque":
                raise Invalid(f"needs tensors of numbers, not {tensor}")
            if computes and tensor.element.quantization:
                raise Invalid(f"cannot compute on {tensor}: dequantize it with quant.dcast")
            if computes and not (tensor.size or self.TAKES_EMPTY or self.IS_ELEMENTWISE):
                raise Invalid(f"needs tensors that have elements, not {tensor}")

    @property
    def result_type(self) -> Tensor:
        """Text may declare less than the operands settle."""
        declared = super().result_type
        return declared if declared.is_static else self.inferred_types()[0]


class Pointwise(StaticOp):
    """A function of each float on its own. A subclass gives `function`."""

    IS_ELEMENTWISE = True
    EFFECT = Effect.ROUNDS
    input = Operand()
    output = Result()

    def function(self, x: Array) -> Array:
        """On f32 or f64."""
        raise NotImplementedError

    def infer(self, x: Tensor) -> Tensor:
        check_floats(x)
        return x

    def evaluate(self, x: Array) -> Array:
        return self.function(widened(x))


def pointwise(cls: type[Pointwise], b: TensorBuilder, x: Value) -> Value:
    """The converter of a node that means such an operator, and has no attributes."""
    need_float(x)
    return b.op(cls, x)


class Pairwise(StaticOp):
    """A function of two tensors' elements. Their shapes broadcast as in NumPy."""

    IS_ELEMENTWISE = True
    EFFECT = Effect.ROUNDS
    input1 = Operand()
    input2 = Operand()
    output = Result()

    def infer(self, x: Tensor, y: Tensor) -> Tensor:
        return Tensor(broadcast_shapes(x.dims, y.dims), same_element(x, y))


def same_element(first: Tensor, *others: Tensor) -> Element:
    for other in others:
        if other.element != first.element:
            raise Invalid(f"needs operands of one type, not {first.element} and {other.element}")
    return first.element


def check_floats(first: Tensor, *others: Tensor) -> None:
    if not same_element(first, *others).is_float:
        raise Invalid(f"takes floats, not {first.element}")


def check_axes(axes: Sequence[int], x: Tensor) -> None:
    if len(set(axes)) != len(axes) or not all(0 <= axis < x.rank for axis in axes):
        raise Invalid(f"needs distinct axes of {x}, not {list(axes)}")


def check_optional(name: str, operands: Sequence[Tensor]) -> None:
    if len(operands) > 1:
        raise Invalid(f"takes at most one {name}")


def check_broadcasts_to(name: str, operand: Tensor, shape: Shape) -> None:
    if broadcast_shapes(operand.dims, shape) != shape:
        raise Invalid(f"needs its {name} {operand} to broadcast to {list(shape)}")


def check_poolable(x: Tensor) -> None:
    if not (x.element.is_float or x.element.is_integer):
        raise Invalid(f"pools floats and integers, not {x.element}")
    if x.shape is not None and 0 in x.shape[1:-1]:
        raise Invalid(f"cannot pool {x}, which has no pixels")


def sum_element(element: Element, zero_points: Sequence[int]) -> Element:
    """The type of a sum of products. Only i8 has zero points, and widens."""
    if element is not I8 and any(zero_points):
        raise Invalid(f"may have zero points only for i8, not {element}")
    return I32 if element is I8 else element
