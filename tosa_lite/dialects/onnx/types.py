"""ONNX's types that MLIR lacks, and the numbers by which ONNX names element types."""

from __future__ import annotations

from xdsl.dialects import builtin
from xdsl.ir import Attribute, ParametrizedAttribute, SSAValue, TypeAttribute
from xdsl.irdl import irdl_attr_definition

from tosa_lite.ir.types import element_of
from tosa_lite.numerics.elements import BY_NAME, Element


@irdl_attr_definition
class StringType(ParametrizedAttribute, TypeAttribute):
    """The element type of a tensor of strings."""

    name = "onnx.String"


@irdl_attr_definition
class UnknownType(ParametrizedAttribute, TypeAttribute):
    """A value whose type the model does not tell, or one such as a map, which no rule looks at."""

    name = "onnx.Unknown"


@irdl_attr_definition
class SequenceType(ParametrizedAttribute, TypeAttribute):
    name = "onnx.Seq"
    member: Attribute


@irdl_attr_definition
class OptionalType(ParametrizedAttribute, TypeAttribute):
    name = "onnx.Opt"
    member: Attribute


NONE = builtin.NoneType()
UNKNOWN = UnknownType()
STRING = element_of(StringType())

_NAMED = {
    1: "f32",
    2: "ui8",
    3: "i8",
    4: "ui16",
    5: "i16",
    6: "i32",
    7: "i64",
    9: "i1",
    10: "f16",
    11: "f64",
    12: "ui32",
    13: "ui64",
    16: "bf16",
    17: "f8E4M3FN",
    18: "f8E4M3FNUZ",
    19: "f8E5M2",
    20: "f8E5M2FNUZ",
    21: "ui4",
    22: "i4",
    23: "f4E2M1FN",
    24: "f8E8M0FNU",
    25: "ui2",
    26: "i2",
}
ELEMENTS: dict[int, Element] = {
    **{code: BY_NAME[name] for code, name in _NAMED.items()},
    8: STRING,
    14: element_of(builtin.ComplexType(builtin.f32)),
    15: element_of(builtin.ComplexType(builtin.f64)),
}
_CODES = {element.name: code for code, element in ELEMENTS.items()} | {"index": 7, "shape": 7}


def element_code(element: Element) -> int | None:
    """The `TensorProto.DataType` that stores an element type, if there is one."""
    return _CODES.get(element.storage.name.replace("si", "i", 1))


def is_absent(value: SSAValue) -> bool:
    """Whether a value stands for an optional input or output that is left out."""
    return type(value.type) is builtin.NoneType
