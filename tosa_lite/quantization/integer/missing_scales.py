"""Gives a scale to each float value that a quantizer left without one, and that needs one."""

from __future__ import annotations

from xdsl.dialects import func
from xdsl.ir import Operation

from tosa_lite.dialects import quant, tosa
from tosa_lite.ir.op import defining_op
from tosa_lite.ir.quantized import quantized_element
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of, users_of, walk
from tosa_lite.lowering.operands import Value, constant_behind, element, need, stored_behind
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import F32, I8, I16, Element, Quantization
from tosa_lite.numerics.quantization import dequantize, quantize
from tosa_lite.operators.pools.max_pool import MaxPool
from tosa_lite.quantization.folding import TosaMove
from tosa_lite.quantization.integer.curves import curve_of
from tosa_lite.quantization.integer.forms import Settings
from tosa_lite.quantization.integer.ranges import Range, Ranges
from tosa_lite.quantization.integer.selections import is_float_work, picked_operands
from tosa_lite.rewriting import Builder, Decline
from tosa_lite.rewriting.edits import insert_before, replace_operand

_MAX_SLACK = {I8: 4, I16: 256}  # beyond which ordinary values would keep too few bits


def type_for(bounds: Range, storage: Element, real: Element) -> Element:
    """It holds 0 exactly. Only i8 has a zero point, as in TOSA."""
    low, high = min(bounds.low, 0), max(bounds.high, 0)
    need(bounds.largest <= F32.largest_finite, "nothing bounds its values")
    if storage is I16:
        scale, zero = bounds.largest / storage.highest, 0
    else:
        scale = (high - low) / (storage.highest - storage.lowest)
        zero = int(storage.lowest - round(low / scale)) if scale else 0
    return quantized_element(Quantization(storage, real, (float(np.float32(scale)) or 1,), (zero,)))


class MissingScales:
    """`added` and `refused` say what became of the results of some ops."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._ranges = settings, Ranges()
        self.added: dict[Operation, Element] = {}
        self.refused: dict[Operation, str] = {}

    def add_to(self, root: Operation) -> None:
        for op in walk(root):
            for index in self._places_without_scale(op):
                value = operands_of(op)[index]
                source = defining_op(value)
                if source is not None and not stored_behind(value):
                    try:
                        self._quantize(value, source)
                    except Decline as reason:
                        self.refused[_before_moves(source)] = str(reason)

    @staticmethod
    def _places_without_scale(op: Operation) -> list[int]:
        """A move, or one more step of a curve, leaves the choice to its own users."""
        is_ending = isinstance(op, func.ReturnOp)
        if isinstance(op, quant.QuantCast) or not (is_ending or is_float_work(op)):
            return []
        places = [
            place
            for place, x in enumerate(operands_of(op))
            if element(x).is_float and type_of(x).is_static and not stored_behind(x)
            if is_ending or not constant_behind(x)
        ]
        if places and not is_ending and (picked_operands(op) or curve_of(op.results[0])):
            return []
        return places

    def _quantize(self, value: Value, source: Operation) -> None:
        quantized = _lossless_type(value) or self._type_from_range(value, _before_moves(source))
        users = [user for user in users_of(value) if not isinstance(user, quant.QuantizeCast)]
        b = Builder(source.location)
        stored = b.op(quant.QuantizeCast, value, element=quantized)
        real = b.op(quant.DequantizeCast, stored, element=element(value))
        insert_before(source.next_op, b.ops)
        replace_operand(users, value, real)
        if value in self._ranges.known:
            self._ranges.known[real] = self._ranges.known[value]

    def _type_from_range(self, value: Value, layer: Operation) -> Element:
        """Notes the choice, and its rounding as an error of `layer`. Raises `Decline`."""
        bounds = self._ranges.of(value)
        storage = I16 if self._settings.has_int16 and not _is_looked_up(value) else I8
        is_tight = bounds.slack <= _MAX_SLACK[storage]
        need(is_tight, "its result has no scale, and the bounds on its values are too loose")
        quantized = self.added[layer] = type_for(bounds, storage, element(value))
        assert quantized.quantization is not None
        self._settings.state(layer, quantized.quantization.scales[0])
        return quantized


def _lossless_type(value: Value) -> Element | None:
    """That of the integers behind a value, if it still holds every number, as after a Relu."""
    op, curve = defining_op(value), curve_of(value)
    if curve is None:
        picked = [] if op is None else [op.operands[place] for place in picked_operands(op)]
        only_picks = isinstance(op, TosaMove | MaxPool)
        types = {_lossless_type(x) for x in picked} if only_picks else {None}
        return types.pop() if len(types) == 1 else None
    casts = [step for step in curve.steps if type(step) is quant.DequantizeCast]
    if not casts:
        return None
    quantized, reals = element(casts[-1].input), curve.sampled()
    holds_all = np.array_equal(dequantize(quantize(reals, quantized), quantized), reals)
    return quantized if holds_all else None


def _before_moves(op: Operation) -> Operation:
    """The op that computes the numbers, which is the one to speak of."""
    while isinstance(op, tosa.Transpose | tosa.Reshape) and (source := defining_op(op.input1)):
        op = source
    return op


def _is_looked_up(value: Value) -> bool:
    """Whether it is a curve of 8 bits, or is picked from such. Then more bits would gain little."""
    op, curve = defining_op(value), curve_of(value)
    if curve is not None or op is None:
        return curve is not None and curve.bits == 8
    picked = [op.operands[place] for place in picked_operands(op)]
    return bool(picked) and all(constant_behind(x) or _is_looked_up(x) for x in picked)
