"""Runs one carried node for the NumPy walker: by our own meaning, or else in ONNX Runtime."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from xdsl.ir import Operation

from tosa_lite.checking.runners import onnx_meanings
from tosa_lite.checking.runners.onnx_rules import has_same_rules
from tosa_lite.checking.runners.onnx_session import runtime
from tosa_lite.checking.runners.onnx_single_node import run_in_runtime
from tosa_lite.checking.runners.onnx_workarounds import run_with_workarounds
from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.base import PROTO
from tosa_lite.ir.diagnostics import MissingExtraError
from tosa_lite.ir.machine import Machine
from tosa_lite.numerics import Array, Undefined

_SCAN_WITHOUT_BATCHES = 9  # the opset


def run_node(
    op: Operation, arguments: Sequence[Any], machine: Machine, *, prefers_runtime: bool = False
) -> list[Any]:
    """A value for each result: an array, a list for a sequence, or None if it is absent.

    With `prefers_runtime`, our own meanings serve only where ONNX Runtime has other rules or none.
    """
    assert isinstance(op, onnx.OnnxOp)
    if isinstance(op, onnx.NoValue | onnx.Unused):
        return [None] * len(op.results)
    if isinstance(op, onnx.Initializer):
        return [_initializer(op)]
    if isinstance(op, onnx.VerifiedNode) and onnx_meanings.has_meaning(op, arguments):
        ours = onnx_meanings.verified(op, *arguments)  # it also refuses what is undefined
        if prefers_runtime and has_same_rules(op, arguments):
            with suppress(Undefined, MissingExtraError):
                return run_in_runtime(op, arguments, machine)
        return ours
    if isinstance(op, onnx.Custom) and op.expansion is not None:
        return machine.run(op.regions[0], ())
    if op.name == "onnx.If" and len(op.regions) == 2:
        is_true = onnx_meanings.only_element(arguments[0], "condition")
        return machine.run(op.regions[0 if is_true else 1], ())
    if op.name == "onnx.Loop" and len(op.regions) == 1:
        return onnx_meanings.loop(op, arguments, machine)
    if op.name == "onnx.Scan" and len(op.regions) == 1 and op.opset >= _SCAN_WITHOUT_BATCHES:
        return onnx_meanings.scan(op, arguments, machine)
    if op.name == "onnx.SequenceMap" and len(op.regions) == 1:
        return onnx_meanings.sequence_map(op, arguments, machine)
    return run_with_workarounds(op, arguments, machine)


def _initializer(op: onnx.Initializer) -> Array:
    if op.value is not None:
        return op.value.array()
    runtime()
    from onnx import GraphProto, numpy_helper

    from tosa_lite.formats.onnx.protos import unpacked

    graph = unpacked(GraphProto, op.note(PROTO))
    if not graph.sparse_initializer:
        return numpy_helper.to_array(graph.initializer[0])
    sparse = graph.sparse_initializer[0]
    values, places = numpy_helper.to_array(sparse.values), numpy_helper.to_array(sparse.indices)
    dense = np.zeros(tuple(sparse.dims), values.dtype)
    (dense.reshape(-1) if places.ndim == 1 else dense)[tuple(np.atleast_2d(places.T))] = values
    return dense
