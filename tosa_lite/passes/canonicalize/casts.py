"""Casts that do nothing, and chains of them."""

from __future__ import annotations

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import producer
from tosa_lite.ir.types import type_of
from tosa_lite.numerics.elements import Element
from tosa_lite.rewriting import Builder, Decline, Rewrite, rule

_INTEGERS = ("i8", "i16", "i32")
# The casts of TOSA 1.0 that a chain may become: it must not need more than it did.
_DIRECT = {
    "i1": _INTEGERS,
    **dict.fromkeys(_INTEGERS, ("i1", *_INTEGERS, "f16", "bf16", "f32")),
    "f16": (*_INTEGERS, "f32", "f8E4M3FN", "f8E5M2"),
    "bf16": (*_INTEGERS, "f32", "f8E4M3FN", "f8E5M2"),
    "f32": (*_INTEGERS, "f16", "bf16", "f8E4M3FN", "f8E5M2"),
    **dict.fromkeys(("f8E4M3FN", "f8E5M2"), ("f16", "bf16", "f32")),
}
_NEVER_CAST_TO = ("ui8", "ui16", "ui32", "i48")
_SIGNIFICANT_BITS = {"bf16": 8, "f16": 11, "f32": 24, "f64": 53}


def _holds(wide: Element, narrow: Element) -> bool:
    """Whether every value of `narrow` is one of `wide`."""
    if wide.quantization or narrow.quantization or "opaque" in (wide.kind, narrow.kind):
        return False
    if not wide.is_float:
        return wide.lowest <= narrow.lowest and narrow.highest <= wide.highest
    if narrow.is_float:
        return (
            wide.name in _SIGNIFICANT_BITS
            and wide.bits > narrow.bits
            and narrow.name != "f8E8M0FNU"
        )
    return narrow.bits <= _SIGNIFICANT_BITS.get(wide.name, 0)


@rule
def cast_to_its_own_type(op: tosa.Cast, b: Builder) -> Rewrite:
    """cast(x : T) to T = x"""
    return op.input if type_of(op.input) == op.result_type else None


@rule
def cast_of_widening_cast(op: tosa.Cast, b: Builder) -> Rewrite:
    """cast(cast(x)) = cast(x), if the inner one keeps every value"""
    inner = producer(op.input, tosa.Cast)
    if inner is None or op.input_unsigned or inner.input_unsigned:
        return None
    first, middle, last = (type_of(v).element for v in (inner.input, op.input, op.output))
    if not _holds(middle, first):
        return None
    if first == last:
        return inner.input
    if middle.is_float and not (first.is_float or last.is_float):
        return Decline("a float saturates where an integer would wrap")
    was_tosa = first.name in _DIRECT and last.name not in _NEVER_CAST_TO
    if was_tosa and last.name not in _DIRECT[first.name]:
        return Decline(f"TOSA 1.0 has no cast from {first} to {last}")
    return b.cast(inner.input, last)
