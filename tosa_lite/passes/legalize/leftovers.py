"""What converters leave in a TOSA program: ops of other dialects, and sizes given as -1."""

from __future__ import annotations

from xdsl.ir import Operation

from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.builder import Builder
from tosa_lite.ir.diagnostics import name_of
from tosa_lite.ir.op import ARITH_CONSTANT, constant_held_by, ints_of
from tosa_lite.ir.types import DYNAMIC, type_of
from tosa_lite.rewriting import Rewrite, rule

_RESHAPES = ("tensor.reshape", "tensor.collapse_shape", "tensor.expand_shape")


@rule
def arith_constant_to_const(op: Operation, b: Builder) -> Rewrite:
    """arith.constant c = const c"""
    constant = constant_held_by(op) if op.name == ARITH_CONSTANT else None
    return None if constant is None else b.const(constant)


@rule
def tensor_op_to_tosa(op: Operation, b: Builder) -> Rewrite:
    """tensor.cast(x) = identity(x); each of tensor's static reshapes = reshape(x)"""
    name = name_of(op)
    if not name.startswith("tensor.") or not op.operands or len(op.results) != 1:
        return None
    x, result = op.operands[0], type_of(op.results[0])
    if name == "tensor.cast":
        return x if type_of(x) == result else b.op(tosa.Identity, x)
    if name in _RESHAPES and result.is_static:
        return b.reshape(x, result.dims)
    return None


@rule
def spell_out_sizes(op: tosa.Reshape | tosa.Slice, b: Builder) -> Rewrite:
    """reshape(x, [2, -1]) = reshape(x, [2, n]) once n is known; likewise a slice's size"""
    *others, sizes = op.operands
    if DYNAMIC not in (ints_of(sizes) or ()) or not op.result_type.is_static:
        return None
    return b.clone(op, [*others, b.shape(op.result_type.dims)])
