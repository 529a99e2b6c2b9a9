"""The Q/DQ group: an op with its operands dequantized and its result quantized.

After `folding`, no move stands between an op and its casts. `group_of` finds a group from its op.
An integer form starts from the `qcast` instead, as it also serves ops with unquantized operands.
Both read an operand's integers with `stored_behind`.
"""

from __future__ import annotations

from typing import NamedTuple

from xdsl.ir import SSAValue

from tosa_lite.dialects import quant, tosa
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import Op
from tosa_lite.ir.xdsl_internals import operands_of, users_of
from tosa_lite.lowering.operands import element, stored_behind
from tosa_lite.numerics.elements import Element
from tosa_lite.operators.base import LiteOp


class Group(NamedTuple):
    """An op on floats, seen with the quantized tensors around it."""

    op: Op
    data: dict[int, SSAValue]  # its float operands by position, quantized where they are

    @property
    def is_dequantized(self) -> bool:
        """Whether all of its data is quantized."""
        return all(element(value).quantization for value in self.data.values())

    @property
    def shared_element(self) -> Element | None:
        """The quantized type that all of its data has, if there is one."""
        first, *others = map(element, self.data.values())
        return first if first.quantization and all(other == first for other in others) else None

    def result_element(self, *, through_clamps: bool = False) -> Element | None:
        """The one type, with one scale, to which all users quantize its first result."""
        return _quantized_to(self.op.results[0], through_clamps)

    def operands(self) -> list[SSAValue]:
        return [self.data.get(n, value) for n, value in enumerate(operands_of(self.op))]


def group_of(op: Op) -> Group | None:
    """None if none of the op's data is quantized."""
    operands = operands_of(op)
    only_picks = isinstance(op, LiteOp) and op.effect <= Effect.SELECTS
    places = op.DATA if isinstance(op, LiteOp) and only_picks else range(len(operands))
    floats = {n: operands[n] for n in places if element(operands[n]).is_float}
    data = {n: stored_behind(value) or value for n, value in floats.items()}
    return None if data == floats or not op.results else Group(op, data)


def _quantized_to(value: SSAValue, through_clamps: bool) -> Element | None:
    """Quantizing commutes with a transposition, and with a clamp."""
    targets: set[Element | None] = set()
    for user in users_of(value):
        if isinstance(user, quant.QuantizeCast):
            quantization = user.result_type.element.quantization
            is_plain = quantization and quantization.axis is None and not quantization.bounds
            targets.add(user.result_type.element if is_plain else None)
        elif isinstance(user, tosa.Transpose) or (through_clamps and isinstance(user, tosa.Clamp)):
            targets.add(_quantized_to(user.results[0], through_clamps))
        else:
            return None
    return targets.pop() if len(targets) == 1 else None
