"""The properties that an op declares. Each is stored as an xDSL attribute and read as Python."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from xdsl.dialects.builtin import (
    BytesAttr,
    DenseArrayBase,
    FloatAttr,
    FloatData,
    IntAttr,
    IntegerAttr,
    StringAttr,
)
from xdsl.ir import Attribute, Data, Operation, TypeAttribute

from tosa_lite.ir.constants import Constant
from tosa_lite.ir.dense_attributes import constant_in, dense
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.types import element_of, element_type
from tosa_lite.ir.xdsl_internals import new_attribute, new_data
from tosa_lite.numerics.elements import BOOL, F32, I32, I64, Element
from tosa_lite.numerics.encoding import pack, unpack

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer

    from tosa_lite.ir.assembly import OpReader, OpWriter

T = TypeVar("T")
REQUIRED: Any = object()


def number_attribute(value: float, element: Element) -> Attribute:
    """A float is rounded and an integer wrapped, as xDSL's constructors would."""
    (value,) = unpack(pack([value], element), element)
    if element.is_float:
        return new_attribute(
            FloatAttr, value=new_data(FloatData, value), type=element_type(element)
        )
    data = new_data(IntAttr, -value if element is BOOL else value)
    return new_attribute(IntegerAttr, value=data, type=element_type(element))


def array_attribute(values: Sequence[float], element: Element) -> Attribute:
    data = new_data(BytesAttr, pack(values, element))
    return new_attribute(DenseArrayBase, elt_type=element_type(element), data=data)


class Field(Generic[T]):
    """One property. Subclasses say which attributes it takes and what they mean."""

    expected = "an attribute"
    always_stored = False  # LLVM fills the default in, so the generic form shows it
    stated_by_flatbuffers = False  # see `OpWriter.stored_properties`

    def __init__(self, default: T = REQUIRED, *, name: str = "") -> None:
        self.default = default
        self.name = name

    def __set_name__(self, owner: type, name: str) -> None:
        self.python_name = name
        self.name = self.name or name

    def __get__(self, op: Operation | None, owner: type | None = None) -> T:
        if op is None:
            return self  # type: ignore[return-value]
        attribute = op.properties.get(self.name)
        return self.default if attribute is None else self.decode(attribute)

    def is_default(self, attribute: Attribute) -> bool:
        return self.default is not REQUIRED and self.decode(attribute) == self.default

    def accepts(self, attribute: Attribute) -> bool:
        return True

    def decode(self, attribute: Any) -> T:
        return attribute

    def encode(self, value: Any) -> Attribute:
        return value

    def read(self, reader: OpReader) -> Attribute:
        """After `name =` in a dictionary."""
        return reader.attribute()

    def read_clause(self, reader: OpReader) -> Attribute:
        """After `name` in the keyword spelling."""
        reader.expect("(")
        attribute = self.read_clause_value(reader)
        reader.expect(")")
        return attribute

    def read_clause_value(self, reader: OpReader) -> Attribute:
        return reader.attribute()

    def text(self, attribute: Attribute, writer: OpWriter) -> str:
        return writer.attribute(attribute)

    def clause(self, attribute: Attribute, writer: OpWriter) -> str:
        return f"{self.name}({writer.attribute(attribute)})"


class Int(Field[int]):
    def __init__(self, default: int = REQUIRED, element: Element = I32) -> None:
        super().__init__(default)
        self.element = element
        self.expected = f"an {element} integer"
        self._range = range(int(element.lowest), int(element.highest) + 1)

    def accepts(self, attribute: Attribute) -> bool:
        return type(attribute) is IntegerAttr and element_of(attribute.type) is self.element

    def decode(self, attribute: Any) -> int:
        return attribute.value.data

    def encode(self, value: int) -> Attribute:
        number = int(value)
        if number not in self._range:  # ONNX's attributes have 64 bits
            raise Invalid(f"has {self.name} = {number}, which does not fit {self.element}")
        return _integer_attribute(number, self.element)

    def read_clause_value(self, reader: OpReader) -> Attribute:
        value = reader.integer(self.element)
        if reader.accept(":"):
            return _integer_attribute(value, element_of(reader.type()))
        return self.encode(value)

    def clause(self, attribute: Attribute, writer: OpWriter) -> str:
        return f"{self.name}({self.decode(attribute)})"


_integer_attribute = lru_cache(maxsize=256)(number_attribute)


class Flag(Field[bool]):
    expected = "true or false"

    def __init__(self, default: bool = REQUIRED, *, stated_by_flatbuffers: bool = False) -> None:
        super().__init__(default)
        self.stated_by_flatbuffers = stated_by_flatbuffers

    def accepts(self, attribute: Attribute) -> bool:
        return type(attribute) is IntegerAttr and element_of(attribute.type) is BOOL

    def decode(self, attribute: Any) -> bool:
        return attribute.value.data != 0

    def encode(self, value: bool) -> Attribute:
        return _integer_attribute(bool(value), BOOL)


class Float(Field[float]):
    expected = "an f32 number"

    def accepts(self, attribute: Attribute) -> bool:
        return type(attribute) is FloatAttr and element_of(attribute.type) is F32

    def decode(self, attribute: Any) -> float:
        return attribute.value.data

    def encode(self, value: float) -> Attribute:
        return number_attribute(value, F32)


