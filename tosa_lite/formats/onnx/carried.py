"""Writes `onnx` ops back as the nodes and initializers that they were."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import onnx
from onnx import AttributeProto, GraphProto, NodeProto, helper, version_converter
from xdsl.ir import Block

from tosa_lite.dialects.onnx import Custom, OnnxOp, base, is_absent
from tosa_lite.formats.onnx.graph import GraphWriter
from tosa_lite.formats.onnx.isolation import Failure, Isolated
from tosa_lite.formats.onnx.node_attributes import write_attribute
from tosa_lite.formats.onnx.protos import first_line, schema_of, unpacked
from tosa_lite.formats.onnx.value_types import type_proto
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.nesting import enclosing
from tosa_lite.ir.xdsl_internals import operands_of

SubgraphWriter = Callable[[GraphWriter, Block, Mapping[str, Any]], GraphProto]

_ML_DOMAIN, _ML_OPSET = "ai.onnx.ml", 3


def write_initializer(op: OnnxOp, g: GraphWriter) -> str:
    name, rest = g.claim(op.note(base.INITIALIZER)), unpacked(GraphProto, op.note(base.PROTO))
    constant = op.constant or getattr(op, "value", None)
    if constant is None and rest.sparse_initializer:
        g.proto.sparse_initializer.append(rest.sparse_initializer[0])
        g.proto.sparse_initializer[-1].values.name = name
        return name
    if constant is None and not rest.initializer:
        raise Invalid("has no value")
    tensor = g.proto.initializer.add()
    if rest.initializer:
        tensor.CopyFrom(rest.initializer[0])
    tensor.name = name
    if constant is not None:
        g.shared.weights.store(tensor, constant)
    return name


def write_node(op: OnnxOp, g: GraphWriter, subgraph: SubgraphWriter | None) -> list[str]:
    """Without `subgraph`, the op's region is no part of the node."""
    recorded = op.note(base.OUTPUT_NAMES)
    node = unpacked(NodeProto, op.note(base.PROTO))
    node.op_type = op.op_type
    domain = op.op_domain
    if recorded is None and not domain and not schema_of(op.op_type, "", g.opset):
        domain = _ML_DOMAIN if schema_of(op.op_type, _ML_DOMAIN, _ML_OPSET) else ""
    if domain:
        node.domain = domain
        g.shared.opsets.setdefault(domain, _ML_OPSET if domain == _ML_DOMAIN else 1)
    if op.node_name:
        node.name = op.node_name
    node.input[:] = ["" if is_absent(value) else g.name(value) for value in operands_of(op)]
    for name, wanted in zip(node.input, op.note(base.INPUT_NAMES) or ()):
        if name and wanted and name != wanted:
            g.maker_of(name).suggest(name, wanted)
    is_ordered = len(node.attribute) > 0
    _write_attributes(op, node, g)
    for region, notes in zip(op.regions, _graph_notes(op) if subgraph else ()):
        assert subgraph is not None
        name = str(notes.get("list", notes.get("attribute")))
        attribute = next((a for a in node.attribute if a.name == name), None)
        attribute = node.attribute.add(name=name) if attribute is None else attribute
        attribute.type = AttributeProto.GRAPHS if "list" in notes else AttributeProto.GRAPH
        graph = attribute.graphs.add() if "list" in notes else attribute.g
        graph.CopyFrom(subgraph(g, region.block, notes))
    _tidy_attributes(node)
    if op.regions and not is_ordered:
        node.attribute.sort(key=lambda attribute: attribute.name)
    wanted_names = [*(recorded or ()), *[""] * len(op.results)]
    names = [
        "" if is_absent(result) else g.claim(wanted) if wanted else g.fresh(op.op_type)
        for result, wanted in zip(op.results, wanted_names)
    ]
    node.output[:] = names
    if recorded is None:
        if g.shared.prefix and not node.name:  # it was made in the place of another node
            node.name = names[0]
        for listed in (node.input, node.output):  # onnx-mlir lists every optional one
            while listed and not listed[-1]:
                del listed[-1]
        _check(node, op, g)
    for converted in _at_opset(node, op, g):
        g.keep(converted)
    return names


