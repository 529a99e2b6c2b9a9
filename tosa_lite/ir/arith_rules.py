"""The types and flags that MLIR's elementwise `arith` ops take.

The ops are xDSL's, whose own rules know many of them only on scalars. MLIR also has them on tensors
and vectors, which is how torch-mlir widens an argmax.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple

from xdsl import irdl
from xdsl.dialects import arith, builtin
from xdsl.ir import Attribute, Operation
from xdsl.traits import Pure

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.types import Tensor, element_of, type_from, view_of
from tosa_lite.ir.xdsl_internals import operands_of, set_type, successors_of
from tosa_lite.numerics.elements import BOOL, I32, I64, Element


@irdl.irdl_op_definition
class RemfOp(arith.FloatingPointLikeBinaryOperation):
    name = "arith.remf"
    traits = irdl.traits_def(Pure())


@irdl.irdl_op_definition
class IndexCastUIOp(irdl.IRDLOperation):
    name = "arith.index_castui"
    input = irdl.operand_def()
    result = irdl.result_def()
    traits = irdl.traits_def(Pure())


MISSING_IN_XDSL: dict[str, type[Operation]] = {cls.name: cls for cls in (RemfOp, IndexCastUIOp)}


class Marker(NamedTuple):
    """A unit property, written as one keyword."""

    name: str
    keyword: str

    def accepts(self, attribute: Attribute) -> bool:
        return type(attribute) is builtin.UnitAttr


class Choice(NamedTuple):
    """An integer property, written as the keyword of its case."""

    name: str
    cases: tuple[str, ...]
    element: Element

    def accepts(self, attribute: Attribute) -> bool:
        return (
            isinstance(attribute, builtin.IntegerAttr)
            and element_of(attribute.type) is self.element
            and 0 <= attribute.value.data < len(self.cases)
        )


class FlagSet(NamedTuple):
    """A set of flags, written `keyword<flag, ...>`."""

    name: str
    keyword: str
    attribute_class: Any
    separator: str
    is_always_stored: bool = True

    def accepts(self, attribute: Attribute) -> bool:
        return type(attribute) is self.attribute_class


Modifier = Marker | Choice | FlagSet

_EXACT = Marker("isExact", "exact")
_NON_NEGATIVE = Marker("nonNeg", "nneg")
_ROUNDING = Choice(
    "roundingmode", ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"), I32
)
_OVERFLOW = FlagSet("overflowFlags", "overflow", arith.IntegerOverflowAttr, ", ")
_FAST_MATH = FlagSet("fastmath", "fastmath", arith.FastMathFlagsAttr, ",")
_OPTIONAL_FAST_MATH = _FAST_MATH._replace(is_always_stored=False)


class Form(Enum):
    UNARY = auto()
    BINARY = auto()
    CAST = auto()
    COMPARISON = auto()
    SELECT = auto()


_OPERAND_COUNTS = {Form.UNARY: 1, Form.CAST: 1, Form.BINARY: 2, Form.COMPARISON: 2, Form.SELECT: 3}


class Elements(NamedTuple):
    """Which element types an op takes, as a test of its last operand's and its result's."""

    description: str
    fit: Callable[[Any, Any], bool]


class Signature(NamedTuple):
    form: Form
    elements: Elements
    modifiers: tuple[Modifier, ...] = ()
    predicate: Choice | None = None


def _is_index(element: Attribute) -> bool:
    return isinstance(element, builtin.IndexType)


def _is_integer(element: Attribute) -> bool:
    signless = builtin.Signedness.SIGNLESS
    return isinstance(element, builtin.IntegerType) and element.signedness.data is signless


def _is_float(element: Attribute) -> bool:
    return isinstance(element, builtin.AnyFloat)


def _is_number(element: Attribute) -> bool:
    return _is_integer(element) or _is_float(element)


_ANY = Elements("values of any type", lambda a, b: True)
_INTEGERS = Elements("signless integers", lambda a, b: _is_integer(a) or _is_index(a))
_FLOATS = Elements("floats", lambda a, b: _is_float(a))
_WIDER_INTEGER = Elements(
    "signless integers to wider ones",
    lambda a, b: _is_integer(a) and _is_integer(b) and a.bitwidth < b.bitwidth,
)
_NARROWER_INTEGER = Elements(
    "signless integers to narrower ones", lambda a, b: _WIDER_INTEGER.fit(b, a)
)
_WIDER_FLOAT = Elements(
    "floats to wider ones", lambda a, b: _is_float(a) and _is_float(b) and a.bitwidth < b.bitwidth
)
_NARROWER_FLOAT = Elements("floats to narrower ones", lambda a, b: _WIDER_FLOAT.fit(b, a))
_TO_FLOAT = Elements("signless integers to floats", lambda a, b: _is_integer(a) and _is_float(b))
_FROM_FLOAT = Elements("floats to signless integers", lambda a, b: _TO_FLOAT.fit(b, a))
_TO_OR_FROM_INDEX = Elements(
    "signless integers to index, or back",
    lambda a, b: (_is_integer(a) and _is_index(b)) or (_is_index(a) and _is_integer(b)),
)
_SAME_WIDTH = Elements(
    "numbers to others of the same width",
    lambda a, b: _is_number(a) and _is_number(b) and a.bitwidth == b.bitwidth,
)

SIGNATURES: dict[type[Operation], Signature] = {
    arith.ExtSIOp: Signature(Form.CAST, _WIDER_INTEGER),
    arith.ExtUIOp: Signature(Form.CAST, _WIDER_INTEGER, (_NON_NEGATIVE,)),
    arith.TruncIOp: Signature(Form.CAST, _NARROWER_INTEGER, (_OVERFLOW,)),
    arith.ExtFOp: Signature(Form.CAST, _WIDER_FLOAT, (_OPTIONAL_FAST_MATH,)),
    arith.TruncFOp: Signature(Form.CAST, _NARROWER_FLOAT, (_ROUNDING, _OPTIONAL_FAST_MATH)),
    arith.SIToFPOp: Signature(Form.CAST, _TO_FLOAT),
    arith.UIToFPOp: Signature(Form.CAST, _TO_FLOAT, (_NON_NEGATIVE,)),
    arith.FPToSIOp: Signature(Form.CAST, _FROM_FLOAT),
    arith.FPToUIOp: Signature(Form.CAST, _FROM_FLOAT),
    arith.IndexCastOp: Signature(Form.CAST, _TO_OR_FROM_INDEX),
    IndexCastUIOp: Signature(Form.CAST, _TO_OR_FROM_INDEX, (_NON_NEGATIVE,)),
    arith.BitcastOp: Signature(Form.CAST, _SAME_WIDTH),
    arith.NegfOp: Signature(Form.UNARY, _FLOATS, (_FAST_MATH,)),
    arith.SelectOp: Signature(Form.SELECT, _ANY),
    arith.CmpiOp: Signature(
        Form.COMPARISON,
        _INTEGERS,
        predicate=Choice("predicate", tuple(arith.CMPI_COMPARISON_OPERATIONS), I64),
    ),
    arith.CmpfOp: Signature(
        Form.COMPARISON,
        _FLOATS,
        (_FAST_MATH,),
        predicate=Choice("predicate", tuple(arith.CMPF_COMPARISON_OPERATIONS), I64),
    ),
    **dict.fromkeys(
        [arith.AddiOp, arith.SubiOp, arith.MuliOp, arith.ShLIOp],
        Signature(Form.BINARY, _INTEGERS, (_OVERFLOW,)),
    ),
    **dict.fromkeys(
        [arith.DivSIOp, arith.DivUIOp, arith.ShRSIOp, arith.ShRUIOp],
        Signature(Form.BINARY, _INTEGERS, (_EXACT,)),
    ),
    **dict.fromkeys(
        [
            *(arith.AndIOp, arith.OrIOp, arith.XOrIOp, arith.RemSIOp, arith.RemUIOp),
            *(arith.MinSIOp, arith.MinUIOp, arith.MaxSIOp, arith.MaxUIOp),
            *(arith.FloorDivSIOp, arith.CeilDivSIOp, arith.CeilDivUIOp),
        ],
        Signature(Form.BINARY, _INTEGERS),
    ),
    **dict.fromkeys(
        [arith.AddfOp, arith.SubfOp, arith.MulfOp, arith.DivfOp],
        Signature(Form.BINARY, _FLOATS, (_ROUNDING, _FAST_MATH)),
    ),
    **dict.fromkeys(
        [RemfOp, arith.MinimumfOp, arith.MaximumfOp, arith.MinnumfOp, arith.MaxnumfOp],
        Signature(Form.BINARY, _FLOATS, (_FAST_MATH,)),
    ),
}

_SHAPED = (builtin.TensorType, builtin.UnrankedTensorType, builtin.VectorType)


def _element_type(value_type: Attribute) -> Attribute:
    return value_type.element_type if isinstance(value_type, _SHAPED) else value_type


def truth_type(value_type: Attribute) -> Attribute:
    """The type of the same shape whose elements are i1."""
    if isinstance(value_type, builtin.VectorType):
        return builtin.VectorType(builtin.i1, value_type.shape, value_type.scalable_dims)
    if not isinstance(value_type, _SHAPED):
        return builtin.i1
    tensor = view_of(value_type)
    return type_from(Tensor(tensor.shape, BOOL, tensor.encoding))


def shape_comparison(op: Operation) -> None:
    """xDSL's constructors give a comparison a single i1, even one of tensors."""
    if SIGNATURES[type(op)].form is Form.COMPARISON:
        set_type(op.results[0], truth_type(op.operands[0].type))


