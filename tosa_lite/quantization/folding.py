"""Brings the `quant` casts up to the ops that compute.

What only moves or selects elements runs on the stored integers, since quantizing keeps their order.
"""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Operation

from tosa_lite.dialects import quant, tosa
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import constant_of, producer
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.lowering.operands import Value, element, stored_behind
from tosa_lite.numerics.elements import Element
from tosa_lite.numerics.quantization import is_lossless
from tosa_lite.operators.base import LiteOp
from tosa_lite.quantization.casts import with_type
from tosa_lite.quantization.groups import Group, group_of
from tosa_lite.rewriting import Builder, Rewrite, rule
from tosa_lite.rewriting.draft import rebuilt

TosaMove = tosa.Concat | tosa.Reshape | tosa.Reverse | tosa.Slice | tosa.Tile | tosa.Transpose


@rule
def merge_storage_casts(op: quant.StorageCast, b: Builder) -> Rewrite:
    """scast(scast(x)) = scast(x), which is x if the types agree"""
    if producer(op.input, quant.StorageCast) is None and constant_of(op.input) is None:
        return None
    return with_type(b, op.input, op.result_type.element)


@rule
def cancel_requantization(op: quant.QuantizeCast, b: Builder) -> Rewrite:
    """qcast(dcast(x)) = x, for one scale"""
    stored, target = stored_behind(op.input), op.result_type.element
    return stored if stored and element(stored) == target and is_lossless(target) else None


@rule
def quantize_before_moving(op: quant.QuantizeCast, b: Builder) -> Rewrite:
    """qcast(transpose(x)) = transpose(qcast(x)), and likewise for a reshape"""
    move = producer(op.input, tosa.Transpose) or producer(op.input, tosa.Reshape)
    target = op.result_type.element
    if move is None or not op.input.has_one_use() or not is_lossless(target):
        return None
    source, *shape = operands_of(move)
    stored = b.op(quant.QuantizeCast, source, element=target)
    return rebuilt(b, move, [stored, *shape], [op.result_type])


@rule
def pick_stored_integers(op: LiteOp | TosaMove, b: Builder) -> Rewrite:
    """op(dcast(x)) = dcast(op(x)), for an op that only moves or selects"""
    group = group_of(op) if op.effect <= Effect.SELECTS else None
    working = None if group is None else _working_element(group)
    if group is None or working is None:
        return None
    operands = group.operands()
    for place, value in group.data.items():
        if element(value) != working:
            operands[place] = b.op(quant.QuantizeCast, op.operands[place], element=working)
    declared = [type_of(result) for result in op.results]
    stored = [t._replace(element=working) if t.element.is_float else t for t in declared]
    fields = op.fields_on_stored(working) if isinstance(op, LiteOp) else {}
    return [
        b.op(quant.DequantizeCast, value, element=tensor.element)
        if tensor.element.is_float
        else value
        for value, tensor in zip(rebuilt(b, op, operands, stored, **fields), declared)
    ]


def _working_element(group: Group) -> Element | None:
    """The quantized type in which the op picks the same elements, if there is one."""
    op, working = group.op, group.shared_element
    if isinstance(op, LiteOp) and (working is None or op.may_give_the_lowest_float):
        # The data can move to the result's scale first, unless ties would then move an index.
        has_other_results = any(result.first_use for result in tuple(op.results)[1:])
        keeps_nan_apart = group.is_dequantized or op.effect is Effect.MOVES
        working = group.result_element() if keeps_nan_apart and not has_other_results else None
    return working if working is not None and is_lossless(working) else None


FOLDING = [merge_storage_casts, cancel_requantization, quantize_before_moving, pick_stored_integers]


@rule
def pick_without_scale(op: LiteOp | TosaMove, b: Builder) -> Rewrite:
    """op(scast(x)) = scast(op(x)), for an op that only moves or selects"""
    operands = operands_of(op)
    scaled = [value for value in operands if element(value).quantization]
    if op.effect > Effect.SELECTS or not scaled:
        return None
    reads_a_cast = any(producer(x, quant.StorageCast) for x in scaled)
    if not reads_a_cast and not (_are_constant(scaled) and _loses_its_scale(op)):
        return None
    bare = [with_type(b, value, element(value).storage) for value in operands]
    declared = [type_of(result) for result in op.results]
    results = rebuilt(b, op, bare, [t._replace(element=t.element.storage) for t in declared])
    return [with_type(b, value, tensor.element) for value, tensor in zip(results, declared)]


def _are_constant(values: Sequence[Value]) -> bool:
    return all(constant_of(value) is not None for value in values)


def _loses_its_scale(op: Operation) -> bool:
    """Whether an scast reads what the op gives, perhaps after further moves."""
    readers = [use.operation for result in op.results for use in result.uses]
    return any(
        isinstance(reader, quant.StorageCast)
        or (isinstance(reader, LiteOp | TosaMove) and _loses_its_scale(reader))
        for reader in readers
        if any(element(value).quantization for value in operands_of(reader))
    )


# Once qcast and dcast are gone, these leave the integers without scales, and no scast.
UNFOLDING = [merge_storage_casts, pick_without_scale]
