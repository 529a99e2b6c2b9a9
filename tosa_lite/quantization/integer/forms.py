"""A form is a rule on a `qcast`, written as a function of the float op whose result it takes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from math import ceil
from typing import Any, NamedTuple

from xdsl.ir import Operation

from tosa_lite.dialects import quant, tosa
from tosa_lite.ir.approximations import ErrorBound, state_error
from tosa_lite.ir.locations import Origin, origin_of
from tosa_lite.ir.op import constant_of, defining_op
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.lowering.operands import (
    Value,
    array,
    constant_behind,
    element,
    known,
    need,
    need_static,
    stored_behind,
)
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I8, I16, Element
from tosa_lite.numerics.quantization import parameters_for, quantize
from tosa_lite.quantization.casts import storage_bounds, with_type
from tosa_lite.quantization.integer.signs import SIGNED, flipped, offset_to_signed
from tosa_lite.rewriting import Builder, Decline, Rewrite, Rule

_NEGLIGIBLE_STEPS = 1e-4
_AT_THE_QCAST = quant.QuantizeCast, tosa.Rescale, tosa.Table


@dataclass(frozen=True)
class Settings:
    """What the forms know of the target, and the errors that they have stated so far."""

    has_int16: bool = False  # TOSA's extension
    has_floats: bool = True  # so that a group can stay in float where its form would approximate
    takes: Callable[[Operation], bool] = lambda op: True
    _errors: dict[Origin | None, float] = field(default_factory=lambda: defaultdict(float))

    def state(self, op: Operation, error: float) -> None:
        """The errors of the ops that one node has become add up."""
        self._errors[origin_of(op.location)] += error
        state_error(op, ErrorBound(absolute=self._errors[origin_of(op.location)]))


class Grid(NamedTuple):
    """The real numbers `scale * (q - zero)`, for each signed integer q."""

    storage: Element
    scale: float
    zero: int = 0

    @staticmethod
    @lru_cache(maxsize=256)
    def of(quantized: Element) -> Grid:
        quantization, storage = quantized.quantization, quantized.storage
        assert quantization is not None
        need(quantization.axis is None, "a run-time tensor needs one scale, not one for each index")
        need(SIGNED.get(storage, storage) in (I8, I16), f"it needs 8 or 16 bits, not {storage}")
        zero = quantization.zero_points[0] + offset_to_signed(storage)
        return Grid(SIGNED.get(storage, storage), quantization.scales[0], zero)

    @property
    def reach(self) -> float:
        return max(self.storage.highest - self.zero, self.zero - self.storage.lowest)

    @property
    def limits(self) -> tuple[float, float]:
        low, high = self.storage.lowest, self.storage.highest
        return self.scale * (low - self.zero), self.scale * (high - self.zero)

    def holding(self, value: Value) -> Fixed:
        return Fixed(value, self.scale, self.zero, self.reach)


class Fixed(NamedTuple):
    """The real numbers `scale * (value - zero)`. |value - zero| is at most `reach`.

    The scale and the reach may be arrays along the last axis.
    """

    value: Value
    scale: Any
    zero: int
    reach: Any

    @property
    def bits(self) -> int:
        return element(self.value).bits

    @property
    def largest(self) -> float:
        return float(np.max(np.abs(self.scale) * self.reach))

    def on(self, value: Value) -> Fixed:
        """The same numbers after a move."""
        return self._replace(value=value)

    def times(self, factor: float) -> Fixed:
        return self._replace(scale=self.scale * factor)


class FormBuilder(TensorBuilder):
    """A form gives signed integers on `grid`, and notes in `error` how far off it may be.

    That is in real units, and comes before the one rounding to the grid.
    """

    def __init__(
        self, outer: Builder, layer: Operation, cast: quant.QuantizeCast, settings: Settings
    ) -> None:
        super().__init__(outer, layer)
        self.settings = settings
        self.target = cast.result_type.element
        self.grid = Grid.of(self.target)
        self.error = 0.0
        self.has_ties = False  # which `rescale` rounds up, and ONNX to even

    def signed(self, stored: Value) -> Value:
        bare = with_type(self, stored, element(stored).storage)
        return flipped(self, bare) if element(bare) in SIGNED else bare

    def fixed(self, x: Value) -> Fixed:
        """The integers behind a float operand."""
        stored = stored_behind(x)
        if stored is None:
            raise Decline("an operand has no scale")
        return Grid.of(element(stored)).holding(self.signed(stored))

    def quantized(self, x: Value) -> Value:
        """A float operand on the result's grid, by whichever form fits it."""
        if constant_behind(x) is None:
            return self.signed(self.op(quant.QuantizeCast, x, element=self.target))
        return self.signed(self.const(quantize(array(x, "operand"), self.target)))

    def need_int16(self) -> None:
        need(self.settings.has_int16, "it needs TOSA's extension int16")


def real_values(x: Value, name: str) -> Array:
    """Of a constant, in f64: f32 would not hold a bias of 32 bits."""
    stored = stored_behind(x)
    if stored is not None and (constant := constant_of(stored)) is not None:
        scale, zero = parameters_for(element(stored), constant.type.rank)
        return (constant.array() - zero.astype(float)) * scale
    values = known(x)
    if values is None:
        raise Decline(f"its {name} must be constant")
    return values.astype(float)


FormFunction = Callable[[Any, FormBuilder], Value | None]


class Form(Rule):
    def __init__(self, function: FormFunction, settings: Settings) -> None:
        super().__init__(function)
        self._layers, self.roots = Rule(function).roots, (quant.QuantizeCast,)
        self._settings = settings
        self.run = self._rewrite

    def under(self, settings: Settings) -> Form:
        return Form(self.function, settings)  # type: ignore[arg-type]

    def _rewrite(self, cast: quant.QuantizeCast, outer: Builder) -> Rewrite:
        layer = defining_op(cast.input)
        if not isinstance(layer, self._layers):
            return None
        for value in (*operands_of(layer), cast.input):
            need_static(value)
        need(not storage_bounds(cast.result_type.element), "its result has narrowed bounds")
        b = FormBuilder(outer, layer, cast, self._settings)
        stored = self.function(layer, b)
        if stored is None:
            return None
        assert isinstance(stored, Value)
        for op in b.ops:  # messages name the layer, and --check looks for its result at the qcast
            op.location = cast.location if isinstance(op, _AT_THE_QCAST) else layer.location
        self._state_error(b, layer, cast)
        return with_type(b, flipped(b, stored) if b.target.storage in SIGNED else stored, b.target)

    def _state_error(self, b: FormBuilder, layer: Operation, cast: Operation) -> None:
        if b.error:
            self._settings.state(layer, b.error)
        steps = b.error / b.grid.scale
        is_one_node = origin_of(layer.location) == origin_of(cast.location)  # a QLinearConv, say
        if is_one_node and (b.has_ties or steps > _NEGLIGIBLE_STEPS):
            state_error(layer, ErrorBound(steps=max(ceil(steps), 1)))


def form(function: FormFunction) -> Form:
    """Makes a form of `function(op, b)`. The annotation of `op` says which ops it takes."""
    return Form(function, Settings())