class Number(Field[float]):
    """An integer or a float of any type. The builder takes it as (value, element)."""

    expected = "a number"

    def accepts(self, attribute: Attribute) -> bool:
        return type(attribute) in (IntegerAttr, FloatAttr)

    def decode(self, attribute: Any) -> float:
        return attribute.value.data

    def encode(self, value: tuple[float, Element]) -> Attribute:
        return number_attribute(*value)


# Few permutations, strides and pads are in use, and rules read them again and again.
_shared_array_attribute = lru_cache(maxsize=1024)(array_attribute)


@lru_cache(maxsize=1024)
def _unpacked(raw: bytes, code: str) -> tuple[int, ...]:
    return struct.unpack(f"<{len(raw) // struct.calcsize(code)}{code}", raw)


class Ints(Field[tuple[int, ...]]):
    """`array<i64: ...>`, of one length or of any."""

    def __init__(
        self, length: int | None = None, default: tuple[int, ...] = REQUIRED, element: Element = I64
    ) -> None:
        super().__init__(default)
        self.length = length
        self.element = element
        self.expected = f"an array<{element}>" + (f" of {length} values" if length else "")
        self._width = element.byte_width
        self._code = "q" if element is I64 else "i"

    def accepts(self, attribute: Attribute) -> bool:
        return (
            type(attribute) is DenseArrayBase
            and element_of(attribute.elt_type) is self.element
            and (self.length is None or len(attribute.data.data) == self.length * self._width)
        )

    def decode(self, attribute: Any) -> tuple[int, ...]:
        return _unpacked(attribute.data.data, self._code)

    def encode(self, value: Sequence[int]) -> Attribute:
        return _shared_array_attribute(tuple(value), self.element)

    def read_clause_value(self, reader: OpReader) -> Attribute:
        if not reader.accept("["):
            return reader.attribute()
        return self.encode(reader.list_until("]", lambda: reader.integer(self.element)))

    def clause(self, attribute: Attribute, writer: OpWriter) -> str:
        return f"{self.name}({list(self.decode(attribute))})"


class Floats(Field[tuple[float, ...]]):
    expected = "an array<f32>"

    def accepts(self, attribute: Attribute) -> bool:
        return type(attribute) is DenseArrayBase and element_of(attribute.elt_type) is F32

    def decode(self, attribute: Any) -> tuple[float, ...]:
        return unpack(attribute.data.data, F32)

    def encode(self, value: Sequence[float]) -> Attribute:
        return array_attribute(value, F32)


class Text(Field[str]):
    expected = "a string"

    def accepts(self, attribute: Attribute) -> bool:
        return type(attribute) is StringAttr

    def decode(self, attribute: Any) -> str:
        return attribute.data

    def encode(self, value: str) -> Attribute:
        return new_data(StringAttr, value)


class ElementField(Field[Element]):
    expected = "an element type"

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, TypeAttribute)

    def decode(self, attribute: Any) -> Element:
        return element_of(attribute)

    def encode(self, value: Element) -> Attribute:
        return element_type(value)


class Elements(Field[Constant | None]):
    """A constant tensor. It reads as None if its elements are of a type that we cannot decode."""

    def __get__(self, op: Operation | None, owner: type | None = None) -> Constant | None:
        return self if op is None else constant_in(op.properties.get(self.name))  # type: ignore[return-value]

    def decode(self, attribute: Any) -> Constant | None:
        return constant_in(attribute)

    def encode(self, value: Constant) -> Attribute:
        return dense(value)


class EnumAttr(Data[str]):
    """`#dialect.name<CASE>`. A subclass gives `name` and `CASES`."""

    CASES: ClassVar[tuple[str, ...]]

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        with parser.in_angle_brackets():
            case = parser.parse_identifier()
            if case not in cls.CASES:
                parser.raise_error(f"expected one of {', '.join(cls.CASES)}")
            return case

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data}>")


class Enum(Field[str]):
    def __init__(
        self, kind: type[EnumAttr], default: str = REQUIRED, *, always_stored: bool = False
    ) -> None:
        super().__init__(default)
        self.kind = kind
        self.always_stored = always_stored
        self.expected = f"one of {', '.join(kind.CASES)}"
        self._attributes = {case: new_data(kind, case) for case in kind.CASES}

    def accepts(self, attribute: Attribute) -> bool:
        # xDSL's own parser leaves the quoted spelling's generic form as strings.
        return (
            type(attribute) in (self.kind, StringAttr)
            and self.decode(attribute) in self._attributes
        )

    def decode(self, attribute: Any) -> str:
        return attribute.data

    def encode(self, value: str) -> Attribute:
        return self._attributes[value]

    def read(self, reader: OpReader) -> Attribute:
        start = reader.position()
        case = reader.identifier()
        if case is None:
            attribute = reader.attribute()
            if not isinstance(attribute, StringAttr):
                return attribute
            reader.saw_spelling("quoted")
            case = attribute.data
        if case not in self._attributes:
            reader.fail(f"attribute '{self.name}' must be {self.expected}, not '{case}'", start)
        return self._attributes[case]

    def read_clause(self, reader: OpReader) -> Attribute:
        reader.expect("<")
        attribute = self.read(reader)
        reader.expect(">")
        return attribute

    def text(self, attribute: Attribute, writer: OpWriter) -> str:
        case = self.decode(attribute)
        if writer.spelling == "quoted" and self.kind.name.startswith("tosa."):
            return f'"{case}"'
        return f"#{self.kind.name}<{case}>" if writer.generic else case

    def clause(self, attribute: Attribute, writer: OpWriter) -> str:
        return f"{self.name}<{self.decode(attribute)}>"
