"""What TOSA's ops share: their enums, and the base class of the elementwise ones."""

from __future__ import annotations

from typing import Any, ClassVar

from tosa_lite.ir.constants import Constant
from tosa_lite.ir.dense_attributes import constant_in
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Elements, Enum, EnumAttr
from tosa_lite.ir.op import Op
from tosa_lite.ir.operands import Result
from tosa_lite.ir.types import Tensor
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import Element, widened


class NanMode(EnumAttr):
    name = "tosa.nan_mode"
    CASES = ("PROPAGATE", "IGNORE")


class RoundingMode(EnumAttr):
    name = "tosa.rounding_mode"
    CASES = ("SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND")


class ResizeMode(EnumAttr):
    name = "tosa.resize_mode"
    CASES = ("NEAREST_NEIGHBOR", "BILINEAR")


class BlockSize(EnumAttr):
    name = "tosa.block_size"
    CASES = ("BLOCK_SIZE_1", "BLOCK_SIZE_32")


ENUMS = (NanMode, RoundingMode, ResizeMode, BlockSize)


class TosaOp(Op):
    HAS_KEYWORD_SPELLING = True

    def result_element(self, default: Element | None = None) -> Element:
        if not self.result_type.is_tensor:
            raise Invalid(f"must give a tensor, not {self.result_type}")
        return super().result_element(default)


class ConstantOp(TosaOp):
    """Half the ops of a real file are of this kind, so it takes the short way wherever it can."""

    IS_CONSTANT = True
    values = Elements()
    output = Result()

    @property
    def constant(self) -> Constant | None:
        return constant_in(self.properties.get("values"))

    def check(self) -> None:
        has_only_values = len(self.properties) == 1 and "values" in self.properties
        is_plain = has_only_values and len(self.results) == 1 and not operands_of(self)
        if not is_plain or self.regions or self.infer() != self.result_type:
            super().check()


class Elementwise(TosaOp):
    """Each result element depends only on the same element of the first `ARITY` operands."""

    EFFECT = Effect.ROUNDS

    IS_ELEMENTWISE = True
    ARITY: ClassVar[int] = 1


def nan_mode_field() -> Enum:
    return Enum(NanMode, "PROPAGATE", always_stored=True)


def maximum_for(nan_mode: str) -> Any:
    return np.fmax if nan_mode == "IGNORE" else np.maximum


def minimum_for(nan_mode: str) -> Any:
    return np.fmin if nan_mode == "IGNORE" else np.minimum


def check_bool(what: str, tensor: Tensor) -> None:
    if tensor.element.kind != "bool":
        raise Invalid(f"{what} must be i1, not {tensor.element}")


def check_zero_point(name: str, zero_point: Tensor, tensor: Tensor) -> None:
    # A block-scaled tensor's zero point has the type of the values that it scales to.
    if not zero_point.element.stores_like(tensor.element) and tensor.element.kind != "opaque":
        raise Invalid(f"'{name}' must have the element type {tensor.element.storage}")


def centred(values: Array, zero_point: Array) -> Array:
    """Widened values less their zero point."""
    offset = widened(zero_point.astype(values.dtype)).item()
    return widened(values) - offset if offset else widened(values)
