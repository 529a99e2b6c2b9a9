"""Runs an ONNX file in ONNX Runtime, on its CPU or on the HTP's emulator, without tosa-lite.

The table runs this file as a child process, since the emulator can crash or hang. Unlike
`tosa-lite-run`, it lets nodes fall to the CPU, and says which the provider really left there.
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path

import numpy as np
import onnxruntime

_QNN_PROVIDER = "QNNExecutionProvider"
_SNAPDRAGON_X_ELITE = "60"
_ERRORS_ONLY = 3


def _add_emulator(options: onnxruntime.SessionOptions) -> None:
    import onnxruntime_qnn

    onnxruntime.register_execution_provider_library(
        _QNN_PROVIDER, onnxruntime_qnn.get_library_path()
    )
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    options.add_provider_for_devices(
        [device for device in onnxruntime.get_ep_devices() if device.ep_name == _QNN_PROVIDER],
        {
            "backend_path": onnxruntime_qnn.get_qnn_htp_path(),
            "soc_model": _SNAPDRAGON_X_ELITE,
            "offload_graph_io_quantization": "0",
        },
    )


def _run(
    model: Path, inputs: Path, outputs: Path, cpu_nodes: Path | None, *, optimizes: bool
) -> None:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _ERRORS_ONLY
    if cpu_nodes is not None:
        _add_emulator(options)
    elif not optimizes:  # fused kernels round otherwise than the nodes that they stand for
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model, options, enable_fallback=False)
    if cpu_nodes is not None:
        parts = session.get_provider_graph_assignment_info()
        on_cpu = [n.op_type for p in parts if p.ep_name != _QNN_PROVIDER for n in p.get_nodes()]
        cpu_nodes.write_text(json.dumps(on_cpu))
    names = [value.name for value in session.get_inputs()]
    results = session.run(None, dict(zip(names, np.load(inputs).values(), strict=True)))
    np.savez(outputs, **{f"out{index}": result for index, result in enumerate(results)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("model", "inputs", "outputs"):
        parser.add_argument(argument, type=Path)
    parser.add_argument(
        "--htp", type=Path, metavar="FILE", help="use the emulator; FILE lists the CPU's nodes"
    )
    parser.add_argument("--optimize", action="store_true", help="let ONNX Runtime fuse nodes")
    given = parser.parse_args()
    _run(given.model, given.inputs, given.outputs, given.htp, optimizes=given.optimize)
