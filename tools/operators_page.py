"""Makes docs/operators.md: what each target does with each ONNX operator, found by trying it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx

import tosa_lite
from tools.reference_page import table
from tools.suites.onnx_nodes import NodeTest, node_tests, settings_of, with_constants
from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.formats.onnx import from_model
from tosa_lite.from_onnx.node import CONVERTERS
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.numerics import Array
from tosa_lite.targets.qnn.table import provider
from tosa_lite.targets.qnn.table.node_rows import NODE_CASES

_TESTS_TRIED = 6  # of each operator
_INTRODUCTION = """# What each target does with each operator

Look an ONNX operator up here before you compile a model that has it. `tools/operators` writes this page by
compiling the first few of ONNX's own tests of each operator, and shows the best outcome. So a "yes" may hold only
for some types and attributes, or only if every input but the first is constant. The limits are on the pages for
[TOSA](onnx-to-tosa.md#operators), [Ethos-U](ethos-u.md#what-cannot-be-compiled) and [QNN](qnn.md).

| Column | Meaning |
|---|---|
| TOSA | Whether `--target=tosa` converts it. If so, `--decompose="ops=..."` and `--target=onnx` can lower it too |
| `--decompose` | Whether that pass lowers [some forms of it](onnx.md#what-is-rewritten) by default |
| Ethos-U55, Ethos-U85 | Whether it compiles for that NPU after `--calibrate`. "-" means not tried, because ONNX has no test of it that converts to TOSA |
| QNN | "taken": the provider has the operator. "lowered": tosa-lite can replace it. "CPU": the provider lacks it, and no lowering suits it. "not known": there is no lowering, and the provider's support has not been probed |
"""  # noqa: E501

Example = tuple[onnx.ModelProto, list[Array]]


def _examples(tests: Sequence[NodeTest]) -> Iterator[Example]:
    """Each test with its settings as constants, and then with all but its first input so."""
    for test in tests[:_TESTS_TRIED]:
        model = test.model()
        if all(x.type.HasField("tensor_type") for x in (*model.graph.input, *model.graph.output)):
            inputs = with_constants(model, test.tensors("input"), settings_of(model))
            yield model, inputs
            if len(inputs) > 1:
                model = onnx.ModelProto.FromString(model.SerializeToString())
                later = {entry.name for entry in model.graph.input[1:]}
                yield model, with_constants(model, inputs, later)


def _compiles(example: Example, target: str, *, quantized: bool = False) -> bool:
    model, inputs = example
    try:
        module = from_model(model)
        if quantized and any(x.dtype == np.float32 for x in inputs):
            tosa_lite.calibrate(module, [np.nan_to_num(x)[None] for x in inputs])
        tosa_lite.optimize(module, f"target={target}")
    except tosa_lite.Error:
        return False
    return not any(isinstance(op, OnnxOp) for op in walk(module))


def _on_qnn(operator: str) -> str:
    cases = [case for case in NODE_CASES if operator in case.operators]
    if cases and all(case.row.is_final and not case.conditions for case in cases):
        return "CPU"
    if operator in provider.TRANSLATED or operator in provider.OWN_FORMS:
        return "taken"
    if operator in provider.LACKED:
        return "lowered" if operator in CONVERTERS else "CPU"
    return "lowered" if operator in CONVERTERS else "not known"


def _row(operator: str, tests: Sequence[NodeTest]) -> list[str]:
    converter = CONVERTERS.get(operator)
    examples = [each for each in _examples(tests) if converter and _compiles(each, "tosa")]
    on_ethos = [
        "yes" if any(_compiles(each, npu, quantized=True) for each in examples) else "no"
        for npu in ("ethos-u55", "ethos-u85")
    ]
    return [
        operator,
        "yes" if converter else "no",
        "yes" if converter and converter.npus_lack else "",
        *(["-", "-"] if converter and not examples else on_ethos),
        _on_qnn(operator),
    ]


def page() -> str:
    tests = defaultdict(list)
    for test in node_tests():
        tests[test.operator].append(test)
    standard = {schema.name for schema in onnx.defs.get_all_schemas() if not schema.domain}
    rows = [_row(name, tests[name]) for name in sorted(standard | CONVERTERS.keys())]
    header = ["Operator", "TOSA", "`--decompose`", "Ethos-U55", "Ethos-U85", "QNN"]
    return f"{_INTRODUCTION}\n{table(header, rows)}\n"


if __name__ == "__main__":
    (Path(__file__).parents[1] / "docs" / "operators.md").write_text(page())
