"""Prints a module as `mlir-opt` would, in any of TOSA's spellings or the generic form."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ModuleOp, UnregisteredOp
from xdsl.ir import Block, Operation, Region, SSAValue

from tosa_lite.dialects.tosa import Const
from tosa_lite.ir.assembly import SPELLINGS
from tosa_lite.ir.diagnostics import UsageError, name_of
from tosa_lite.ir.locations import origin_of
from tosa_lite.ir.op import Op
from tosa_lite.ir.strings import quote
from tosa_lite.ir.verifier import is_elementwise_arith
from tosa_lite.ir.xdsl_internals import blocks_of, operands_of, ops_of, successors_of
from tosa_lite.syntax import functions
from tosa_lite.syntax.attribute_writer import BLOB_MARK, KEEP_ALL, AttributeWriter, Elision
from tosa_lite.syntax.naming import name_values

if TYPE_CHECKING:
    from tosa_lite.syntax.stock import NestedPrinter

_PIECES_PER_CHUNK = 1 << 12


def spelling_of(module: ModuleOp) -> str:
    """The spelling of the text that a module was read from."""
    origin = origin_of(module.location)
    return (origin and origin.source.spelling) or "attr-dict"


class Writer(AttributeWriter):
    def __init__(
        self,
        module: ModuleOp,
        spelling: str | None,
        *,
        generic: bool,
        debuginfo: bool,
        elision: Elision = KEEP_ALL,
    ) -> None:
        super().__init__(elision)
        if spelling not in (None, *SPELLINGS):
            raise UsageError(f"unknown syntax '{spelling}': choose from {', '.join(SPELLINGS)}")
        self.spelling = spelling or spelling_of(module)
        self.generic = self._always_generic = generic
        self.from_flatbuffer = "tosa.fbs_version" in module.attributes and self.spelling != "quoted"
        self._module = module
        self._debuginfo = debuginfo
        self._names = name_values(module, generic=generic)
        self._labels: dict[Block, str] = {}
        self._forms: dict[type[Operation], Callable[[Any, str], None]] = {}
        self._middles: dict[Hashable, str] = {}
        self._chunks: list[Iterable[bytes | memoryview]] = []
        self._pieces: list[str] = []
        self._new_line = "\n"
        self._stock_printer: NestedPrinter | None = None

    def chunks(self) -> Iterator[bytes | memoryview]:
        """All but the digits of weights is worked out before it returns."""
        self._operation(self._module)
        self.write("\n")
        self._resource_section()
        self._flush()
        return chain.from_iterable(self._chunks)

    def _resource_section(self) -> None:
        most_digits = self.elision.resource_characters - len('"0x"')
        entries = [
            f"      {key}: {self.blob(resource.hex_pieces)}"
            for resource, key in self.resources.items()
            if resource.digits is not None and len(resource.digits) <= most_digits
        ]
        if entries:
            self.write("\n{-#\n  dialect_resources: {\n    builtin: {\n")
            self.write(",\n".join(entries) + "\n    }\n  }\n#-}\n")

    def write(self, text: str) -> None:
        self._pieces.append(text)

    def _flush(self) -> None:
        for index, text in enumerate("".join(self._pieces).split(BLOB_MARK)):
            is_blob = index % 2
            if is_blob:
                self._chunks.append(self.blobs[int(text)]())
            else:
                self._chunks.append([text.encode("utf-8", "surrogateescape")])
        self._pieces.clear()

    def name(self, value: SSAValue) -> str:
        return self._names[id(value)]

    def names(self, values: Iterable[SSAValue]) -> str:
        return ", ".join(map(self._names.__getitem__, map(id, values)))

    def label(self, block: Block) -> str:
        return self._labels[block]

    def location(self, location: object) -> str:
        return f" {location}" if self._debuginfo else ""

    def region(
        self, region: Region, *, with_arguments: bool = True, with_terminators: bool = True
    ) -> None:
        outer, pieces = self._new_line, self._pieces
        self._new_line = outer + "  "
        pieces.append("{")
        blocks = blocks_of(region)
        if len(blocks) > 1 or with_arguments:
            self._labels.update({block: f"^bb{n}" for n, block in enumerate(blocks)})
        for index, block in enumerate(blocks):
            if index or (with_arguments and (block.args or block.is_empty)):
                pieces.append(outer + self._block_header(block))
            ops = ops_of(block)
            for op in ops if with_terminators else ops[:-1]:
                self._operation(op)
                if len(pieces) > _PIECES_PER_CHUNK:
                    self._flush()
        self._new_line = outer
        pieces.append(outer + "}")

    def _block_header(self, block: Block) -> str:
        arguments = ", ".join(
            f"{self.name(a)}: {self.attribute(a.type)}{self.location(a.location)}"
            for a in block.args
        )
        return f"{self.label(block)}({arguments}):" if arguments else f"{self.label(block)}:"

    def _operation(self, op: Any) -> None:
        results, start = op.results, "" if op is self._module else self._new_line
        if len(results) == 1:
            start = f"{start}{self._names[id(*results)]} = "
        elif results:
            group, packed, _ = self.name(results[0]).partition("#")
            start += f"{group}:{len(results)} = " if packed else f"{self.names(results)} = "
        form = self._forms.get(type(op))
        if form is None:
            form = self._forms[type(op)] = self._form_of(type(op))
        form(op, start)
        if self._debuginfo:
            self.write(self.location(op.location))

    def _form_of(self, kind: type[Operation]) -> Callable[[Any, str], None]:
        """The method that prints ops of this kind, given the text before the op's name."""
        if self._always_generic or self.spelling in getattr(kind, "PRINTS_GENERIC_IN", ()):
            return self._generic_constant if kind is Const else self._generic
        if issubclass(kind, Op):
            return self._plain if kind.write is Op.write else self._own_syntax
        if kind in functions.WRITERS:
            return self._function_syntax
        if is_elementwise_arith(kind):
            return self._arith
        return self._generic if kind.print is Operation.print else self._stock

    def _plain(self, op: Op, start: str) -> None:
        """What `Op.write` prints. Ops that share their attributes share the text of them."""
        middle = ""
        if op.attributes:
            middle = self.properties_and_attributes(op)
        elif op.FIELDS:
            key = type(op), *op.properties, *map(id, op.properties.values())
            if key not in self._middles:
                self._middles[key] = self.properties_and_attributes(op)
            middle = self._middles[key]
        operands = operands_of(op)
        self._pieces.append(
            f"{start}{op.name} {self.names(operands)}{middle}"
            f" : ({self.types(operands)}) -> {self.result_types(op.results)}"
        )

    def _own_syntax(self, op: Op, start: str) -> None:
        self.write(start + op.name)
        op.write(self)

    def _function_syntax(self, op: Operation, start: str) -> None:
        self.write(start)
        functions.WRITERS[type(op)](op, self)

    def _arith(self, op: Operation, start: str) -> None:
        from tosa_lite.syntax import arith

        self.write(start)
        arith.write(op, self)

    def _generic_constant(self, op: Operation, start: str) -> None:
        """A short way through `_generic`, for half the ops of a real file."""
        if op.attributes:
            self._generic(op, start)
        else:
            values, result = self.attribute(op.properties["values"]), self.types(op.results)
            self._pieces.append(f'{start}"tosa.const"() <{{values = {values}}}> : () -> {result}')

    def _generic(self, op: Any, start: str) -> None:
        operands, fields = operands_of(op), getattr(op, "FIELDS", {})
        properties = self.stored_properties(op) if fields else op.properties
        attributes = op.attributes
        if hasattr(op, "FIELDS"):
            name = f'"{op.name}"' if op.name.replace(".", "_").isidentifier() else quote(op.name)
        else:
            name = quote(name_of(op))
            if isinstance(op, UnregisteredOp):
                attributes = {k: v for k, v in attributes.items() if k != "op_name__"}
        text = f"{start}{name}({self.names(operands)})"
        if successors := successors_of(op):
            text += f"[{', '.join(map(self.label, successors))}]"
        if properties:
            self.generic = True
            text += self.dictionary(properties, fields, " <") + ">"
            self.generic = self._always_generic
        for index, region in enumerate(op.regions):
            self.write(text + (", " if index else " ("))
            self.region(region)
            text = ")" if index == len(op.regions) - 1 else ""
        self.write(f"{text}{self.dictionary(attributes)} : {self.signature(operands, op.results)}")

    def _stock(self, op: Operation, start: str) -> None:
        self.write(start + op.name)
        if self._stock_printer is None:
            from tosa_lite.syntax.stock import NestedPrinter

            self._stock_printer = NestedPrinter(self)
        op.print(self._stock_printer)
