"""TOSA computes on signed integers. An unsigned one is moved by half its range, and moved back."""

from __future__ import annotations

from tosa_lite.dialects import tosa
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import constant_of, producer, splat_of
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.lowering.operands import Value, element
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I8, I16, I32, U8, U16, Element
from tosa_lite.operators.base import LiteOp
from tosa_lite.operators.max_roi_pool import MaxRoiPool
from tosa_lite.quantization.folding import TosaMove
from tosa_lite.rewriting import Builder, Rewrite, rule
from tosa_lite.rewriting.draft import rebuilt

SIGNED = {U8: I8, U16: I16}
_UNSIGNED = {signed: unsigned for unsigned, signed in SIGNED.items()}
_UNIT_SHIFT = 30


def offset_to_signed(storage: Element) -> int:
    return int(SIGNED[storage].lowest) if storage in SIGNED else 0


def flipped(b: Builder, x: Value) -> Value:
    """Unsigned integers as signed ones in the same order, or the reverse."""
    if (source := before_flip(x)) is not None:
        return source
    old = element(x)
    new = SIGNED.get(old) or _UNSIGNED[old]
    if (constant := constant_of(x)) is not None:
        return b.const(constant.array().astype(np.int32) + int(new.lowest - old.lowest), new)
    middles = [b.splat(-offset_to_signed(each), each) for each in (old, new)]
    return b.op(
        tosa.Rescale,
        x,
        b.splat(1 << _UNIT_SHIFT, I32),
        b.splat(_UNIT_SHIFT, I8),
        *middles,
        scale32=True,
        rounding_mode="SINGLE_ROUND",
        per_channel=False,
        input_unsigned=old in SIGNED,
        output_unsigned=new in SIGNED,
    )


def before_flip(x: Value) -> Value | None:
    """The value of which `x` is `flipped`, if there is one."""
    op = producer(x, tosa.Rescale)
    if op is None or not (op.input_unsigned or op.output_unsigned):
        return None
    old, new = element(op.input), element(x)
    if new != (SIGNED.get(old) or _UNSIGNED.get(old)):
        return None
    expected = [1 << _UNIT_SHIFT, _UNIT_SHIFT, -offset_to_signed(old), -offset_to_signed(new)]
    return op.input if [*map(splat_of, operands_of(op)[1:])] == expected else None


@rule
def cancel_flips(op: tosa.Rescale, b: Builder) -> Rewrite:
    """flip(flip(x)) = x"""
    inner = before_flip(op.output)
    return inner and before_flip(inner)


@rule
def pick_signed(op: LiteOp | TosaMove | tosa.Pad, b: Builder) -> Rewrite:
    """op(flip(x)) = flip(op(x)), for an op that only moves or selects unsigned integers"""
    unsigned, operands = op.result_type.element, operands_of(op)
    if op.effect > Effect.SELECTS or unsigned not in SIGNED or not any(map(before_flip, operands)):
        return None
    offset = offset_to_signed(unsigned)
    fields = {"zero_point": op.zero_point + offset} if isinstance(op, MaxRoiPool) else {}
    places = op.DATA if isinstance(op, LiteOp) else range(len(operands))
    signed = [
        flipped(b, x) if place in places and element(x) == unsigned else x
        for place, x in enumerate(operands)
    ]
    declared = [type_of(result) for result in op.results]
    types = [t._replace(element=SIGNED[unsigned]) if t.element == unsigned else t for t in declared]
    return [
        flipped(b, value) if tensor.element == unsigned else value
        for value, tensor in zip(rebuilt(b, op, signed, types, **fields), declared)
    ]


@rule
def clamp_signed(op: tosa.Clamp, b: Builder) -> Rewrite:
    """clamp(flip(x), low, high) = flip(clamp(x, low - 128, high - 128))"""
    offset, signed = offset_to_signed(element(op.input)), before_flip(op.input)
    if not offset or signed is None:
        return None
    low, high = op.bounds
    return flipped(b, b.clamp(signed, low + offset, high + offset))
