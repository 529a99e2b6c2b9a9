"""A `Constant` as an attribute of xDSL's own class, whose bytes are made when they are asked for.

xDSL's dense attribute cannot be subclassed, and wants all its bytes in memory. So ours is the very
class, with `_LazyBytes` for its data and the `Constant` remembered on it.
"""

from __future__ import annotations

from binascii import hexlify
from functools import cached_property
from typing import TYPE_CHECKING

from xdsl.dialects.builtin import BytesAttr, DenseIntOrFPElementsAttr, DenseResourceAttr, StringAttr
from xdsl.ir import Attribute, BuiltinAttribute, Data, Operation

from tosa_lite.ir.attribute_text import text_of
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.limits import MAX_ARRAY_BYTES
from tosa_lite.ir.types import type_from, view_of
from tosa_lite.ir.verbatim import VerbatimAttr
from tosa_lite.ir.xdsl_internals import new_attribute, new_data
from tosa_lite.numerics import encoding, np
from tosa_lite.numerics.elements import BOOL, Element

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer

# xDSL's hash is that of all the bytes. A larger splat is not spelled out just to agree with it.
_MAX_HASHED_SPLAT_BYTES = 1 << 26

_new = object.__new__


def _is_stored_alike(element: Element) -> bool:
    """xDSL sign-extends every integer to 1, 2, 4 or 8 bytes, so its `true` is -1. MLIR does not."""
    return element.is_float or element.bits in (8, 16, 32, 64)


def _stock_bytes(constant: Constant) -> bytes:
    tensor, raw = constant.type, constant.raw
    if not _is_stored_alike(tensor.element):
        values = encoding.decode(raw, tensor.element)
        raw = (-values.astype(np.int8) if tensor.element is BOOL else values).tobytes()
    if not constant.is_splat:
        return raw
    if tensor.byte_size > MAX_ARRAY_BYTES:
        raise MemoryError(f"a splat of {tensor} is too large to spell out")
    return raw * tensor.size


class _LazyBytes(Data[bytes], BuiltinAttribute):
    """Passes for the `BytesAttr` of a constant's elements: it is equal to it and hashes alike."""

    name = BytesAttr.name
    constant: Constant

    @cached_property
    def data(self) -> bytes:
        return _stock_bytes(self.constant)

    @cached_property
    def _hash(self) -> int:
        constant = self.constant
        if constant.is_splat and constant.type.byte_size > _MAX_HASHED_SPLAT_BYTES:
            return hash(constant.raw)
        return hash(BytesAttr(_stock_bytes(constant)))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        mine = self.constant
        if type(other) is _LazyBytes:
            theirs = other.constant
            if mine == theirs:
                return True
            if mine.is_splat and theirs.is_splat and mine.type == theirs.type:
                return False
            return _stock_bytes(mine) == _stock_bytes(theirs)
        if isinstance(other, BytesAttr):
            return _stock_bytes(mine) == other.data
        return NotImplemented

    def __repr__(self) -> str:
        return f"<the bytes of a {self.constant.type}>"

    def print_builtin(self, printer: Printer) -> None:
        printer.print_bytes_literal(self.data)

    def print_parameter(self, printer: Printer) -> None:
        self.print_builtin(printer)

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> bytes:
        parser.raise_error("a constant is written dense<...>")


BytesAttr.register(_LazyBytes)  # so that xDSL can build another dense attribute on the same data


class QuantizedDenseAttr(Data[Constant], BuiltinAttribute):
    """`dense<...>` of a quantized type, which xDSL's attribute cannot hold."""

    name = "tosa_lite.dense"

    def print_builtin(self, printer: Printer) -> None:
        printer.print_string(_stock_text(self.data))

    def print_parameter(self, printer: Printer) -> None:
        self.print_builtin(printer)

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Constant:
        parser.raise_error("a constant is written dense<...>")


DENSE_CLASSES = (DenseIntOrFPElementsAttr, DenseResourceAttr, QuantizedDenseAttr)


def dense(constant: Constant, tensor_type: Attribute | None = None) -> Attribute:
    """`tensor_type` is the constant's type as an attribute, from a caller that has it at hand."""
    tensor, resource = constant.type, constant.resource
    if tensor_type is None:
        tensor_type = type_from(tensor)
    if tensor.element.quantization is not None:
        return new_attribute(QuantizedDenseAttr, data=constant, tosa_lite_constant=constant)
    if resource is not None and (constant.is_elided or tensor.element.kind == "opaque"):
        handle = new_data(StringAttr, resource.key)
        return new_attribute(
            DenseResourceAttr, resource_handle=handle, type=tensor_type, tosa_lite_constant=constant
        )
    # Half the ops of a real file are constants, so this is `new_attribute` without the calls.
    data, attribute = _new(_LazyBytes), _new(DenseIntOrFPElementsAttr)
    data.__dict__["constant"] = constant
    fields = attribute.__dict__
    fields["type"], fields["data"], fields["tosa_lite_constant"] = tensor_type, data, constant
    return attribute


def spelled(text: str, constant: Constant | None) -> Attribute:
    """An attribute that is printed as `text`, and in which `constant_in` finds `constant`."""
    return new_attribute(VerbatimAttr, data=text, tosa_lite_constant=constant)


def open_resources(ops: list[Operation]) -> None:
    """A file defines its blobs last. Once it has, their constants become dense attributes too."""
    for op in ops:
        for entries in (op.properties, op.attributes):
            for name, attribute in entries.items():
                if type(attribute) is DenseResourceAttr and (constant := constant_in(attribute)):
                    entries[name] = dense(constant, attribute.type)


def constant_in(attribute: Attribute | None) -> Constant | None:
    """The tensor in a dense attribute, whether we made it or xDSL did."""
    constant: Constant | None = getattr(attribute, "tosa_lite_constant", None)
    if constant is not None or type(attribute) is not DenseIntOrFPElementsAttr:
        return constant
    tensor = view_of(attribute.type)
    element = tensor.element
    if element.kind == "opaque" or not tensor.is_static:
        return None
    if _is_stored_alike(element):
        constant = Constant(tensor, attribute.data.data)
    else:
        constant = Constant(tensor, encoding.pack(attribute.get_values(), element))
    object.__setattr__(attribute, "tosa_lite_constant", constant)
    return constant


def stock_text_of(attribute: Attribute) -> str:
    """An attribute's text for xDSL's parser.

    xDSL's printer would spell a splat out in memory, and take [0.0, -0.0] for one.
    """
    constant = constant_in(attribute)
    if constant is None or constant.type.element.kind == "opaque":
        return text_of(attribute)
    return _stock_text(constant)


def _stock_text(constant: Constant) -> str:
    """What xDSL's parser reads right: no blob of a resource, and no hex floats."""
    if constant.resource is not None and constant.is_elided:
        return f"dense_resource<{constant.resource.key}> : {constant.type}"
    literal = constant.literal(allow_hex=_is_stored_alike(constant.type.element))
    if isinstance(literal, str) and "0x" in literal:
        literal = hexlify(constant.raw).upper()
    body = literal if isinstance(literal, str) else f'"0x{str(literal, "ascii")}"'
    return f"dense<{body}> : {constant.type}"
