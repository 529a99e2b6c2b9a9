"""Times MaxRoiPool in ONNX Runtime on one thread: its own kernel, and the result of `--decompose`.

The corners of the ROIs are drawn evenly from the image. The speed-up depends on the ROIs' sizes.
"""

from __future__ import annotations

import time

import numpy as np
import onnx
from onnx import helper, numpy_helper

import tosa_lite
from tosa_lite.checking.runners.onnx_session import runtime
from tosa_lite.formats.onnx import from_model, to_model

MAP, ROIS, BINS, STRIDE = (1, 256, 38, 50), 300, (7, 7), 16
_RUNS = 15


def proposals(rng: np.random.Generator) -> np.ndarray:
    """Boxes between two corners that are each drawn evenly from the image."""
    corners = np.sort(rng.random((ROIS, 2, 2)) * [MAP[3] - 1, MAP[2] - 1] * STRIDE, axis=1)
    return np.hstack([np.zeros((ROIS, 1)), corners.reshape(ROIS, 4)]).astype(np.float32)


def native_model(rois: np.ndarray | None) -> onnx.ModelProto:
    def info(name: str, shape: tuple[int, ...]) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)

    node = helper.make_node(
        "MaxRoiPool", ["x", "rois"], ["y"], pooled_shape=BINS, spatial_scale=1 / STRIDE
    )
    inputs = [info("x", MAP), info("rois", (ROIS, 5))] if rois is None else [info("x", MAP)]
    stored = [] if rois is None else [numpy_helper.from_array(rois, "rois")]
    graph = helper.make_graph([node], "pool", inputs, [info("y", (ROIS, MAP[1], *BINS))], stored)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def timed(
    models: list[onnx.ModelProto], feeds: dict[str, np.ndarray], *, optimized: bool
) -> tuple[list[float], list[np.ndarray]]:
    """Each model's median CPU milliseconds, from runs that take turns, and its output."""
    ort = runtime()
    options = ort.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    if not optimized:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    sessions = [ort.InferenceSession(model.SerializeToString(), options) for model in models]
    outputs = [session.run(None, feeds)[0] for session in sessions]
    times = np.zeros((_RUNS, len(models)))
    for run, n in np.ndindex(times.shape):
        start = time.process_time()
        sessions[n].run(None, feeds)
        times[run, n] = time.process_time() - start
    return list(np.median(times, axis=0) * 1000), outputs


def main() -> int:
    rng = np.random.default_rng(0)
    x, rois = rng.standard_normal(MAP, np.float32), proposals(rng)
    print(f"MaxRoiPool, {ROIS} ROIs, {BINS} bins, map {MAP}; median CPU ms of {_RUNS} runs")
    print(
        f"{'ROIs':10}{'optimiser':>10}{'kernel':>9}{'ours':>9}{'speed-up':>10}{'nodes':>7}  values"
    )
    all_equal = True
    for kind, feeds in (("constant", {"x": x}), ("run-time", {"x": x, "rois": rois})):
        before = native_model(None if "rois" in feeds else rois)
        module = from_model(before)
        tosa_lite.optimize(module, "decompose,canonicalize")
        after = to_model(module)
        for optimized in (False, True):
            (native, ours), outputs = timed([before, after], feeds, optimized=optimized)
            is_equal = np.array_equal(*outputs)
            all_equal &= is_equal
            verdict = "equal" if is_equal else "DIFFER"
            print(
                f"{kind:10}{'on' if optimized else 'off':>10}{native:9.1f}{ours:9.1f}"
                f"{native / ours:9.2f}x{len(after.graph.node):7}  {verdict}"
            )
    return 0 if all_equal else 1
