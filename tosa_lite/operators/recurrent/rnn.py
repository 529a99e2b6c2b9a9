"""The plain recurrent layer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack

from tosa_lite.ir.fields import Enum
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.operators.recurrent.activations import ActivationName
from tosa_lite.operators.recurrent.base import Recurrent, Unrolling
from tosa_lite.operators.recurrent.nodes import (
    Inputs,
    RecurrentAttributes,
    in_each_direction,
)
from tosa_lite.rewriting import Rewrite


class Rnn(Recurrent):
    """hidden = activation(x @ transpose(weight) + hidden @ transpose(recurrence) + biases)"""

    name = "tosa_lite.rnn"
    GATES = 1
    activation = Enum(ActivationName, "TANH")

    @property
    def activation_names(self) -> Sequence[str]:
        return (self.activation,)

    def evaluate(
        self, x: Array, weight: Array, recurrence: Array, bias: Array, lengths: Array, hidden: Array
    ) -> list[Array]:
        (activation,), biases = self.activations, sum(np.split(bias.astype(float), 2))

        def step(x: Array, hidden: Array) -> tuple[Array]:
            return (activation.of_array(x @ weight.T + hidden @ recurrence.T + biases),)

        return self.walked(step, x.astype(float), lengths, hidden.astype(float))


@converts("RNN", opset=22)
def rnn(
    b: NodeBuilder,
    x: Value,
    weight: Value,
    recurrence: Value,
    bias: Value | None = None,
    lengths: Value | None = None,
    hidden: Value | None = None,
    **attributes: Unpack[RecurrentAttributes],
) -> list[Value]:
    inputs = Inputs(x, weight, recurrence, bias, lengths, [hidden])
    return in_each_direction(Rnn, b, inputs, attributes, ["activation"])


@lowering(in_float32=True)
def lower_rnn(op: Rnn, b: TensorBuilder, *operands: Value) -> Rewrite:
    """rnn(x) = one product for all steps' inputs, and then 4 ops for each step"""
    x, weight, recurrence, bias, _, hidden = operands
    steps, (activation,) = Unrolling(op, b), op.activations
    inputs = steps.projected(x, weight, b.add(*steps.biases(bias)))
    recurrent = steps.columns(recurrence)

    def step(inputs: Value, hidden: Value) -> tuple[Value]:
        return (activation.of_value(b, b.add(inputs, steps.product(hidden, recurrent))),)

    return steps.results(step, [inputs], [hidden])
