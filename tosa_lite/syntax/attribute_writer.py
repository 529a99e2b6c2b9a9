"""The text of attributes and types, as MLIR prints them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from math import inf
from typing import Any, NamedTuple

from xdsl.dialects import builtin
from xdsl.ir import Attribute, SSAValue

from tosa_lite.ir.assembly import OpWriter
from tosa_lite.ir.attribute_text import text_of
from tosa_lite.ir.constants import Constant, HexText, Resource
from tosa_lite.ir.dense_attributes import DENSE_CLASSES, QuantizedDenseAttr, constant_in
from tosa_lite.ir.strings import bare_or_quoted, quote
from tosa_lite.ir.types import ShapeType, element_of, remember_text, view_of
from tosa_lite.ir.xdsl_internals import remembered_text_of
from tosa_lite.numerics.elements import BOOL, F64, I64, INDEX
from tosa_lite.numerics.literals import float_literal, literals

Blob = Callable[[], Iterable[HexText]]  # gives a hex string's digits, once they are to be written
BLOB_MARK = "\0"  # around the index of a blob: no text that we print can hold it


class Elision(NamedTuple):
    """The sizes above which weights are left out of the text, as by `mlir-opt`'s flags."""

    elements: float = inf  # of a dense constant that is no splat
    resource_characters: float = inf  # of a resource's string, with its quotes


KEEP_ALL = Elision()


class AttributeWriter(OpWriter):
    def __init__(self, elision: Elision = KEEP_ALL) -> None:
        self.elision = elision
        self.blobs: list[Blob] = []
        self.resources: dict[Resource, str] = {}
        self._resource_keys: set[str] = set()
        self._texts: dict[int, str] = {}
        self._alive: list[Attribute] = []  # so that no `id` in `_texts` is given out again
        self._by_class: dict[type, Callable[[Any], str]] = {
            builtin.TensorType: self._tensor,
            builtin.UnrankedTensorType: self._tensor,
            ShapeType: self._tensor,
            **dict.fromkeys(DENSE_CLASSES, self._dense),
            builtin.IntegerAttr: self._number,
            builtin.FloatAttr: self._number,
            builtin.DenseArrayBase: self._dense_array,
            builtin.StringAttr: lambda attribute: quote(attribute.data),
            builtin.ArrayAttr: lambda array: f"[{', '.join(map(self._entry, array.data))}]",
            builtin.DictionaryAttr: lambda entries: (
                self.dictionary(entries.data, prefix="") or "{}"
            ),
            builtin.FunctionType: self._function_type,
            builtin.SymbolRefAttr: self._symbol,
        }

    def attribute(self, attribute: Attribute) -> str:
        text = self._texts.get(id(attribute))
        if text is None:
            text = self._by_class.get(type(attribute), text_of)(attribute)
            self._texts[id(attribute)] = text
            self._alive.append(attribute)
        return text

    def types(self, values: Sequence[SSAValue]) -> str:
        try:
            return ", ".join(map(remembered_text_of, values))
        except AttributeError:
            for value in values:
                remember_text(value.type, self.attribute(value.type))
            return ", ".join(map(remembered_text_of, values))

    def blob(self, digits: Blob) -> str:
        self.blobs.append(digits)
        return f'"0x{BLOB_MARK}{len(self.blobs) - 1}{BLOB_MARK}"'

    def _tensor(self, attribute: Attribute) -> str:
        return getattr(attribute, "tosa_lite_text", None) or str(view_of(attribute))

    def _dense(self, attribute: Any) -> str:
        constant = constant_in(attribute)
        if constant is None:
            return text_of(attribute)
        if type(attribute) is QuantizedDenseAttr:
            return f"{self._elements(constant)} : {constant.type}"
        return f"{self._elements(constant)} : {self._tensor(attribute.type)}"

    def _elements(self, constant: Constant) -> str:
        if constant.resource is not None:
            return f"dense_resource<{self._resource_key(constant.resource)}>"
        if constant.is_splat:
            return f"dense<{constant.listed()}>"
        tensor = constant.type
        if tensor.size > self.elision.elements and tensor.element is not INDEX:
            return "dense_resource<__elided__>"  # never of a shape, which could not be read then
        # LLVM 21 would expect i1 in hex to be eight to a byte, and later versions one.
        if constant.is_long and (self.spelling != "quoted" or tensor.element is not BOOL):
            return f"dense<{self.blob(constant.hex_pieces)}>"
        return f"dense<{constant.listed()}>"

    def _resource_key(self, resource: Resource) -> str:
        """Modules that were read apart may use one key for different blobs."""
        if resource not in self.resources:
            key, copies = resource.key, 0
            while key in self._resource_keys and key != "__elided__":
                copies += 1
                key = f"{resource.key}_{copies}"
            self._resource_keys.add(key)
            self.resources[resource] = bare_or_quoted(key)
        return self.resources[resource]

    def _number(self, attribute: Any) -> str:
        value, element = attribute.value.data, element_of(attribute.type)
        if element is BOOL:
            return "true" if value else "false"
        if element.kind == "opaque":
            return text_of(attribute)
        return f"{float_literal(value, element) if element.is_float else value} : {element.name}"

    def _entry(self, attribute: Attribute) -> str:
        """In a list, a number of the default type goes without it."""
        text = self.attribute(attribute)
        if type(attribute) in (builtin.IntegerAttr, builtin.FloatAttr) and "0x" not in text:
            return text.removesuffix(f" : {I64}").removesuffix(f" : {F64}")
        return text

    def _dense_array(self, attribute: Any) -> str:
        element = element_of(attribute.elt_type)
        values = ", ".join(literals(attribute.data.data, element))
        return f"array<{element.name}{': ' if values else ''}{values}>"

    def _function_type(self, attribute: Any) -> str:
        inputs, outputs = (", ".join(map(self.attribute, t.data)) for t in attribute.parameters)
        bare = len(attribute.outputs.data) == 1 and outputs[0] != "("
        return f"({inputs}) -> {outputs if bare else f'({outputs})'}"

    def _symbol(self, attribute: Any) -> str:
        names = (attribute.root_reference, *attribute.nested_references.data)
        return "::".join(f"@{bare_or_quoted(name.data)}" for name in names)
