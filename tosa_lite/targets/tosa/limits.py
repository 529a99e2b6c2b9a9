"""What a run-time tensor must be to end up in TOSA 1.0. Constants that fold away are exempt."""

from __future__ import annotations

from xdsl.ir import Operation

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.lowering.operands import MAX_RANK, Value, need
from tosa_lite.numerics.arithmetic import within
from tosa_lite.numerics.elements import BOOL, F16, F32, I8, I16, I32, I48, I64, SHAPE, U8, U16

_ELEMENTS = BOOL, I8, U8, I16, U16, I32, I48, I64, F16, F32
_COMPARING = tosa.Comparison, tosa.Maximum, tosa.Minimum
_MAX_BYTES = (1 << 31) - 1


def check_value(value: Value, *, is_bound: bool = False) -> None:
    """A bound may lie beyond i32: exporters write the end of int64 for "no limit"."""
    tensor = type_of(value)
    if tensor.element is SHAPE:
        return
    need(tensor.element.storage in _ELEMENTS, f"TOSA's two profiles have no {tensor.element}")
    if not tensor.is_static:
        return
    need(tensor.size, f"TOSA has no empty tensor such as {tensor}")
    need(tensor.rank <= MAX_RANK, f"{tensor} is past level 8K's rank of {MAX_RANK}")
    size = tensor.size * min(tensor.element.byte_width, 4)
    need(size <= _MAX_BYTES, f"{tensor} is past level 8K's 2 GiB")
    constant = constant_of(value) if tensor.element is I64 and not is_bound else None
    if constant is not None:
        fits = within(constant.array(), I32.lowest, I32.highest)
        need(fits, "an int64 constant does not fit i32, which is all that TOSA has")


def check_fits_tosa(op: Operation) -> None:
    if not getattr(op, "IS_CONSTANT", False):
        for value in (*operands_of(op), *op.results):
            check_value(value, is_bound=isinstance(op, _COMPARING))
