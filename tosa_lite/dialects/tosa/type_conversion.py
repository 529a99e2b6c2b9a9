"""Operators that change the element type."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import IntegerType, VectorType

from tosa_lite.dialects.tosa.base import Elementwise, RoundingMode, TosaOp, check_zero_point
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Enum, Flag
from tosa_lite.ir.operands import AnyOperand, Operand, Result, ScalarOperand
from tosa_lite.ir.shape_rules import broadcast, check_integer, common_size
from tosa_lite.ir.types import DYNAMIC, Tensor
from tosa_lite.numerics import Array, arithmetic, np
from tosa_lite.numerics.arithmetic import as_unsigned
from tosa_lite.numerics.elements import I32, widened


class Cast(Elementwise):
    """Floats round to the nearest even integer and saturate; integers keep their low bits."""

    name = "tosa.cast"
    EFFECT = Effect.EXACT
    input = Operand()
    input_unsigned = Flag(False, stated_by_flatbuffers=True)
    output = Result()

    def infer(self, x: Tensor) -> Tensor:
        if self.input_unsigned:
            check_integer("an unsigned input", x)
        return Tensor(x.shape, self.result_element())

    @property
    def is_stepwise(self) -> bool:
        return not self.result_type.element.is_float

    def evaluate(self, x: Array) -> Array:
        values = as_unsigned(x) if self.input_unsigned else x
        return arithmetic.convert(values, self.result_type.element)


class Rescale(TosaOp):
    """(x - input_zp) * multiplier / 2**shift + output_zp, rounded and saturated."""

    name = "tosa.rescale"
    EFFECT = Effect.EXACT
    input = Operand()
    multiplier = Operand(rank=1)
    shift = Operand(rank=1)
    input_zp = ScalarOperand()
    output_zp = ScalarOperand()
    scale32 = Flag()
    rounding_mode = Enum(RoundingMode)
    per_channel = Flag()
    input_unsigned = Flag()
    output_unsigned = Flag()
    output = Result()

    def infer(
        self, x: Tensor, multiplier: Tensor, shift: Tensor, input_zp: Tensor, output_zp: Tensor
    ) -> Tensor:
        check_integer("the input", x)
        check_integer("the output", output_zp)
        check_zero_point("input_zp", input_zp, x)
        for name, part, bits in (
            ("multiplier", multiplier, 32 if self.scale32 else 16),
            ("shift", shift, 8),
        ):
            if not part.element.is_integer or part.element.bits != bits:
                raise Invalid(f"operand '{name}' must be i{bits}, not {part.element}")
        if self.per_channel and x.shape == ():
            raise Invalid("cannot be per_channel on a tensor of rank 0")
        channels = (x.shape or (DYNAMIC,))[-1] if self.per_channel else 1
        common_size("number of scales and channels", channels, multiplier.dims[0], shift.dims[0])
        return Tensor(x.shape, output_zp.element)

    def evaluate(
        self, x: Array, multiplier: Array, shift: Array, input_zp: Array, output_zp: Array
    ) -> Array:
        element = self.result_type.element
        x = as_unsigned(x) if self.input_unsigned else x
        scaled = arithmetic.apply_scale(
            widened(x) - int(input_zp.astype(x.dtype)[0]),
            multiplier,
            shift,
            scale32=self.scale32,
            double_round=self.rounding_mode == "DOUBLE_ROUND",
        ).reshape(x.shape)
        if self.output_unsigned or element.kind == "uint":
            return np.clip(scaled + int(as_unsigned(output_zp)[0]), 0, (1 << element.bits) - 1)
        moved = arithmetic.fitting(scaled + int(output_zp[0]), I32)
        return np.clip(moved, element.lowest, element.highest)


class ApplyScale(Elementwise):
    """LLVM's helper for lowering `rescale`: value * multiplier / 2**shift, rounded."""

    name = "tosa.apply_scale"
    ARITY = 3
    value = AnyOperand()
    multiplier = AnyOperand()
    shift = AnyOperand()
    rounding_mode = Enum(RoundingMode)
    output = Result()

    def infer(self, *parts: Tensor) -> Tensor:
        if not all(part.is_tensor for part in parts):
            return self._infer_on_scalars(parts)
        for part in parts:
            check_integer("the operands", part)
        return Tensor(broadcast(*parts), self.result_element(I32))

    def _infer_on_scalars(self, parts: Sequence[Tensor]) -> Tensor:
        """As it stands inside a `linalg.generic`, on integers or on vectors of them."""
        result = self.result_type
        for part in (*parts, result):
            scalar = part.element.foreign
            scalar = scalar.element_type if isinstance(scalar, VectorType) else scalar
            if not (part.element.is_integer or isinstance(scalar, IntegerType)):
                raise Invalid(f"takes and gives integers, not {part}")
        return result

    def evaluate(self, value: Array, multiplier: Array, shift: Array) -> Array:
        double_round = self.rounding_mode == "DOUBLE_ROUND"
        return arithmetic.apply_scale(
            value, multiplier, shift, scale32=False, double_round=double_round
        )
