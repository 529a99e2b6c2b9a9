"""The onnx package's own tests. Older releases store them as files, and newer ones make them."""

from __future__ import annotations

import copy
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.case.test_case import TestCase
from onnx.backend.test.loader import DATA_DIR, load_model_tests

Role = Literal["input", "output"]

_STORED_KINDS = "simple", "pytorch-converted", "pytorch-operator"
KINDS = ("node", *(kind for kind in _STORED_KINDS if Path(DATA_DIR, kind).is_dir()))
_READERS = {
    "tensor_type": (onnx.TensorProto, numpy_helper.to_array),
    "sequence_type": (onnx.SequenceProto, numpy_helper.to_list),
    "optional_type": (onnx.OptionalProto, numpy_helper.to_optional),
}


def cases_of(kind: str) -> list[TestCase]:
    with np.errstate(all="ignore"):  # some tests overflow on purpose
        return sorted(load_model_tests(kind=kind), key=lambda case: case.name)


def model_of(case: TestCase) -> onnx.ModelProto:
    """A copy that the caller may change."""
    if case.model_dir is None:
        return copy.deepcopy(case.model)
    return onnx.load(Path(case.model_dir, "model.onnx"))


def values_of(case: TestCase, role: Role) -> list[Any]:
    """An array for a tensor, a list for a sequence, and None for an empty optional."""
    if case.model_dir is None:
        inputs, outputs = case.data_sets[0]
        return list(map(_as_value, inputs if role == "input" else outputs))
    graph = model_of(case).graph
    stored = {tensor.name for tensor in graph.initializer}
    given = [x for x in graph.input if x.name not in stored] if role == "input" else graph.output
    values = []
    for index, info in enumerate(given):
        message, convert = _READERS[info.type.WhichOneof("value")]
        data = Path(case.model_dir, "test_data_set_0", f"{role}_{index}.pb").read_bytes()
        values.append(convert(message.FromString(data)))
    return values


def _as_value(given: Any) -> Any:
    if isinstance(given, onnx.TensorProto):
        return numpy_helper.to_array(given)
    return given if given is None or isinstance(given, list) else np.asarray(given)
