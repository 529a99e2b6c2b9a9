"""`cond_if` as If, and `while_loop` as Loop."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from onnx import GraphProto, ValueInfoProto
from xdsl.ir import Region, SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.formats.onnx.from_tosa.kernels import Value
from tosa_lite.formats.onnx.from_tosa.writers import Context, writes
from tosa_lite.formats.onnx.graph import GraphWriter, onnx_element
from tosa_lite.formats.onnx.value_types import type_proto
from tosa_lite.ir.types import Tensor, type_from, type_of
from tosa_lite.ir.xdsl_internals import operands_of, ops_of
from tosa_lite.numerics.elements import BOOL, I64

_TRUTH, _COUNT = Tensor((), BOOL), Tensor((), I64)
_PASSED_SINCE = {"bf16": 16, "f8E4M3FN": 19, "f8E5M2": 19}  # the opset, for If and Loop


def _types(values: Iterable[SSAValue]) -> list[Tensor]:
    return [Tensor(tensor.shape, onnx_element(tensor.element)) for tensor in map(type_of, values)]


def _info(name: str, tensor: Tensor) -> ValueInfoProto:
    return ValueInfoProto(name=name, type=type_proto(type_from(tensor)))


def _inside(k: Context) -> Context:
    return Context(GraphWriter(k.graph.shared, k.graph), k.blocks)


def _run(k: Context, region: Region, arguments: Sequence[Value]) -> list[Value]:
    block = region.block
    names = [k.cast(x, tensor.element).name for x, tensor in zip(arguments, _types(block.args))]
    results = k.blocks.block(k.graph, block, names)
    yielded = _types(operands_of(ops_of(block)[-1]))
    return [Value(name, tensor.element) for name, tensor in zip(results, yielded)]


def _finished(k: Context, results: Sequence[Value], types: Sequence[Tensor]) -> GraphProto:
    graph = k.graph
    for value, tensor in zip(results, types):
        graph.require_opset(_PASSED_SINCE.get(tensor.element.name, 1))
        graph.proto.output.append(
            _info(graph.output(k.cast(value, tensor.element).name, ""), tensor)
        )
    graph.proto.name = graph.fresh("graph")
    return graph.finish()


@writes(tosa.CondIf)
def cond_if(op: tosa.CondIf, k: Context, condition: Value, *inputs: Value) -> list[Value]:
    types, branches = _types(op.results), {}
    for name, region in zip(("then_branch", "else_branch"), op.regions):
        inner = _inside(k)
        branches[name] = _finished(inner, _run(inner, region, inputs), types)
    names = k.graph.nodes("If", condition.name, outputs=len(types), **branches) if types else []
    return [Value(name, tensor.element) for name, tensor in zip(names, types)]


@writes(tosa.WhileLoop)
def while_loop(op: tosa.WhileLoop, k: Context, *inputs: Value) -> list[Value]:
    """Loop tests after its body, so the condition is written twice."""
    if not inputs:
        return []
    condition, body = op.regions
    types = _types(body.block.args)
    inputs = tuple(k.cast(x, tensor.element) for x, tensor in zip(inputs, types))
    enters = k.reshape(_run(k, condition, inputs)[0], ())
    inner = _inside(k)
    for tensor in (_COUNT, _TRUTH, *types):
        inner.graph.proto.input.append(_info(inner.graph.claim(""), tensor))
    carried = [Value(info.name, t.element) for info, t in zip(inner.graph.proto.input[2:], types)]
    results = _run(inner, body, carried)
    goes_on = inner.reshape(_run(inner, condition, results)[0], ())
    graph = _finished(inner, [goes_on, *results], [_TRUTH, *types])
    names = k.graph.nodes(
        "Loop", "", enters.name, *(x.name for x in inputs), outputs=len(types), body=graph
    )
    return [Value(name, tensor.element) for name, tensor in zip(names, types)]
