"""What the recurrent operators share: their operands, and the walk along the sequence."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import inf
from typing import ClassVar, TypeAlias

from tosa_lite.dialects import tosa
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Domain, Finite, Range
from tosa_lite.ir.fields import Flag, Float, Floats
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.shape_rules import check_integer
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.lowering.operands import Value, dims, element, known, need
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.arithmetic import within
from tosa_lite.operators.base import StaticOp, check_floats
from tosa_lite.operators.recurrent.activations import Activation

_LENGTHS = 4  # the operand's index

# From what a step reads of the sequence, and the states, to the new states. The hidden one leads.
ArrayStep: TypeAlias = Callable[..., Sequence[Array]]
ValueStep: TypeAlias = Callable[..., Sequence[Value]]


class Recurrent(StaticOp):
    """The input is [steps, batch, features], and a state [batch, hidden].

    The weights stack their gates' rows, and the bias holds the input's and then the recurrence's.
    Steps past a sequence's length give 0 and keep its states; an empty sequence's are 0.
    `alphas` and `betas` are empty, or have an entry for each activation.
    """

    GATES: ClassVar[int]
    input = Operand(rank=3)
    weight = Operand(rank=2)
    recurrence = Operand(rank=2)
    bias = Operand(rank=1)
    lengths = Operand(rank=1)
    initial_hidden = Operand(rank=2)
    reverse = Flag(False)
    clip = Float(inf)
    alphas = Floats(())
    betas = Floats(())
    output = Result()
    last_hidden = Result()

    @property
    def activation_names(self) -> Sequence[str]:
        raise NotImplementedError

    @property
    def activations(self) -> list[Activation]:
        names = self.activation_names
        alphas, betas = (given or [0.0] * len(names) for given in (self.alphas, self.betas))
        return [Activation(*each, self.clip) for each in zip(names, alphas, betas)]

    def infer(self, *operands: Tensor) -> list[Tensor]:
        x, weight, recurrence, bias, lengths, hidden = operands[:6]
        check_floats(x, weight, recurrence, bias, hidden)
        check_integer("lengths", lengths)
        (steps, batch, features), size = x.dims, recurrence.dims[1]
        if not (x.size and size):
            raise Invalid(f"needs an input and a state that are not empty, not {x} and {hidden}")
        check_shape("weight", weight, (self.GATES * size, features))
        check_shape("recurrence", recurrence, (self.GATES * size, size))
        check_shape("bias", bias, (2 * self.GATES * size,))
        check_shape("lengths", lengths, (batch,))
        check_shape("initial state", hidden, (batch, size))
        if not self.clip > 0:
            raise Invalid(f"needs a positive clip, not {self.clip}")
        count = len(self.activation_names)
        if any(given and len(given) != count for given in (self.alphas, self.betas)):
            raise Invalid(f"needs {count} alphas and betas, or none")
        return [Tensor((steps, batch, size), x.element), hidden]

    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        return Range(0, shapes[0][0]) if index == _LENGTHS else Finite()

    def order(self) -> range:
        steps = range(dims(self.input)[0])
        return steps[::-1] if self.reverse else steps

    def walked(self, step: ArrayStep, x: Array, lengths: Array, *states: Array) -> list[Array]:
        """The meaning, from that of one step."""
        require(within(lengths, 0, len(x)), f"has a length outside [0, {len(x)}]")
        output = np.zeros((len(x), *states[0].shape))
        for time in self.order():
            is_running = (time < lengths)[:, None]
            updated = step(x[time], *states)
            states = tuple(np.where(is_running, new, old) for new, old in zip(updated, states))
            output[time] = np.where(is_running, states[0], 0)
        return [output, *(np.where(lengths[:, None] > 0, state, 0) for state in states)]


def check_shape(name: str, tensor: Tensor, shape: Shape) -> None:
    if tensor.shape != shape:
        raise Invalid(f"needs its {name} to have the shape {list(shape)}, not {tensor}")


class Unrolling:
    """Builds the steps of one operator. Within them every tensor is [1, batch, columns]."""

    def __init__(self, op: Recurrent, b: TensorBuilder) -> None:
        self._op, self._b = op, b
        self._steps, self._batch, _ = dims(op.input)
        self.size = dims(op.recurrence)[1]
        b.budget.steps("time steps", self._steps)
        products = self._steps * self._batch * op.GATES * self.size
        b.budget.tensor("its input's products", products, element(op.input))

    def rows(self, x: Value) -> Value:
        return self._b.reshape(x, (1, -1, dims(x)[-1]))

    def columns(self, weight: Value) -> Value:
        """Weights as the right operand of `product`."""
        return self.rows(self._b.transpose(weight, (1, 0)))

    def gates(self, x: Value, first: int, count: int = 1) -> Value:
        """The columns of some gates."""
        return self._b.slice_axis(x, 2, first * self.size, count * self.size)

    def biases(self, bias: Value) -> tuple[Value, Value]:
        """The input's and the recurrence's."""
        both, count = self.rows(bias), self._op.GATES
        return self.gates(both, 0, count), self.gates(both, count, count)

    def product(self, x: Value, columns: Value) -> Value:
        zero = self._b.zero_point(x)
        return self._b.op(tosa.MatMul, x, columns, zero, zero)

    def projected(self, x: Value, weight: Value, bias: Value) -> Value:
        """The input's share of the gates, for all steps in one product."""
        return self._b.add(self.product(self.rows(x), self.columns(weight)), bias)

    def results(
        self, step: ValueStep, sequences: Sequence[Value], initial: Sequence[Value]
    ) -> list[Value]:
        """`step` takes its rows of each of the `sequences`, and then the states."""
        b, is_running = self._b, self._running()
        states: Sequence[Value] = [self.rows(state) for state in initial]
        hidden_at = {}
        for time in self._op.order():
            new = step(*(self._at(x, time) for x in sequences), *states)
            if is_running is not None:
                now = self._at(is_running, time)
                new = [b.select(now, *pair) for pair in zip(new, states)]
            states, hidden_at[time] = new, new[0]
        output = b.concat([hidden_at[time] for time in range(self._steps)], 1)
        if is_running is not None:
            output = b.select(is_running, output, 0)
            states = [b.select(self._at(is_running, 0), state, 0) for state in states]
        tensors = self._op.inferred_types()
        return [b.reshape(x, tensor.dims) for x, tensor in zip([output, *states], tensors)]

    def _at(self, sequence: Value, time: int) -> Value:
        return self._b.slice_axis(sequence, 1, time * self._batch, self._batch)

    def _running(self) -> Value | None:
        """For each step of each sequence, whether it lies within the length. None if all do."""
        b, lengths = self._b, self._op.lengths
        if (values := known(lengths)) is not None:
            need(within(values, 0, self._steps), f"it has a length outside [0, {self._steps}]")
            if (values == self._steps).all():
                return None
        times = b.tensor(np.arange(self._steps)[:, None], element(lengths))
        return b.reshape(b.greater(lengths, times), (1, -1, 1))
