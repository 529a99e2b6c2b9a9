"""`cond_if`, `while_loop` and the `yield` that ends their regions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from xdsl.dialects.builtin import UNKNOWN_LOC
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import IsolatedFromAbove, IsTerminator, Pure, RecursiveMemoryEffect

from tosa_lite.dialects.tosa.base import TosaOp, check_bool
from tosa_lite.ir.assembly import OpReader, OpWriter, ValueName
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.machine import Machine
from tosa_lite.ir.operands import Operand, Operands, Results
from tosa_lite.ir.types import Tensor, type_of, types_agree
from tosa_lite.ir.xdsl_internals import new_op
from tosa_lite.numerics import Array, require


class Yield(TosaOp):
    """Ends a region with its results."""

    name = "tosa.yield"
    traits = traits_def(IsTerminator(), Pure())
    IS_PURE = False
    HAS_OWN_SYNTAX = True
    inputs = Operands(Operand())

    def infer(self, *inputs: Tensor) -> list[Tensor]:
        if self.next_op is not None:
            raise Invalid("must be the last op of its block")
        if self.parent is not None and not isinstance(self.parent_op(), ControlFlow | None):
            raise Invalid("must end a region of cond_if or while_loop")
        return []

    @classmethod
    def read(cls, reader: OpReader) -> Self:
        names, attributes = reader.value_names(), reader.dictionary()
        types = reader.list_of(reader.type) if reader.accept(":") and names else []
        return new_op(cls, reader.resolve_all(names, types), (), {}, attributes, UNKNOWN_LOC)

    def write(self, writer: OpWriter) -> None:
        inputs, attributes = self.inputs, writer.dictionary(self.attributes)
        writer.write(f" {writer.names(inputs)}{attributes} : {writer.types(inputs)}")


class _StaysIsolated(IsolatedFromAbove):
    """Keeps xDSL's passes from bringing outside values into a region, which TOSA forbids.

    LLVM's verifier admits a region that has some already, so only `--tosa-validate` refuses it.
    """

    def verify(self, op: Operation) -> None:
        pass


class ControlFlow(TosaOp):
    traits = traits_def(RecursiveMemoryEffect(), _StaysIsolated())
    IS_PURE = False
    HAS_OWN_SYNTAX = True

    input_list: Operands

    def yielded(self, index: int, inputs: Sequence[Tensor]) -> list[Tensor]:
        """What a region gives, once it is seen to take `inputs`."""
        name, region = self.REGIONS[index], self.regions[index]
        block = region.first_block
        if block is None or block.next_block or not isinstance(block.last_op, Yield):
            raise Invalid(f"'{name}' must be one block that ends with tosa.yield")
        _check_agree(f"the arguments of '{name}'", block.args, "the operands", inputs)
        return [type_of(value) for value in block.last_op.inputs]


def _check_agree(
    what: str, values: Sequence[SSAValue], other: str, types: Sequence[Tensor]
) -> None:
    mine = [type_of(value) for value in values]
    if len(mine) != len(types) or not all(map(types_agree, mine, types)):
        lists = [", ".join(map(str, each)) for each in (mine, types)]
        raise Invalid(f"requires {what} ({lists[0]}) to match {other} ({lists[1]})")


def _check_condition(what: str, condition: Tensor) -> None:
    check_bool(what, condition)
    if condition.is_static and condition.size != 1:
        raise Invalid(f"{what} must have one element, not be {condition}")


def _holds(condition: Array) -> bool:
    require(condition.size == 1, f"needs one element as its condition, not {condition.size}")
    return bool(condition.item())


def _read_bindings(reader: OpReader) -> tuple[list[ValueName], list[ValueName]]:
    """`(%inner = %outer, ...)`, or nothing."""

    def binding() -> tuple[ValueName, ValueName]:
        inner = reader.value_name()
        reader.expect("=")
        return inner, reader.value_name()

    pairs = reader.list_until(")", binding) if reader.accept("(") else []
    return [inner for inner, _ in pairs], [outer for _, outer in pairs]


def _bindings(writer: OpWriter, region: Region, values: Sequence[SSAValue]) -> str:
    pairs = zip(region.block.args, values)
    text = ", ".join(f"{writer.name(inner)} = {writer.name(outer)}" for inner, outer in pairs)
    return f" ({text})" if values else ""


class CondIf(ControlFlow):
    """Runs one of two regions."""

    name = "tosa.cond_if"
    REGIONS = ("then_graph", "else_graph")
    condition = Operand()
    input_list = Operands(Operand())
    output_list = Results()

    def infer(self, condition: Tensor, *inputs: Tensor) -> list[Tensor]:
        _check_condition("the condition", condition)
        for index, name in enumerate(self.REGIONS):
            _check_agree(
                "the results", self.results, f"those of '{name}'", self.yielded(index, inputs)
            )
        return [type_of(result) for result in self.results]

    def evaluate(self, condition: Array, *inputs: Array, machine: Machine) -> Sequence[Array]:
        return machine.run(self.regions[0 if _holds(condition) else 1], inputs)

    @classmethod
    def read(cls, reader: OpReader) -> Self:
        condition = reader.value_name()
        inner, outer = _read_bindings(reader)
        if reader.peek("->"):
            reader.fail(
                "this 'tosa.cond_if' lacks its block arguments, as LLVM 21 prints it, so nothing "
                "can read it back: write the file again with --mlir-print-op-generic"
            )
        reader.expect(":")
        types = [reader.type()]
        types += reader.list_until(")", reader.type) if reader.accept("(") else []
        results = reader.result_types() if reader.accept("->") else []
        operands = reader.resolve_all([condition, *outer], types)
        regions = [reader.region(), reader.region() if reader.accept("else") else Region()]
        if inner and not regions[0].blocks:
            reader.fail("expected a region that declares the bound arguments")
        if not results:
            for region in regions:
                _add_implicit_yield(region)
        return new_op(cls, operands, results, {}, reader.dictionary(), UNKNOWN_LOC, regions)

    def write(self, writer: OpWriter) -> None:
        inputs = self.input_list
        writer.write(
            f" {writer.name(self.condition)}{_bindings(writer, self.regions[0], inputs)}"
            f" : {writer.types([self.condition])}{f' ({writer.types(inputs)})' if inputs else ''}"
            f" -> {writer.result_types(self.results)} "
        )
        writer.region(self.regions[0])
        writer.write(" else ")
        writer.region(self.regions[1])
        writer.write(writer.dictionary(self.attributes))


def _add_implicit_yield(region: Region) -> None:
    if not region.blocks:
        region.add_block(Block())
    block = region.blocks[0]
    if not isinstance(block.last_op, Yield):
        block.add_op(new_op(Yield, (), (), {}, {}, UNKNOWN_LOC))


class WhileLoop(ControlFlow):
    """Runs `body_graph` on the values for as long as `cond_graph` yields true for them."""

    name = "tosa.while_loop"
    REGIONS = ("cond_graph", "body_graph")
    input_list = Operands(Operand())
    output_list = Results()

    def infer(self, *inputs: Tensor) -> list[Tensor]:
        conditions = self.yielded(0, inputs)
        if len(conditions) != 1:
            raise Invalid("'cond_graph' must yield one value")
        _check_condition("the value of 'cond_graph'", conditions[0])
        _check_agree("the results", self.results, "those of 'body_graph'", self.yielded(1, inputs))
        _check_agree("the results", self.results, "the operands", inputs)
        return [type_of(result) for result in self.results]

    def evaluate(self, *inputs: Array, machine: Machine) -> Sequence[Array]:
        values: Sequence[Array] = inputs
        while _holds(machine.run(self.regions[0], values)[0]):
            machine.count_iteration()
            values = machine.run(self.regions[1], values)
        return values

    @classmethod
    def read(cls, reader: OpReader) -> Self:
        inner, outer = _read_bindings(reader)
        reader.expect(":")
        types, results = reader.signature()
        operands = reader.resolve_all(outer, types)
        condition = reader.region(list(zip(inner, types)))
        reader.expect("do")
        regions = [condition, reader.region()]
        attributes = reader.dictionary() if reader.accept("attributes") else {}
        return new_op(cls, operands, results, {}, attributes, UNKNOWN_LOC, regions)

    def write(self, writer: OpWriter) -> None:
        inputs = self.input_list
        bindings = _bindings(writer, self.regions[0], inputs)
        writer.write(f"{bindings} : {writer.signature(inputs, self.results)} ")
        writer.region(self.regions[0], with_arguments=False)
        writer.write(" do ")
        writer.region(self.regions[1])
        writer.write(writer.dictionary(self.attributes, prefix=" attributes "))
