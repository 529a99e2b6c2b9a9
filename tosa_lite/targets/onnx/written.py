"""Looks at the model as it will be written, since the exporter adds nodes of its own."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from xdsl.dialects.builtin import ModuleOp

from tosa_lite.dialects import onnx
from tosa_lite.evaluation import entry_function
from tosa_lite.formats.onnx.exporter import export
from tosa_lite.formats.onnx.protos import all_nodes, domain_of
from tosa_lite.ir.diagnostics import reporting_to
from tosa_lite.ir.op import defining_op
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.numerics import np
from tosa_lite.rewriting import Builder
from tosa_lite.rewriting.edits import insert_before
from tosa_lite.targets.onnx.vocabulary import Vocabulary

if TYPE_CHECKING:
    from onnx import GraphProto


def _graph_of(module: ModuleOp) -> GraphProto:
    with reporting_to(None):
        return export(module)[0].graph


def forbidden_operators(module: ModuleOp, vocabulary: Vocabulary) -> list[str]:
    nodes = (node for node in all_nodes(_graph_of(module).node) if node.op_type != "Constant")
    found = (node for node in nodes if not vocabulary.allows(node.op_type, domain_of(node)))
    return list(dict.fromkeys(node.op_type for node in found))


def copy_outputs(module: ModuleOp, vocabulary: Vocabulary) -> None:
    """An output that is another tensor under a second name needs a node. That is an Identity."""
    if vocabulary.allows("Identity"):
        return
    graph, ending = _graph_of(module), entry_function(module).body.block.last_op
    assert ending is not None
    copied = {node.output[0] for node in graph.node if node.op_type == "Identity"}
    for index, (info, value) in enumerate(zip(graph.output, list(ending.operands))):
        source, tensor = defining_op(value), type_of(value)
        is_left = isinstance(source, onnx.OnnxOp) and source.op_type == "Identity"
        forms = (form for form in _copies_of(tensor) if vocabulary.allows(form[0]))
        if info.name in copied and not is_left and (form := next(forms, None)):
            b, (op_type, attributes) = Builder(getattr(source, "location", ending.location)), form
            shape = [b.const(np.array(tensor.dims, np.int64))] if op_type == "Reshape" else []
            copy = onnx.build_node(b, op_type, [value, *shape], [tensor], **attributes)
            insert_before(ending, b.ops)
            ending.operands[index] = copy.results[0]


def _copies_of(tensor: Tensor) -> Iterator[tuple[str, dict[str, object]]]:
    """Operators that give their input back, each with its attributes."""
    if not tensor.is_tensor or tensor.shape is None:
        return
    if tensor.is_static and tensor.size:
        yield "Reshape", {}
    if tensor.rank:
        yield "Concat", {"axis": 0}
        yield "Transpose", {"perm": tuple(range(tensor.rank))}
    yield "Cast", {"to": onnx.element_code(tensor.element)}
    if tensor.element.is_float:
        yield from ((op_type, {}) for op_type in ("Max", "Min", "Sum"))
