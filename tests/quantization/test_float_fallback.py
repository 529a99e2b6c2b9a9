"""Groups that have no integer form compute in float."""

import numpy as np

import tosa_lite
from tools.suites.onnx_samples import model
from tools.suites.onnx_targets import run_on_onnx_runtime, to_tosa


def op_count(nodes):
    graph = f"(float[8] a, float[8] b) => (int8[8] y) {{ {nodes} y = QuantizeLinear(r, s, z) }}"
    module = to_tosa(model(graph, s=np.float32(0.3), z=np.int8(1)))
    lines = tosa_lite.to_text(module).splitlines()
    return sum(" = tosa." in line for line in lines)


def test_quantizing_is_no_reason_to_refine_a_quotient():
    assert op_count("r = Div(a, b)") == op_count("r = Mul(a, b)") + 1  # the reciprocal


def test_an_embedding_is_gathered_from_its_stored_integers():
    graph = """(int64[1,3] ids) => (float[1,3,4] y) {
      table = DequantizeLinear(stored, s, z)
      rows = Gather(table, ids)
      q = QuantizeLinear(rows, s, z)
      d = DequantizeLinear(q, s, z)
      y = Mul(d, d)
    }"""
    stored = np.arange(-10, 10, dtype=np.int8).reshape(5, 4)
    proto = model(graph, stored=stored, s=np.float32(0.5), z=np.int8(2))
    ids = np.int64([[4, 0, -2]])
    module = to_tosa(proto)
    assert "quant." not in tosa_lite.to_text(module)
    (actual,) = tosa_lite.evaluate(module, [ids.astype(np.int32)])
    np.testing.assert_array_equal(actual, *run_on_onnx_runtime(proto, [ids]))
