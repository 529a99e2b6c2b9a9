"""What an op needs in order to read and write its own text.

An op's syntax is written once, against these two classes. tosa-lite's reader and writer implement
them, and so do thin adapters over xDSL's stock parser and printer.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Attribute, Region, SSAValue

from tosa_lite.ir.strings import bare_or_quoted
from tosa_lite.numerics.elements import Element

if TYPE_CHECKING:
    from tosa_lite.ir.fields import Field
    from tosa_lite.ir.op import Op

T = TypeVar("T")
Attributes = dict[str, Attribute]
ValueName = Any  # a reader's own handle on a `%name` whose type is not known yet

SPELLINGS = ("quoted", "attr-dict", "keyword")
UNIT = UnitAttr()
_NO_FIELDS: Mapping[str, Field[Any]] = {}


class OpReader(ABC):
    op_position: int | None = None  # of the op that is being read

    @abstractmethod
    def position(self) -> int:
        """Where the next token starts."""

    @abstractmethod
    def fail(self, message: str, at: int | None = None) -> NoReturn: ...

    @abstractmethod
    def peek(self, token: str) -> bool: ...

    @abstractmethod
    def accept(self, token: str) -> bool:
        """Consumes a piece of punctuation or a keyword if it comes next."""

    @abstractmethod
    def identifier(self) -> str | None: ...

    @abstractmethod
    def key(self) -> str:
        """A bare or quoted name."""

    @abstractmethod
    def symbol(self) -> str: ...

    @abstractmethod
    def integer(self, element: Element) -> int: ...

    @abstractmethod
    def type(self) -> Attribute: ...

    @abstractmethod
    def attribute(self) -> Attribute: ...

    @abstractmethod
    def value_name(self) -> ValueName: ...

    @abstractmethod
    def resolve(self, name: ValueName, value_type: Attribute) -> SSAValue: ...

    @abstractmethod
    def region(self, arguments: Sequence[tuple[ValueName, Attribute]] | None = None) -> Region:
        """Without `arguments`, the region's first block declares its own."""

    def saw_spelling(self, spelling: str) -> None:  # noqa: B027
        """Notes a sign of which spelling the text is in."""

    def expect(self, token: str) -> None:
        if not self.accept(token):
            self.fail(f"expected '{token}'")

    def list_of(self, item: Callable[[], T]) -> list[T]:
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def list_until(self, closer: str, item: Callable[[], T]) -> list[T]:
        if self.accept(closer):
            return []
        items = self.list_of(item)
        if not self.accept(closer):
            self.fail(f"expected ',' or '{closer}'")
        return items

    def value_names(self) -> list[ValueName]:
        return self.list_of(self.value_name) if self.peek("%") else []

    def resolve_all(self, names: Sequence[ValueName], types: Sequence[Attribute]) -> list[SSAValue]:
        if len(names) != len(types):
            self.fail(
                f"the op has {len(names)} operands but {len(types)} operand types", self.op_position
            )
        return list(map(self.resolve, names, types))

    def result_types(self) -> list[Attribute]:
        return self.list_until(")", self.type) if self.accept("(") else [self.type()]

    def signature(self) -> tuple[list[Attribute], list[Attribute]]:
        self.expect("(")
        inputs = self.list_until(")", self.type)
        self.expect("->")
        return inputs, self.result_types()

    def dictionary(self, fields: Mapping[str, Field[Any]] = _NO_FIELDS) -> Attributes:
        """`{name = value, ...}`, or nothing."""
        entries: Attributes = {}
        if not self.accept("{") or self.accept("}"):
            return entries
        while True:
            start = self.position()
            name, has_value = self.entry_name()
            if name in entries:
                self.fail(f"duplicate key '{name}' in dictionary attribute", start)
            if not has_value:
                entries[name] = UNIT
            else:
                entries[name] = fields[name].read(self) if name in fields else self.attribute()
            if self.accept("}"):
                return entries
            if not self.accept(","):
                self.fail("expected ',' or '}'")

    def entry_name(self) -> tuple[str, bool]:
        """A dictionary's key, and whether `=` follows it."""
        return self.key(), self.accept("=")

    def properties_and_attributes(
        self, fields: Mapping[str, Field[Any]]
    ) -> tuple[Attributes, Attributes]:
        """What stands between an op's operands and its colon, in any spelling."""
        properties: Attributes = {}
        start = self.position()
        if self.accept("<"):
            properties = self.dictionary(fields)
            self.expect(">")
        while (name := self.identifier()) is not None:
            if name not in fields or name in properties:
                self.fail(
                    f"unexpected '{name}': expected an attribute of the op, '{{' or ':'", start
                )
            properties[name] = fields[name].read_clause(self)
            self.saw_spelling("keyword")
            start = self.position()
        return self.sort_out(fields, properties, self.dictionary(fields))

    def sort_out(
        self, fields: Mapping[str, Field[Any]], properties: Attributes, attributes: Attributes
    ) -> tuple[Attributes, Attributes]:
        """Moves the op's own attributes to its properties, and fills in their defaults."""
        for name, field in fields.items():
            if name in attributes:
                if name in properties:
                    self.fail(f"attribute '{name}' is given twice", self.op_position)
                properties[name] = attributes.pop(name)
            elif field.always_stored and name not in properties:
                properties[name] = field.encode(field.default)
        return properties, attributes


