"""Groups that have no integer form compute in float."""

import numpy as np

import tosa_lite
from tools.suites.onnx_samples import model
from tools.suites.onnx_targets import to_tosa


def op_count(nodes):
    graph = f"(float[8] a, float[8] b) => (int8[8] y) {{ {nodes} y = QuantizeLinear(r, s, z) }}"
    module = to_tosa(model(graph, s=np.float32(0.3), z=np.int8(1)))
    lines = tosa_lite.to_text(module).splitlines()
    return sum(" = tosa." in line for line in lines)


def test_quantizing_is_no_reason_to_refine_a_quotient():
    assert op_count("r = Div(a, b)") == op_count("r = Mul(a, b)") + 1  # the reciprocal
