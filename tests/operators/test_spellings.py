"""Operators that are written whole, against ONNX Runtime on the node that they came from."""

from itertools import islice

import pytest

import tosa_lite
from tests.formats.onnx.helpers import op_types
from tools.suites import onnx_random
from tools.suites.onnx_random import FAMILIES
from tools.suites.onnx_samples import model
from tools.suites.onnx_targets import difference, run_on_onnx_runtime
from tosa_lite.formats.onnx import from_model, to_model
from tosa_lite.from_onnx.driver import understand


def understood_and_written(proto):
    module = from_model(proto)
    assert understand(module) == {}
    return to_model(tosa_lite.parse(tosa_lite.to_text(module)))


CASTS = {"quantization", "quantized_product"}  # they become `quant` casts, which are no operators


@pytest.mark.parametrize("family", sorted(FAMILIES.keys() - CASTS))
def test_spelled_operators_agree_with_their_nodes(family):
    for node, expected in islice(onnx_random.runnable(family, seed=3), 10):
        proto, inputs = onnx_random.model_of([node])
        actual = run_on_onnx_runtime(understood_and_written(proto), inputs)
        problem = difference(expected, actual, node.tolerance, node.tolerance)
        assert problem is None, onnx_random.described(node)


@pytest.mark.parametrize(
    "opset, call, written",
    [
        (20, 'Gelu<approximate = "tanh">(x)', ["Gelu"]),
        (13, "Softmax<axis = 1>(x)", ["Softmax"]),
        (11, "LogSoftmax<axis = 2>(x)", ["LogSoftmax"]),
        (14, "HardSwish(x)", ["HardSwish"]),
        (17, "GlobalAveragePool(x)", ["ReduceMean"]),
        (18, "Mish(x)", ["Softplus", "Tanh", "Mul"]),
        (13, 'DepthToSpace<blocksize = 2, mode = "CRD">(x)', ["DepthToSpace"]),
        (13, "Conv(x, x)", ["Conv"]),
    ],
)
def test_an_operator_stays_whole(opset, call, written):
    proto = model(f"(float[4,4,2,2] x) => (float[?,?,?,?] y) {{ y = {call} }}", opset)
    assert op_types(understood_and_written(proto)) == written
