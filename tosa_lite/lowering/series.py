"""Polynomials that stand in for a function near 0, where its usual formula would cancel."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from tosa_lite.lowering.operands import Value
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np


def polynomial(b: TensorBuilder, x: Value, coefficients: Sequence[float]) -> Value:
    """By Horner's rule. The constant term comes first."""
    total = b.like(coefficients[-1], x)
    for coefficient in coefficients[-2::-1]:
        total = b.add(b.mul(x, total), coefficient)
    return total


class Series:
    """For |x| <= `reach`, of a function that is 0 at 0: x * p(x), or x * p(x * x) if it is odd.

    p has `terms` coefficients, and meets the function at Chebyshev's points.
    """

    def __init__(
        self, function: Callable[[Array], Array], reach: float, terms: int, *, is_odd: bool = True
    ) -> None:
        self.reach = reach
        self._function = function
        self._terms = terms
        self._is_odd = is_odd

    @cached_property
    def _coefficients(self) -> list[float]:
        """The constant term first."""
        points = np.polynomial.chebyshev.chebpts1(self._terms)
        variable = (points + 1) / 2 * self.reach**2 if self._is_odd else points * self.reach
        x = np.sqrt(variable) if self._is_odd else variable
        return np.polyfit(variable, self._function(x) / x, self._terms - 1)[::-1].tolist()

    def at(self, b: TensorBuilder, x: Value) -> Value:
        variable = b.mul(x, x) if self._is_odd else x
        return b.mul(polynomial(b, variable, self._coefficients), x)

    def or_else(self, b: TensorBuilder, x: Value, far: Value) -> Value:
        """The series within its reach, and `far` beyond it."""
        return b.select(b.less(b.abs(x), self.reach), self.at(b, x), far)
