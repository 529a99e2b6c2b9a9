"""Any chain of elementwise steps on one quantized value is a look-up, filled by running it."""

from __future__ import annotations

from math import ceil, log2

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import Op, constant_of, producer
from tosa_lite.lowering.operands import Value, element, need
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I8, I16, I32
from tosa_lite.numerics.quantization import quantize
from tosa_lite.quantization.integer.curves import curve_of
from tosa_lite.quantization.integer.fixed_point import rescaled, rounded
from tosa_lite.quantization.integer.forms import Fixed, FormBuilder, form
from tosa_lite.quantization.integer.signs import offset_to_signed
from tosa_lite.rewriting import Builder, Rewrite, rule

BYTES = np.arange(I8.lowest, I8.highest + 1)
_SEGMENT = 128  # of the inputs between two entries of an i16 table, whose result is as much larger
_MAX_ERROR_WITH_FLOATS = 1  # in steps


def looked_up(b: Builder, x: Value, entries: Array) -> Value:
    """Of i8. A table that only limits its input is a clamp, or nothing."""
    low, high = int(entries[0]), int(entries[-1])
    if low > high or (entries != np.minimum(np.maximum(BYTES, low), high)).any():
        return b.op(tosa.Table, x, b.const(entries, I8))
    return x if (low, high) == (I8.lowest, I8.highest) else b.clamp(x, low, high)


def wide_look_up(b: FormBuilder, x: Value, reals: Array, bits: int) -> tuple[Fixed, float]:
    """`reals` has a number for each integer of the type of `x`. Returns them, and the error.

    For i8 they get `bits` bits, from a table for each byte. An i16 table interpolates.
    """
    if element(x) is I16:
        return _interpolated(b, x, reals)
    unit = float(np.ptp([0, *reals])) / (2**bits - 1) or 1.0
    counts = np.rint(reals / unit).astype(np.int64)
    zero = -min(int(counts.min()), 0)
    counts = np.minimum(counts + zero, 2**bits - 1)
    total = None
    for shift in range(0, bits, I8.bits):
        byte = b.op(tosa.Table, x, b.tensor((counts >> shift & 0xFF) + BYTES[0], I8))
        term = rescaled(b, byte, 2**shift, I32, (int(I8.lowest), 0))
        total = term if total is None else b.add(total, term)
    assert total is not None
    error = float(np.abs((counts - zero) * unit - reals).max())
    return Fixed(total, unit, zero, max(zero, 2**bits - zero)), error


def _interpolated(b: FormBuilder, x: Value, reals: Array) -> tuple[Fixed, float]:
    b.need_int16()
    knots = np.append(reals[::_SEGMENT], reals[-1] + (reals[-1] - reals[-2]))
    unit = max(np.abs(knots).max(), np.abs(np.diff(knots)).max()) / (I16.highest - 1) or 1.0
    entries = np.rint(knots / unit)
    line = np.interp(np.arange(len(reals)), np.arange(len(knots)) * _SEGMENT, entries * unit)
    value = b.op(tosa.Table, x, b.tensor(entries, I16))
    error = float(np.abs(line - reals).max())
    return Fixed(value, float(unit) / _SEGMENT, 0, I16.highest * _SEGMENT), error


@form
def byte_table(op: Op, b: FormBuilder) -> Value | None:
    """qcast(f(dcast(x))) = table(x), exactly, from 8 bits to 8"""
    curve = curve_of(op.results[0]) if b.grid.storage is I8 else None
    if curve is None or curve.bits != 8:
        return None
    entries = quantize(curve.sampled(), b.target).astype(np.int64)
    return looked_up(b, b.signed(curve.source), entries + offset_to_signed(b.target.storage))


@form
def wide_table(op: Op, b: FormBuilder) -> Value | None:
    """qcast(f(dcast(x))) = rescale(table(x)), from 16 bits or to 16"""
    curve = curve_of(op.results[0])
    if curve is None:
        return None
    low, high = b.grid.limits
    reals = np.nan_to_num(curve.sampled().astype(float), nan=low, posinf=high, neginf=low)
    if curve.bits == 8:  # the table holds the very integers of the result
        steps = quantize(reals, b.target) + np.float64(offset_to_signed(b.target.storage))
        return _from_two_bytes(b, b.signed(curve.source), steps.astype(np.int64))
    margin = (high - low) / _SEGMENT  # a curve that saturates has no kink inside the range
    reals = reals.clip(low - margin, high + margin)
    value, error = _interpolated(b, b.signed(curve.source), reals)
    steps_off = error / b.grid.scale
    is_close = steps_off <= _MAX_ERROR_WITH_FLOATS or not b.settings.has_floats
    need(is_close, f"a table would be up to {ceil(steps_off)} steps off")
    b.error += error
    return rounded(b, [value])


def _from_two_bytes(b: FormBuilder, x: Value, entries: Array) -> Value:
    high, low = (b.tensor(part, I8) for part in (entries >> 8, (entries & 0xFF) + BYTES[0]))
    upper = rescaled(b, b.op(tosa.Table, x, high), 2**I8.bits, I32)
    lower = rescaled(b, b.op(tosa.Table, x, low), 1, I32, (int(I8.lowest), 0))
    return rescaled(b, b.add(upper, lower), 1, I16)


def bits_for(largest: float, error: float, most: int) -> int:
    """For `wide_look_up` to keep to an error: whole bytes, as each costs a table."""
    return min(ceil(log2(max(largest / error, 2)) / I8.bits) * I8.bits, most)


@rule
def table_of_table(op: tosa.Table, b: Builder) -> Rewrite:
    """table(table(x, s), t) = table(x, t[s])"""
    inner = producer(op.input1, tosa.Table)
    if inner is None or element(op.input1) is not I8 or not op.input1.has_one_use():
        return None
    first, second = constant_of(inner.table), constant_of(op.table)
    if first is None or second is None:
        return None
    return looked_up(b, inner.input1, op.evaluate(first.array(), second.array()))
