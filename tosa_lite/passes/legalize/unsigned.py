"""Unsigned integers become signless ones with the same bits, as TOSA has no others.

Ops that would then read the top bit as a sign are rewritten first. A cast between the two kinds
keeps the bits, so it joins old values to new ones until the types change and it disappears.
"""

from __future__ import annotations

import sys
from typing import Any

from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.builder import Builder
from tosa_lite.ir.diagnostics import VerifyError, about
from tosa_lite.ir.op import splat_of
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of, walk
from tosa_lite.numerics.elements import BOOL, BY_NAME, F32, I32, Element
from tosa_lite.passes.legalize.retyping import elements_of, retype
from tosa_lite.rewriting import Decline, Rewrite, apply_rules, rule, rules_in

_SIGN_BLIND = (
    *(tosa.Const, tosa.Identity, tosa.Concat, tosa.Pad, tosa.Reshape, tosa.Reverse, tosa.Slice),
    *(tosa.Tile, tosa.Transpose, tosa.Select, tosa.Equal, tosa.Shift, tosa.Clz, tosa.Dim),
    *(tosa.BitwiseAnd, tosa.BitwiseOr, tosa.BitwiseXor, tosa.BitwiseNot, tosa.Custom),
    *(tosa.ControlFlow, tosa.Yield, tosa.VariableAccess, func.CallOp, func.ReturnOp),
)
MAX_WIDENED_BITS = 16


def make_signless(module: ModuleOp) -> None:
    """Raises `VerifyError` for the ops whose values would change."""
    if all(signless(e) is e for op in walk(module) for e in elements_of(op)):
        return
    apply_rules(module, rules_in(sys.modules[__name__]))
    problems = [
        about(op, "has no form on signless integers, the only ones that TOSA has")
        for op in walk(module)
        if _depends_on_sign(op)
    ]
    if problems:
        raise VerifyError(*problems)
    retype(module, signless)


def signless(element: Element) -> Element:
    has_sign = element.kind == "uint" or element.name.startswith("si")
    return BY_NAME[f"i{element.bits}"] if has_sign else element


def _is_unsigned(value: SSAValue) -> bool:
    return type_of(value).element.kind == "uint"


def _is_narrow_unsigned(value: SSAValue) -> bool:
    return _is_unsigned(value) and type_of(value).element.bits <= MAX_WIDENED_BITS


def _depends_on_sign(op: Operation) -> bool:
    if isinstance(op, _SIGN_BLIND) or not any(map(_is_unsigned, (*operands_of(op), *op.results))):
        return False
    if isinstance(op, tosa.Cast):
        source, target = type_of(op.input).element, op.result_type.element
        if source.is_float or op.input_unsigned:
            return source.is_float
        return source.kind == "uint" and (target.is_float or target.bits > source.bits)
    if isinstance(op, tosa.Rescale):
        return _flags_of(op) != {}
    if isinstance(op, tosa.Gather | tosa.RowGather | tosa.Scatter):
        return _is_narrow_unsigned(op.indices)
    if isinstance(op, tosa.Resize):
        return op.mode == "BILINEAR"
    if isinstance(op, tosa.Table):
        return type_of(op.input1).element.bits > 8
    if isinstance(op, tosa.Add | tosa.Sub | tosa.Mul | tosa.ReduceSum):  # these wrap alike
        return any(map(_is_narrow_unsigned, operands_of(op)[:2]))
    return any(map(_is_unsigned, operands_of(op)))


def _flags_of(op: tosa.Rescale) -> dict[str, Any]:
    """The flags that the types imply and the op does not state."""
    ends = {"input_unsigned": op.input, "output_unsigned": op.output}
    return {name: True for name, end in ends.items() if _is_unsigned(end) and not getattr(op, name)}


def _bits(b: Builder, x: SSAValue) -> SSAValue:
    if type_of(x).shape is None:
        raise Decline("its operands must be ranked")
    return b.cast(x, signless(type_of(x).element))


def zero_extended(b: Builder, x: SSAValue) -> SSAValue:
    """The bits of an integer of up to 16 bits, as an i32 that is not negative."""
    mask = (1 << type_of(x).element.bits) - 1
    return b.binary(tosa.BitwiseAnd, b.cast(_bits(b, x), I32), mask)


