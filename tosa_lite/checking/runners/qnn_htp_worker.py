"""The child process that holds QNN's execution provider. It imports nothing of tosa-lite.

It reads pickled jobs from standard input until that closes, and answers each on what was standard
output. The provider's own chatter goes to standard error.
"""

from __future__ import annotations

import json
import os
import pickle
import sys
import time
from pathlib import Path
from typing import Any

PROVIDER = "QNNExecutionProvider"


def _session(job: dict[str, Any], folder: Path) -> Any:
    import onnxruntime
    import onnxruntime_qnn

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    if not job["may_fall_back"]:
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    options.add_provider_for_devices(
        [device for device in onnxruntime.get_ep_devices() if device.ep_name == PROVIDER],
        {
            "backend_path": onnxruntime_qnn.get_qnn_htp_path(),
            "soc_model": str(job["soc"]),  # without one, MaxPool pads with 0
            "offload_graph_io_quantization": "0",
            "dump_json_qnn_graph": "1",
            "json_qnn_graph_dir": str(folder / "graphs"),
            "enable_framework_op_trace": "1",
            "framework_op_trace_dir": str(folder / "traces"),
        },
    )
    return onnxruntime.InferenceSession(job["model"], options, enable_fallback=False)


def _cpu_nodes(session: Any) -> list[tuple[str, str]]:
    parts = [p for p in session.get_provider_graph_assignment_info() if p.ep_name != PROVIDER]
    return [(node.op_type, node.name) for part in parts for node in part.get_nodes()]


def _documents(folder: Path) -> list[Any]:
    return [json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))]


def _answer(job: dict[str, Any]) -> dict[str, Any]:
    folder = Path(job["folder"])
    (folder / "graphs").mkdir()
    (folder / "traces").mkdir()
    answer: dict[str, Any] = {"error": None, "outputs": []}
    start = time.process_time()
    try:
        session = _session(job, folder)
        answer["seconds"] = time.process_time() - start
        answer["cpu_nodes"] = _cpu_nodes(session)
        names = [value.name for value in session.get_inputs()]
        for inputs in job["runs"]:
            answer["outputs"].append(session.run(None, dict(zip(names, inputs, strict=True))))
    except Exception as error:  # ONNX Runtime's exceptions share no base class of their own
        answer["error"] = str(error)
    answer["graphs"] = _documents(folder / "graphs")
    answer["traces"] = _documents(folder / "traces")
    return answer


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    import onnxruntime
    import onnxruntime_qnn

    onnxruntime.disable_telemetry_events()
    onnxruntime.register_execution_provider_library(PROVIDER, onnxruntime_qnn.get_library_path())
    while True:
        try:
            job = pickle.load(sys.stdin.buffer)
        except EOFError:
            os._exit(0)  # the provider's own clean-up is slow, and has nothing to save
        pickle.dump(_answer(job), answers)
        answers.flush()


if __name__ == "__main__":
    main()
