"""The long short-term memory."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import Unpack

from tosa_lite.ir.fields import Enum, Flag
from tosa_lite.ir.operands import Operand, Operands, Result
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.operators.base import check_floats, check_optional
from tosa_lite.operators.recurrent.activations import Activation, ActivationName
from tosa_lite.operators.recurrent.base import Recurrent, Unrolling, check_shape
from tosa_lite.operators.recurrent.nodes import Inputs, RecurrentAttributes, in_each_direction
from tosa_lite.rewriting import Rewrite

_INPUT, _OUTPUT, _FORGET, _CANDIDATE = range(4)  # the gates' order
_PEEPHOLES = 3  # all gates but the candidate have one


class Lstm(Recurrent):
    """cell = forget * cell + input * candidate, and hidden = output * activation(cell).

    The gates are stacked as input, output, forget, candidate. With `couples_gates`, the forget
    gate is 1 - input. As in ONNX Runtime, `clip` bounds the gates' sums and not the cell.
    """

    name = "tosa_lite.lstm"
    GATES = 4
    initial_cell = Operand(rank=2)
    peepholes = Operands(Operand(rank=1))
    gate_activation = Enum(ActivationName, "SIGMOID")
    candidate_activation = Enum(ActivationName, "TANH")
    cell_activation = Enum(ActivationName, "TANH")
    couples_gates = Flag(False)
    last_cell = Result()

    @property
    def activation_names(self) -> Sequence[str]:
        return self.gate_activation, self.candidate_activation, self.cell_activation

    @property
    def activations(self) -> list[Activation]:
        of_gates, of_candidate, of_cell = super().activations
        return [of_gates, of_candidate, of_cell._replace(clip=inf)]

    def infer(self, *operands: Tensor) -> list[Tensor]:
        output, hidden = super().infer(*operands)
        cell, *peepholes = operands[6:]
        check_floats(hidden, cell, *peepholes)
        check_shape("initial cell", cell, hidden.dims)
        check_optional("vector of peepholes", peepholes)
        for each in peepholes:
            check_shape("peepholes", each, (_PEEPHOLES * hidden.dims[1],))
        return [output, hidden, cell]

    def evaluate(
        self, x: Array, weight: Array, recurrence: Array, bias: Array, lengths: Array, *rest: Array
    ) -> list[Array]:
        x, weight, recurrence, bias, hidden, cell, *peepholes = (
            each.astype(float) for each in (x, weight, recurrence, bias, *rest)
        )
        gate, candidate, squashed = (each.of_array for each in self.activations)

        def step(x: Array, hidden: Array, cell: Array) -> tuple[Array, Array]:
            stacked = x @ weight.T + hidden @ recurrence.T + sum(np.split(bias, 2))
            sums = np.split(stacked, self.GATES, axis=1)

            def opened(index: int, cell: Array) -> Array:
                seen = np.split(peepholes[0], _PEEPHOLES)[index] * cell if peepholes else 0
                return gate(sums[index] + seen)

            admitted = opened(_INPUT, cell)
            kept = 1 - admitted if self.couples_gates else opened(_FORGET, cell)
            cell = kept * cell + admitted * candidate(sums[_CANDIDATE])
            return opened(_OUTPUT, cell) * squashed(cell), cell

        return self.walked(step, x, lengths, hidden, cell)


@converts("LSTM", opset=22)
def lstm(
    b: NodeBuilder,
    x: Value,
    weight: Value,
    recurrence: Value,
    bias: Value | None = None,
    lengths: Value | None = None,
    hidden: Value | None = None,
    cell: Value | None = None,
    peepholes: Value | None = None,
    *,
    input_forget: int = 0,
    **attributes: Unpack[RecurrentAttributes],
) -> list[Value]:
    more = [] if peepholes is None else [peepholes]
    inputs = Inputs(x, weight, recurrence, bias, lengths, [hidden, cell], more)
    fields = "gate_activation", "candidate_activation", "cell_activation"
    return in_each_direction(Lstm, b, inputs, attributes, fields, couples_gates=bool(input_forget))


@lowering(in_float32=True)
def lower_lstm(op: Lstm, b: TensorBuilder, *operands: Value) -> Rewrite:
    """lstm(x) = one product for all steps' inputs, and then 15 ops for each step"""
    x, weight, recurrence, bias, _, hidden, cell, *peepholes = operands
    steps = Unrolling(op, b)
    gate, candidate, squashed = op.activations
    inputs = steps.projected(x, weight, b.add(*steps.biases(bias)))
    recurrent = steps.columns(recurrence)
    seen = [steps.gates(steps.rows(each), n) for each in peepholes for n in range(_PEEPHOLES)]

    def step(inputs: Value, hidden: Value, cell: Value) -> tuple[Value, Value]:
        sums = b.add(inputs, steps.product(hidden, recurrent))
        all_gates = None if seen else gate.of_value(b, steps.gates(sums, 0, _CANDIDATE))

        def opened(index: int, cell: Value) -> Value:
            if all_gates is not None:
                return steps.gates(all_gates, index)
            return gate.of_value(b, b.add(steps.gates(sums, index), b.mul(seen[index], cell)))

        admitted = opened(_INPUT, cell)
        kept = b.sub(1, admitted) if op.couples_gates else opened(_FORGET, cell)
        proposed = candidate.of_value(b, steps.gates(sums, _CANDIDATE))
        cell = b.add(b.mul(kept, cell), b.mul(admitted, proposed))
        return b.mul(opened(_OUTPUT, cell), squashed.of_value(b, cell)), cell

    return steps.results(step, [inputs], [hidden, cell])
