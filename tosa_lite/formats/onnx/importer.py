"""Turns a model into a module of `onnx` ops, keeping all that is needed to write it back."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Block, Region, SSAValue

from tosa_lite.dialects import onnx as dialect
from tosa_lite.dialects.onnx import OnnxOp, base, op_class, to_attribute
from tosa_lite.dialects.onnx.operators import RENAMED, VERSIONED
from tosa_lite.dialects.onnx.types import NONE, UNKNOWN
from tosa_lite.dialects.onnx.versions import NEWEST_OPSET
from tosa_lite.formats.onnx.functions import body_for, function_key, in_order, key_of
from tosa_lite.formats.onnx.inference import Inference, with_stored
from tosa_lite.formats.onnx.input_shapes import FixedShapes
from tosa_lite.formats.onnx.node_attributes import GRAPH_KINDS, NodeAttributes, read_attributes
from tosa_lite.formats.onnx.protos import (
    FIRST_IR_WITH_DEFAULT_INPUTS,
    attribute_bytes,
    domain_of,
    initializer_names,
    packed,
    text,
    without,
)
from tosa_lite.formats.onnx.tensors import DataFolder, read_tensor, remainder_of, type_of_tensor
from tosa_lite.formats.onnx.value_types import checked, notes_on, read_type
from tosa_lite.ir.assembly import UNIT
from tosa_lite.ir.diagnostics import Diagnostic, Invalid, ParseError
from tosa_lite.ir.locations import Origin, Source, location_at
from tosa_lite.ir.op import defining_op, is_pure
from tosa_lite.ir.types import Shape, type_from, type_of, view_of
from tosa_lite.ir.xdsl_internals import insert, new_op, operands_of, ops_of, set_type, value_at
from tosa_lite.numerics.elements import I32

_PLAIN_NAME = re.compile(r"[A-Za-z]\w*", re.ASCII)
_OWN_OPS = "Custom EntryPoint Initializer MaxPoolSingleOut NoValue Return Unused Yield"
_NOT_OPERATORS = {*VERSIONED, *RENAMED, *_OWN_OPS.split()}
_CONSTANT_FORMS = {"value", "value_int", "value_ints", "value_float", "value_floats"}
_MAX_DEPTH = 48  # of subgraphs and expanded functions in one another
_MAX_EXPANSION_DEPTH = _MAX_DEPTH // 2  # a deeper call stays a call
_MAX_EXPANDED_NODES = 200_000


class _Scope:
    """A block that is being filled, and the names that its nodes can read."""

    def __init__(self, outer: _Scope | None = None, *, is_function: bool = False) -> None:
        self.block = Block()
        self.values: ChainMap[str, SSAValue] = (
            ChainMap() if outer is None or is_function else outer.values.new_child()
        )
        self.stored: dict[str, onnx.ValueInfoProto] = {}
        self.absent: SSAValue | None = None
        self.depth: int = 0 if outer is None else outer.depth + 1
        self.in_function: bool = is_function or (outer is not None and outer.in_function)
        self.prefix: str = "" if outer is None else outer.prefix

    def define(self, name: str, value: SSAValue) -> None:
        if text(name) in self.values.maps[0]:
            raise Invalid(f"defines '{name}' a second time")
        self.values[name] = value

    def value(self, name: str) -> SSAValue:
        if text(name) not in self.values:
            raise Invalid(f"reads '{name}', which no input, initializer or earlier node defines")
        return self.values[name]


class Importer:
    def __init__(self, model: onnx.ModelProto, path: Path | None, name: str) -> None:
        self._model = model
        self._source = Source(name)
        self._folder = DataFolder(path)
        self._fixed = FixedShapes((), {})
        self._expansion_left = _MAX_EXPANDED_NODES
        self._earlier_attributes: dict[Hashable, NodeAttributes] = {}
        self._calls: list[tuple[str, str, str]] = []
        with self._blaming(None, "the model"):
            if not model.HasField("graph") or not model.opset_import:
                lacking = "opset_import" if model.HasField("graph") else "graph"
                raise Invalid(f"has no {lacking}: the file is empty, cut short or not ONNX")
            self._functions = {key_of(function): function for function in model.functions}
            self._opsets = {domain_of(entry): entry.version for entry in model.opset_import}
            inner = {domain_of(e): e.version for f in model.functions for e in f.opset_import}
            opsets = inner | self._opsets
            if "" in opsets:  # a graph of nothing but calls need not import it
                self._opsets[""] = opsets[""]
            if not all(0 <= version <= I32.highest for version in opsets.values()):
                raise Invalid("imports an opset whose version is out of range")
            self._inference = Inference(opsets, model.ir_version)

    def module(self, input_shapes: Mapping[str, Shape]) -> ModuleOp:
        graph, scope = self._model.graph, _Scope()
        with self._blaming(None, "the model"), self._inference.rules:
            self._fixed = FixedShapes(_true_inputs(graph), input_shapes)
            results, notes = self._graph(graph, scope)
            rest = without(self._model, "graph")
            self._folder.inline(rest)
        insert(scope.block, new_op(func.ReturnOp, results, (), {}, {}, self._location(None)))
        types = (scope.block.arg_types, [value.type for value in results])
        function = func.FuncOp("main", types, Region(scope.block))
        for key, entries in (("arg_attrs", notes["inputs"]), ("res_attrs", notes["outputs"])):
            if entries:
                function.properties[key] = to_attribute(entries)
        function.attributes[base.PROTO] = to_attribute(notes[base.PROTO])
        opsets = {domain or "ai.onnx": version for domain, version in self._opsets.items()}
        stated = {base.OPSETS: opsets, base.PROTO: packed(rest)}
        module = ModuleOp([function], {key: to_attribute(value) for key, value in stated.items()})
        module.location = function.location = self._location(None)
        return module

    def _location(self, node: str | None) -> Any:
        return location_at(Origin(self._source, node=node))

    @contextmanager
    def _blaming(self, node: str | None, subject: str) -> Iterator[None]:
        try:
            yield
        except Invalid as error:
            origin = Origin(self._source, node=node)
            raise ParseError(Diagnostic("error", f"{subject} {error}", origin)) from None

    def _graph(
        self, graph: onnx.GraphProto, scope: _Scope
    ) -> tuple[list[SSAValue], dict[str, Any]]:
        """Fills the scope's block. Returns the outputs, and what to note about the graph."""
        if scope.depth > _MAX_DEPTH:
            raise Invalid(f"has subgraphs nested more than {_MAX_DEPTH} deep")
        fixed = self._fixed
        inputs: list[dict[str, str]] = []
        for info in _true_inputs(graph):
            info = fixed.applied(info) if scope.depth else fixed.input(info)
            argument = scope.block.insert_arg(read_type(info.type), len(inputs))
            scope.define(info.name, argument)
            inputs.append(notes_on(info, argument.type))
        self._initializers(graph, scope)
        scope.stored = {i.name: fixed.applied(i) for i in (*graph.value_info, *graph.output)}
        self._nodes(graph.node, scope)
        results, outputs = [scope.value(info.name) for info in graph.output], []
        self._hold_unused(scope.block, results)
        for info, value in zip(graph.output, results):
            outputs.append(notes_on(fixed.applied(info, type_of(value).shape), value.type))
        parts = ("node", "initializer", "sparse_initializer", "input", "output", "value_info")
        rest = without(graph, *parts)
        if len(inputs) != len(graph.input):
            rest.input.extend(graph.input)
        for info in graph.value_info:
            known = scope.values.get(info.name)
            read_type(info.type)  # refuses now what the exporter would refuse later
            rest.value_info.append(fixed.applied(info, type_of(known).shape if known else None))
        return results, {"inputs": inputs, "outputs": outputs, base.PROTO: packed(rest)}

    def _hold_unused(self, block: Block, outputs: Sequence[SSAValue]) -> None:
        returned = set(outputs)
        unused = [
            op.results[0]
            for op in ops_of(block)
            if is_pure(op) and op.results
            if not any(result.first_use or result in returned for result in op.results)
        ]
        if unused:
            insert(block, new_op(dialect.Unused, unused, (), {}, {}, self._location(None)))

    def _initializers(self, graph: onnx.GraphProto, scope: _Scope) -> None:
        may_override = self._model.ir_version >= FIRST_IR_WITH_DEFAULT_INPUTS
        overridable = {info.name for info in graph.input} if may_override else set()
        for tensor in graph.initializer:
            self._initializer(tensor, None, scope, is_default=tensor.name in overridable)
        for sparse in graph.sparse_initializer:
            self._initializer(sparse.values, sparse, scope, is_default=False)

    def _initializer(
        self,
        tensor: onnx.TensorProto,
        sparse: onnx.SparseTensorProto | None,
        scope: _Scope,
        *,
        is_default: bool,
    ) -> None:
        """`sparse` is the sparse initializer, if `tensor` is just the values of one."""
        name = text(tensor.name)
        with self._blaming(name, "the initializer"):
            if not name:
                raise Invalid("has no name")
            constant = read_tensor(tensor, self._folder) if sparse is None else None
            rest = onnx.GraphProto()
            if sparse is not None:
                rest.sparse_initializer.append(sparse)
                tensor = onnx.TensorProto(dims=sparse.dims, data_type=tensor.data_type)
            elif constant is None:
                rest.initializer.append(tensor)
            elif (header := without(remainder_of(tensor), "name")).ByteSize():
                rest.initializer.append(header)
            attributes = {base.INITIALIZER: to_attribute(name)}
            if rest.ByteSize():
                self._folder.inline(rest)
                attributes[base.PROTO] = to_attribute(packed(rest))
            op = new_op(
                dialect.Initializer if constant is None or is_default else dialect.Constant,
                (),
                [type_from(type_of_tensor(tensor) if constant is None else constant.type)],
                {} if constant is None else {"value": to_attribute(constant)},
                attributes,
                self._location(name),
            )
            insert(scope.block, op)
            scope.define(name, value_at(op.results, 0))

    def _nodes(self, nodes: Sequence[onnx.NodeProto], scope: _Scope) -> None:
        for place in in_order(nodes):
            node = nodes[place]
            name = node.name or f"{node.op_type!s}#{place}"
            label = f"{scope.prefix}{name!s}"  # `!s`, since a name that is not UTF-8 is bytes
            with self._blaming(label, f"'onnx.{node.op_type!s}' op"):
                self._node(node, label, scope)

    def _node(self, node: onnx.NodeProto, label: str, scope: _Scope) -> None:
        if domain_of(node) not in self._inference.opsets:
            raise Invalid(f"is of the domain '{node.domain}', which the model does not import")
        if not text(node.op_type):
            raise Invalid("has no op_type")
        op = self._op(node, label, scope)
        insert(scope.block, op)
        body = op.expansion if isinstance(op, dialect.Custom) else None
        yielded = () if body is None else operands_of(ops_of(body)[-1])
        if body is not None:
            types = [value.type for value in yielded]
        else:
            types = self._inference.result_types(op, node, scope.values, strict=not scope.depth)
        for name, result, inferred in zip(node.output, op.results, types):
            if name:
                if name in scope.stored:
                    inferred = with_stored(op, inferred, read_type(scope.stored[name].type))
                if (tensor := view_of(inferred)).shape is not None:
                    checked(tensor)  # a size that we worked out may be past what ONNX can store
                set_type(result, inferred)
                scope.define(name, result)
        for value, output in zip(yielded, op.outputs):
            if output is not None and op.is_ancestor(value.owner):
                set_type(value, output.type)  # so that inlining changes no type
        op.check()
        self._inference.values.note(op)

    def _op(self, node: onnx.NodeProto, label: str, scope: _Scope) -> OnnxOp:
        operands = [scope.value(name) if name else self._absent(scope) for name in node.input]
        values, remainders = self._attributes(node)
        cls = self._class_for(node, values)
        stated: dict[str, Any] = {
            base.ESCAPE + name if cls.is_reserved(name) else name: value
            for name, value in values.items()
        }
        if cls is dialect.Custom:
            stated |= {"function_name": node.op_type, "domain_name": domain_of(node)}
        if node.name:
            stated[base.NODE_NAME] = scope.prefix + text(node.name)
        if not scope.in_function:
            stated[base.OUTPUT_NAMES] = [text(name) for name in node.output]
            if any(map(_may_be_replaced, operands)):
                stated[base.INPUT_NAMES] = list(node.input)
        if (rest := _remainder(node, remainders)).ByteSize():
            stated[base.PROTO] = packed(rest)
        regions, graphs = self._subgraphs(node, scope)
        if graphs:
            stated[base.GRAPHS] = graphs
        elif (expansion := self._expansion(node, label, scope)) is not None:
            regions, stated[base.EXPANSION] = [expansion], UNIT
        attributes = {name: to_attribute(value) for name, value in stated.items()}
        properties = {name: attributes.pop(name) for name in cls.FIELDS if name in attributes}
        types: list[Attribute] = [UNKNOWN if name else NONE for name in node.output]
        return new_op(cls, operands, types, properties, attributes, self._location(label), regions)

    def _attributes(self, node: onnx.NodeProto) -> NodeAttributes:
        spelled = attribute_bytes(node)
        if spelled is None:
            return read_attributes(node, self._folder)
        key = node.op_type, node.domain, spelled
        if key not in self._earlier_attributes:  # a model repeats its layers
            self._earlier_attributes[key] = read_attributes(node, self._folder)
        return self._earlier_attributes[key]

    def _class_for(self, node: onnx.NodeProto, values: dict[str, Attribute]) -> type[OnnxOp]:
        kind = node.op_type
        if (
            domain_of(node)
            or kind in _NOT_OPERATORS
            or not _PLAIN_NAME.fullmatch(kind)
            or function_key(node) in self._functions
            or (kind == "Constant" and not _CONSTANT_FORMS & values.keys())
        ):
            return dialect.Custom
        cls = op_class(f"onnx.{kind}")
        is_too_new = self._inference.opsets[""] > NEWEST_OPSET  # for the rules that we verify
        return dialect.Custom if is_too_new and issubclass(cls, dialect.VerifiedNode) else cls

    def _absent(self, scope: _Scope) -> SSAValue:
        if scope.absent is None:
            op = new_op(dialect.NoValue, (), [NONE], {}, {"value": UNIT}, self._location(None))
            insert(scope.block, op)
            scope.absent = op.results[0]
        return scope.absent

    def _region(self, scope: _Scope, results: Sequence[SSAValue]) -> Region:
        insert(scope.block, new_op(dialect.Yield, results, (), {}, {}, self._location(None)))
        return Region(scope.block)

    def _subgraphs(self, node: onnx.NodeProto, scope: _Scope) -> tuple[list[Region], list[Any]]:
        attributes = [attribute for attribute in node.attribute if attribute.type in GRAPH_KINDS]
        attributes.sort(key=lambda each: each.name != "then_branch")  # onnx-mlir's order
        regions, graphs = [], []
        for attribute in attributes:
            is_list = attribute.type == onnx.AttributeProto.GRAPHS
            for graph in attribute.graphs if is_list else [attribute.g]:
                inner = _Scope(scope)
                results, notes = self._graph(graph, inner)
                regions.append(self._region(inner, results))
                graphs.append({"list" if is_list else "attribute": attribute.name, **notes})
        return regions, graphs

    def _expansion(self, call: onnx.NodeProto, label: str, scope: _Scope) -> Region | None:
        """The body of the model's own function, for this call, so that rules can see into it."""
        key = function_key(call)
        function = self._functions.get(key)
        if function is None:
            return None
        if key in self._calls:
            raise Invalid("calls itself")
        if len(call.input) > len(function.input) or len(call.output) > len(function.output):
            raise Invalid("has more inputs or outputs than its function")
        self._expansion_left -= len(function.node) + 1
        if self._expansion_left < 0 or scope.depth > _MAX_EXPANSION_DEPTH:
            return None
        inner = _Scope(scope, is_function=True)
        inner.prefix = f"{label}/"
        for formal, actual in zip(function.input, call.input):
            if actual:
                inner.define(formal, scope.value(actual))
        self._calls.append(key)
        self._nodes(body_for(call, function), inner)
        self._calls.pop()
        return self._region(inner, [inner.value(n) for n in function.output[: len(call.output)]])


def _remainder(node: onnx.NodeProto, attributes: Sequence[onnx.AttributeProto]) -> onnx.NodeProto:
    """What an op does not say of its node. An empty name or "ai.onnx" would read as none."""
    said = [name for name in ("name", "domain") if getattr(node, name) not in ("", "ai.onnx")]
    rest = without(node, "input", "output", "op_type", "attribute", *said)
    if attributes:
        rest.attribute.extend(attributes)
    return rest


def _true_inputs(graph: onnx.GraphProto) -> list[onnx.ValueInfoProto]:
    stored = initializer_names(graph)
    return [info for info in graph.input if info.name not in stored]


def _may_be_replaced(value: SSAValue) -> bool:
    """Whether a rewrite may put another value in its place, which is then to take its name."""
    op = defining_op(value)
    if isinstance(op, OnnxOp) and op.op_type == "QuantizeLinear" and op.operands:
        op = defining_op(op.operands[0])
    return isinstance(op, dialect.VerifiedNode)
