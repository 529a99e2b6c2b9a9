"""Ops whose result elements each depend on one element of every operand. They broadcast."""

from __future__ import annotations

from functools import reduce
from typing import ClassVar

from tosa_lite.dialects.qnn.base import Fields, QnnOp, Takes
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.shape_rules import broadcast_shapes
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.elements import BOOL, Element


class Elementwise(QnnOp):
    """Where an op is one of NumPy's functions, `UFUNC` names it."""

    UFUNC: ClassVar[str]
    TAKES = Takes.NUMBERS
    EFFECT = Effect.ROUNDS

    def shape(self, *operands: Tensor) -> Shape:
        return reduce(broadcast_shapes, (tensor.dims for tensor in operands))

    def compute(self, *reals: Array) -> Array:
        return getattr(np, self.UFUNC)(*reals)

    def fields_before(self, perm: Shape) -> Fields | None:
        return {}


class Unary(Elementwise):
    TAKES = Takes.REALS
    input = Operand()
    output = Result()


class Binary(Elementwise):
    input0 = Operand()
    input1 = Operand()
    output = Result()


class Comparison(Binary):
    SELECTS = True

    def element(self, *operands: Tensor) -> Element:
        super().element(*operands)
        return BOOL


class Add(Binary):
    """a + b."""

    name = "qnn.ElementWiseAdd"
    UFUNC = "add"


class Subtract(Binary):
    """a - b."""

    name = "qnn.ElementWiseSubtract"
    UFUNC = "subtract"


class Multiply(Binary):
    """a * b."""

    name = "qnn.ElementWiseMultiply"
    UFUNC = "multiply"


class Power(Binary):
    """a to the power of b."""

    name = "qnn.ElementWisePower"
    UFUNC = "power"
    TAKES = Takes.REALS


class Maximum(Binary):
    """The larger of a and b."""

    name = "qnn.ElementWiseMaximum"
    UFUNC = "maximum"
    SELECTS = True


class Minimum(Binary):
    """The smaller of a and b."""

    name = "qnn.ElementWiseMinimum"
    UFUNC = "minimum"
    SELECTS = True


class And(Binary):
    """a and b."""

    name = "qnn.ElementWiseAnd"
    UFUNC = "logical_and"
    TAKES = Takes.BOOLEANS


class Or(Binary):
    """a or b."""

    name = "qnn.ElementWiseOr"
    UFUNC = "logical_or"
    TAKES = Takes.BOOLEANS


class Xor(Binary):
    """a or b, but not both."""

    name = "qnn.ElementWiseXor"
    UFUNC = "logical_xor"
    TAKES = Takes.BOOLEANS


class Equal(Comparison):
    """a == b."""

    name = "qnn.ElementWiseEqual"
    UFUNC = "equal"
    TAKES = Takes.ANYTHING


class Greater(Comparison):
    """a > b."""

    name = "qnn.ElementWiseGreater"
    UFUNC = "greater"


class GreaterEqual(Comparison):
    """a >= b."""

    name = "qnn.ElementWiseGreaterEqual"
    UFUNC = "greater_equal"


class Less(Comparison):
    """a < b."""

    name = "qnn.ElementWiseLess"
    UFUNC = "less"


class LessEqual(Comparison):
    """a <= b."""

    name = "qnn.ElementWiseLessEqual"
    UFUNC = "less_equal"


class Not(Unary):
    """not x."""

    name = "qnn.ElementWiseNot"
    UFUNC = "logical_not"
    TAKES = Takes.BOOLEANS


class Neg(Unary):
    """-x."""

    name = "qnn.ElementWiseNeg"
    UFUNC = "negative"
    TAKES = Takes.NUMBERS


class Abs(Unary):
    """The magnitude of x."""

    name = "qnn.ElementWiseAbs"
    UFUNC = "absolute"
    TAKES = Takes.NUMBERS


class Ceil(Unary):
    """x rounded up."""

    name = "qnn.ElementWiseCeil"
    UFUNC = "ceil"


class Floor(Unary):
    """x rounded down."""

    name = "qnn.ElementWiseFloor"
    UFUNC = "floor"


class Round(Unary):
    """x rounded to nearest, with halves to even."""

    name = "qnn.ElementWiseRound"
    UFUNC = "rint"


class SquareRoot(Unary):
    """The square root of x."""

    name = "qnn.ElementWiseSquareRoot"
    UFUNC = "sqrt"


class Exp(Unary):
    """e to the power of x."""

    name = "qnn.ElementWiseExp"
    UFUNC = "exp"


class Log(Unary):
    """The natural logarithm of x."""

    name = "qnn.ElementWiseLog"
    UFUNC = "log"


class Sin(Unary):
    """The sine of x."""

    name = "qnn.ElementWiseSin"
    UFUNC = "sin"


class Cos(Unary):
    """The cosine of x."""

    name = "qnn.ElementWiseCos"
    UFUNC = "cos"


class Rsqrt(Unary):
    """1 / sqrt(x)."""

    name = "qnn.ElementWiseRsqrt"

    def compute(self, *reals: Array) -> Array:
        return 1 / np.sqrt(reals[0])


class Divide(Binary):
    """a / b. Integers round towards zero."""

    name = "qnn.ElementWiseDivide"

    def compute(self, *reals: Array) -> Array:
        a, b = reals
        if a.dtype.kind == "f":
            return a / b
        require(b.all(), "divides by zero")
        return (a - np.fmod(a, b)) // b


class Select(Elementwise):
    """a where the condition holds, else b."""

    name = "qnn.ElementWiseSelect"
    UFUNC = "where"
    INDEX_OPERAND = 0
    TAKES = Takes.ANYTHING
    SELECTS = True
    condition = Operand()
    input0 = Operand()
    input1 = Operand()
    output = Result()

    def element(self, *operands: Tensor) -> Element:
        if operands[0].element != BOOL:
            raise Invalid(f"its condition must be i1, not {operands[0].element}")
        return super().element(*operands)
