"""Quantizing keeps the order of numbers, so what moves or selects them runs on the integers."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Operation

from tosa_lite.dialects import quant, tosa
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import Op, defining_op, splat_of
from tosa_lite.ir.quantized import quantized_element
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.lowering.operands import Value, constant_behind, element, stored_behind
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I32, Quantization
from tosa_lite.numerics.quantization import dequantize, is_lossless, quantize
from tosa_lite.operators.base import LiteOp
from tosa_lite.quantization.casts import with_type
from tosa_lite.quantization.folding import TosaMove
from tosa_lite.quantization.integer.curves import curve_of
from tosa_lite.quantization.integer.fixed_point import rescaled
from tosa_lite.quantization.integer.forms import FormBuilder, form
from tosa_lite.quantization.integer.signs import SIGNED, flipped, offset_to_signed
from tosa_lite.rewriting import Builder, Rewrite, rule
from tosa_lite.rewriting.draft import rebuilt

_Picking = TosaMove | tosa.Pad | tosa.Select | tosa.ReduceMax | tosa.ReduceMin | tosa.Gather
_Limiting = tosa.Clamp | tosa.Maximum | tosa.Minimum
_MAX_OPS_SEARCHED = 64


def picked_operands(op: Operation) -> list[int]:
    """If all that an op gives is among the floats of some operands: their places."""
    if isinstance(op, LiteOp):
        has_one_result = all(result.first_use is None for result in tuple(op.results)[1:])
        places: Sequence[int] = op.DATA if op.effect <= Effect.SELECTS and has_one_result else ()
    else:
        places = range(len(op.operands)) if isinstance(op, _Picking | _Limiting) else ()
    return [place for place in places if element(op.operands[place]).is_float]


def _follows_from_integers(op: Operation) -> bool:
    """Otherwise it may see NaN, and nothing is gained."""
    seen, pending = {op}, [op]
    while pending and len(seen) < _MAX_OPS_SEARCHED:
        for x in operands_of(pending.pop()):
            if element(x).is_float and not (stored_behind(x) or constant_behind(x)):
                if (source := defining_op(x)) is None:
                    return False
                pending += [] if source in seen else [source]
                seen.add(source)
    return not pending


def _may_hoist(op: Operation, b: FormBuilder) -> bool:
    return is_lossless(b.target) and (not b.settings.has_floats or _follows_from_integers(op))


@form
def quantized_constant(op: tosa.Const, b: FormBuilder) -> Value:
    """qcast(constant) = constant"""
    return b.quantized(op.output)


@form
def clamp(op: tosa.Clamp, b: FormBuilder) -> Value | None:
    """qcast(clamp(x, low, high)) = clamp(qcast(x), qcast(low), qcast(high))"""
    if not _may_hoist(op, b):
        return None
    offset = offset_to_signed(b.target.storage)
    low, high = (int(n) + offset for n in quantize(np.array(op.bounds), b.target))
    stored = b.quantized(op.input)
    is_idle = (low, high) == (b.grid.storage.lowest, b.grid.storage.highest)
    return stored if is_idle else b.clamp(stored, low, high)


@form
def extreme(op: tosa.Maximum | tosa.Minimum, b: FormBuilder) -> Value | None:
    """qcast(max(x, y)) = max(qcast(x), qcast(y)), which TOSA takes in i32"""
    if not _may_hoist(op, b):
        return None
    x, y = (rescaled(b, b.quantized(each), 1, I32) for each in operands_of(op))
    return rescaled(b, b.binary(type(op), x, y), 1, b.grid.storage)


@form
def pick(op: LiteOp | _Picking, b: FormBuilder) -> Value | None:
    """qcast(op(x, y)) = op(qcast(x), qcast(y)), for an op that only moves or selects"""
    places = picked_operands(op)
    if not places or not _may_hoist(op, b):
        return None
    if isinstance(op, tosa.Select) and curve_of(op.output):  # its condition needs a table
        return None
    operands = [b.quantized(x) if n in places else x for n, x in enumerate(operands_of(op))]
    storage, scale, zero = b.grid
    signed = quantized_element(Quantization(storage, op.result_type.element, (scale,), (zero,)))
    fields = op.fields_on_stored(signed) if isinstance(op, LiteOp) else {}
    types = [op.result_type._replace(element=storage)]
    return rebuilt(b, op, operands, types, **fields)[0]


@rule
def pad_stored_integers(op: tosa.Pad, b: Builder) -> Rewrite:
    """pad(dcast(x), c) = dcast(pad(x, qcast(c))), if the type holds c"""
    stored, fill = stored_behind(op.input1), splat_of(op.pad_const)
    if stored is None or fill is None or not is_lossless(quantized := element(stored)):
        return None
    integer = quantize(np.array([fill]), quantized)
    if dequantize(integer, quantized)[0] != fill:
        return None
    operands = with_type(b, stored, quantized.storage), op.padding, b.const(integer)
    padded = with_type(b, b.op(tosa.Pad, *operands), quantized)
    return b.op(quant.DequantizeCast, padded, element=op.result_type.element)


@rule
def index_of_stored_integers(op: tosa.ArgMax | tosa.ArgMin, b: Builder) -> Rewrite:
    """argmax(dcast(x)) = argmax(x), and argmin(dcast(x)) = argmax(-1 - x)"""
    stored = stored_behind(op.input)
    if stored is None or not is_lossless(element(stored)):
        return None
    x = with_type(b, stored, element(stored).storage)
    x = flipped(b, x) if element(x) in SIGNED else x
    x = b.op(tosa.BitwiseNot, x) if isinstance(op, tosa.ArgMin) else x
    return b.op(tosa.ArgMax, x, axis=op.axis, element=op.result_type.element)


def is_float_work(op: Operation) -> bool:
    """Not that of an op on integers with some constant floats, such as a pool's ROIs."""
    values = (*(x for x in operands_of(op) if not constant_behind(x)), *op.results)
    return isinstance(op, Op) and not op.IS_CONSTANT and any(element(x).is_float for x in values)