def _write_attributes(op: OnnxOp, node: NodeProto, g: GraphWriter) -> None:
    places = {attribute.name: attribute for attribute in node.attribute}
    schema = schema_of(op.op_type, node.domain, op.opset)
    declared: dict[str, Any] = {} if schema is None else schema.attributes
    for name, value in sorted(op.attrs.items()):
        attribute = places[name] if name in places else node.attribute.add(name=name)
        kind = declared[name].type.value if name in declared else None
        if kind == AttributeProto.FLOAT and type(value) is int:
            value = float(value)
        write_attribute(attribute, value, g.shared.weights.store)
        if value == () and kind in (AttributeProto.FLOATS, AttributeProto.STRINGS):
            attribute.type = kind


def _tidy_attributes(node: NodeProto) -> None:
    """Drops the remainders of attributes that the op no longer has."""
    for n in reversed(range(len(node.attribute))):
        if len(node.attribute[n].ListFields()) == 1:
            del node.attribute[n]


def _graph_notes(op: OnnxOp) -> list[dict[str, Any]]:
    """For onnx-mlir's text, which has no notes, its order of regions."""
    notes = op.note(base.GRAPHS)
    if notes is None:
        names = ("then_branch", "else_branch") if op.op_type == "If" else ("body",)
        notes = [{"attribute": name} for name in names] if op.regions else []
    if len(notes) != len(op.regions):
        raise Invalid(f"has {len(op.regions)} regions for {len(notes)} subgraphs")
    return list(notes)


def _check(node: NodeProto, op: OnnxOp, g: GraphWriter) -> None:
    """A node that was written as text has not met ONNX's checker yet."""
    if op.regions or any(attribute.HasField("t") for attribute in node.attribute):
        return
    is_custom = isinstance(op, Custom) or enclosing(op, Custom) is not None
    if node.domain or is_custom:  # foreign, or from one of the model's own functions
        return
    context = onnx.checker.C.CheckerContext()
    context.ir_version = onnx.IR_VERSION
    context.opset_imports = {"": _own_opset(op)}
    try:
        onnx.checker.check_node(node, context)
    except onnx.checker.ValidationError as error:
        raise Invalid(f"is not valid: {first_line(error)}") from None


def _own_opset(op: OnnxOp) -> int:
    """onnx-mlir keeps the operators that ONNX has since withdrawn."""
    last = {"Scatter": 10, "Upsample": 9}.get(op.op_type)
    return op.opset if last is None or op.note(base.OUTPUT_NAMES) else min(op.opset, last)


def _at_opset(node: NodeProto, op: OnnxOp, g: GraphWriter) -> list[NodeProto]:
    """The node, or those that ONNX's converter makes of it if its operator has changed since."""
    own = _own_opset(op)
    if own == g.opset or op.op_domain or op.regions or op.op_type == "Constant":
        return [node]
    then, now = (schema_of(op.op_type, "", opset) for opset in (own, g.opset))
    if then is None or (now is not None and then.since_version == now.since_version):
        return [node]
    g.require_opset(own)
    inputs = {name: value for name, value in zip(node.input, operands_of(op)) if name}
    graph = helper.make_graph(
        [node],
        "node",
        [helper.make_value_info(name, type_proto(value.type)) for name, value in inputs.items()],
        [
            helper.make_value_info(n, type_proto(r.type))
            for n, r in zip(node.output, op.results)
            if n
        ],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", own)])
    try:
        with Isolated(version_converter.convert_version) as convert:
            graph = convert(model, g.opset).graph
    except Failure as failure:
        reason = str(failure).rpartition("failed: ")[2]
        raise Invalid(f"cannot go from opset {own} to {g.opset}, as needed: {reason}") from None
    constants = [helper.make_node("Constant", [], [t.name], value=t) for t in graph.initializer]
    names = {name: name for name in ("", *node.input, *node.output)}
    for new in (nodes := [*constants, *graph.node]):
        names.update({name: g.fresh(new.op_type) for name in new.output if name not in names})
        new.input[:], new.output[:] = [names[n] for n in new.input], [names[n] for n in new.output]
    return nodes
