"""ONNX's node tests through `--target=qnn-htp`. Shapes, axes and pads are made constant first."""

from __future__ import annotations

import numpy as np

import tosa_lite
from tools.suites.onnx_nodes import NodeTest, node_tests, settings_of, with_constants
from tools.suites.qnn_programs import fault
from tosa_lite.checking.comparison import Tolerance, first_difference
from tosa_lite.checking.runners.qnn_htp_emulator import Emulator
from tosa_lite.formats.onnx import from_model
from tosa_lite.numerics import Array
from tosa_lite.targets.qnn.table.provider import TRANSLATED

# ONNX Runtime, which we follow, maps the corners of the rounded size; this test, of the exact one.
_DISPUTED = "test_resize_downsample_scales_linear_align_corners"
_OF_TIES = "test_top_k_same_values"  # the HTP gives equal values in any order
_ROUNDING = Tolerance(relative=1e-3, of_scale=1e-4)
_ON_THE_HTP = Tolerance(of_scale=0.02, absolute=1e-3, steps=1)


def translated_tests() -> list[NodeTest]:
    tests = (test for test in node_tests() if test.operator in TRANSLATED)
    return [t for t in tests if t.name != _DISPUTED and not t.name.startswith(_OF_TIES)]


def _as_fp16(values: Array) -> Array:
    with np.errstate(over="ignore"):
        return (
            values.astype(np.float16).astype(values.dtype) if values.dtype.kind == "f" else values
        )


def outcome(test: NodeTest, emulator: Emulator | None) -> str:
    """Gives "passed", "declined", or what went wrong in NumPy, ONNX Runtime or the emulator."""
    model = test.model()
    if not all(x.type.HasField("tensor_type") for x in (*model.graph.input, *model.graph.output)):
        return "declined"
    inputs = test.tensors("input")
    inputs, module = with_constants(model, inputs, settings_of(model)), from_model(model)
    try:
        tosa_lite.optimize(module, "target=qnn-htp{fallback=error}")
    except tosa_lite.VerifyError:
        return "declined"
    if not any(op.name.startswith("qnn.") for op in module.walk()):
        return "declined"
    expected = test.tensors("output")
    for backend in ("numpy", "onnxruntime"):
        for want, got in zip(expected, tosa_lite.evaluate(module, inputs, backend=backend)):
            if (difference := first_difference(want, got, _ROUNDING)) is not None:
                return f"wrong in {backend}: {difference}"
    rounded = list(map(_as_fp16, inputs))
    floats = [x for x in (*rounded, *expected) if x.dtype.kind == "f"]
    if emulator is None or not all((np.abs(x) < 65504).all() for x in floats):
        return "passed"
    return fault(emulator, module, rounded, tolerance=_ON_THE_HTP) or "passed"
