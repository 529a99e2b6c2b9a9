"""A node's attributes: as onnx-mlir spells them, and as Python values."""

from __future__ import annotations

from numbers import Integral, Real
from typing import Any

from xdsl.dialects.builtin import (
    ArrayAttr,
    BytesAttr,
    DenseArrayBase,
    DictionaryAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    UnitAttr,
)
from xdsl.ir import Attribute, TypeAttribute

from tosa_lite.dialects.onnx.types import element_code
from tosa_lite.ir.attribute_text import text_of
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.dense_attributes import constant_in, dense
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import number_attribute
from tosa_lite.ir.types import element_of, element_type
from tosa_lite.ir.xdsl_internals import new_data
from tosa_lite.numerics.elements import BOOL, BY_NAME, F32, I64, Element
from tosa_lite.numerics.encoding import unpack

_SI64 = BY_NAME["si64"]


def to_attribute(value: Any, integer: Element = _SI64) -> Attribute:
    """From an int, a float, a str, a `Constant`, an `Element`, or a list or dict of them."""
    if isinstance(value, str):
        return new_data(StringAttr, value)
    if isinstance(value, Attribute):
        return value
    if isinstance(value, Integral):
        return number_attribute(int(value), integer)
    if isinstance(value, Real):
        return number_attribute(float(value), F32)
    if isinstance(value, Constant):
        return dense(value)
    if isinstance(value, Element):
        return element_type(value)
    if isinstance(value, dict):
        return DictionaryAttr({key: to_attribute(entry, I64) for key, entry in value.items()})
    return new_data(ArrayAttr, tuple(to_attribute(entry, I64) for entry in value))


def to_python(attribute: Attribute | None) -> Any:
    """A list reads as a tuple, and an element type as ONNX's number for it."""
    if attribute is None:
        return None
    if type(attribute) is StringAttr:
        return attribute.data
    if type(attribute) is ArrayAttr:
        return tuple(map(to_python, attribute.data))
    if isinstance(attribute, IntegerAttr):
        value = attribute.value.data
        return abs(value) if element_of(attribute.type) is BOOL else value
    if isinstance(attribute, FloatAttr):
        return attribute.value.data
    if isinstance(attribute, DictionaryAttr):
        return {key: to_python(entry) for key, entry in attribute.data.items()}
    if isinstance(attribute, BytesAttr):
        return attribute.data.decode("utf-8", "surrogateescape")
    if isinstance(attribute, DenseArrayBase):
        return unpack(attribute.data.data, element_of(attribute.elt_type))
    if isinstance(attribute, UnitAttr):
        return 1
    found = (
        element_code(element_of(attribute))
        if isinstance(attribute, TypeAttribute)
        else constant_in(attribute)
    )
    if found is None:
        raise Invalid(f"has an attribute that ONNX cannot hold: {text_of(attribute)}")
    return found
