"""The `onnx` dialect: any ONNX node, in onnx-mlir's spelling. It needs no onnx package."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from xdsl.dialects.builtin import UNKNOWN_LOC
from xdsl.ir import Attribute, Dialect, SSAValue

from tosa_lite.dialects.onnx.attributes import to_attribute, to_python
from tosa_lite.dialects.onnx.base import (
    DEFAULT_OPSET,
    DIM_PARAMS,
    OUTPUT_NAMES,
    VALUE_NAME,
    OnnxOp,
    opsets_of,
)
from tosa_lite.dialects.onnx.operators import IMPURE, PURE, RENAMED, VERSIONED
from tosa_lite.dialects.onnx.structure import (
    Constant,
    Custom,
    EntryPoint,
    Initializer,
    NoValue,
    PureNode,
    Return,
    Unused,
    Yield,
    to_plain_functions,
)
from tosa_lite.dialects.onnx.types import (
    ELEMENTS,
    NONE,
    OptionalType,
    SequenceType,
    StringType,
    UnknownType,
    element_code,
    is_absent,
)
from tosa_lite.dialects.onnx.verified_nodes import (
    AveragePool,
    MaxPool,
    MaxRoiPool,
    Pool,
    ScatterElements,
    VerifiedNode,
)
from tosa_lite.ir.assembly import UNIT
from tosa_lite.ir.constants import Constant as Contents
from tosa_lite.ir.op import concrete_ops
from tosa_lite.ir.op_builder import OpBuilder
from tosa_lite.ir.types import Tensor, type_from
from tosa_lite.ir.xdsl_internals import new_op

_WRITTEN_OUT = {cls.name: cls for cls in concrete_ops(OnnxOp)}


@cache
def op_class(name: str) -> type[OnnxOp]:
    """The one class for a full name such as "onnx.Conv", whether or not ONNX has that operator."""
    if name in _WRITTEN_OUT:
        return _WRITTEN_OUT[name]
    op_type, version = name.removeprefix("onnx."), None
    op_type = RENAMED.get(op_type, op_type)
    if op_type in VERSIONED:
        op_type, _, digits = op_type.rpartition("V")
        version = int(digits)
    base = PureNode if op_type in PURE else OnnxOp
    members = {"name": name, "OP_TYPE": op_type, "VERSION": version, "__doc__": OnnxOp.__doc__}
    return type("Node", (base,), members)


def build_node(
    builder: OpBuilder,
    op_type: str,
    inputs: Sequence[SSAValue | None],
    outputs: Sequence[Tensor | None],
    /,
    **attrs: Any,
) -> OnnxOp:
    """A node of ONNX's own domain. None is an input, output or attribute that is left out."""
    operands = [_no_value(builder) if value is None else value for value in inputs]
    types = [NONE if tensor is None else type_from(tensor) for tensor in outputs]
    stated = {name: to_attribute(value) for name, value in attrs.items() if value is not None}
    cls = op_class(f"onnx.{op_type}")
    properties = {name: stated.pop(name) for name in cls.FIELDS if name in stated}
    return builder.adopt(new_op(cls, operands, types, properties, stated, builder.location))


def constant_node(contents: Contents, name: str | None = None) -> Constant:
    """A detached one. Unlike a `tosa.const`, it is written in full even if it is a large splat."""
    notes = {OUTPUT_NAMES: to_attribute([name])} if name else {}
    value = {"value": to_attribute(contents)}
    return new_op(Constant, (), [type_from(contents.type)], value, notes, UNKNOWN_LOC)


def _no_value(builder: OpBuilder) -> SSAValue:
    attributes: dict[str, Attribute] = {"value": UNIT}
    return builder.adopt(new_op(NoValue, (), [NONE], {}, attributes, builder.location)).results[0]


_NAMES = {f"onnx.{name}" for name in PURE | IMPURE | VERSIONED | RENAMED.keys()}

ONNX = Dialect(
    "onnx",
    [op_class(name) for name in sorted(_NAMES | _WRITTEN_OUT.keys())],
    [StringType, UnknownType, SequenceType, OptionalType],
)

__all__ = [
    "DEFAULT_OPSET",
    "DIM_PARAMS",
    "ELEMENTS",
    "ONNX",
    "VALUE_NAME",
    "AveragePool",
    "Constant",
    "Custom",
    "EntryPoint",
    "Initializer",
    "MaxPool",
    "MaxRoiPool",
    "NoValue",
    "OnnxOp",
    "Pool",
    "Return",
    "ScatterElements",
    "Unused",
    "VerifiedNode",
    "Yield",
    "build_node",
    "constant_node",
    "element_code",
    "is_absent",
    "op_class",
    "opsets_of",
    "to_attribute",
    "to_plain_functions",
    "to_python",
]
