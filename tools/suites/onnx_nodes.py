"""Runs ONNX's node tests through `--target=tosa` on Arm's reference model.

The tests pass shapes, axes and pads as inputs, which a static TOSA graph cannot take. So a test
that is declined is tried again with those inputs as constants, and counts under "with constants"
if it then passes. Most declined tests have an operator that is not converted, or a type that TOSA
lacks; `--reasons` says which. In a "disputed" test we differ from the stored output, but agree
with ONNX Runtime or with the onnx package's own evaluator. `tools/suites/onnx_nodes.py` gives the
reason for each.
"""

from __future__ import annotations

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import onnx
from onnx import numpy_helper
from onnx.backend.test.case.test_case import TestCase
from onnx.reference import ReferenceEvaluator

import tosa_lite
from tools.suites.onnx_cases import Role, cases_of, model_of, values_of
from tools.suites.onnx_targets import difference, run_on_arm, run_on_onnx_runtime, to_tosa
from tosa_lite.numerics import Array

COLUMNS = "passed", "with constants", "declined", "disputed", "wrong"
PASSED, WITH_CONSTANTS, DECLINED, DISPUTED, WRONG = COLUMNS
_DISPUTED = (
    # Up to onnx 1.21 they wrap around, where QLinearMatMul is specified to saturate.
    r"test_qlinearmatmul_[23]D_int8_float(16|32)",
    # In onnx 1.19.0 they give the groups of keys to other heads than later releases do.
    r"test_attention_[34]d_gqa(|_attn_mask|_causal|_scaled|_softcap)",
    # In onnx 1.19.0 it has NaN for a norm of 0, and later 0.
    r"test_l2normalization_axis_0",
    # In onnx 1.24 it counts the taps by which ceil_mode overhangs; in 1.21 it does not.
    r"test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True",
    # It carries the roundings of a softmax in float16, and is farther from exact than we are.
    r"test_attention_4d_causal_fp16_expanded",
    # They ask for log(1 + x) where 1 + x rounds to 1, so that the operator's own formula gives 0.
    r"test_logsoftmax_small_log_probability_.*",
)
_SETTING = re.compile(
    r"shape|size|axes|axis|starts|ends|steps|pads|split|repeats|roi|scales|sizes|depth|training_mode"
    r"|ratio|start|limit|delta|K|M|cond|output_shape|.*_(zero_point|scale)"
)


class NodeTest(NamedTuple):
    name: str
    operator: str
    case: TestCase

    def model(self) -> onnx.ModelProto:
        return model_of(self.case)

    def tensors(self, role: Role) -> list[Array]:
        return values_of(self.case, role)


class Outcome(NamedTuple):
    verdict: str
    reason: str = ""


def node_tests() -> list[NodeTest]:
    """One that spells an operator out in others goes under "(expanded)"."""
    tests = []
    for case in cases_of("node"):
        is_expanded = "_expanded" in case.name
        operator = "(expanded)" if is_expanded else model_of(case).graph.node[-1].op_type
        tests.append(NodeTest(case.name, operator, case))
    return tests


def settings_of(model: onnx.ModelProto) -> set[str]:
    """The inputs that some node reads as a shape, an axis or the like."""
    opset = max((entry.version for entry in model.opset_import if not entry.domain), default=1)
    names = set()
    for node in model.graph.node:
        if not node.domain:
            formals = onnx.defs.get_schema(node.op_type, opset).inputs
            names |= {
                x for x, formal in zip(node.input, formals) if _SETTING.fullmatch(formal.name)
            }
    return names & {entry.name for entry in model.graph.input}


def with_constants(model: onnx.ModelProto, inputs: list[Array], names: set[str]) -> list[Array]:
    """Changes the model, and returns the inputs that it still takes."""
    kept = []
    for entry, values in list(zip(model.graph.input, inputs)):
        if entry.name in names:
            model.graph.initializer.append(numpy_helper.from_array(values, entry.name))
            model.graph.input.remove(entry)
        else:
            kept.append(values)
    return kept


def _run_on_onnx_reference(model: onnx.ModelProto, inputs: Sequence[Array]) -> list[Array]:
    """Unlike ONNX Runtime, it rounds to float16 after every node."""
    evaluator = ReferenceEvaluator(model)
    return list(evaluator.run(None, dict(zip(evaluator.input_names, inputs))))


def run_test(test: NodeTest) -> Outcome:
    model = test.model()
    graph, verdict = model.graph, PASSED
    has_tensors = all(x.type.HasField("tensor_type") for x in (*graph.input, *graph.output))
    inputs = test.tensors("input") if has_tensors else []
    while True:
        try:
            module = to_tosa(model)
            break
        except tosa_lite.Error as error:
            names = settings_of(model) if has_tensors else set()
            if not names:
                return Outcome(DECLINED, error.diagnostics[0].message)
            inputs, verdict = with_constants(model, inputs, names), WITH_CONSTANTS
    try:
        outputs = run_on_arm(module, inputs)
    except tosa_lite.Error as error:
        return Outcome(WRONG, str(error))
    expected = test.tensors("output")
    problem = difference(expected, outputs, test.case.rtol, test.case.atol)
    if problem is None:
        return Outcome(verdict)
    if any(re.fullmatch(pattern, test.name) for pattern in _DISPUTED):
        for judge in run_on_onnx_runtime, _run_on_onnx_reference:
            if not difference(judge(model, inputs), outputs, test.case.rtol, test.case.atol):
                return Outcome(DISPUTED, problem)
    return Outcome(WRONG, problem)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only tests whose names match")
    parser.add_argument("--reasons", action="store_true", help="say why each test is declined")
    options = parser.parse_args(argv)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for test in node_tests():
        if re.search(options.pattern, test.name):
            verdict, reason = run_test(test)
            counts[test.operator][verdict] += 1
            if verdict in (DISPUTED, WRONG) or (verdict == DECLINED and options.reasons):
                print(f"{verdict}: {test.name}: {reason}", flush=True)
    total = sum(counts.values(), Counter[str]())
    print(f"{'operator':<28}" + "".join(f"{column:>16}" for column in COLUMNS))
    for operator, row in [*sorted(counts.items()), ("total", total)]:
        print(f"{operator:<28}" + "".join(f"{row[column]:>16}" for column in COLUMNS))
    return 1 if total[WRONG] or not total else 0
