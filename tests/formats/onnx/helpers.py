"""What the ONNX tests share. `native` is ONNX Runtime on a model, with none of our code between."""

import numpy as np
import onnx
import onnxruntime

import tosa_lite
from tosa_lite.formats.onnx import from_model, to_model
from tosa_lite.formats.onnx.protos import all_nodes


def native(model, inputs, **overrides):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    feeds = {info.name: x for info, x in zip(session.get_inputs(), inputs, strict=True)}
    return session.run(None, feeds | overrides)


def rewritten(model, passes="decompose,canonicalize", *, check=True):
    """The model after the passes, once ONNX's checker has accepted it."""
    module = from_model(model)
    tosa_lite.optimize(module, passes, check=check)
    result = to_model(tosa_lite.parse(tosa_lite.to_text(module)))
    onnx.checker.check_model(result, full_check=True)
    return result


def op_types(model):
    return [node.op_type for node in all_nodes(model.graph.node)]


def floats(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def assert_same(actual, expected, tolerance=0.0):
    for ours, theirs in zip(actual, expected, strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        np.testing.assert_allclose(ours, theirs, tolerance, tolerance)
