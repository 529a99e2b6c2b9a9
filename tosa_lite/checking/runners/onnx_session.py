"""ONNX Runtime's sessions, with graph optimisation off and its errors as ours."""

from __future__ import annotations

import os
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tosa_lite.dialects.onnx import ELEMENTS
from tosa_lite.dialects.onnx.operators import RANDOM
from tosa_lite.ir.diagnostics import MissingExtraError
from tosa_lite.numerics import Undefined, np

if TYPE_CHECKING:
    from onnx import ModelProto

_FLOAT = 1  # ONNX's code for float32
_FATAL_ONLY = 4  # a level of the runtime's log
_DROPOUT_WITH_TRAINING_MODE = 3  # inputs
_SEED_BITS = 24  # that a float attribute holds exactly
# Element types that cross the runtime's Python interface as float32.
_NARROW = {
    code: element
    for code, element in ELEMENTS.items()
    if (element.is_integer and element.bits < 8)
    or (element.is_float and element.name not in ("f16", "f32", "f64"))
}
_SOURCE_POSITION = re.compile(
    r"\S+\.(?:cc|h|cpp):\d+ (?:[^()]*?\((?:[^()]|\([^()]*\))*\)(?: const)?|\w+) "
)


def runtime() -> Any:
    is_quieted = "onnxruntime" not in sys.modules and "ORT_DISABLE_TELEMETRY" not in os.environ
    if is_quieted:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import_module("onnx")
        return import_module("onnxruntime")
    except ImportError:
        raise MissingExtraError("running ONNX nodes", "onnx") from None
    finally:
        if is_quieted:
            del os.environ["ORT_DISABLE_TELEMETRY"]


@contextmanager
def _as_undefined(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the runtime's errors share no other base
        reason = str(error).strip().partition("\n")[0].removeprefix("[ONNXRuntimeError] : ")
        reason = re.sub(r"^\d+ : \w+ : ", "", _SOURCE_POSITION.sub("", reason))
        raise Undefined(f"{what} ONNX Runtime: {reason}") from None


def widen_interface(model: ModelProto, output_codes: Sequence[int]) -> None:
    """Puts casts at those inputs and outputs whose types NumPy and the runtime do not share."""
    graph = model.graph
    for info in graph.input:
        code = info.type.tensor_type.elem_type
        if code in _NARROW:
            inner, info.name = info.name, f"{info.name}/as float32"
            info.type.tensor_type.elem_type = _FLOAT
            graph.node.insert(0, _cast(info.name, inner, code))
    for info, code in zip(graph.output, output_codes):
        if code in _NARROW:
            inner, info.name = info.name, f"{info.name}/to float32"
            info.ClearField("type")
            graph.node.append(_cast(inner, info.name, _FLOAT))


def seed_random_nodes(model: ModelProto, salt: str = "") -> bool:
    """So that a new session draws the same numbers each time. Returns whether there are any."""
    from onnx import helper

    from tosa_lite.formats.onnx.protos import all_nodes

    nodes = [n for n in all_nodes(model.graph.node) if n.op_type in RANDOM and not n.domain]
    for node in nodes:
        is_identity = node.op_type == "Dropout" and len(node.input) < _DROPOUT_WITH_TRAINING_MODE
        if not is_identity and all(attribute.name != "seed" for attribute in node.attribute):
            seed = zlib.crc32("".join([salt, *node.output]).encode()) >> (32 - _SEED_BITS)
            kind = int if node.op_type == "Dropout" else float
            node.attribute.append(helper.make_attribute("seed", kind(seed)))
    return bool(nodes)


def _cast(source: str, target: str, code: int) -> Any:
    from onnx import helper

    is_fp8 = ELEMENTS[code].bits == 8
    return helper.make_node("Cast", [source], [target], to=code, saturate=0 if is_fp8 else None)


class Session:
    def __init__(self, model: bytes | str, *, threads: int = 0) -> None:
        """`model` is a serialized model or a path. Raises `Undefined`."""
        ort = runtime()
        options = ort.SessionOptions()
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = threads
        options.enable_cpu_mem_arena = False
        options.log_severity_level = _FATAL_ONLY
        with _as_undefined("cannot be loaded by"):
            self._session = ort.InferenceSession(
                model, options, providers=["CPUExecutionProvider"], enable_fallback=0
            )

    def run(self, inputs: Sequence[Any]) -> list[Any]:
        feeds = {}
        for argument, value in zip(self._session.get_inputs(), inputs):
            if isinstance(value, np.ndarray | np.generic):
                wanted = np.float32 if argument.type == "tensor(float)" else None
                value = np.asarray(value, wanted, order="C")
            feeds[argument.name] = value
        with _as_undefined("failed in"):
            return self._session.run(None, feeds)
