"""Copies a function into the only form that a TOSA flatbuffer can hold.

That is one function without calls, whose regions use nothing from outside, whose results are all
made by different ops, and whose integers are signless and not quantized.
"""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects import func
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp, StringAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.diagnostics import Diagnostic, VerifyError, about, name_of
from tosa_lite.ir.limits import MAX_CALL_DEPTH, MAX_INLINED_OPS
from tosa_lite.ir.nesting import captured_by
from tosa_lite.ir.op import defining_op, is_constant
from tosa_lite.ir.types import Shape, type_from, type_of
from tosa_lite.ir.verifier import symbols_of
from tosa_lite.ir.xdsl_internals import insert, new_op, operands_of, ops_of, walk
from tosa_lite.numerics.elements import Element
from tosa_lite.passes.infer_shapes import InferShapesPass
from tosa_lite.passes.legalize import leftovers, unsigned
from tosa_lite.passes.legalize.retyping import elements_of, retype
from tosa_lite.passes.validation.conditions import misfit_constant
from tosa_lite.rewriting import apply_rules, rules_in

_TENSOR_NAME = "tosa.tensor_name"
_STORABLE = {"i1", "i4", "i8", "i16", "i32", "i48", "i64", "f16", "bf16", "f32", "shape"}
_STORABLE |= {"f8E4M3FN", "f8E5M2", "f8E8M0FNU", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN", "mxi8"}

Values = dict[SSAValue, SSAValue]


def single_graph(function: func.FuncOp, shapes: Sequence[Shape] | None = None) -> ModuleOp:
    """A new module. With `shapes`, it is specialised to inputs of those shapes."""
    module = function.parent_op()
    assert isinstance(module, ModuleOp)
    types = [type_of(argument) for argument in function.args]
    if shapes is not None:
        types = [tensor._replace(shape=shape) for tensor, shape in zip(types, shapes, strict=True)]
    body = Block(arg_types=map(type_from, types))
    copier = _Copier(module)
    results = copier.inline(function, body.args, body)
    insert(body, new_op(func.ReturnOp, results, (), {}, {}, function.location))
    main = func.FuncOp("main", (body.arg_types, [r.type for r in results]), Region(body))
    main.location = function.location
    for name in ("arg_attrs", "res_attrs"):
        if (names := _tensor_names(function, name)) is not None:
            main.properties[name] = names
    variables = [copier.copy(op, {}) for op in module.ops if isinstance(op, tosa.Variable)]
    graph = ModuleOp([*variables, main])

    InferShapesPass().refine(graph)
    apply_rules(graph, rules_in(leftovers))
    unsigned.make_signless(graph)
    retype(graph, lambda element: element.storage)
    if problems := [problem for op in walk(graph) if (problem := _obstacle(op))]:
        raise VerifyError(*problems)
    for op in walk(graph):
        if isinstance(op, func.ReturnOp | tosa.Yield):
            _give_each_result_an_op(op)
    return graph


def has_tensor_names(graph: ModuleOp) -> bool:
    main = graph.body.block.last_op
    return main is not None and {"arg_attrs", "res_attrs"} <= main.properties.keys()


def _tensor_names(function: func.FuncOp, which: str) -> Attribute | None:
    """The names of the arguments or of the results, if all have one."""
    entries = function.properties.get(which)
    if not isinstance(entries, ArrayAttr):
        return None
    names = [entry.data.get(_TENSOR_NAME) for entry in entries]
    if not all(isinstance(name, StringAttr) for name in names):
        return None
    return ArrayAttr(DictionaryAttr({_TENSOR_NAME: name}) for name in names)


class _Copier:
    def __init__(self, module: ModuleOp) -> None:
        self._symbols = symbols_of(module)
        self._depth = self._count = 0

    def inline(
        self, function: func.FuncOp, arguments: Sequence[SSAValue], into: Block
    ) -> list[SSAValue]:
        if len(function.body.blocks) != 1:
            raise VerifyError(about(function, "must have a body of one block to become a graph"))
        if self._depth == MAX_CALL_DEPTH:
            raise VerifyError(about(function, "is recursive, or is called too deeply to inline"))
        self._depth += 1
        source = function.body.block
        results = self._fill(into, source, dict(zip(source.args, arguments)))
        self._depth -= 1
        return results

    def copy(self, op: Operation, values: Values) -> Operation:
        """Attributes of other dialects are left out, as the translator refuses them."""
        self._count += 1
        if self._count > MAX_INLINED_OPS:
            raise VerifyError(about(op, f"makes a graph of over {MAX_INLINED_OPS} ops"))
        operands = [values[value] for value in operands_of(op)]
        types, regions = list(op.result_types), []
        if op.regions:
            if not isinstance(op, tosa.ControlFlow):
                raise VerifyError(about(op, "is not a TOSA operator"))
            captured = [value for value in captured_by(op) if not _is_constant(value)]
            regions = [self._isolated(op, region, captured) for region in op.regions]
            operands += [values[value] for value in captured]
            types += [value.type for value in captured if isinstance(op, tosa.WhileLoop)]
        kept = {} if name_of(op).startswith("tosa.") else dict(op.attributes)
        new = new_op(type(op), operands, types, dict(op.properties), kept, op.location, regions)
        values.update(zip(op.results, new.results))
        return new

    def _fill(self, into: Block, source: Block, values: Values) -> list[SSAValue]:
        """Copies all but the terminator, and returns what stands for its operands."""
        *ops, terminator = ops_of(source)
        for op in ops:
            if isinstance(op, func.CallOp):
                callee = self._symbols[op.callee.root_reference.data]
                assert isinstance(callee, func.FuncOp)
                arguments = [values[value] for value in op.arguments]
                values.update(zip(op.results, self.inline(callee, arguments, into)))
            else:
                insert(into, self.copy(op, values))
        return [values[value] for value in operands_of(terminator)]

    def _isolated(self, op: Operation, region: Region, captured: list[SSAValue]) -> Region:
        """What the region captures becomes arguments; constants are repeated inside instead."""
        outer = [*region.block.args, *captured]
        block = Block(arg_types=[value.type for value in outer])
        values: Values = dict(zip(outer, block.args))
        for value in captured_by(op):
            if (owner := defining_op(value)) and _is_constant(value):
                insert(block, self.copy(owner, values))
        results = self._fill(block, region.block, values)
        if isinstance(op, tosa.WhileLoop) and region is op.regions[1]:
            results += [values[value] for value in captured]
        insert(block, new_op(tosa.Yield, results, (), {}, {}, op.location))
        return Region(block)


def _is_constant(value: SSAValue) -> bool:
    return is_constant(defining_op(value))


def _give_each_result_an_op(terminator: Operation) -> None:
    block, seen = terminator.parent, set()
    assert block is not None
    for index, value in enumerate(list(terminator.operands)):
        if value in seen or defining_op(value) is None:
            copy = new_op(tosa.Identity, [value], [value.type], {}, {}, terminator.location)
            insert(block, copy, before=terminator)
            terminator.operands[index] = copy.output
        seen.add(value)


def _obstacle(op: Operation) -> Diagnostic | None:
    if not isinstance(op, tosa.TosaOp | func.FuncOp | func.ReturnOp):
        return about(op, "is not a TOSA operator: --target=tosa lowers what it can")
    constant = getattr(op, "constant", None)
    if constant is not None and constant.is_elided:
        return about(op, "has weights that were left out of the file")
    if isinstance(op, tosa.Const) and (misfit := next(misfit_constant(op), None)):
        return about(op, misfit)
    for element in elements_of(op):
        if not _is_storable(element):
            return about(op, f"has {element}, which TOSA lacks: --target=tosa narrows what it can")
    return None


def _is_storable(element: Element) -> bool:
    return element.name in _STORABLE or element.name.startswith("!tosa.")
