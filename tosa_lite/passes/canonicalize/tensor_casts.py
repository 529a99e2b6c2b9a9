"""`tensor.cast`, which changes only how much of a shape a type states."""

from __future__ import annotations

from xdsl.dialects.tensor import CastOp

from tosa_lite.ir.op import producer
from tosa_lite.ir.types import merge_shapes, shapes_agree, type_of
from tosa_lite.ir.xdsl_internals import new_op
from tosa_lite.rewriting import Builder, Decline, Rewrite, rule


@rule
def tensor_cast_to_its_own_type(op: CastOp, b: Builder) -> Rewrite:
    """tensor.cast(x : T) to T = x"""
    return op.source if type_of(op.source) == type_of(op.dest) else None


@rule
def tensor_cast_of_tensor_cast(op: CastOp, b: Builder) -> Rewrite:
    """tensor.cast(tensor.cast(x)) = tensor.cast(x), if the inner one asserts no size of its own"""
    inner = producer(op.source, CastOp)
    if inner is None:
        return None
    first, middle, last = (type_of(value).shape for value in (inner.source, op.source, op.dest))
    if not shapes_agree(first, last):
        return Decline("its result's shape contradicts that of its operand's source")
    known = merge_shapes(first, last)
    if merge_shapes(known, middle) != known:
        return Decline("its operand states a size that neither end does")
    return b.adopt(new_op(CastOp, [inner.source], [op.dest.type], {}, {}, b.location)).dest
