"""Finds the pass that caused a difference, by running the passes again one at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from tosa_lite.checking.faults import compare
from tosa_lite.checking.parts import Parts
from tosa_lite.checking.reference import Reference
from tosa_lite.checking.tolerances import Tolerances
from tosa_lite.ir.diagnostics import Error, EvaluationError, reporting_to


def culprit(
    original: ModuleOp,
    passes: Sequence[ModulePass],
    context: Context,
    is_right: Callable[[ModuleOp], bool],
) -> str:
    """A sentence on the first pass after which the module is wrong, as it is after the last."""
    if not passes:
        return "the results have changed"
    module, blamed = original.clone(), passes[-1]
    with reporting_to(None), suppress(Error):
        for step in passes[:-1]:
            step.apply(context, module)
            if not is_right(module):
                blamed = step
                break
    return f"pass '{blamed.name}' changed the results"


def agrees(parts: Parts, reference: Reference, tolerances: Tolerances) -> bool:
    """On one trial, for a function that has had no other."""
    (whole,) = parts.each
    try:
        if reference.overrides:  # the tensors to put them in must be found first
            plain = Reference(reference.original, reference.inputs, reference.limits)
            whole.earlier_matches |= compare(whole, plain, tolerances).matches
        return compare(whole, reference, tolerances).fault is None
    except EvaluationError:
        return False
