"""Activation functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tosa_lite.dialects.tosa.base import Elementwise, maximum_for, nan_mode_field
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Thresholds
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Number
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.types import Shape, Tensor, element_of, type_of
from tosa_lite.numerics import Array, arithmetic, np
from tosa_lite.numerics.elements import widened


class Activation(Elementwise):
    input = Operand()
    output = Result()

    def infer(self, x: Tensor) -> Tensor:
        return x


class Clamp(Activation):
    """Limits values to [min_val, max_val]. In IGNORE mode a NaN becomes min_val."""

    name = "tosa.clamp"
    EFFECT = Effect.SELECTS
    min_val = Number()
    max_val = Number()
    nan_mode = nan_mode_field()

    @property
    def bounds(self) -> tuple[float, float]:
        """The two limits, read with the input's signedness."""
        element = type_of(self.input).element
        if element.kind in ("uint", "bool"):
            return self.min_val % (1 << element.bits), self.max_val % (1 << element.bits)
        return self.min_val, self.max_val

    def domain(self, index: int, shapes: Sequence[Shape]) -> Thresholds:
        return Thresholds(self.bounds)

    def infer(self, x: Tensor) -> Tensor:
        for name in ("min_val", "max_val"):
            bound: Any = self.properties[name]
            if not element_of(bound.type).stores_like(x.element):
                raise Invalid(f"attribute '{name}' must have the type {x.element.storage}")
        low, high = self.bounds
        if not low <= high:
            raise Invalid(f"requires min_val <= max_val and no NaN, but has {low} and {high}")
        return x

    def evaluate(self, x: Array) -> Array:
        low, high = self.bounds
        return np.minimum(maximum_for(self.nan_mode)(arithmetic.ordered(x), low), high)


class Erf(Activation):
    """The error function."""

    name = "tosa.erf"

    def evaluate(self, x: Array) -> Array:
        return arithmetic.erf(x)


class Sigmoid(Activation):
    """1 / (1 + exp(-x))."""

    name = "tosa.sigmoid"

    def evaluate(self, x: Array) -> Array:
        return 1 / (1 + np.exp(-x.astype(np.float64)))


class Tanh(Activation):
    """The hyperbolic tangent."""

    name = "tosa.tanh"

    def evaluate(self, x: Array) -> Array:
        return np.tanh(widened(x))
