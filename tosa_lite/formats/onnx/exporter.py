"""Writes a function of `onnx`, `tosa`, `tosa_lite` and `qnn` ops as one model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import onnx
from onnx import GraphProto, ModelProto, helper
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Attribute, Block, Operation, SSAValue

import tosa_lite
from tosa_lite.dialects import onnx as dialect
from tosa_lite.dialects.onnx import OnnxOp, base, to_python
from tosa_lite.evaluation import entry_function
from tosa_lite.formats.onnx import carried, from_tosa
from tosa_lite.formats.onnx.functions import function_key, key_of
from tosa_lite.formats.onnx.graph import GraphWriter, Shared, at_least_opset, onnx_element
from tosa_lite.formats.onnx.isolation import Failure, Isolated
from tosa_lite.formats.onnx.protos import (
    FIRST_IR_WITH_DEFAULT_INPUTS,
    all_nodes,
    domain_of,
    initializer_names,
    unpacked,
)
from tosa_lite.formats.onnx.value_types import could_be_same, read_type, type_proto, value_info
from tosa_lite.formats.onnx.weights import Weights
from tosa_lite.ir import onnx_form
from tosa_lite.ir.diagnostics import Diagnostic, Invalid, VerifyError, about, report
from tosa_lite.ir.limits import MAX_CALL_DEPTH, MAX_INLINED_OPS
from tosa_lite.ir.locations import origin_of
from tosa_lite.ir.strings import printable
from tosa_lite.ir.types import Tensor, type_from, type_of
from tosa_lite.ir.verifier import symbols_of
from tosa_lite.ir.xdsl_internals import blocks_of, operands_of, ops_of, walk
from tosa_lite.numerics import Undefined

_OLDEST_OPSET_FOR_IR = 9  # its IR version is the first in which initializers need not be inputs


def export(module: ModuleOp, function: str | None = None) -> tuple[ModelProto, Weights]:
    """At the module's own opset, unless an op needs a later one."""
    module = onnx_form.of(module)
    entry, own = _entry(module, function), opset_of(module)

    def write(opset: int) -> tuple[ModelProto, Weights]:
        exporter = Exporter(module, opset)
        model = exporter.model(entry)
        if opset != own:
            remark = f"is written at opset {opset}, as {own} lacks what it needs"
            report(about(entry, remark, "remark"))
        return model, exporter.shared.weights

    try:
        return at_least_opset(own, write)
    except Invalid as error:
        raise VerifyError(about(entry, f"cannot be exported: it {error}")) from None


def opset_of(module: ModuleOp) -> int:
    return dialect.opsets_of(module).get("", dialect.DEFAULT_OPSET)


def _entry(module: ModuleOp, name: str | None) -> FuncOp:
    for op in ops_of(module.body.block):
        if name is None and isinstance(op, dialect.EntryPoint):
            symbol = (op.attributes | op.properties).get("func")
            name = getattr(getattr(symbol, "root_reference", None), "data", None)
    return entry_function(module, name)


