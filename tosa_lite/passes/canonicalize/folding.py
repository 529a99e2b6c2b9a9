"""Ops on constants become constants. The evaluator does the arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.evaluation.evaluator import apply, as_declared
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.op import Op, constant_of, ints_of, producer, splat_of
from tosa_lite.ir.types import DYNAMIC, Tensor, type_of
from tosa_lite.ir.xdsl_internals import operands_of, uses_of
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import SHAPE
from tosa_lite.operators.base import LiteOp
from tosa_lite.rewriting import Builder, Decline, Rewrite, rule

# A fold may add this much to a file. A larger result must take the place of as many bytes.
FREE_BYTES = 4096
_MAX_EXPANDED_SPLAT_BYTES = 1 << 24
_MAX_WINDOWED_SPLAT_BYTES = 1 << 16  # a window reads each element many times
_MAX_PADDING = 256

_KEEP_A_SPLAT = (
    *(tosa.Reshape, tosa.Transpose, tosa.Slice, tosa.Tile, tosa.Reverse, tosa.Concat, tosa.Pad),
    *(tosa.ReduceMax, tosa.ReduceMin, tosa.ReduceAll, tosa.ReduceAny),
)


@rule
def fold_constants(op: tosa.TosaOp | LiteOp, b: Builder) -> Rewrite:
    """f(constant, ...) = constant, unless that would make the file larger"""
    constants = []
    for value in operands_of(op):
        if (constant := constant_of(value)) is None:
            return None
        constants.append(constant)
    if not constants or not op.IS_PURE or isinstance(op, tosa.BlockScaled):
        return None
    types = [type_of(result) for result in op.results]
    if types[0].element is SHAPE:
        return _folded_shape(op, constants, b)
    if not all(tensor.is_static for tensor in types):
        return Decline("its result's shape is not static; --tosa-infer-shapes can make it so")
    tensors = [c for c, value in zip(constants, operands_of(op)) if type_of(value).is_tensor]
    if (splat := _folded_splat(op, constants, tensors)) is not None:
        return b.const(splat)
    size = sum(tensor.byte_size for tensor in types)
    if size > FREE_BYTES and size > _bytes_freed(op):
        return Decline(f"folding it would add a constant of {size} bytes to the file")
    if type(op) is tosa.Reshape:
        return b.const(constants[0].with_type(types[0]))
    limit = _MAX_WINDOWED_SPLAT_BYTES if hasattr(op, "stride") else _MAX_EXPANDED_SPLAT_BYTES
    if any(c.is_splat and c.type.byte_size > limit for c in tensors):
        return Decline("folding it would expand a large splat")
    if _largest_padding(op) > _MAX_PADDING:
        return Decline("folding it would build a large padding")
    outcomes = _evaluated(op, constants)
    return [b.const(as_declared(array, t), t.element) for array, t in zip(outcomes, types)]


def _evaluated(op: Op, constants: Sequence[Constant]) -> list[Any]:
    pairs = zip(constants, operands_of(op))
    return apply(op, [c.array() if type_of(v).is_tensor else c.values() for c, v in pairs])


def _folded_shape(op: Op, constants: Sequence[Constant], b: Builder) -> SSAValue:
    if isinstance(op, tosa.ShapeArithmetic | tosa.ConcatShape):  # these need no NumPy
        return b.shape(op.evaluate(*(constant.values() for constant in constants)))
    if isinstance(op, tosa.Dim):  # nor the weights
        return b.shape([constants[0].type.dims[op.axis]])
    return b.shape(_evaluated(op, constants)[0])


def _folded_splat(
    op: Op, constants: Sequence[Constant], tensors: Sequence[Constant]
) -> Constant | None:
    """In constant time, whatever the shape."""
    result = op.result_type
    if not result.size:
        return None
    if isinstance(op, _KEEP_A_SPLAT):
        if all(c.is_splat and c.raw == tensors[0].raw for c in tensors):
            return Constant(result, tensors[0].raw)
    elif isinstance(op, tosa.Elementwise) or (isinstance(op, tosa.Rescale) and not op.per_channel):
        arity = getattr(op, "ARITY", 1)
        if all(c.is_splat for c in constants[:arity]):
            cells = [c.with_type(Tensor((1,), c.type.element)) for c in constants[:arity]]
            (cell,) = _evaluated(op, [*cells, *constants[arity:]])
            cell = np.ravel(as_declared(cell, Tensor(None, result.element)))
            return Constant.of_array(cell, result.element).with_type(result)
    return None


def _bytes_freed(op: Op) -> int:
    """Of the constants that nothing else uses."""
    freed = 0
    for value in set(operands_of(op)):
        constant = constant_of(value)
        if constant is not None and all(use.operation is op for use in uses_of(value)):
            freed += constant.stored_bytes
    return freed


def _largest_padding(op: Op) -> int:
    pad = getattr(op, "pad", None) or getattr(op, "out_pad", ())
    if isinstance(pad, SSAValue):
        pad = ints_of(pad) or ()
    return max(map(abs, pad), default=0)


@rule
def dim_of_static_axis(op: tosa.Dim, b: Builder) -> Rewrite:
    """dim(x, axis) = constant, if that size is static"""
    shape = type_of(op.input1).shape
    return None if shape is None or shape[op.axis] == DYNAMIC else b.shape([shape[op.axis]])


@rule
def constant_part_of_a_shape(op: tosa.SliceShape, b: Builder) -> Rewrite:
    """slice_shape(concat_shape(s, constant, t)) = constant, if it reads neither s nor t"""
    concat, start = producer(op.input, tosa.ConcatShape), splat_of(op.start)
    size = op.result_type.size
    if concat is None or start is None or splat_of(op.size) != size:
        return None
    entries = [n for part in concat.input for n in ints_of(part) or (None,) * type_of(part).size]
    known = [n for n in entries[start : start + size] if n is not None]
    return b.shape(known) if start >= 0 and len(known) == size else None


@rule
def assertion_that_holds(op: tosa.AssertEqualShape, b: Builder) -> Rewrite:
    """assert_equal_shape(s, s) = nothing"""
    first, second = ints_of(op.input1), ints_of(op.input2)
    known = first is not None and second is not None and op.holds_for(first, second)
    return [] if known or op.input1 is op.input2 else None
