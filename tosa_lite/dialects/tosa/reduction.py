"""Operators that reduce one axis."""

from __future__ import annotations

from functools import partial
from typing import Any

from tosa_lite.dialects.tosa.base import TosaOp, maximum_for, minimum_for, nan_mode_field
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Int
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.shape_rules import check_axis
from tosa_lite.ir.types import Tensor
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.arithmetic import exactly, fitting, ordered
from tosa_lite.numerics.elements import I32


class Reduce(TosaOp):
    """The axis stays, with size 1."""

    input = Operand()
    axis = Int()
    output = Result()

    @property
    def combine(self) -> Any:
        raise NotImplementedError

    def infer(self, x: Tensor) -> Tensor:
        axis = self.axis
        if x.shape == () and axis == 0:  # LLVM allows it
            return x
        check_axis(axis, x)
        return Tensor(x.shape and (*x.shape[:axis], 1, *x.shape[axis + 1 :]), x.element)

    def evaluate(self, x: Array) -> Array:
        require(x.size or self.combine.identity is not None, "has no values to choose from")
        total = self.combine.reduce(ordered(x), axis=self.axis, keepdims=True)
        return fitting(total, self.result_type.element)


class ReduceAll(Reduce):
    """Whether all values are true."""

    name = "tosa.reduce_all"
    EFFECT = Effect.EXACT

    @property
    def combine(self) -> Any:
        return np.logical_and


class ReduceAny(Reduce):
    """Whether any value is true."""

    name = "tosa.reduce_any"
    EFFECT = Effect.EXACT

    @property
    def combine(self) -> Any:
        return np.logical_or


class ReduceMax(Reduce):
    """The largest value."""

    name = "tosa.reduce_max"
    EFFECT = Effect.SELECTS
    nan_mode = nan_mode_field()

    @property
    def combine(self) -> Any:
        return maximum_for(self.nan_mode)


class ReduceMin(Reduce):
    """The smallest value."""

    name = "tosa.reduce_min"
    EFFECT = Effect.SELECTS
    nan_mode = nan_mode_field()

    @property
    def combine(self) -> Any:
        return minimum_for(self.nan_mode)


class ReduceProduct(Reduce):
    """The product."""

    name = "tosa.reduce_product"

    @property
    def combine(self) -> Any:
        return np.multiply


class ReduceSum(Reduce):
    """The sum."""

    name = "tosa.reduce_sum"

    @property
    def combine(self) -> Any:
        return np.add

    def evaluate(self, x: Array) -> Array:
        element, axis = self.result_type.element, self.axis
        if element.is_float or not x.size or not x.ndim:
            return super().evaluate(x)
        # The specification adds in order, and no sum on the way may overflow.
        return exactly(partial(np.cumsum, axis=axis), element, x).take([-1], axis)


class ArgExtreme(TosaOp):
    """The axis goes. Of equal values the first wins, and in PROPAGATE mode the first NaN."""

    EFFECT = Effect.EXACT
    IS_STEPWISE = True

    input = Operand()
    axis = Int()
    nan_mode = nan_mode_field()
    output = Result()

    def infer(self, x: Tensor) -> Tensor:
        axis, element = self.axis, self.result_element(I32)
        check_axis(axis, x)
        if not element.is_integer:
            raise Invalid(f"must give integers, not {element}")
        return Tensor(x.shape and x.shape[:axis] + x.shape[axis + 1 :], element)

    def first_extreme(self, x: Array, combine: Any) -> Array:
        require(x.shape[self.axis], "has no values to choose from")
        x = ordered(x)
        extreme = combine.reduce(x, axis=self.axis, keepdims=True)
        return np.argmax((x == extreme) | (np.isnan(x) & np.isnan(extreme)), axis=self.axis)


class ArgMax(ArgExtreme):
    """Where the largest value is."""

    name = "tosa.argmax"

    def evaluate(self, x: Array) -> Array:
        return self.first_extreme(x, maximum_for(self.nan_mode))


class ArgMin(ArgExtreme):
    """Where the smallest value is."""

    name = "tosa.argmin"

    def evaluate(self, x: Array) -> Array:
        return self.first_extreme(x, minimum_for(self.nan_mode))
