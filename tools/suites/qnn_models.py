"""Small ONNX models from ONNX's own text form, with inputs, and quantized as a quantizer would."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.compose import add_prefix

from tosa_lite.checking.runners.onnx_session import Session
from tosa_lite.numerics import Array

QUANTIZED = {"u8": np.uint8, "i8": np.int8, "u16": np.uint16, "i16": np.int16}
_LEAST_RANGE = 1e-3


class Sample(NamedTuple):
    model: onnx.ModelProto
    inputs: list[Array]

    def expected(self) -> list[Array]:
        return Session(self.model.SerializeToString()).run(self.inputs)


def sample(graph: str, *, opset: int = 21, seed: int = 0, **given: Any) -> Sample:
    """`graph` is a signature and a body. Each node gets a name.

    A keyword gives the values of an input; or else it adds an initializer, where a tuple is the
    shape of random weights.
    """
    header = f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1]>'
    model, random = onnx.parser.parse_model(f"{header} main {graph}"), np.random.default_rng(seed)
    for number, node in enumerate(model.graph.node):
        node.name = f"{node.op_type}_{number}"
    inputs = [_input(info, given.pop(info.name, None), random) for info in model.graph.input]
    for name, values in given.items():
        if isinstance(values, tuple):
            values = random.uniform(-0.5, 0.5, values).astype(np.float16)
        values = np.asarray(values)
        stored = values.astype(np.float32) if values.dtype.kind == "f" else values
        model.graph.initializer.append(numpy_helper.from_array(stored, name))
    return Sample(model, inputs)


def _input(info: onnx.ValueInfoProto, values: Any, random: np.random.Generator) -> Array:
    dtype = helper.tensor_dtype_to_np_dtype(info.type.tensor_type.elem_type)
    shape = [size.dim_value for size in info.type.tensor_type.shape.dim]
    if values is None and dtype.kind == "f":
        values = random.uniform(-2, 2, shape).astype(np.float16)
    elif values is None:
        values = random.integers(0, 2 if dtype.kind == "b" else 4, shape)
    return np.asarray(values).astype(dtype).reshape(shape)


def side_by_side(samples: Sequence[Sample]) -> Sample:
    """One model, so that one preparation of the HTP serves all. Names start with a number."""
    whole, *others = (add_prefix(each.model, f"{n}/") for n, each in enumerate(samples))
    for model in others:
        whole.graph.MergeFrom(model.graph)
    return Sample(whole, [values for each in samples for values in each.inputs])


def all_values(source: Sample) -> dict[str, Array]:
    """Of every tensor, by name."""
    graph, opened = source.model.graph, onnx.ModelProto()
    opened.CopyFrom(source.model)
    del opened.graph.output[:]
    names = [name for node in graph.node for name in node.output if name]
    opened.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    values = dict(zip(names, Sample(opened, source.inputs).expected()))
    values.update(zip((info.name for info in graph.input), source.inputs))
    return values | {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}


def quantized(source: Sample, type_name: str, exempt: Sequence[str] = ()) -> Sample:
    """A Q and a DQ node after every float tensor. Beside 16 bits, weights have 8."""
    values, model = all_values(source), onnx.ModelProto()
    model.CopyFrom(source.model)
    graph, dtype = model.graph, np.dtype(QUANTIZED[type_name])
    floats = {name for name, x in values.items() if x.dtype == np.float32 and name not in exempt}
    del graph.node[:]

    def add_pair(name: str, real: str, result: str, stored: np.dtype[Any]) -> None:
        limits = np.iinfo(stored)
        low, high = min(np.nanmin(values[name]), 0), max(np.nanmax(values[name]), _LEAST_RANGE)
        scale = np.float32((high - low) / (limits.max - limits.min))
        zero = np.array(round(limits.min - low / scale), stored)
        parameters = f"{name}/scale", f"{name}/zero"
        graph.initializer.extend(map(numpy_helper.from_array, (np.array(scale), zero), parameters))
        for op_type, x, y in (
            ("QuantizeLinear", real, f"{name}/q"),
            ("DequantizeLinear", f"{name}/q", result),
        ):
            graph.node.append(helper.make_node(op_type, [x, *parameters], [y], f"{name}/{op_type}"))

    weights = [tensor.name for tensor in graph.initializer if tensor.name in floats]
    sources = [info.name for info in graph.input if info.name in floats] + weights
    for name in sources:
        is_narrowed = name in weights and dtype == np.uint16
        add_pair(name, name, f"{name}/dq", np.dtype(np.uint8) if is_narrowed else dtype)
    for original in source.model.graph.node:
        node = graph.node.add()
        node.CopyFrom(original)
        node.input[:] = [f"{name}/dq" if name in sources else name for name in original.input]
        node.output[:] = [f"{name}/real" if name in floats else name for name in original.output]
        for name in filter(floats.__contains__, original.output):
            add_pair(name, f"{name}/real", name, dtype)
    return Sample(model, source.inputs)


def in_fp16(source: Sample) -> Sample:
    model = onnx.ModelProto()
    model.CopyFrom(source.model)
    for info in (*model.graph.input, *model.graph.output):
        if info.type.tensor_type.elem_type == onnx.TensorProto.FLOAT:
            info.type.tensor_type.elem_type = onnx.TensorProto.FLOAT16
    for tensor in model.graph.initializer:
        tensor.CopyFrom(numpy_helper.from_array(_half(numpy_helper.to_array(tensor)), tensor.name))
    return Sample(model, list(map(_half, source.inputs)))


def _half(values: Array) -> Array:
    return values.astype(np.float16) if values.dtype == np.float32 else values
