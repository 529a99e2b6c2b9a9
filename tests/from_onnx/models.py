"""Small models in ONNX's own text format, and their values after compiling."""

import numpy as np
import onnx
from onnx import numpy_helper

from tools.suites.onnx_targets import difference, run_on_arm, run_on_onnx_runtime, to_tosa


def model_of(text, opset=21, **weights):
    header = f'<ir_version: 10, opset_import: ["" : {opset}, "com.microsoft" : 1]>'
    model = onnx.parser.parse_model(header + text)
    for name, values in weights.items():
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(values), name))
    return model


def assert_gives(model, inputs, expected, tolerance=0.0):
    """On Arm's reference model."""
    assert difference(expected, run_on_arm(to_tosa(model), inputs), tolerance, tolerance) is None


def assert_agrees(model, inputs, tolerance=0.0):
    """With ONNX Runtime."""
    assert_gives(model, inputs, run_on_onnx_runtime(model, inputs), tolerance)
