"""What the operators mean, before any lowering, against ONNX Runtime."""

from itertools import islice

import pytest

import tosa_lite
from tests.paths import ROOT
from tools.suites import onnx_random
from tools.suites.onnx_random import FAMILIES
from tools.suites.onnx_targets import difference
from tosa_lite.formats.onnx import from_model
from tosa_lite.from_onnx.driver import understand
from tosa_lite.operators.dialect import TOSA_LITE


@pytest.mark.parametrize("family", FAMILIES)
def test_understood_nodes_agree_with_onnx_runtime(family):
    for node, expected in islice(onnx_random.runnable(family, seed=2), 25):
        proto, inputs = onnx_random.model_of([node])
        module = from_model(proto)
        assert understand(module) == {}
        actual = tosa_lite.evaluate(tosa_lite.parse(tosa_lite.to_text(module)), inputs)
        problem = difference(expected, actual, node.tolerance, node.tolerance)
        assert problem is None, onnx_random.described(node)


def test_every_operator_has_a_filecheck_example():
    text = "".join(path.read_text() for path in (ROOT / "tests/filecheck").rglob("*.mlir"))
    missing = [op.name for op in TOSA_LITE.operations if f"= {op.name} " not in text]
    assert not missing, "add a function for each to tests/filecheck/operators"