class OpWriter(ABC):
    spelling = "attr-dict"
    generic = False
    from_flatbuffer = False

    @abstractmethod
    def write(self, text: str) -> None: ...

    @abstractmethod
    def name(self, value: SSAValue) -> str: ...

    @abstractmethod
    def attribute(self, attribute: Attribute) -> str:
        """The text of an attribute or a type."""

    @abstractmethod
    def region(self, region: Region, *, with_arguments: bool = True) -> None: ...

    def names(self, values: Iterable[SSAValue]) -> str:
        return ", ".join(map(self.name, values))

    def types(self, values: Sequence[SSAValue]) -> str:
        return ", ".join([self.attribute(value.type) for value in values])

    def result_types(self, results: Sequence[SSAValue]) -> str:
        text = self.types(results)
        return text if len(results) == 1 and text[0] != "(" else f"({text})"

    def signature(self, operands: Sequence[SSAValue], results: Sequence[SSAValue]) -> str:
        return f"({self.types(operands)}) -> {self.result_types(results)}"

    def dictionary(
        self,
        entries: Mapping[str, Attribute],
        fields: Mapping[str, Field[Any]] = _NO_FIELDS,
        prefix: str = " ",
    ) -> str:
        """`{name = value, ...}` after `prefix`, or nothing."""
        if not entries:
            return ""
        parts = []
        for name in sorted(entries):
            value = entries[name]
            if name in fields:
                parts.append(f"{name} = {fields[name].text(value, self)}")
            elif type(value) is UnitAttr:
                parts.append(bare_or_quoted(name))
            else:
                parts.append(f"{bare_or_quoted(name)} = {self.attribute(value)}")
        return f"{prefix}{{{', '.join(parts)}}}"

    def stored_properties(self, op: Op) -> Attributes:
        """The properties that the generic and keyword forms show.

        Arm's translator states a few defaults that the dictionary spellings leave out. Stating them
        again for its modules makes a round trip through those spellings exact.
        """
        if not self.from_flatbuffer:
            return op.properties
        stated = {n: f.encode(f.default) for n, f in op.FIELDS.items() if f.stated_by_flatbuffers}
        return stated | op.properties

    def properties_and_attributes(self, op: Op) -> str:
        """What stands between an op's operands and its colon. Defaults are left out."""
        fields = op.FIELDS
        if self.spelling == "keyword" and op.HAS_KEYWORD_SPELLING:
            stored = self.stored_properties(op)
            clauses = [
                " " + field.clause(stored[name], self)
                for name, field in fields.items()
                if name in stored and not (field.always_stored and field.is_default(stored[name]))
            ]
            return "".join(clauses) + self.dictionary(op.attributes)
        shown = {n: a for n, a in op.properties.items() if not fields[n].is_default(a)}
        return self.dictionary(shown | op.attributes, fields)
