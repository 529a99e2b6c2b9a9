"""Padding with a tensor's own elements. TOSA pads only with a constant."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Enum, EnumAttr, Ints
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.shape_rules import check_at_least
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.indexing import take
from tosa_lite.lowering.operands import (
    MAX_LISTED,
    IntList,
    Value,
    axes_in,
    dims,
    element,
    ints,
    is_empty,
    need,
    need_one_of,
    number_of,
    rank,
)
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import BOOL
from tosa_lite.operators.base import StaticOp
from tosa_lite.rewriting import Rewrite


class PadMode(EnumAttr):
    name = "tosa_lite.pad_mode"
    CASES = ("REFLECT", "EDGE", "WRAP")


class Pad(StaticOp):
    """As NumPy's `pad` in that mode. `padding` is (before, after) for each axis in turn."""

    name = "tosa_lite.pad"
    EFFECT = Effect.MOVES
    input = Operand()
    padding = Ints()
    mode = Enum(PadMode)
    output = Result()

    @property
    def widths(self) -> list[tuple[int, int]]:
        return list(zip(self.padding[::2], self.padding[1::2]))

    def sources(self, axis: int) -> Array:
        """The position that each output along an axis is copied from."""
        positions = np.arange(type_of(self.input).dims[axis])
        return np.pad(positions, self.widths[axis], self.mode.lower())  # type: ignore[call-overload]

    def infer(self, x: Tensor) -> Tensor:
        if len(self.padding) != 2 * x.rank or not x.size:
            raise Invalid(f"needs two pads for each axis of a tensor with elements, not of {x}")
        check_at_least("padding", self.padding, 0)
        shape = tuple(size + sum(pair) for size, pair in zip(x.dims, self.widths))
        if max(shape, default=0) > MAX_LISTED:
            raise Invalid(f"has pads that are too large: {list(self.padding)}")
        return Tensor(shape, x.element)

    def evaluate(self, x: Array) -> Array:
        return x[np.ix_(*map(self.sources, range(x.ndim)))]


@converts("Pad", opset=25, takes_empty=True)
def pad(
    b: NodeBuilder,
    x: Value,
    pads: IntList,
    value: Value | float | None = None,
    axes: IntList | None = None,
    *,
    mode: str = "constant",
) -> Value:
    """Pads below 0 crop."""
    need_one_of("mode", mode, "constant", *map(str.lower, PadMode.CASES))
    chosen, amounts = axes_in(range(rank(x)) if axes is None else axes, rank(x)), ints(pads, "pads")
    need(len(amounts) == 2 * len(chosen), f"'pads' must have {2 * len(chosen)} values")
    padding = [(0, 0)] * rank(x)
    for axis, before, after in zip(chosen, amounts, amounts[len(chosen) :]):
        padding[axis] = before, after
    shape = [size + sum(pair) for size, pair in zip(dims(x), padding)]
    need(min(shape, default=1) > 0, f"the pads leave the shape {shape}")
    growth = tuple(max(amount, 0) for pair in padding for amount in pair)
    starts = [max(-before, 0) for before, _ in padding]
    if mode == "constant":
        return b.slice(_pad_with(b, x, growth, 0 if value is None else value), starts, shape)
    kept = [
        size + min(before, 0) + min(after, 0) for size, (before, after) in zip(dims(x), padding)
    ]
    need(min(kept, default=1) > 0, "the pads crop the whole input")
    x = b.slice(x, starts, kept)
    return b.op(Pad, x, padding=growth, mode=mode.upper()) if any(growth) else x


def _pad_with(b: NodeBuilder, x: Value, padding: Sequence[int], value: Value | float) -> Value:
    if not isinstance(value, Value):
        need(element(x).is_float or not value, "the attribute 'value' is for floats")
        return b.pad(x, padding, value if element(x).is_float else 0)
    need(element(value) == element(x), f"'constant_value' must be {element(x)}, as the input is")
    need(type_of(value).size <= 1, "'constant_value' must be one number")
    number = 0 if is_empty(value) else number_of(value)
    if number is not None:
        return b.pad(x, padding, number)
    # TOSA pads only with a constant.
    shape = [size if any(padding[2 * n : 2 * n + 2]) else 1 for n, size in enumerate(dims(x))]
    is_inside = b.pad(b.splat(True, BOOL, shape), padding, False)
    return b.select(is_inside, b.pad(x, padding, 0), b.reshape(value, ()))


@converts("CenterCropPad", opset=18)
def center_crop_pad(
    b: NodeBuilder, x: Value, shape: Value, *, axes: Sequence[int] | None = None
) -> Value:
    """Pad, by half the difference at each end."""
    chosen, sizes = axes_in(range(rank(x)) if axes is None else axes, rank(x)), ints(shape, "shape")
    need(len(sizes) == len(chosen), f"'shape' must have {len(chosen)} values")
    totals = [size - dims(x)[axis] for axis, size in zip(chosen, sizes)]
    before = [int(total / 2) for total in totals]
    return pad(b, x, before + [total - n for total, n in zip(totals, before)], None, chosen)


@lowering()
def lower_pad(op: Pad, b: TensorBuilder, x: Value) -> Rewrite:
    """pad(x) = a concat of mirrored or repeated slices"""
    for axis, widths in enumerate(op.widths):
        if any(widths):
            x = take(b, x, axis, op.sources(axis))
    return x


@spelling
def spell_pad(op: Pad, b: SpellingBuilder, x: Value) -> Rewrite:
    b.need_opset(19 if op.mode == "WRAP" else 11)
    b.need_usual_float("Pad", x)
    repeats = any(max(widths) >= size for widths, size in zip(op.widths, dims(x)))
    need(op.mode == "EDGE" or not repeats, "runtimes differ on a pad that is as long as its axis")
    return b.node("Pad", x, b.ints(op.padding[::2] + op.padding[1::2]), mode=op.mode.lower())
