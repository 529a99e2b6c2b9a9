"""Writes `qnn` ops in the layout of the provider's JSON dump. Like that, it omits the weights."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp, StringAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from tosa_lite.dialects import onnx, qnn
from tosa_lite.dialects.qnn.base import Choice, Rows, rows_of
from tosa_lite.evaluation import entry_function
from tosa_lite.ir.diagnostics import VerifyError, about
from tosa_lite.ir.fields import Flag, Float, Ints
from tosa_lite.ir.locations import origin_of
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.numerics.elements import BOOL, F32, I32, U32, Element

_INPUT, _OUTPUT, _INNER, _STATIC = 0, 1, 3, 4
_UNDEFINED = (1 << 31) - 1
_LARGEST_F32 = 3.4028234663852886e38
_SIGNED_PARAMETERS = {("qnn.Gather", "axis"), ("qnn.StridedSlice", "ranges")}


def _type_code(element: Element) -> int:
    """QNN's codes read as a class and a width in hexadecimal: 0x408 is unsigned, fixed point, 8."""
    family = {"int": 0, "uint": 1, "float": 2, "bool": 5}[element.kind]
    family += 3 if element.quantization else 0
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
        return {"definition": 1, "encoding": 0, "scale_offset": pairs[0]}
    by_axis = {"axis": quantization.axis, "num_scale_offsets": len(pairs), "scale_offsets": pairs}
    return {"definition": 1, "encoding": 1, "axis_scale_offset": by_axis}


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
            value, element = getattr(op, key), I32 if (op.name, key) in _SIGNED_PARAMETERS else U32
            if isinstance(field, Ints):
                data = (
                    [*map(list, rows_of(value, field.width))]
                    if isinstance(field, Rows)
                    else [*value]
                )
                shape = (len(data), field.width) if isinstance(field, Rows) else (len(data),)
                described = self._described(Tensor(shape, element), _STATIC)
                tensors[key] = {f"{name}_{key}": described | {"data": data}}
                continue
            if isinstance(field, Float):
                value, element = min(max(value, -_LARGEST_F32), _LARGEST_F32), F32
            elif isinstance(field, Flag):
                value, element = int(value), BOOL
            elif isinstance(field, Choice):
                value = field.cases[value]
            scalars[key] = {str(_type_code(element)): value}
        self.nodes[name] = {
            "input_names": [self.names[value] for value in op.operands],
            "macs_per_inference": "",
            "output_names": [self.names[value] for value in op.results],
            "package": "qti.aisw",
            "scalar_params": scalars,
            "tensor_params": tensors,
            "type": op.qnn_name,
        }


def _unused(stem: str, taken: dict[str, Any]) -> str:
    name, count = stem, len(taken)
    while name in taken:
        name, count = f"{stem}_{count}", count + 1
    return name


def _stated_name(attributes: ArrayAttr[DictionaryAttr] | None, index: int, stem: str) -> str:
    name = None if attributes is None else attributes.data[index].data.get(onnx.VALUE_NAME)
    return name.data if isinstance(name, StringAttr) else f"{stem}_{index}"


def _is_alias(op: object) -> bool:
    return isinstance(op, qnn.Cast) and op.keeps_storage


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
    for index, value in enumerate(ending.operands):
        while _is_alias(value.owner):
            value = value.owner.operands[0]  # type: ignore[union-attr]
        outputs[value] = _stated_name(function.res_attrs, index, "output")
    for index, value in enumerate(function.args):
        if value.first_use is not None and type_of(value).is_static:
            graph.add_tensor(value, _stated_name(function.arg_attrs, index, "input"), _INPUT)
    for op in ops:
        if not isinstance(op, qnn.QnnOp):
            graph.add_tensor(op.results[0], "constant", _STATIC)
        elif isinstance(op, qnn.Cast) and op.keeps_storage:
            graph.add_alias(op)
        else:
            graph.add_node(op, outputs)
    return {"nodes": graph.nodes, "tensors": graph.tensors}


def write(module: ModuleOp, path: Path | None) -> dict[str, Iterable[bytes | memoryview]]:
    graph = graph_of(entry_function(module, None))
    op_types = sorted({node["type"] for node in graph["nodes"].values()})
    document = {"graph": graph, "model.bin": "N/A", "model.cpp": "N/A", "op_types": op_types}
    return {"": [json.dumps(document, indent=2).encode(), b"\n"]}
