"""Groups that have no integer form compute in float."""

import numpy as np
import pytest

import tosa_lite
from tools.suites.onnx_samples import model
from tools.suites.onnx_targets import run_on_onnx_runtime, to_tosa
from tosa_lite.formats.onnx import to_model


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


BOUNDED = """
!q = !quant.uniform<i8<-100:100>:f32, 0.5>
!whole = !quant.uniform<i8:f32, 1.0>
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %alone = quant.qcast %x : tensor<4xf32> to tensor<4x!q>
  %y = quant.dcast %alone : tensor<4x!q> to tensor<4xf32>
  %stored = quant.qcast %x : tensor<4xf32> to tensor<4x!whole>
  %real = quant.dcast %stored : tensor<4x!whole> to tensor<4xf32>
  %sum = tosa.add %real, %real : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %layer = quant.qcast %sum : tensor<4xf32> to tensor<4x!q>
  %z = quant.dcast %layer : tensor<4x!q> to tensor<4xf32>
  return %y, %z : tensor<4xf32>, tensor<4xf32>
}
"""


def test_qnn_has_no_type_with_bounds():
    with pytest.raises(tosa_lite.VerifyError, match="QNN's types have no narrowed bounds"):
        tosa_lite.optimize(tosa_lite.parse(BOUNDED), "target=qnn-htp{fallback=error}")


def test_a_qcast_saturates_at_its_types_bounds():
    module = tosa_lite.parse(BOUNDED)
    tosa_lite.optimize(module, "target=tosa")
    alone, layer = run_on_onnx_runtime(to_model(module), [np.float32([-500, -3, 30, 500])])
    np.testing.assert_array_equal(alone, [-50, -3, 30, 50])
    np.testing.assert_array_equal(layer, [-50, -6, 50, 50])
