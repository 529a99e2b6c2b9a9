"""Elementwise operators of one operand."""

from __future__ import annotations

from tosa_lite.dialects.tosa.base import Elementwise, centred, check_bool, check_zero_point
from tosa_lite.ir.domains import NonZero, Positive
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.operands import Operand, Result, ScalarOperand
from tosa_lite.ir.shape_rules import check_integer
from tosa_lite.ir.types import Tensor
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.arithmetic import as_unsigned, bit_length, exactly
from tosa_lite.numerics.elements import widened


class Unary(Elementwise):
    input1 = Operand()
    output = Result()

    def infer(self, x: Tensor) -> Tensor:
        return x


class IntegerUnary(Unary):
    EFFECT = Effect.EXACT

    def infer(self, x: Tensor) -> Tensor:
        if x.element.kind != "bool":
            check_integer("the operand", x)
        return x


class Abs(Unary):
    """The absolute value."""

    name = "tosa.abs"
    EFFECT = Effect.EXACT

    def evaluate(self, x: Array) -> Array:
        return x if x.dtype.kind == "u" else exactly(np.abs, self.result_type.element, x)


class BitwiseNot(IntegerUnary):
    """Every bit flipped."""

    name = "tosa.bitwise_not"

    def evaluate(self, x: Array) -> Array:
        return ~x


class Ceil(Unary):
    """Rounds up."""

    name = "tosa.ceil"
    EFFECT = Effect.EXACT
    IS_STEPWISE = True

    def evaluate(self, x: Array) -> Array:
        return np.ceil(widened(x))


class Clz(IntegerUnary):
    """Counts leading zero bits."""

    name = "tosa.clz"

    def evaluate(self, x: Array) -> Array:
        return x.itemsize * 8 - bit_length(as_unsigned(x))


class Cos(Unary):
    """The cosine."""

    name = "tosa.cos"

    def evaluate(self, x: Array) -> Array:
        return np.cos(x.astype(np.float64))


class Exp(Unary):
    """e to the power of x."""

    name = "tosa.exp"

    def evaluate(self, x: Array) -> Array:
        return np.exp(x.astype(np.float64))


class Floor(Unary):
    """Rounds down."""

    name = "tosa.floor"
    EFFECT = Effect.EXACT
    IS_STEPWISE = True

    def evaluate(self, x: Array) -> Array:
        return np.floor(widened(x))


class Log(Unary):
    """The natural logarithm."""

    name = "tosa.log"
    DOMAINS = (Positive(),)

    def evaluate(self, x: Array) -> Array:
        return np.log(x.astype(np.float64))


class LogicalNot(Unary):
    """Negates truth values."""

    name = "tosa.logical_not"
    EFFECT = Effect.EXACT

    def infer(self, x: Tensor) -> Tensor:
        check_bool("the operand", x)
        return x

    def evaluate(self, x: Array) -> Array:
        return ~x


class Negate(Elementwise):
    """-x, between zero points. Narrow integers saturate."""

    name = "tosa.negate"
    EFFECT = Effect.EXACT
    input1 = Operand()
    input1_zp = ScalarOperand()
    output_zp = ScalarOperand()
    output = Result()

    def infer(self, x: Tensor, input_zp: Tensor, output_zp: Tensor) -> Tensor:
        check_zero_point("input1_zp", input_zp, x)
        check_zero_point("output_zp", output_zp, x)
        return x

    def evaluate(self, x: Array, input_zp: Array, output_zp: Array) -> Array:
        element = self.result_type.element
        if element.is_float:
            return -widened(x)
        zero, x = output_zp.astype(x.dtype).reshape(()), centred(x, input_zp)
        if element.bits >= 32:
            return exactly(np.subtract, element, zero, x)
        return np.clip(widened(zero) - x, element.lowest, element.highest)


class Reciprocal(Unary):
    """1 / x."""

    name = "tosa.reciprocal"
    DOMAINS = (NonZero(),)

    def evaluate(self, x: Array) -> Array:
        return 1 / widened(x)


class Rsqrt(Unary):
    """1 / sqrt(x)."""

    name = "tosa.rsqrt"
    DOMAINS = (Positive(),)

    def evaluate(self, x: Array) -> Array:
        return 1 / np.sqrt(x.astype(np.float64))


class Sin(Unary):
    """The sine."""

    name = "tosa.sin"

    def evaluate(self, x: Array) -> Array:
        return np.sin(x.astype(np.float64))