class Exporter:
    def __init__(self, module: ModuleOp, opset: int, within: Operation | None = None) -> None:
        """`within` is the one op that will be written, if it is not a whole function."""
        self._module = module
        self._symbols = symbols_of(module)
        stated = dialect.opsets_of(module)
        ops = walk(module) if within is None else [within, *walk(within)]
        self._defaults = {
            op.note(base.INITIALIZER) for op in ops if type(op) is dialect.Initializer
        }
        # ONNX's rules give some pools a wrong size, which stays declared for as long as they stay.
        self._is_rewritten = not all(op.name.startswith(("onnx.", "func.")) for op in ops)
        self._is_upgrade = opset != stated.get("", opset)
        self._model = unpacked(ModelProto, to_python(module.attributes.get(base.PROTO)))
        self._set_ir_version(opset)
        self.shared = Shared(stated | {"": opset}, _recorded_names(ops))
        self.shared.lists_initializers = self._model.ir_version < FIRST_IR_WITH_DEFAULT_INPUTS
        self.shared.may_fill_splats = base.FULL_CONSTANTS not in module.attributes
        self._problems: list[Diagnostic] = []
        self._qnn_writers: dict[GraphWriter, Any] = {}
        self._has_inlined = False
        if base.INLINE in module.attributes:
            self._note_inlining()
        self._depth, self._ops_left = 0, MAX_INLINED_OPS + len(ops)

    def _set_ir_version(self, opset: int) -> None:
        model = self._model
        if base.PROTO not in self._module.attributes:
            model.producer_name, model.producer_version = "tosa-lite", tosa_lite.__version__
        if self._is_upgrade or not model.HasField("ir_version"):
            known = min(max(opset, _OLDEST_OPSET_FOR_IR), onnx.defs.onnx_opset_version())
            least = helper.find_min_ir_version_for([helper.make_opsetid("", known)])
            model.ir_version = max(model.ir_version, least)

    def model(self, function: FuncOp) -> ModelProto:
        notes = {
            "inputs": _notes(function.arg_attrs),
            "outputs": _notes(function.res_attrs),
            base.PROTO: to_python(function.attributes.get(base.PROTO)),
        }
        graph = self._graph(GraphWriter(self.shared), _body(function), notes, is_main=True)
        model = self.model_around(graph)
        unranked = [
            n
            for n, info in enumerate(graph.output)
            if not info.type.tensor_type.HasField("shape") and not _notes_at(notes, "outputs", n)
        ]
        _infer_outputs(model, unranked)
        return model

    def model_around(self, graph: GraphProto) -> ModelProto:
        if self._problems:
            raise VerifyError(*self._problems)
        model = self._model
        model.graph.CopyFrom(graph)
        if self._has_inlined:
            _drop_unused_functions(model)
        self._import_opsets(model)
        return model

    def _import_opsets(self, model: ModelProto) -> None:
        opsets = dict(self.shared.opsets)
        for entry in model.opset_import:
            entry.version = self.shared.opsets.get(domain_of(entry), entry.version)
            opsets.pop(domain_of(entry), None)
        used = {domain_of(node) for node in all_nodes(model.graph.node)}
        for domain, version in opsets.items():
            if domain in used or not model.opset_import:
                model.opset_import.add(domain=domain, version=version)

    # Graphs

    def subgraph(self, outer: GraphWriter, block: Block, notes: Mapping[str, Any]) -> GraphProto:
        return self._graph(GraphWriter(self.shared, outer), block, notes, is_main=False)

    def _graph(
        self, g: GraphWriter, block: Block, notes: Mapping[str, Any], *, is_main: bool
    ) -> GraphProto:
        rest = unpacked(GraphProto, notes.get(base.PROTO))
        for n, argument in enumerate(block.args):
            info = self._info(
                _notes_at(notes, "inputs", n), argument, f"input_{n}" if is_main else ""
            )
            info.name = _checked_name(info.name, g.claim(info.name), is_main)
            g.proto.input.append(info)
        results = self.block(g, block, [info.name for info in g.proto.input])
        for n, (value, name) in enumerate(zip(operands_of(ops_of(block)[-1]), results)):
            info = self._info(
                _notes_at(notes, "outputs", n), value, f"output_{n}" if is_main else ""
            )
            info.name = _checked_name(info.name, g.output(name, info.name), is_main)
            g.proto.output.append(info)
        graph = g.finish()
        self._list_initializers(graph, rest)
        rest.ClearField("input")
        graph.value_info.extend(self._valid_infos(rest.value_info, graph, block))
        rest.ClearField("value_info")
        graph.MergeFrom(rest)
        if notes.get(base.PROTO) is None:
            graph.name = "main" if is_main else g.fresh("graph")
        return graph

    def _valid_infos(
        self, infos: Iterable[onnx.ValueInfoProto], graph: GraphProto, block: Block
    ) -> Iterable[onnx.ValueInfoProto]:
        """The stored `value_info`s whose tensors are still there, in those types."""
        if not self._is_rewritten:
            return infos
        shared, types = self.shared, {}
        for value in (*block.args, *(result for op in ops_of(block) for result in op.results)):
            name = shared.names.get(value, "")
            types[shared.renames.get(name, name)] = value.type
        made = {shared.renames.get(name, name) for node in graph.node for name in node.output}
        made.update(value.name for value in (*graph.input, *graph.initializer))
        return [
            info
            for info in infos
            if info.name in made and info.name in types
            if could_be_same(read_type(info.type), types[info.name])
        ]

    def _info(self, notes: Mapping[str, Any], value: SSAValue, name: str) -> onnx.ValueInfoProto:
        view, value_type = type_of(value), value.type
        if view.is_tensor and (view.element.bits > 4 or not notes):
            value_type = type_from(Tensor(view.shape, onnx_element(view.element)))
        if not notes and not type_proto(value_type).WhichOneof("value") and name:
            raise Invalid(f"has an argument or a result of type {view}, which ONNX lacks")
        return value_info(notes, value_type, name, mend=self._is_rewritten)

    def _list_initializers(self, graph: GraphProto, rest: GraphProto) -> None:
        """Puts the initializers that are inputs too back among those, in their places."""
        stored = initializer_names(graph)
        if not self.shared.lists_initializers:
            stored &= self._defaults
        inputs = {info.name: info for info in graph.input}
        listed = [inputs.pop(i.name, i) for i in rest.input if i.name in inputs or i.name in stored]
        listed += inputs.values()
        if self.shared.lists_initializers:
            names = {info.name for info in listed}
            listed += [
                helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims)
                for tensor in graph.initializer
                if tensor.name not in names and tensor.name in self.shared.invented
            ]
        copies = GraphProto(input=listed)
        graph.ClearField("input")
        graph.input.extend(copies.input)

    # Ops

    def block(self, g: GraphWriter, block: Block, arguments: Sequence[str]) -> list[str]:
        """Writes a block's ops into a graph. Returns the names that its terminator gives."""
        if self._depth >= MAX_CALL_DEPTH:
            raise Invalid(f"nests calls and regions over {MAX_CALL_DEPTH} deep")
        *ops, terminator = ops_of(block)
        g.bind(block.args, arguments)
        self._depth += 1
        try:
            self.ops(g, ops)
        finally:
            self._depth -= 1
        return [g.name(value) for value in operands_of(terminator)]

    def ops(self, g: GraphWriter, ops: Iterable[Operation]) -> None:
        """An op that cannot be written is noted, so that all of them are listed at once."""
        for op in ops:
            self._ops_left -= 1
            if self._ops_left < 0:
                raise VerifyError(about(op, f"makes over {MAX_INLINED_OPS} ops when inlined"))
            origin = origin_of(op.location)
            self.shared.prefix = f"{printable(origin.node)}/" if origin and origin.node else ""
            try:
                names = self._op(g, op)
            except (Invalid, Undefined, UnicodeError) as error:
                reason = (
                    "has a name that is not UTF-8" if isinstance(error, UnicodeError) else error
                )
                problem = about(op, f"cannot be exported to ONNX: it {reason}")
                if problem not in self._problems[-1:]:
                    self._problems.append(problem)
                names = [g.fresh("failed") for _ in op.results]
            g.bind(op.results, names)
        self.shared.prefix = ""

    def _op(self, g: GraphWriter, op: Operation) -> Sequence[str]:
        if isinstance(op, OnnxOp):
            return self._carried(g, op)
        if op.name.startswith("qnn."):
            if g not in self._qnn_writers:
                from tosa_lite.formats.qnn_to_onnx import QnnWriter

                self._qnn_writers[g] = QnnWriter(g)
            return self._qnn_writers[g].write(op)
        if isinstance(op, CallOp):
            callee = self._symbols.get(op.callee.root_reference.data)
            arguments = [g.name(value) for value in operands_of(op)]
            return self.block(g, _body(callee), arguments)
        return from_tosa.write(op, g, self)

    def _carried(self, g: GraphWriter, op: OnnxOp) -> Sequence[str]:
        if isinstance(op, dialect.NoValue | dialect.Unused):
            return [""] * len(op.results)
        if op.note(base.INITIALIZER):
            return [carried.write_initializer(op, g)]
        body = op.expansion if isinstance(op, dialect.Custom) else None
        if body is None:
            return carried.write_node(op, g, self.subgraph)
        is_as_read = not op.note(base.INLINE) and all(isinstance(each, OnnxOp) for each in walk(op))
        if is_as_read and not self._is_upgrade:
            return carried.write_node(op, g, None)
        self._note_inlining()
        return self.block(g, body, ())

    def _note_inlining(self) -> None:
        self._has_inlined = True
        for function in self._model.functions:
            for entry in function.opset_import:
                self.shared.opsets.setdefault(domain_of(entry), entry.version)


