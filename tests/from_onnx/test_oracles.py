"""Samples of the suites: ONNX's node tests, random nodes, and a whole network."""

import pytest

from tools.suites import onnx_models, onnx_nodes, onnx_random
from tools.suites.onnx_random import FAMILIES
from tosa_lite.from_onnx.node import CONVERTERS

NODE_TESTS = onnx_nodes.node_tests()
SELECTIONS = "MaxPool", "AveragePool", "GlobalMaxPool", "GlobalAveragePool", "ScatterElements"
SELECTION_TESTS = [test for test in NODE_TESTS if test.operator in SELECTIONS]
# Their node tests all take what must be constant, or types that TOSA lacks.
UNREACHED = {"CastLike", "ConstantOfShape", "Einsum", "NonZero", "ReduceLogSumExp"}
OTHERS = ({test.operator for test in NODE_TESTS} & CONVERTERS.keys()) - {*SELECTIONS, *UNREACHED}


def test_the_onnx_package_has_its_node_tests():
    assert len(SELECTION_TESTS) >= 49
    assert len(OTHERS) > 100


@pytest.mark.parametrize("test", SELECTION_TESTS, ids=lambda test: test.name)
def test_pools_and_scatters_pass_as_shipped(test):
    verdict, reason = onnx_nodes.run_test(test)
    assert verdict in (onnx_nodes.PASSED, onnx_nodes.DISPUTED), reason  # one is, in onnx 1.24


@pytest.mark.parametrize("operator", sorted(OTHERS))
def test_first_node_test_that_converts_passes(operator):
    outcomes = (onnx_nodes.run_test(test) for test in NODE_TESTS if test.operator == operator)
    ran = (o for o in outcomes if o.verdict not in (onnx_nodes.DECLINED, onnx_nodes.DISPUTED))
    verdict, reason = next(ran, ("never ran", ""))
    assert verdict in (onnx_nodes.PASSED, onnx_nodes.WITH_CONSTANTS), reason


@pytest.mark.parametrize("family", FAMILIES)
def test_random_nodes_agree_with_onnx_runtime(family):
    count = 3 if family == "large_scatter" else 30  # each of those is some 700 ops
    assert onnx_random.problems(family, count) == []


def test_squeezenet_agrees_with_onnx_runtime():
    result = onnx_models.measure("squeezenet", "numpy")
    assert result.error <= onnx_models.TOLERANCE
    assert result.transposes == 1
