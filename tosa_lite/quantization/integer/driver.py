"""Applies the integer forms to a program."""

from __future__ import annotations

from xdsl.ir import Operation

from tosa_lite.dialects import quant, tosa
from tosa_lite.ir.diagnostics import reporting_to
from tosa_lite.ir.op import defining_op
from tosa_lite.ir.quantized import quantized_element
from tosa_lite.lowering.operands import element
from tosa_lite.numerics.elements import I8, I16, U8, U16, Quantization
from tosa_lite.quantization.casts import with_type
from tosa_lite.quantization.folding import FOLDING, UNFOLDING
from tosa_lite.quantization.integer import (
    averages,
    convolutions,
    elementwise,
    norms,
    products,
    resizing,
    selections,
    signs,
    tables,
)
from tosa_lite.quantization.integer.forms import Form, Settings
from tosa_lite.rewriting import Builder, Rewrite, apply_rules, rule
from tosa_lite.rewriting.rule import rules_in

_THEMES = selections, elementwise, convolutions, products, averages, resizing, norms

# Best first: a table of bytes is exact, and a wider one interpolates.
FORMS = [
    tables.byte_table,
    *(each for theme in _THEMES for each in vars(theme).values() if isinstance(each, Form)),
    tables.wide_table,
]
_FOLDING = [*FOLDING, selections.pad_stored_integers, selections.index_of_stored_integers]


@rule
def cast_as_dequantization(op: tosa.Cast, b: Builder) -> Rewrite:
    """float(x) = dcast(x), with a scale of 1"""
    storage, real = element(op.input), op.result_type.element
    if storage not in (I8, U8, I16, U16) or not real.is_float:
        return None
    quantized = quantized_element(Quantization(storage, real, (1.0,), (0,)))
    return b.op(quant.DequantizeCast, with_type(b, op.input, quantized), element=real)


def fold_without_floats(root: Operation) -> None:
    """As `FOLDING`, for a target on which no integer may become a float."""
    with reporting_to(None):
        apply_rules(root, [*_FOLDING, cast_as_dequantization])


def lower_to_integers(root: Operation, settings: Settings) -> dict[Operation, str]:
    """Returns the float ops whose forms declined, with the reasons."""
    with reporting_to(None):
        left = apply_rules(root, [*_FOLDING, *(each.under(settings) for each in FORMS)])
        apply_rules(root, [*UNFOLDING, *rules_in(signs), tables.table_of_table])
    casts = [(op, why) for op, why in left if isinstance(op, quant.QuantizeCast) and op.parent]
    return {defining_op(op.input) or op: why for op, why in casts}
