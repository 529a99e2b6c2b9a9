"""If on a value that is known only at run time."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Block, Region

from tosa_lite.dialects import quant, tosa
from tosa_lite.from_onnx.subgraphs import Subgraph
from tosa_lite.ir.op import defining_op, splat_of
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import insert, new_op, operands_of
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, constant_behind, element, need, stored_behind
from tosa_lite.numerics.elements import BOOL
from tosa_lite.rewriting import Builder, Decline
from tosa_lite.rewriting.draft import without_unused

_NAMES = "then_branch", "else_branch"


def as_condition(b: NodeBuilder, x: Value) -> Value:
    fits = element(x) is BOOL and type_of(x).size == 1
    need(fits, f"a condition must be one boolean, not {type_of(x)}")
    return b.reshape(x, ())


def check_alike(what: str, first: Sequence[Value], second: Sequence[Value]) -> None:
    """For values of which one is chosen at run time."""
    for one, other in zip(map(type_of, first), map(type_of, second), strict=True):
        need(one == other, f"{what} {one} or {other} depending on the data")


@converts("If", opset=25)
def branch(b: NodeBuilder, condition: Value) -> Sequence[Value]:
    """cond_if where the target has control flow, and else both branches and a select."""
    condition = as_condition(b, condition)
    if (choice := splat_of(condition)) is not None:
        return _outputs(b, 0 if choice else 1)
    if b.scope.has_control_flow:
        return _cond_if(b, condition)
    if_true, if_false = _outputs(b, 0, condition), _outputs(b, 1, b.logical_not(condition))
    check_alike("it gives", if_true, if_false)
    return [x if x is y else b.select(condition, x, y) for x, y in zip(if_true, if_false)]


def _outputs(b: NodeBuilder, index: int, only_if: Value | None = None) -> list[Value]:
    outputs, count = Subgraph(b, index, _NAMES[index]).on((), only_if=only_if), len(b.node.results)
    need(len(outputs) == count, f"its {_NAMES[index]} has {len(outputs)} outputs, not {count}")
    return outputs


def _cond_if(b: NodeBuilder, condition: Value) -> Sequence[Value]:
    builders = [NodeBuilder(b.node, b.scope) for _ in _NAMES]
    try:
        outputs = [_outputs(inner, index) for index, inner in enumerate(builders)]
        check_alike("it gives", *outputs)
    except Decline:
        for inner in builders:
            inner.discard()
        raise
    blocks = [Block() for _ in builders]
    for block, inner, values in zip(blocks, builders, outputs):
        inner.ops[:] = without_unused(inner.ops, values)
        inner.adopt(new_op(tosa.Yield, values, (), {}, {}, b.location))
        block.add_ops(inner.ops)
    inputs, types = _isolate(blocks), [value.type for value in outputs[0]]
    regions = [Region(block) for block in blocks]
    op = new_op(tosa.CondIf, [condition, *inputs], types, {}, {}, b.location, regions)
    return list(b.adopt(op).results)


def _isolate(blocks: Sequence[Block]) -> list[Value]:
    """Copies constants in. Returns the other values from outside, which become arguments."""
    used = [
        (block, op, index, value)
        for block in blocks
        for op in block.ops
        for index, value in enumerate(operands_of(op))
        if (source := defining_op(value)) is None or source.parent is not block
    ]
    inputs = list(dict.fromkeys(x for *_, x in used if constant_behind(x) is None))
    inside: dict[tuple[Block, Value], Value] = {
        (block, x): block.insert_arg(x.type, len(block.args)) for block in blocks for x in inputs
    }
    for block, op, index, value in used:
        if (block, value) not in inside:
            b = Builder(op.location)
            inside[block, value] = _copied_constant(b, value)
            for new in b.ops:
                insert(block, new, before=op)
        op.operands[index] = inside[block, value]
    return inputs


def _copied_constant(b: Builder, value: Value) -> Value:
    """Weights stay quantized."""
    constant, stored = constant_behind(value), stored_behind(value)
    assert constant is not None
    copy = b.const(constant.with_type(type_of(stored or value)))
    return copy if stored is None else b.op(quant.DequantizeCast, copy, element=element(value))
