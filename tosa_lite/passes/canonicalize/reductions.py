"""Reductions that have nothing to reduce."""

from __future__ import annotations

from tosa_lite.dialects import tosa
from tosa_lite.ir.types import type_of
from tosa_lite.passes.canonicalize.elementwise import filled
from tosa_lite.rewriting import Builder, Rewrite, rule


@rule
def reduce_of_unit_axis(op: tosa.Reduce, b: Builder) -> Rewrite:
    """reduce(x, axis of size 1) = x"""
    shape = type_of(op.input).shape
    return op.input if shape is not None and (not shape or shape[op.axis] == 1) else None


@rule
def argmax_of_unit_axis(op: tosa.ArgExtreme, b: Builder) -> Rewrite:
    """argmax(x, axis of size 1) = 0"""
    shape = type_of(op.input).shape
    return filled(op, 0, b) if shape is not None and shape[op.axis] == 1 else None
