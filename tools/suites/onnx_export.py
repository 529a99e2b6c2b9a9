"""Arm's generated TOSA programs, exported at several opsets and run in ONNX Runtime.

tools/conformance onnx_export [OPERATOR ...]
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp

import tosa_lite
from tools.suites.tosa import valid_cases
from tools.suites.tosa_cases import Case, operator_names
from tosa_lite.checking.comparison import Tolerance, first_difference
from tosa_lite.checking.traits import effect_of, ops_run_by
from tosa_lite.dialects.onnx import to_attribute
from tosa_lite.evaluation import entry_function
from tosa_lite.evaluation.signature import input_types
from tosa_lite.formats.onnx import to_model
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.types import type_of
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import float_info

OPSETS = (21, 13, 11, 9, 7)


class Outcome(StrEnum):
    SAME = "same values"
    REFUSED = "refused"
    NOT_COMPARED = "not compared"


class WrongExport(Exception):
    """The exported model is invalid, or gives other values."""


def export_fault(module: ModuleOp, inputs: Sequence[Array], opset: int) -> str | None:
    """How the exported model is invalid, or differs from the evaluator. Integers must be equal."""
    module.attributes["onnx.opsets"] = to_attribute({"": opset})
    expected = tosa_lite.evaluate(module, inputs)
    try:
        onnx.checker.check_model(to_model(module), full_check=True)
        actual = tosa_lite.evaluate(module, inputs, backend="onnxruntime")
    except (
        onnx.checker.ValidationError,
        onnx.shape_inference.InferenceError,
        tosa_lite.EvaluationError,
    ) as error:
        return f"at opset {opset}: {error}"
    tolerance = _tolerance(entry_function(module))
    for wanted, got in zip(expected, actual):
        if (difference := first_difference(wanted, got, tolerance)) is not None:
            return f"at opset {opset}: {difference}"
    return None


def _tolerance(function: FuncOp) -> Tolerance:
    """By the most that the function does to floats, and the coarsest type in which it does."""
    effect, epsilon = Effect.MOVES, 0.0
    for op in ops_run_by(function):
        elements = [type_of(value).element for value in (*op.operands, *op.results)]
        if floats := [element for element in elements if element.is_float]:
            effect = max(effect, effect_of(op))
            epsilon = max(epsilon, *(float(float_info(element).eps) for element in floats))
    if effect is Effect.SUMS:
        return Tolerance(of_scale=max(1e-4, 10 * epsilon))
    bound = max(1e-5, 2 * epsilon) if effect is Effect.ROUNDS else 0
    return Tolerance(relative=bound, of_scale=bound / 10)


def outcome(case: Case, opsets: Sequence[int] = OPSETS) -> Outcome:
    """Raises `WrongExport`."""
    module = tosa_lite.parse(case.text())
    try:
        to_model(module)
    except tosa_lite.VerifyError:
        return Outcome.REFUSED
    types = input_types(entry_function(module))
    inputs = [array.view(tensor.element.dtype) for array, tensor in zip(case.inputs(), types)]
    if case.operator.endswith("fft2d") and not all(np.isfinite(x).all() for x in inputs):
        return Outcome.NOT_COMPARED  # an infinity may become NaN, by the order of the sums
    for opset in opsets:
        if fault := export_fault(module, inputs, opset):
            raise WrongExport(f"{case.name}: WRONG {fault}")
    return Outcome.SAME


def main(argv: list[str]) -> int:
    counts, wrong = Counter[Outcome](), 0
    for operator in argv or operator_names():
        with TemporaryDirectory() as folder:
            for case in valid_cases(Path(folder), operator, seed=7):
                try:
                    counts[outcome(case)] += 1
                except WrongExport as fault:
                    print(fault, flush=True)
                    wrong += 1
    print(*(f"{counts[each]} {each}" for each in Outcome), f"{wrong} wrong", sep=", ")
    return 1 if wrong or not counts[Outcome.SAME] else 0
