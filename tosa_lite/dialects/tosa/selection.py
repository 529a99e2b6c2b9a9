"""Comparisons, and `select`."""

from __future__ import annotations

from tosa_lite.dialects.tosa.base import Elementwise, check_bool
from tosa_lite.dialects.tosa.elementwise_binary import Broadcasting
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.shape_rules import broadcast, common_element
from tosa_lite.ir.types import Tensor
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.arithmetic import ordered
from tosa_lite.numerics.elements import BOOL


class Select(Elementwise):
    """input2 where input1 is true, else input3."""

    name = "tosa.select"
    EFFECT = Effect.MOVES
    ARITY = 3
    input1 = Operand()
    input2 = Operand()
    input3 = Operand()
    output = Result()

    def infer(self, condition: Tensor, a: Tensor, b: Tensor) -> Tensor:
        check_bool("the condition", condition)
        return Tensor(broadcast(condition, a, b), common_element(a, b))

    def evaluate(self, condition: Array, a: Array, b: Array) -> Array:
        return np.where(condition, a, b)


class Comparison(Broadcasting):
    EFFECT = Effect.EXACT
    IS_STEPWISE = True

    def infer(self, a: Tensor, b: Tensor) -> Tensor:
        common_element(a, b)
        return Tensor(broadcast(a, b), BOOL)


class Equal(Comparison):
    """a == b."""

    name = "tosa.equal"
    IS_COMMUTATIVE = True

    def evaluate(self, a: Array, b: Array) -> Array:
        return ordered(a) == ordered(b)


class Greater(Comparison):
    """a > b."""

    name = "tosa.greater"

    def evaluate(self, a: Array, b: Array) -> Array:
        return ordered(a) > ordered(b)


class GreaterEqual(Comparison):
    """a >= b."""

    name = "tosa.greater_equal"

    def evaluate(self, a: Array, b: Array) -> Array:
        return ordered(a) >= ordered(b)
