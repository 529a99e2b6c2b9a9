"""Translates operators, TOSA's ops and the `quant` casts to `qnn` ops."""

from __future__ import annotations

from xdsl.ir import Operation

from tosa_lite.dialects import quant
from tosa_lite.ir.diagnostics import reporting_to
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.operators.dialect import RECOGNIZERS
from tosa_lite.quantization.folding import FOLDING
from tosa_lite.rewriting.driver import apply_rules
from tosa_lite.rewriting.rule import rules_in
from tosa_lite.targets.qnn import simplify
from tosa_lite.targets.qnn.translation import from_operators, from_tosa, images
from tosa_lite.targets.qnn.translation.quantized import cast_to_qnn, join_group

OF_OPERATORS = rules_in(from_operators, images)
OF_TOSA = rules_in(from_tosa)

# Moves and casts come last, since groups are found through them.
_LAST = [from_tosa.move_to_qnn, cast_to_qnn]
_FIRST = [*OF_OPERATORS, *(each for each in OF_TOSA if each not in _LAST), join_group]

Obstacles = dict[Operation, str]  # the ops that stay, each with what stood in the way


def recognize(root: Operation) -> None:
    """Finds the operators that exporters spell out."""
    with reporting_to(None):
        apply_rules(root, RECOGNIZERS)


def translate_computations(root: Operation) -> Obstacles:
    """Leaves the casts and the moves, so that an operator which stays still has its group."""
    with reporting_to(None):
        if any(isinstance(op, quant.QuantCast) for op in walk(root)):
            apply_rules(root, FOLDING)
        return dict(apply_rules(root, [*FOLDING, *_FIRST]))


def translate_the_rest(root: Operation) -> Obstacles:
    with reporting_to(None):
        return dict(apply_rules(root, [*_LAST, *simplify.MERGING]))


def translate(root: Operation) -> Obstacles:
    """An op for which QNN has none stays."""
    return translate_computations(root) | translate_the_rest(root)
