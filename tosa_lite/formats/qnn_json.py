"""Writes `qnn` ops in the layout of the provider's JSON dump. Like that, it omits the weights."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from tosa_lite.dialects import qnn
from tosa_lite.dialects.qnn.base import Choice, Rows, rows_of
from tosa_lite.evaluation import entry_function
from tosa_lite.evaluation.signature import input_names, output_names
from tosa_lite.formats import MAIN_FILE, Files
from tosa_lite.ir.diagnostics import VerifyError, about
from tosa_lite.ir.fields import Flag, Float, Ints
from tosa_lite.ir.locations import origin_of
from tosa_lite.ir.op import constant_of, producer
from tosa_lite.ir.types import Shape, Tensor, type_of
from tosa_lite.numerics.elements import BOOL, F32, I32, U32, Element

# QNN's enumerations: a tensor's role, whether it is quantized, and how.
_INPUT, _OUTPUT, _INNER, _STATIC = 0, 1, 3, 4
_DEFINED, _BY_TENSOR, _BY_AXIS = 1, 0, 1
_FAMILIES = {"int": 0, "uint": 1, "float": 2, "bool": 5}
_FIXED_POINT = 3  # is added to an integer's family
_UNDEFINED = (1 << 31) - 1
_SIGNED_PARAMETERS = {("qnn.Gather", "axis"), ("qnn.StridedSlice", "ranges")}


def _type_code(element: Element) -> int:
    """QNN's codes read as a class and a width in hexadecimal: 0x408 is unsigned, fixed point, 8."""
    family = _FAMILIES[element.kind] + (_FIXED_POINT if element.quantization else 0)
    return int(f"{family}{8 if element is BOOL else element.bits:02}", 16)


def _quantization(element: Element) -> dict[str, Any]:
    quantization = element.quantization
    if quantization is None:
        unset = {"offset": 0, "scale": 0.0}
        return {"definition": _UNDEFINED, "encoding": _UNDEFINED, "scale_offset": unset}
    pairs = [
        {"offset": -z, "scale": s} for s, z in zip(quantization.scales, quantization.zero_points)
    ]
    if quantization.axis is None:
        return {"definition": _DEFINED, "encoding": _BY_TENSOR, "scale_offset": pairs[0]}
    by_axis = {"axis": quantization.axis, "num_scale_offsets": len(pairs), "scale_offsets": pairs}
    return {"definition": _DEFINED, "encoding": _BY_AXIS, "axis_scale_offset": by_axis}


def _integer_type(op: qnn.QnnOp, key: str) -> Element:
    return I32 if (op.name, key) in _SIGNED_PARAMETERS else U32


def _scalar_parameter(op: qnn.QnnOp, key: str) -> dict[str, Any]:
    field, value, element = op.FIELDS[key], getattr(op, key), _integer_type(op, key)
    if isinstance(field, Float):  # JSON has no infinity
        value, element = min(max(value, -F32.largest_finite), F32.largest_finite), F32
    elif isinstance(field, Flag):
        value, element = int(value), BOOL
    elif isinstance(field, Choice):
        value = field.cases[value]
    return {str(_type_code(element)): value}


class _Graph:
    def __init__(self) -> None:
        self.nodes: dict[str, Any] = {}
        self.tensors: dict[str, Any] = {}
        self.names: dict[SSAValue, str] = {}
        self._count = 0

    def _described(self, tensor: Tensor, role: int) -> dict[str, Any]:
        self._count += 1
        return {
            "axis_format": "NOT_YET_DEFINED",
            "dataFormat": 0,
            "data_type": _type_code(tensor.element),
            "dims": list(tensor.dims),
            "id": self._count,
            "quant_params": _quantization(tensor.element),
            "src_axis_format": "NOT_YET_DEFINED",
            "type": role,
        }

    def add_tensor(self, value: SSAValue, stem: str, role: int) -> None:
        name = self.names[value] = _unused(stem, self.tensors)
        self.tensors[name] = self._described(type_of(value), role)

    def add_alias(self, cast: qnn.Cast) -> None:
        """A cast that keeps the integers is no node: it says what the tensor's scale is."""
        name = self.names[cast.output] = self.names[cast.input]
        if (element := cast.result_type.element).quantization is not None:
            self.tensors[name] |= {
                "data_type": _type_code(element),
                "quant_params": _quantization(element),
            }

    def add_node(self, op: qnn.QnnOp, outputs: dict[SSAValue, str]) -> None:
        origin = origin_of(op.location)
        name = _unused((origin and origin.node) or op.qnn_name, self.nodes)
        for result in op.results:
            role = _OUTPUT if result in outputs else _INNER
            self.add_tensor(result, outputs.get(result, f"{name}_output"), role)
        scalars, tensors = {}, {}
        for key, field in op.FIELDS.items():
            if isinstance(field, Ints):
                tensors[key] = {f"{name}_{key}": self._tensor_parameter(op, key)}
            else:
                scalars[key] = _scalar_parameter(op, key)
        self.nodes[name] = {
            "input_names": [self.names[value] for value in op.operands],
            "macs_per_inference": "",
            "output_names": [self.names[value] for value in op.results],
            "package": "qti.aisw",
            "scalar_params": scalars,
            "tensor_params": tensors,
            "type": op.qnn_name,
        }

    def _tensor_parameter(self, op: qnn.QnnOp, key: str) -> dict[str, Any]:
        field, data = op.FIELDS[key], list(getattr(op, key))
        shape: Shape = (len(data),)
        if isinstance(field, Rows):
            data = [list(row) for row in rows_of(getattr(op, key), field.width)]
            shape = (len(data), field.width)
        return self._described(Tensor(shape, _integer_type(op, key)), _STATIC) | {"data": data}


def _unused(stem: str, taken: dict[str, Any]) -> str:
    name, count = stem, len(taken)
    while name in taken:
        name, count = f"{stem}_{count}", count + 1
    return name


def graph_of(function: FuncOp) -> dict[str, Any]:
    *ops, ending = function.body.blocks[0].ops
    foreign = [
        about(op, "is no QNN op, so qnn-json cannot show it: run --to-qnn or --target=qnn-htp")
        for op in ops
        if not isinstance(op, qnn.QnnOp) and not (op.results and constant_of(op.results[0]))
    ]
    if foreign:
        raise VerifyError(*foreign)
    graph, outputs = _Graph(), {}
    for index, (value, name) in enumerate(zip(ending.operands, output_names(function))):
        while (cast := producer(value, qnn.Cast)) is not None and cast.keeps_storage:
            value = cast.input
        outputs[value] = name or f"output_{index}"
    for index, (value, name) in enumerate(zip(function.args, input_names(function))):
        if value.first_use is not None and type_of(value).is_static:
            graph.add_tensor(value, name or f"input_{index}", _INPUT)
    for op in ops:
        if not isinstance(op, qnn.QnnOp):
            graph.add_tensor(op.results[0], "constant", _STATIC)
        elif isinstance(op, qnn.Cast) and op.keeps_storage:
            graph.add_alias(op)
        else:
            graph.add_node(op, outputs)
    return {"nodes": graph.nodes, "tensors": graph.tensors}


def write(module: ModuleOp, path: Path | None) -> Files:
    graph = graph_of(entry_function(module, None))
    op_types = sorted({node["type"] for node in graph["nodes"].values()})
    document = {"graph": graph, "model.bin": "N/A", "model.cpp": "N/A", "op_types": op_types}
    return {MAIN_FILE: [json.dumps(document, indent=2).encode(), b"\n"]}