def _top_bit_flipped(b: Builder, x: SSAValue) -> SSAValue:
    """Takes half the range from an unsigned value to make a signed one, or adds it back."""
    tensor = type_of(x)
    element = signless(tensor.element)
    if (value := splat_of(x)) is not None:  # zero points must stay constants
        return b.splat(value ^ int(element.lowest), element, tensor.dims)
    return b.binary(tosa.BitwiseXor, _bits(b, x), element.lowest)


@rule
def state_rescale_signs(op: tosa.Rescale, b: Builder) -> Rewrite:
    """rescale(x: ui8) = rescale(x){input_unsigned}; likewise the output"""
    flags = _flags_of(op)
    return b.clone(op, op.operands, **flags) if flags else None


@rule
def cast_through_i32(op: tosa.Cast, b: Builder) -> Rewrite:
    """cast(x: ui8) = cast(i32(x) & 255); ui8(x: float) = i8(i32(clamp(x, 0, 255)))"""
    target = op.result_type.element
    if _is_narrow_unsigned(op.input) and (_depends_on_sign(op) and target is not BOOL):
        wide = zero_extended(b, op.input)
        return b.cast(wide, signless(target))
    if _is_narrow_unsigned(op.output) and type_of(op.input).element.is_float:
        x = op.input if type_of(op.input).element.bits >= 32 else b.cast(op.input, F32)
        return b.cast(b.cast(b.clamp(x, 0, target.highest), I32), signless(target))
    if _is_unsigned(op.input) and _depends_on_sign(op):
        return b.clone(op, [op.input], input_unsigned=True)
    return None


@rule
def compute_in_i32(
    op: tosa.Add | tosa.Sub | tosa.Mul | tosa.IntDiv | tosa.Abs | tosa.ReduceSum, b: Builder
) -> Rewrite:
    """f(x: ui8, y) = cast(f(i32(x) & 255, i32(y) & 255))"""
    terms = op.operands[:2]
    if not all(map(_is_narrow_unsigned, terms)):
        return None
    operands = [*(zero_extended(b, term) for term in terms), *op.operands[2:]]
    wide = b.op(type(op), *operands, **op.properties)
    return b.cast(wide, signless(op.result_type.element))


@rule
def widen_indices(op: tosa.Gather | tosa.RowGather | tosa.Scatter, b: Builder) -> Rewrite:
    """gather(x, i: ui8) = gather(x, i32(i) & 255)"""
    values, indices, *rest = op.operands
    if not _is_narrow_unsigned(indices):
        return None
    return b.clone(op, [values, zero_extended(b, indices), *rest])


@rule
def shift_to_signed(op: tosa.TosaOp, b: Builder) -> Rewrite:
    """f(x: ui8) = f(x - 128) + 128, where only order or the distance from a zero point counts"""
    keeps_range = isinstance(
        op,
        tosa.Maximum | tosa.Minimum | tosa.ReduceMax | tosa.ReduceMin | tosa.Clamp | tosa.Negate
        | tosa.MaxPool2d | tosa.MaxPool2dAdaptive | tosa.AvgPool2d | tosa.AvgPool2dAdaptive,
    )  # fmt: skip
    only_reads = isinstance(
        op,
        tosa.Greater | tosa.GreaterEqual | tosa.ArgExtreme | tosa.Convolution | tosa.MatrixProduct,
    )
    if not (keeps_range or only_reads) or not _depends_on_sign(op):
        return None
    # A zero point is read with the sign of its tensor, whatever its own type says.
    operands = list(op.operands)
    if isinstance(op, tosa.Convolution | tosa.MatrixProduct):
        moved = [n for n in (0, 1) if _is_unsigned(operands[n])]
        moved += [len(operands) - 2 + n for n in moved]
    elif _is_unsigned(operands[0]):
        moved = [n for n, value in enumerate(operands) if type_of(value).is_tensor]
    else:
        moved = []
    operands = [
        _top_bit_flipped(b, value) if n in moved else _same_bits(b, value)
        for n, value in enumerate(operands)
    ]
    fields: dict[str, Any] = {op.FIELDS[n].python_name: value for n, value in op.properties.items()}
    element = signless(op.result_type.element)
    if isinstance(op, tosa.Clamp):
        low, high = (bound + element.lowest for bound in op.bounds)
        fields |= {"min_val": (low, element), "max_val": (high, element)}
    result = b.op(type(op), *operands, element=element, **fields)
    return _top_bit_flipped(b, result) if keeps_range and moved else result


def _same_bits(b: Builder, x: SSAValue) -> SSAValue:
    return _bits(b, x) if _is_unsigned(x) else x
