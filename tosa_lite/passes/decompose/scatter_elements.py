"""Lowers `tosa_lite.scatter_elements`. TOSA's own `scatter` has no reduction and no duplicates."""

from __future__ import annotations

from xdsl.ir import SSAValue

from tosa_lite.dialects import lite, tosa
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import type_of
from tosa_lite.numerics.elements import I32
from tosa_lite.passes.decompose.carrier import Carrier, is_narrow
from tosa_lite.passes.decompose.constant_indices import scatter_at_constants
from tosa_lite.passes.decompose.folds import Fold
from tosa_lite.passes.decompose.guards import Budget, check_addressable, static_shape
from tosa_lite.passes.decompose.options import MAX_BINS, MAX_BYTES
from tosa_lite.passes.decompose.runtime_indices import scatter_at_run_time
from tosa_lite.rewriting import Builder, Rewrite, rule


@rule
def lower_scatter_elements(
    op: lite.ScatterElements,
    b: Builder,
    *,
    max_bins: int = MAX_BINS,
    max_bytes: int = MAX_BYTES,
    keep_types: bool = False,
) -> Rewrite:
    """scatter_elements(data, i, updates) = each cell, reduced with the updates that name it"""
    if 0 in (type_of(op.indices).shape or ()):
        return op.data if op.data.type == op.output.type else b.op(tosa.Identity, op.data)
    shape, *_ = map(static_shape, (op.data, op.indices, op.updates))
    check_addressable(type_of(op.data).size + type_of(op.updates).size)
    budget, carrier = Budget(max_bytes, max_bins), Carrier.of(op.data, keep_types)
    wraps = op.reduction in ("ADD", "MUL") and is_narrow(carrier.declared)

    def carried(x: SSAValue) -> SSAValue:
        x = carrier.enter(b, x)
        x = b.cast(x, I32) if wraps else x
        return b.add(x, carrier.offset) if wraps and carrier.offset else x

    data, updates, axis = carried(op.data), carried(op.updates), op.axis % len(shape)
    bits = carrier.declared.bits
    fold = None if op.reduction == "NONE" else Fold(op.reduction, type_of(data).element, bits)
    indices = constant_of(op.indices)
    if indices is None:
        result = scatter_at_run_time(b, data, op.indices, updates, axis, fold, budget)
    else:
        budget.constant("its indices", indices.type.size)
        result = scatter_at_constants(b, data, indices.array(), updates, axis, fold, budget)
    if wraps and carrier.offset:
        result = b.sub(b.binary(tosa.BitwiseAnd, result, (1 << bits) - 1), carrier.offset)
    return carrier.leave(b, result)
