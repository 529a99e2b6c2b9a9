"""The gated recurrent unit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack

from tosa_lite.ir.fields import Enum, Flag
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.operators.recurrent.activations import ActivationName
from tosa_lite.operators.recurrent.base import Recurrent, Unrolling
from tosa_lite.operators.recurrent.nodes import Inputs, RecurrentAttributes, in_each_direction
from tosa_lite.rewriting import Rewrite

_UPDATE, _RESET, _CANDIDATE = range(3)  # the gates' order


class Gru(Recurrent):
    """hidden = (1 - update) * candidate + update * hidden.

    The gates are stacked as update, reset, candidate. The reset gate scales the state before its
    product with the candidate's weights, or with `linear_before_reset` after it.
    """

    name = "tosa_lite.gru"
    GATES = 3
    gate_activation = Enum(ActivationName, "SIGMOID")
    candidate_activation = Enum(ActivationName, "TANH")
    linear_before_reset = Flag(False)

    @property
    def activation_names(self) -> Sequence[str]:
        return self.gate_activation, self.candidate_activation

    def evaluate(
        self, x: Array, weight: Array, recurrence: Array, bias: Array, lengths: Array, hidden: Array
    ) -> list[Array]:
        weights, recurrences = (np.split(each.astype(float), 3) for each in (weight, recurrence))
        input_biases, recurrent_biases = bias.astype(float).reshape(2, 3, -1)
        gate, candidate = (each.of_array for each in self.activations)

        def step(x: Array, hidden: Array) -> tuple[Array]:
            def from_input(index: int) -> Array:
                return x @ weights[index].T + input_biases[index]

            def from_state(index: int, state: Array) -> Array:
                return state @ recurrences[index].T + recurrent_biases[index]

            update, reset = (gate(from_input(n) + from_state(n, hidden)) for n in (_UPDATE, _RESET))
            if self.linear_before_reset:
                recalled = reset * from_state(_CANDIDATE, hidden)
            else:
                recalled = from_state(_CANDIDATE, reset * hidden)
            return ((1 - update) * candidate(from_input(_CANDIDATE) + recalled) + update * hidden,)

        return self.walked(step, x.astype(float), lengths, hidden.astype(float))


@converts("GRU", opset=22)
def gru(
    b: NodeBuilder,
    x: Value,
    weight: Value,
    recurrence: Value,
    bias: Value | None = None,
    lengths: Value | None = None,
    hidden: Value | None = None,
    *,
    linear_before_reset: int = 0,
    **attributes: Unpack[RecurrentAttributes],
) -> list[Value]:
    inputs = Inputs(x, weight, recurrence, bias, lengths, [hidden])
    fields, is_linear = ("gate_activation", "candidate_activation"), bool(linear_before_reset)
    return in_each_direction(Gru, b, inputs, attributes, fields, linear_before_reset=is_linear)


@lowering(in_float32=True)
def lower_gru(op: Gru, b: TensorBuilder, *operands: Value) -> Rewrite:
    """gru(x) = one product for all steps' inputs, and then 15 or 16 ops for each step"""
    x, weight, recurrence, bias, _, hidden = operands
    steps = Unrolling(op, b)
    gate, candidate = op.activations

    def apart(x: Value) -> tuple[Value, Value]:
        """The two gates' columns, and the candidate's."""
        return steps.gates(x, 0, _CANDIDATE), steps.gates(x, _CANDIDATE)

    input_bias, recurrent_bias = steps.biases(bias)
    gate_bias, candidate_bias = apart(recurrent_bias)
    gate_inputs, candidate_inputs = apart(steps.projected(x, weight, input_bias))
    gate_inputs = b.add(gate_inputs, gate_bias)
    if not op.linear_before_reset:
        candidate_inputs = b.add(candidate_inputs, candidate_bias)
    for_gates, for_candidate = apart(steps.columns(recurrence))

    def step(gate_inputs: Value, candidate_inputs: Value, hidden: Value) -> tuple[Value]:
        gates = gate.of_value(b, b.add(gate_inputs, steps.product(hidden, for_gates)))
        update, reset = steps.gates(gates, _UPDATE), steps.gates(gates, _RESET)
        if op.linear_before_reset:
            recalled = b.mul(reset, b.add(steps.product(hidden, for_candidate), candidate_bias))
        else:
            recalled = steps.product(b.mul(reset, hidden), for_candidate)
        proposed = candidate.of_value(b, b.add(candidate_inputs, recalled))
        return (b.add(b.mul(b.sub(1, update), proposed), b.mul(update, hidden)),)

    return steps.results(step, [gate_inputs, candidate_inputs], [hidden])