def check(op: Operation) -> None:
    """For an op in `SIGNATURES`. Raises `Invalid`."""
    signature = SIGNATURES[type(op)]
    count = _OPERAND_COUNTS[signature.form]
    if len(operands_of(op)) != count or len(op.results) != 1 or op.regions or successors_of(op):
        raise Invalid(f"expects {count} operands and one result, and no regions or successors")
    _check_properties(op, signature)
    _check_shapes(signature.form, [value.type for value in operands_of(op)], op.results[0].type)
    source, result = operands_of(op)[-1].type, op.results[0].type
    if not signature.elements.fit(_element_type(source), _element_type(result)):
        given = f" to {view_of(result)}" if signature.form is Form.CAST else ""
        raise Invalid(f"takes {signature.elements.description}, not {view_of(source)}{given}")


def _check_properties(op: Operation, signature: Signature) -> None:
    known = {modifier.name: modifier for modifier in signature.modifiers}
    if (predicate := signature.predicate) is not None:
        known[predicate.name] = predicate
        if predicate.name not in op.properties:
            raise Invalid(f"requires attribute '{predicate.name}'")
    for name, attribute in op.properties.items():
        if name not in known:
            raise Invalid(f"has no property '{name}'")
        if not known[name].accepts(attribute):
            raise Invalid(f"attribute '{name}' cannot be {attribute}")


def _check_shapes(form: Form, operands: list[Attribute], result: Attribute) -> None:
    source = operands[-1]
    if form is Form.CAST:
        if truth_type(source) != truth_type(result):
            raise Invalid(f"must keep the shape of {view_of(source)}, but gives {view_of(result)}")
        return
    if form is Form.SELECT:
        condition, *operands = operands
        if condition not in (builtin.i1, truth_type(source)):
            raise Invalid(f"cannot choose among {view_of(source)} by {view_of(condition)}")
    if operands[0] != source:
        raise Invalid(
            f"requires operands of one type, but has {view_of(operands[0])} and {view_of(source)}"
        )
    expected = truth_type(source) if form is Form.COMPARISON else source
    if result != expected:
        raise Invalid(f"must give {view_of(expected)}, not {view_of(result)}")