def _checked_name(wanted: str, given: str, is_main: bool) -> str:
    """The model's own inputs and outputs must get the names that they had."""
    if is_main and given != wanted:
        raise Invalid(f"gives the name '{wanted}' to two values")
    return given


def _body(function: Operation | None) -> Block:
    blocks = [] if function is None else blocks_of(function.regions[0])
    if len(blocks) != 1:
        raise Invalid("needs a function whose body is one block")
    return blocks[0]


def _notes(dictionaries: Attribute | None) -> list[dict[str, Any]]:
    """Our own among the attributes of each argument or result."""
    return [
        {key: to_python(value) for key, value in entries.data.items() if key.startswith("onnx.")}
        for entries in getattr(dictionaries, "data", ())
    ]


def _notes_at(notes: Mapping[str, Any], key: str, index: int) -> Mapping[str, Any]:
    """Those on one of a graph's "inputs" or "outputs"."""
    entries = notes.get(key)
    entry = entries[index] if isinstance(entries, tuple | list) and index < len(entries) else None
    return entry if isinstance(entry, dict) else {}


def _recorded_names(ops: Sequence[Operation]) -> set[str]:
    names: set[Any] = set()
    for op in ops:
        interface: list[Any] = []
        if isinstance(op, FuncOp):
            interface = [*_notes(op.arg_attrs), *_notes(op.res_attrs)]
        elif isinstance(op, OnnxOp):
            names.update(op.note(base.OUTPUT_NAMES) or (), op.note(base.INPUT_NAMES) or ())
            names.update((op.node_name, op.note(base.INITIALIZER)))
            for region, notes in zip(op.regions, op.note(base.GRAPHS) or ()):
                interface += [_notes_at(notes, "inputs", n) for n in range(len(region.block.args))]
        names.update(str(entry.get(base.VALUE_NAME)) for entry in interface)
    return names


def _drop_unused_functions(model: ModelProto) -> None:
    functions = {key_of(function): function for function in model.functions}
    pending, used = list(all_nodes(model.graph.node)), set()
    while pending:
        key = function_key(pending.pop())
        if key in functions and key not in used:
            used.add(key)
            pending += all_nodes(functions[key].node)
    for n in reversed(range(len(model.functions))):
        if key_of(model.functions[n]) not in used:
            del model.functions[n]


def _infer_outputs(model: ModelProto, places: Sequence[int]) -> None:
    """A valid model's outputs have ranks, which text with `tensor<*x...>` does not tell."""
    with suppress(Failure), Isolated(onnx.shape_inference.infer_shapes) as infer:
        inferred = infer(model).graph.output if places else ()
        for n in places:
            model.graph.output[n].CopyFrom(inferred[n])
