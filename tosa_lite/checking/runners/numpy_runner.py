"""The default backend: each op's NumPy meaning, and ONNX Runtime for carried ONNX nodes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from tosa_lite.checking.runners import backend
from tosa_lite.evaluation import Evaluator, conform_inputs, entry_function
from tosa_lite.ir.machine import Machine
from tosa_lite.numerics import Array


def _run_node(op: Operation, arguments: list[Any], machine: Machine) -> Sequence[Any]:
    return backend("onnxruntime").run_node(op, arguments, machine)


def run_node_independently(op: Operation, arguments: list[Any], machine: Machine) -> Sequence[Any]:
    """For `--check`, whose reference must share no code with the rewrites that it judges."""
    return backend("onnxruntime").run_node(op, arguments, machine, prefers_runtime=True)


def run(module: ModuleOp, inputs: Sequence[Array], function: str | None = None) -> list[Array]:
    entry = entry_function(module, function)
    return Evaluator(module, _run_node).call(entry, conform_inputs(entry, inputs))
