"""Takes ONNX's own test models through import, MLIR text and export, with no pass.

Each must come back equal, and give equal results in ONNX Runtime if that can run it.
A regular expression as the argument selects tests by name.
"""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.case.test_case import TestCase

import tosa_lite
from tools.suites.onnx_cases import KINDS, cases_of, model_of, values_of
from tosa_lite.checking.runners.onnx_session import Session
from tosa_lite.dialects.onnx.operators import RANDOM
from tosa_lite.formats.onnx import read, write
from tosa_lite.formats.onnx.protos import all_tensors
from tosa_lite.numerics import Undefined


class Changed(Exception):
    """The model, or what it computes, did not survive."""


def cases(pattern: str = "") -> list[TestCase]:
    return [case for kind in KINDS for case in cases_of(kind) if re.search(pattern, case.name)]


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


def outcome(case: TestCase) -> str:
    """How far the two were found to be the same. Raises `Changed`."""
    data = model_of(case).SerializeToString()
    try:
        written = round_trip(data)
    except tosa_lite.Error as error:
        raise Changed(error) from None
    model = normalized(data)
    if model != normalized(written):
        raise Changed("the model has changed")
    inputs = values_of(case, "input")
    try:
        before = Session(data, threads=1).run(inputs)
    except Undefined:
        return "same model; ONNX Runtime cannot run the original"
    after = Session(written, threads=1).run(inputs)
    if same(before, after):
        return "same model, same results"
    if any(node.op_type in RANDOM for node in model.graph.node):
        return "same model; it draws random numbers"
    raise Changed("other results")


def main(argv: list[str]) -> int:
    counts: Counter[str] = Counter()
    for case in cases(*argv):
        try:
            counts[outcome(case)] += 1
        except Changed as change:
            print(f"{case.name}: FAILED: {change}")
            counts["failed"] += 1
    for result, count in counts.most_common():
        print(f"{count:5} {result}")
    print(f"{counts['failed']:5} failed, of {counts.total()}")
    return 1 if counts["failed"] or not counts.total() else 0
