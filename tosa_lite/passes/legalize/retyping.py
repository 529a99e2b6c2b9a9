"""Changes element types throughout a module."""

from __future__ import annotations

from collections.abc import Callable

from xdsl.dialects import func
from xdsl.dialects.builtin import FloatAttr, FunctionType, IntegerAttr, ModuleOp
from xdsl.ir import Attribute, Operation

from tosa_lite.dialects import tosa
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.dense_attributes import constant_in, dense
from tosa_lite.ir.fields import ElementField, Number, number_attribute
from tosa_lite.ir.nesting import values_defined_by
from tosa_lite.ir.op import Op
from tosa_lite.ir.types import element_of, element_type, type_from, type_of, view_of
from tosa_lite.ir.xdsl_internals import erase, replace_uses, set_type, walk
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import Element

ElementMap = Callable[[Element], Element]


def elements_of(op: Operation) -> list[Element]:
    """The element types of all that an op defines."""
    if type(op) is tosa.Variable:
        return [op.element]
    values = values_defined_by(op) if op.regions else op.results
    return [type_of(value).element for value in values]


def retype(module: ModuleOp, mapping: ElementMap) -> None:
    """Integers keep their low bits and floats are rounded; whether that is right is not asked."""
    for op in walk(module):
        changed = False
        for value in values_defined_by(op):
            if (new := _mapped(value.type, mapping)) is not value.type:
                set_type(value, new)
                changed = True
        if type(op) is func.FuncOp:
            signature = op.function_type
            op.function_type = FunctionType.from_lists(
                [_mapped(each, mapping) for each in signature.inputs],
                [_mapped(each, mapping) for each in signature.outputs],
            )
        elif isinstance(op, Op) and (changed or not op.results):
            _retype_properties(op, mapping)
        if type(op) is tosa.Cast and type_of(op.input) == op.result_type:
            replace_uses(op.output, op.input)
            erase(op)


def _mapped(attribute: Attribute, mapping: ElementMap) -> Attribute:
    tensor = view_of(attribute)
    element = mapping(tensor.element)
    return attribute if element is tensor.element else type_from(tensor._replace(element=element))


def _retype_properties(op: Op, mapping: ElementMap) -> None:
    for name, attribute in op.properties.items():
        field = op.FIELDS.get(name)
        if isinstance(field, ElementField):
            op.properties[name] = element_type(mapping(element_of(attribute)))
        elif isinstance(field, Number) and isinstance(attribute, IntegerAttr | FloatAttr):
            element = mapping(element_of(attribute.type))
            op.properties[name] = number_attribute(attribute.value.data, element)
        elif name != "var_shape" and (constant := constant_in(attribute)) is not None:
            op.properties[name] = dense(_converted(constant, mapping(constant.type.element)))


def _converted(constant: Constant, element: Element) -> Constant:
    tensor = constant.type._replace(element=element)
    if element.bits == constant.type.element.bits:
        return constant.with_type(tensor)
    with np.errstate(over="ignore", invalid="ignore"):
        return Constant.of_array(constant.array(), element)
