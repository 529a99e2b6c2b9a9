"""Takes an ONNX model through `--target=tosa` to Arm's reference model, and to ONNX Runtime."""

from __future__ import annotations

import os
from collections.abc import Sequence

import numpy as np
from onnx import ModelProto
from xdsl.dialects.builtin import ModuleOp

import tosa_lite
from tools.suites.tosa_cases import arm_objection
from tosa_lite.checking.runners import arm
from tosa_lite.evaluation import entry_function
from tosa_lite.formats.onnx import from_model
from tosa_lite.ir.diagnostics import reporting_to
from tosa_lite.ir.types import type_of
from tosa_lite.numerics import Array


def to_tosa(model: ModelProto, pipeline: str = "target=tosa") -> ModuleOp:
    """Raises `tosa_lite.Error` for a model that is declined."""
    with reporting_to(None):
        module = from_model(model)
        tosa_lite.optimize(module, pipeline)
    return module


def narrowed(module: ModuleOp, inputs: Sequence[Array]) -> list[Array]:
    """The inputs in the types that the TOSA function takes them in."""
    arguments = entry_function(module, None).args
    pairs = zip(inputs, arguments, strict=True)
    return [np.asarray(x).astype(type_of(argument).element.dtype) for x, argument in pairs]


def check_with_arm(module: ModuleOp) -> None:
    """Raises unless Arm's validator finds it valid TOSA 1.0 at level 8K."""
    if objection := arm_objection(tosa_lite.to_text(module, syntax="keyword")):
        raise tosa_lite.VerifyError(f"Arm's validator objects: {objection}")


def run_on_arm(module: ModuleOp, inputs: Sequence[Array]) -> list[Array]:
    check_with_arm(module)
    return arm.run(module, narrowed(module, inputs))


def run_on_onnx_runtime(model: ModelProto, inputs: Sequence[Array]) -> list[Array]:
    """The model as it is, on one thread, with no part of tosa-lite in between."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    names = [entry.name for entry in session.get_inputs()]
    return session.run(None, dict(zip(names, map(np.asarray, inputs), strict=True)))


def difference(
    expected: Sequence[Array], actual: Sequence[Array], relative: float = 0, absolute: float = 0
) -> str | None:
    """Where outputs first differ. Integers must be equal, once the boundary's types are undone."""
    if len(expected) != len(actual):
        return f"{len(actual)} outputs instead of {len(expected)}"
    for index, (wanted, got) in enumerate(zip(map(np.asarray, expected), actual)):
        if wanted.dtype.kind == "u" and got.dtype == f"i{wanted.itemsize}":
            got = got.view(wanted.dtype)
        elif (wanted.dtype, got.dtype) == (np.int64, np.int32):
            got = got.astype(np.int64)
        if (got.shape, got.dtype) != (wanted.shape, wanted.dtype):
            return f"output {index} is {got.dtype}{got.shape}, not {wanted.dtype}{wanted.shape}"
        if wanted.dtype.kind == "f":
            wide = got.astype(float), wanted.astype(float)
            wrong = ~np.isclose(*wide, rtol=relative, atol=absolute, equal_nan=True)
        else:
            wrong = np.asarray(got != wanted)
        if wrong.any():
            at = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
            return f"output {index} at {list(at)} is {got[at]}, not {wanted[at]}"
    return None
