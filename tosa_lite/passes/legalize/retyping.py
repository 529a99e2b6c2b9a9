"""Changes element types throughout a module."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from xdsl.dialects import func
from xdsl.dialects.builtin import FloatAttr, FunctionType, IntegerAttr, ModuleOp
from xdsl.ir import Attribute, Operation, SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.dense_attributes import constant_in, dense
from tosa_lite.ir.fields import ElementField, Number, number_attribute
from tosa_lite.ir.op import Op
from tosa_lite.ir.types import element_of, element_type, type_from, type_of, view_of
from tosa_lite.ir.xdsl_internals import erase, replace_uses, set_type, walk
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import Element

Mapping = Callable[[Element], Element]


def values_of(op: Operation) -> Iterator[SSAValue]:
    """The values that an op defines: its results, and the arguments of its blocks."""
    yield from op.results
    for region in op.regions:
        for block in region.blocks:
            yield from block.args


def elements_of(op: Operation) -> list[Element]:
    """The element types of all that an op defines."""
    if type(op) is tosa.Variable:
        return [op.element]
    return [type_of(value).element for value in (values_of(op) if op.regions else op.results)]


def retype(module: ModuleOp, mapping: Mapping) -> None:
    """Integers keep their low bits and floats are rounded; whether that is right is not asked."""
    for op in walk(module):
        changed = False
        for value in values_of(op):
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


def _mapped(attribute: Attribute, mapping: Mapping) -> Attribute:
    tensor = view_of(attribute)
    element = mapping(tensor.element)
    return attribute if element is tensor.element else type_from(tensor._replace(element=element))


def _retype_properties(op: Op, mapping: Mapping) -> None:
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
