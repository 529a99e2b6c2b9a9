"""What a run-time tensor must be to end up in TOSA 1.0. Constants that fold away are exempt."""

from __future__ import annotations

from functools import lru_cache

from xdsl.ir import Operation

from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.limits import LEVEL_8K
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.lowering.operands import Value, need
from tosa_lite.numerics.arithmetic import within
from tosa_lite.numerics.elements import BOOL, F16, F32, I8, I16, I32, I48, I64, SHAPE, U8, U16
from tosa_lite.rewriting import Decline

_ELEMENTS = BOOL, I8, U8, I16, U16, I32, I48, I64, F16, F32
_COMPARING = tosa.Comparison, tosa.Maximum, tosa.Minimum
_MAX_BYTES = (1 << LEVEL_8K.log2_size) - 1


@lru_cache(maxsize=256)
def _misfit(tensor: Tensor) -> str | None:
    if tensor.element.storage not in _ELEMENTS:
        return f"TOSA's two profiles have no {tensor.element}"
    if not tensor.is_static:
        return None
    if not tensor.size:
        return f"TOSA has no empty tensor such as {tensor}"
    if tensor.rank > LEVEL_8K.rank:
        return f"{tensor} is past level 8K's rank of {LEVEL_8K.rank}"
    size = tensor.size * min(tensor.element.byte_width, I32.byte_width)  # i64 will be narrowed
    return f"{tensor} is past level 8K's 2 GiB" if size > _MAX_BYTES else None


def check_value(value: Value, *, is_bound: bool = False) -> None:
    """A bound may lie beyond i32: exporters write the end of int64 for "no limit"."""
    tensor = type_of(value)
    if tensor.element is SHAPE:
        return
    if (misfit := _misfit(tensor)) is not None:
        raise Decline(misfit)
    if not tensor.is_static:
        return
    constant = constant_of(value) if tensor.element is I64 and not is_bound else None
    if constant is not None:
        fits = within(constant.array(), I32.lowest, I32.highest)
        need(fits, "an int64 constant does not fit i32, which is all that TOSA has")


def check_fits_tosa(op: Operation) -> None:
    if not getattr(op, "IS_CONSTANT", False):
        for value in (*operands_of(op), *op.results):
            check_value(value, is_bound=isinstance(op, _COMPARING))
