"""The HTP's emulator, in a child process: valid models have crashed it."""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, NamedTuple, Self

import numpy as np

from tosa_lite.dialects.qnn.chips import DEFAULT_SOC
from tosa_lite.ir.diagnostics import Diagnostic, EvaluationError, MissingExtraError
from tosa_lite.numerics import Array

TIMEOUT_SECONDS = 900
_MAX_LISTED_REFUSALS = 20


class Refused(EvaluationError):
    """The provider would leave nodes to the CPU, or could not prepare the graph."""


class CpuNode(NamedTuple):
    op_type: str
    name: str
    reason: str  # the provider's, if it gives one


class Outcome(NamedTuple):
    outputs: list[list[Array]]  # for each set of inputs
    graphs: list[dict[str, Any]]  # the provider's own dumps, with "nodes" and "tensors"
    seconds: float  # of CPU time, to prepare the graph
    cpu_nodes: list[CpuNode]

    @property
    def qnn_nodes(self) -> int:
        return sum(len(graph["nodes"]) for graph in self.graphs)


def _as_fp16(values: Array) -> Array:
    """f32 outputs are fp16 values, one f32 step off. An infinity comes back as 131008."""
    if values.dtype != np.float32:
        return values
    with np.errstate(over="ignore", invalid="ignore"):
        rounded = values.astype(np.float16).astype(np.float32)
        is_near = np.abs(rounded - values) <= np.abs(values) * 2.0**-21
    return np.where(is_near | np.isinf(rounded), rounded, values)


class Emulator:
    """A context in which one child serves any number of models. After a crash it starts another."""

    def __init__(self, timeout: float = TIMEOUT_SECONDS, command: Sequence[str] = ()) -> None:
        if not all(map(find_spec, ("onnx", "onnxruntime", "onnxruntime_qnn"))):
            raise MissingExtraError("the HTP emulator", "qnn")
        worker = Path(__file__).with_name("qnn_htp_worker.py")
        self._command = list(command) or [sys.executable, "-P", str(worker)]
        self._timeout = timeout
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self._folder, self._log = TemporaryDirectory(prefix="tosa-lite-"), TemporaryFile()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        self._log.close()
        self._folder.cleanup()

    def _stop(self) -> None:
        if self._child is not None:
            self._child.kill()
            with suppress(BrokenPipeError), self._child:
                self._child = None

    def _ask(self, job: dict[str, Any]) -> dict[str, Any]:
        child = self._child = self._child or subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            cwd=self._folder.name,
            env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"},
        )

        def exchange() -> dict[str, Any]:
            assert child.stdin is not None and child.stdout is not None
            pickle.dump(job, child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)

        with ThreadPoolExecutor(1) as pool:
            try:
                return pool.submit(exchange).result(self._timeout)
            except TimeoutError:
                problem = f"gave no answer in {self._timeout:g} s, and was stopped"
            except (EOFError, OSError, pickle.UnpicklingError):
                problem = self._last_words(child.wait())
            except BaseException:
                child.kill()  # or the pool would wait for it
                raise
            child.kill()
        self._stop()
        raise EvaluationError(f"the HTP emulator {problem}")

    def _last_words(self, status: int) -> str:
        if status < 0:
            return f"crashed ({signal.strsignal(-status)})"
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return f"ended with status {status}" + "".join(f": {line}" for line in lines[-1:])

    def run(
        self,
        model: bytes | Path,
        runs: Sequence[Sequence[Array]],
        *,
        soc: int = DEFAULT_SOC,
        may_fall_back: bool = False,
    ) -> Outcome:
        """Prepares a model for a chip, and runs it on each set of inputs."""
        with TemporaryDirectory(dir=self._folder.name) as folder:
            answer = self._ask(
                {
                    "model": model if isinstance(model, bytes) else str(model.resolve()),
                    "runs": [[np.asarray(x, order="C") for x in inputs] for inputs in runs],
                    "folder": folder,
                    "soc": soc,
                    "may_fall_back": may_fall_back,
                }
            )
        if answer["error"] is not None:
            if "seconds" in answer:
                raise EvaluationError(f"the HTP emulator failed: {_first_line(answer['error'])}")
            raise Refused(*_refusals(answer))
        outputs = [list(map(_as_fp16, arrays)) for arrays in answer["outputs"]]
        graphs = [dump["graph"] for dump in answer["graphs"] if "graph" in dump]
        reasons = {node["node_name"]: node["reason"] for node in _unsupported_nodes(answer)}
        on_cpu = [CpuNode(kind, name, reasons.get(name, "")) for kind, name in answer["cpu_nodes"]]
        return Outcome(outputs, graphs, answer["seconds"], on_cpu)


def _first_line(error: str) -> str:
    return error.strip().partition("\n")[0].rpartition(" : ")[2]


def _unsupported_nodes(answer: dict[str, Any]) -> list[dict[str, str]]:
    return [node for trace in answer["traces"] for node in trace["unsupported_nodes"]]


def _refusals(answer: dict[str, Any]) -> list[Diagnostic | str]:
    if "fallback to CPU" not in answer["error"]:
        return [f"QNN's provider cannot prepare the model: {_first_line(answer['error'])}"]
    nodes = _unsupported_nodes(answer)
    others = [node for node in nodes if not node["op_type"].endswith("uantizeLinear")] or nodes
    notes = {f"{n['op_type']} node '{n['node_name']}': {n['reason']}": None for n in others}
    return [
        "the HTP does not take the whole model; --target=qnn-htp rewrites what it can",
        *(Diagnostic("note", note) for note in list(notes)[:_MAX_LISTED_REFUSALS]),
    ]
