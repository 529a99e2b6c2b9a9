"""Arm's generated TOSA programs, exported at several opsets and run in ONNX Runtime.

tools/conformance onnx_export [OPERATOR ...]
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from xdsl.dialects.builtin import ModuleOp

import tosa_lite
from tools.suites.tosa import valid_cases
from tools.suites.tosa_cases import Case, operator_names
from tosa_lite.checking.comparison import Tolerance, first_difference, output_histories
from tosa_lite.dialects.onnx import to_attribute
from tosa_lite.evaluation import entry_function
from tosa_lite.evaluation.signature import input_types
from tosa_lite.formats.onnx import to_model
from tosa_lite.numerics import Array

OPSETS = (21, 13, 11, 9, 7)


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
    for history, wanted, got in zip(output_histories(entry_function(module)), expected, actual):
        tolerance = history.tolerance.or_looser(Tolerance())._replace(steps=0)
        if (difference := first_difference(wanted, got, tolerance)) is not None:
            return f"at opset {opset}: {difference}"
    return None


def outcome(case: Case, opsets: Sequence[int] = OPSETS) -> str:
    module = tosa_lite.parse(case.text())
    try:
        to_model(module)
    except tosa_lite.VerifyError:
        return "refused"
    types = input_types(entry_function(module))
    inputs = [array.view(tensor.element.dtype) for array, tensor in zip(case.inputs(), types)]
    if case.operator.endswith("fft2d") and not all(np.isfinite(x).all() for x in inputs):
        return "not compared"  # an infinity may become NaN, by the order of the sums
    fault = next(filter(None, (export_fault(module, inputs, opset) for opset in opsets)), None)
    return "same values" if fault is None else f"WRONG {fault}"


def main(argv: list[str]) -> int:
    counts: Counter[str] = Counter()
    for operator in argv or operator_names():
        with TemporaryDirectory() as folder:
            for case in valid_cases(Path(folder), operator, seed=7):
                result = outcome(case)
                if result.startswith("WRONG"):
                    print(f"{case.name}: {result}", flush=True)
                counts["wrong" if result.startswith("WRONG") else result] += 1
    print(
        ", ".join(
            f"{counts[name]} {name}" for name in ("same values", "refused", "not compared", "wrong")
        )
    )
    return 1 if counts["wrong"] or not counts["same values"] else 0
