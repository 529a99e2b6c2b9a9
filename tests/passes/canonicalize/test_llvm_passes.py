import numpy as np

import tosa_lite
from tools.benchmarks.compiler_inputs import Function


def test_a_large_shared_constant_is_reduced_only_on_request():
    values = np.arange(4096, dtype=np.int32).reshape(2, 2048)
    f = Function()
    shared = f.const(f'dense<"0x{values.tobytes().hex()}">', "tensor<2x2048xi32>")
    total = f.op("reduce_sum", [shared], "tensor<1x2048xi32>", "axis = 0 : i32")
    module = tosa_lite.parse(f.text([shared, total]))
    tosa_lite.optimize(module, "tosa-layerwise-constant-fold")
    assert "reduce_sum" in tosa_lite.to_text(module)
    tosa_lite.optimize(module, "tosa-layerwise-constant-fold{aggressive-reduce-constant}")
    assert "reduce_sum" not in tosa_lite.to_text(module)
    np.testing.assert_array_equal(tosa_lite.evaluate(module)[1], values.sum(0, keepdims=True))
