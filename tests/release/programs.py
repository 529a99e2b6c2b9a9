"""Small programs for the tests that pin release 4fb6f61, and what they compute."""

import re

import numpy as np

IMAGE = np.arange(16, dtype=np.float32).reshape(1, 4, 4, 1)
POOLED = [5, 7, 13, 15]  # IMAGE's 2 x 2 maxima

POOL = """func.func @main(%x: tensor<1x4x4x1xf32>) -> tensor<1x2x2x1xf32> {
  %y = tosa_lite.adaptive_max_pool2d %x {output_size = array<i64: 2, 2>}
      : (tensor<1x4x4x1xf32>) -> tensor<1x2x2x1xf32>
  return %y : tensor<1x2x2x1xf32>
}
"""

ROI_POOL = """func.func @main(%x: tensor<1x9x9x1xf32>) -> tensor<1x3x3x1xf32> {
  %rois = "tosa.const"() <{values = dense<[[0.0, 1.0, 0.0, 7.0, 7.0]]> : tensor<1x5xf32>}>
      : () -> tensor<1x5xf32>
  %y = tosa_lite.max_roi_pool %x, %rois {pooled_shape = array<i64: 3, 3>}
      : (tensor<1x9x9x1xf32>, tensor<1x5xf32>) -> tensor<1x3x3x1xf32>
  return %y : tensor<1x3x3x1xf32>
}
"""

TWICE = """func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %a = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  %b = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  %y = tosa.add %a, %b : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
"""


def unary(op, given="2xf32", result=None, name="main"):
    given, result = f"tensor<{given}>", f"tensor<{result or given}>"
    return f"""func.func @{name}(%x: {given}) -> {result} {{
  %y = "{op}"(%x) : ({given}) -> {result}
  return %y : {result}
}}
"""


def save_batched_relu(path):
    import onnx.parser

    text = """<ir_version: 8, opset_import: ["" : 17]>
    relu (float[N, 2] x) => (float[N, 2] y) { y = Relu(x) }"""
    onnx.save(onnx.parser.parse_model(text), path)


def ops_in(text):
    return re.findall(r'= "?(\w+\.\w+)', text)
