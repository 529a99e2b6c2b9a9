"""`Tensor`, the light view of an xDSL type that shape rules and rewrite rules work with."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import prod
from typing import TYPE_CHECKING, NamedTuple

from xdsl.dialects import builtin
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    ArrayAttr,
    FunctionType,
    IntAttr,
    IntegerType,
    NoneAttr,
    Signedness,
    TensorType,
    UnrankedTensorType,
)
from xdsl.ir import Attribute, BuiltinAttribute, Data, SSAValue, TypeAttribute

from tosa_lite.ir.attribute_text import text_of
from tosa_lite.ir.quantized import UniformQuantizedType, quantized_element
from tosa_lite.ir.usage import expect
from tosa_lite.ir.xdsl_internals import new_attribute, new_data, new_tensor_type, remembered_view_of
from tosa_lite.numerics.elements import BY_NAME, INDEX, SHAPE, Element

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer

DYNAMIC = -1
Shape = tuple[int, ...]

_NO_ENCODING = NoneAttr()
_NOT_A_TENSOR = -1  # in the `bits` of the element that stands for any other type


class Tensor(NamedTuple):
    """A type. `shape` is None if unranked; `!tosa.shape<N>` is N elements of type SHAPE."""

    shape: Shape | None
    element: Element
    encoding: Attribute | None = None

    def __str__(self) -> str:
        shape, element, encoding = self
        name = element.name if element.quantization is None else str(element)
        if shape is None:
            return f"tensor<*x{name}>" if self.is_tensor else name
        if element is SHAPE:
            return f"!tosa.shape<{shape[0]}>"
        dims = ("%dx" * len(shape) % shape).replace(str(DYNAMIC), "?")
        suffix = "" if encoding is None else f", {text_of(encoding)}"
        return f"tensor<{dims}{name}{suffix}>"

    @property
    def is_tensor(self) -> bool:
        return self.element is not SHAPE and self.element.bits != _NOT_A_TENSOR

    @property
    def is_static(self) -> bool:
        return self.shape is not None and DYNAMIC not in self.shape

    @property
    def dims(self) -> Shape:
        """The shape of a type that is known to be ranked."""
        assert self.shape is not None
        return self.shape

    @property
    def rank(self) -> int:
        assert self.shape is not None
        return len(self.shape)

    @property
    def size(self) -> int:
        """The element count of a type that is known to be static."""
        return prod(self.shape)  # type: ignore[arg-type]

    @property
    def byte_size(self) -> int:
        return self.size * self.element.byte_width


class ShapeType(Data[int], TypeAttribute):
    """`!tosa.shape<N>`: a list of N sizes."""

    name = "tosa.shape"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> int:
        with parser.in_angle_brackets():
            return parser.parse_integer(allow_boolean=False, allow_negative=False)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data}>")


def type_of(value: SSAValue) -> Tensor:
    try:
        return remembered_view_of(value)
    except AttributeError:
        expect("the operand", value, SSAValue, "a value, such as an op's operand or result")
        return view_of(value.type)


def types_of(values: Sequence[SSAValue]) -> list[Tensor]:
    try:
        return list(map(remembered_view_of, values))
    except AttributeError:
        return list(map(type_of, values))


def remember_text(value_type: Attribute, text: str) -> None:
    """How a type is printed, for `remembered_text_of`."""
    object.__setattr__(value_type, "tosa_lite_text", text)


def view_of(attribute: Attribute) -> Tensor:
    """Remembered on the attribute itself, since hashing an xDSL type costs more than making it."""
    view: Tensor | None = getattr(attribute, "tosa_lite_view", None)
    if view is not None:
        return view
    if isinstance(attribute, TensorType):
        shape = tuple(DYNAMIC if size < 0 else size for size in attribute.get_shape())
        encoding = None if isinstance(attribute.encoding, NoneAttr) else attribute.encoding
        view = Tensor(shape, element_of(attribute.element_type), encoding)
    elif isinstance(attribute, UnrankedTensorType):
        view = Tensor(None, element_of(attribute.element_type))
    elif isinstance(attribute, ShapeType):
        view = Tensor((attribute.data,), SHAPE)
    else:
        view = Tensor(None, Element(text_of(attribute), "opaque", _NOT_A_TENSOR, foreign=attribute))
    object.__setattr__(attribute, "tosa_lite_view", view)
    return view


def new_type(view: Tensor) -> Attribute:
    shape, element, encoding = view
    attribute: Attribute
    if element is SHAPE:
        attribute = new_data(ShapeType, view.dims[0])
    elif element.bits == _NOT_A_TENSOR:
        return element_type(element)
    elif shape is None:
        attribute = new_attribute(UnrankedTensorType, element_type=element_type(element))
    else:
        attribute = new_tensor_type(
            tuple(map(_dimension, shape)),
            element_type(element),
            _NO_ENCODING if encoding is None else encoding,
        )
    object.__setattr__(attribute, "tosa_lite_view", view)
    return attribute


type_from = lru_cache(maxsize=1024)(new_type)


@lru_cache(maxsize=4096)
def _dimension(size: int) -> IntAttr:
    return new_data(IntAttr, DYNAMIC_INDEX if size < 0 else size)


def function_type(inputs: Sequence[Attribute], outputs: Sequence[Attribute]) -> FunctionType:
    return new_attribute(
        FunctionType,
        inputs=new_data(ArrayAttr, tuple(inputs)),
        outputs=new_data(ArrayAttr, tuple(outputs)),
    )


def element_of(attribute: Attribute) -> Element:
    element: Element | None = getattr(attribute, "tosa_lite_element", None)
    if element is None:
        if isinstance(attribute, UniformQuantizedType):
            element = quantized_element(attribute.data)
        else:
            name = text_of(attribute)
            known = BY_NAME.get(name) if isinstance(attribute, BuiltinAttribute) else None
            element = known or Element(name, "opaque", 0, foreign=attribute)
        object.__setattr__(attribute, "tosa_lite_element", element)
    return element


@lru_cache(maxsize=256)
def element_type(element: Element) -> Attribute:
    if isinstance(element.foreign, Attribute):
        return element.foreign
    if element.quantization is not None:
        return UniformQuantizedType(element.quantization)
    if element.is_float:
        return getattr(builtin, element.name)
    if element is INDEX:
        return builtin.IndexType()
    signs = {"s": Signedness.SIGNED, "u": Signedness.UNSIGNED, "i": Signedness.SIGNLESS}
    return IntegerType(element.bits, signs[element.name[0]])


def scalar_element(tensor: Tensor) -> Element | None:
    """For a type such as a plain `f32`, which is one number and no tensor."""
    foreign = tensor.element.foreign
    if tensor.is_tensor or not isinstance(foreign, Attribute):
        return None
    element = element_of(foreign)
    return None if element.kind == "opaque" else element


def shapes_agree(first: Shape | None, second: Shape | None) -> bool:
    """Whether one tensor could have both shapes."""
    if first == second or first is None or second is None:
        return True
    return len(first) == len(second) and all(
        a == b or DYNAMIC in (a, b) for a, b in zip(first, second)
    )


def types_agree(first: Tensor, second: Tensor) -> bool:
    return first == second or (
        first.is_tensor == second.is_tensor
        and first.element.stores_like(second.element)
        and shapes_agree(first.shape, second.shape)
    )


def merge_shapes(first: Shape | None, second: Shape | None) -> Shape | None:
    """All that two shapes which agree know between them."""
    if first is None or second is None:
        return second if first is None else first
    return tuple(map(max, first, second))


def either_shape(first: Shape | None, second: Shape | None) -> Shape | None:
    """What is known of a tensor that may have either shape."""
    if first is None or second is None or len(first) != len(second):
        return None
    return tuple(one if one == other else DYNAMIC for one, other in zip(first, second))
