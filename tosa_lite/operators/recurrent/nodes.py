"""What the LSTM, GRU and RNN nodes share: directions, layouts, and the lists of activations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any, NamedTuple, TypedDict

from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.lowering.converters import NodeBuilder
from tosa_lite.lowering.operands import Value, dims, element, need, need_float, need_one_of, rank
from tosa_lite.numerics.elements import I32
from tosa_lite.operators.recurrent.activations import FUNCTIONS, Activation
from tosa_lite.operators.recurrent.base import Recurrent
from tosa_lite.rewriting import Decline

_IS_REVERSED = {"forward": [False], "reverse": [True], "bidirectional": [False, True]}


class RecurrentAttributes(TypedDict, total=False):
    activation_alpha: Sequence[float]
    activation_beta: Sequence[float]
    activations: Sequence[str]
    clip: float
    direction: str
    hidden_size: int
    layout: int


class Inputs(NamedTuple):
    """A node's. All but `x` and `lengths` have an axis of directions."""

    x: Value
    weight: Value
    recurrence: Value
    bias: Value | None
    lengths: Value | None
    states: Sequence[Value | None]
    more: Sequence[Value] = ()


def is_usual(node: OnnxOp) -> bool:
    """Whether a node states no activations, clip or layout of its own."""
    return not any(node.attrs.get(name) for name in ("activations", "clip", "layout"))


def in_each_direction(
    cls: type[Recurrent],
    b: NodeBuilder,
    inputs: Inputs,
    attributes: RecurrentAttributes,
    activation_fields: Sequence[str],
    **fields: Any,
) -> list[Value]:
    """An operator for each direction, with their results joined as the node gives them."""
    direction, layout = attributes.get("direction", "forward"), attributes.get("layout", 0)
    need_one_of("direction", direction, *_IS_REVERSED)
    need(layout in (0, 1), f"layout must be 0 or 1, not {layout}")
    reversals = _IS_REVERSED[direction]
    x, lengths, stacks = _operands(cls, b, inputs, len(reversals), is_batch_first=bool(layout))
    size = dims(inputs.recurrence)[2]
    need(attributes.get("hidden_size", size) == size, "'hidden_size' is not that of the weights")

    defaults = [cls.FIELDS[name].default for name in activation_fields]
    activations = _activations(attributes, defaults * len(reversals))
    results = []
    for index, reverse in enumerate(reversals):
        weight, recurrence, bias, *rest = (
            b.reshape(b.slice_axis(stack, 0, index, 1), dims(stack)[1:]) for stack in stacks
        )
        names, alphas, betas, _ = zip(*(next(activations) for _ in activation_fields))
        own: dict[str, Any] = dict(zip(activation_fields, names))
        own |= {"reverse": reverse, "clip": attributes.get("clip", inf)}
        own |= {"alphas": alphas if any(alphas) else (), "betas": betas if any(betas) else ()}
        results.append(b.build(cls, x, weight, recurrence, bias, lengths, *rest, **own, **fields))

    sequences, *states = zip(*(op.results for op in results))
    output, last = b.stack(sequences, 1), [b.stack(each, layout) for each in states]
    return [b.transpose(output, (2, 0, 1, 3)) if layout else output, *last]


def _operands(
    cls: type[Recurrent], b: NodeBuilder, inputs: Inputs, directions: int, *, is_batch_first: bool
) -> tuple[Value, Value, list[Value]]:
    """The input, the lengths, and the others with directions first. None is left out."""
    need_float(inputs.x)
    of_rank_3 = filter(None, [inputs.x, inputs.weight, inputs.recurrence, *inputs.states])
    need(all(rank(x) == 3 for x in of_rank_3), "its input, weights and states must have rank 3")

    def batch_second(x: Value) -> Value:
        return b.transpose(x, (1, 0, 2)) if is_batch_first else x

    x, kind = batch_second(inputs.x), element(inputs.x)
    (steps, batch, _), size = dims(x), dims(inputs.recurrence)[2]
    bias = inputs.bias or b.splat(0, kind, (directions, 2 * cls.GATES * size))
    states = [
        b.splat(0, kind, (directions, batch, size)) if state is None else batch_second(state)
        for state in inputs.states
    ]
    stacks = [inputs.weight, inputs.recurrence, bias, *states, *inputs.more]
    fits = all(dims(stack)[:1] == (directions,) for stack in stacks)
    need(fits, f"its weights and states must be for {directions} directions")
    return x, inputs.lengths or b.splat(steps, I32, (batch,)), stacks


def _activations(attributes: RecurrentAttributes, defaults: list[str]) -> Iterator[Activation]:
    """Each takes the parameters that it needs from the front of the two lists."""
    names = attributes.get("activations") or defaults
    need(len(names) >= len(defaults), f"it needs {len(defaults)} activations, not {len(names)}")
    lists = [
        iter(attributes.get("activation_alpha", ())),
        iter(attributes.get("activation_beta", ())),
    ]
    for name in names:
        need(name.upper() in FUNCTIONS, f"the activation '{name}' is not known")
        parameters = []
        for given, default in zip(lists, FUNCTIONS[name.upper()].defaults):
            if (parameter := next(given, default)) is None:
                raise Decline(f"{name} needs its parameters stated: runtimes' defaults differ")
            parameters.append(parameter)
        yield Activation(name.upper(), *parameters)
