"""ONNX's own tests through import, text and export with no pass: nothing may change.

tools/conformance onnx_round_trip [PATTERN]
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.loader import load_model_tests

import tosa_lite
from tosa_lite.checking.runners.onnx_session import Session
from tosa_lite.dialects.onnx.operators import RANDOM
from tosa_lite.formats.onnx import read, write
from tosa_lite.formats.onnx.protos import all_tensors
from tosa_lite.numerics import Undefined

KINDS = ("node", "simple", "pytorch-converted", "pytorch-operator")
_READERS = {
    "tensor_type": (onnx.TensorProto, numpy_helper.to_array),
    "sequence_type": (onnx.SequenceProto, numpy_helper.to_list),
    "optional_type": (onnx.OptionalProto, numpy_helper.to_optional),
}


def folders(pattern: str = "") -> Iterator[Path]:
    for kind in KINDS:
        for case in sorted(load_model_tests(kind=kind), key=lambda case: case.name):
            if case.model_dir and re.search(pattern, case.name):
                yield Path(case.model_dir)


def inputs_of(folder: Path, model: onnx.ModelProto) -> list[Any]:
    stored = {tensor.name for tensor in model.graph.initializer}
    inputs = []
    for n, info in enumerate(info for info in model.graph.input if info.name not in stored):
        message, convert = _READERS[info.type.WhichOneof("value")]
        data = (folder / "test_data_set_0" / f"input_{n}.pb").read_bytes()
        inputs.append(convert(message.FromString(data)))
    return inputs


def round_trip(data: bytes) -> bytes:
    text = tosa_lite.to_text(read(data, None, "model.onnx"))
    return b"".join(write(tosa_lite.parse(text), None)[""])


def normalized(data: bytes) -> onnx.ModelProto:
    """With numbers as raw bytes, since a tensor has several ways to hold them."""
    model = onnx.ModelProto.FromString(data)
    for tensor in all_tensors(model):
        if tensor.data_type != onnx.TensorProto.STRING:
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor), tensor.name))
    return model


def same(first: Any, second: Any) -> bool:
    if isinstance(first, list):
        return len(first) == len(second) and all(map(same, first, second))
    if not isinstance(first, np.ndarray):
        return first == second
    equal_nan = first.dtype.kind == "f"
    return first.dtype == second.dtype and np.array_equal(first, second, equal_nan=equal_nan)


def outcome(folder: Path) -> str:
    data = (folder / "model.onnx").read_bytes()
    try:
        written = round_trip(data)
    except tosa_lite.Error as error:
        return f"FAILED: {error}"
    model = normalized(data)
    if model != normalized(written):
        return "FAILED: the model has changed"
    inputs = inputs_of(folder, model)
    try:
        before = Session(data, threads=1).run(inputs)
    except Undefined:
        return "same model; ONNX Runtime cannot run the original"
    after = Session(written, threads=1).run(inputs)
    if same(before, after):
        return "same model, same results"
    is_random = any(node.op_type in RANDOM for node in model.graph.node)
    return "same model; it draws random numbers" if is_random else "FAILED: other results"


def main(argv: list[str]) -> int:
    counts: Counter[str] = Counter()
    for folder in folders(*argv):
        result = outcome(folder)
        if result.startswith("FAILED"):
            print(f"{folder.name}: {result}")
        counts["failed" if result.startswith("FAILED") else result] += 1
    for result, count in counts.most_common():
        print(f"{count:5} {result}")
    print(f"{counts['failed']:5} failed, of {counts.total()}")
    return 1 if counts["failed"] or not counts.total() else 0
