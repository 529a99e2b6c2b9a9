"""Loop and Scan, unrolled."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from tosa_lite.from_onnx.branches import as_condition, check_alike
from tosa_lite.from_onnx.subgraphs import Subgraph
from tosa_lite.ir.op import splat_of
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, axis_in, dims, integer, need, rank
from tosa_lite.numerics.elements import BOOL, I32, I64
from tosa_lite.numerics.shapes import with_size

_NODES_A_STEP = 4  # of the budget's steps
_FIRST_SCAN_WITHOUT_BATCH = 9


def _check_budget(b: NodeBuilder, iterations: int) -> None:
    """Those of the loops around this one count too."""
    nodes = b.scope.repeats * iterations * max(Subgraph(b, 0, "body").size, 1)
    b.budget.steps("unrolled nodes", nodes, per_step=_NODES_A_STEP)


@converts("Loop", opset=25, takes_empty=True)
def loop(
    b: NodeBuilder, trips: Value | None = None, condition: Value | None = None, *initial: Value
) -> Sequence[Value | None]:
    """Once a run-time condition has failed, the iterations that remain keep the state as it is."""
    limit = None if trips is None else max(integer(trips, "trip count"), 0)
    is_unbounded = limit is None or limit >= I32.highest  # as exporters write a `while`
    if limit is not None and not is_unbounded:
        _check_budget(b, limit)
    body = Subgraph(b, 0, "body", repeats=1 if is_unbounded else limit or 1)
    fits = len(body.block.args) == 2 + len(initial) and len(body.outputs) > len(initial)
    need(fits, "its body's inputs and outputs do not fit its own")
    counter_shape, flag_shape = (_scalar_shape(x) for x in body.block.args[:2])
    running = b.splat(True, BOOL, ()) if condition is None else as_condition(b, condition)
    state, steps = list(initial), list[list[Value]]()
    collects = any(map(b.is_used, range(len(initial), len(b.node.results))))
    for iteration in count() if limit is None else range(limit):
        is_certain = splat_of(running) is not None
        if is_certain and not splat_of(running):
            break
        if is_unbounded:
            need(is_certain, "its trip count must be constant, but the data decide when it ends")
            _check_budget(b, iteration + 1)
        need(is_certain or not collects, "the data decide when it ends, and so its outputs' size")
        counter, flag = b.splat(iteration, I64, counter_shape), b.splat(True, BOOL, flag_shape)
        goes_on, *outputs = body.on(
            [counter, flag, *state], only_if=None if is_certain else running
        )
        updated, goes_on = outputs[: len(state)], as_condition(b, goes_on)
        steps.append(outputs[len(state) :])
        if is_certain:
            state, running = updated, goes_on
        else:
            check_alike("its state is", updated, state)
            state = [b.select(running, new, old) for new, old in zip(updated, state)]
            running = b.logical_and(running, goes_on)
    need(steps or not collects, "it runs no iteration, so its outputs are empty")
    if not collects:
        return state
    return [*state, *(_stacked(b, values, 0) for values in zip(*steps))]


def _scalar_shape(argument: Value) -> tuple[int, ...]:
    """A body may declare its counter and its condition with or without an axis."""
    return (1,) * len(type_of(argument).shape or ())


def _stacked(b: NodeBuilder, values: Sequence[Value], axis: int) -> Value:
    shape = dims(values[0])
    need(all(dims(x) == shape for x in values), "an output's shape changes between iterations")
    return b.stack(values, axis_in(axis, len(shape) + 1))


@converts("Scan", opset=25)
def scan(
    b: NodeBuilder,
    first: Value | None = None,
    *others: Value,
    num_scan_inputs: int,
    scan_input_axes: Sequence[int] = (),
    scan_input_directions: Sequence[int] = (),
    scan_output_axes: Sequence[int] = (),
    scan_output_directions: Sequence[int] = (),
) -> Sequence[Value]:
    need(b.node.opset >= _FIRST_SCAN_WITHOUT_BATCH, "it had a batch axis before opset 9")
    inputs = [] if first is None else [first, *others]
    need(0 < num_scan_inputs <= len(inputs), f"it cannot scan {num_scan_inputs} of its inputs")
    state, scanned = inputs[:-num_scan_inputs], inputs[-num_scan_inputs:]
    stated_axes = _one_each("scan_input_axes", scan_input_axes, len(scanned))
    axes = [axis_in(axis, rank(x)) for axis, x in zip(stated_axes, scanned)]
    backwards = _one_each("scan_input_directions", scan_input_directions, len(scanned))
    length, *lengths = (dims(x)[axis] for x, axis in zip(scanned, axes))
    need(set(lengths) <= {length}, "its scanned inputs differ in length")
    _check_budget(b, length)
    body, steps = Subgraph(b, 0, "body", repeats=length), list[list[Value]]()
    need(len(body.outputs) >= len(state), "its body's outputs do not fit its state")

    def entry(x: Value, axis: int, is_backwards: int, step: int) -> Value:
        part = b.slice_axis(x, axis, length - 1 - step if is_backwards else step, 1)
        return b.reshape(part, with_size(dims(x), axis))

    for step in range(length):
        outputs = body.on([*state, *(entry(*each, step) for each in zip(scanned, axes, backwards))])
        state = outputs[: len(state)]
        steps.append(outputs[len(state) :])
    collected = zip(
        zip(*steps),
        _one_each("scan_output_axes", scan_output_axes, len(steps[0])),
        _one_each("scan_output_directions", scan_output_directions, len(steps[0])),
    )
    return [
        *state,
        *(_stacked(b, xs[::-1] if prepends else xs, axis) for xs, axis, prepends in collected),
    ]


def _one_each(name: str, values: Sequence[int], wanted: int) -> Sequence[int]:
    need(len(values) in (0, wanted), f"its attribute '{name}' must have {wanted} entries")
    return values or (0,) * wanted
