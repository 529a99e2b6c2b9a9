"""A model of one carried node, for a runtime to run."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from onnx import ModelProto, TypeProto, helper
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from tosa_lite.dialects.onnx import OnnxOp, is_absent
from tosa_lite.formats.onnx.exporter import Exporter, opset_of
from tosa_lite.formats.onnx.graph import GraphWriter, at_least_opset
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.nesting import enclosing
from tosa_lite.ir.xdsl_internals import operands_of


def node_model(op: OnnxOp, inputs: Mapping[SSAValue, TypeProto]) -> ModelProto:
    """Its inputs are in the order given, and its outputs are the results that are not absent."""
    module = enclosing(op, ModuleOp)
    if module is None:
        raise Invalid("is in no module")
    return at_least_opset(opset_of(module), partial(_model_at, module, op, inputs))


def _model_at(
    module: ModuleOp, op: OnnxOp, inputs: Mapping[SSAValue, TypeProto], opset: int
) -> ModelProto:
    exporter = Exporter(module, opset, within=op)
    g = GraphWriter(exporter.shared)
    g.bind(operands_of(op), [""] * len(operands_of(op)))
    for value, proto in inputs.items():
        g.bind([value], [g.claim("")])
        g.proto.input.append(helper.make_value_info(g.name(value), proto))
    exporter.ops(g, [op])
    for result in op.results:
        if not is_absent(result):
            g.proto.output.add(name=g.name(result))
    g.proto.name = "node"
    model = exporter.model_around(g.finish())
    exporter.shared.weights.inline(model)
    return model
