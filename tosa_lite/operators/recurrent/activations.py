"""The functions that a recurrent layer may apply to its gates."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import NamedTuple

from tosa_lite.dialects import tosa
from tosa_lite.ir.fields import EnumAttr
from tosa_lite.lowering import maths
from tosa_lite.lowering.operands import Value
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.operators.hard_sigmoid import HardSigmoid
from tosa_lite.operators.leaky_relu import LeakyRelu
from tosa_lite.operators.softplus import Softplus


class Function(NamedTuple):
    """Its two callables end in the parameters alpha and beta."""

    meaning: Callable[[Array, float, float], Array]
    build: Callable[[TensorBuilder, Value, float, float], Value]
    # One for each parameter that it takes. It is None where ONNX and its runtime do not agree.
    defaults: tuple[float | None, ...] = ()


# By ONNX's name in capitals.
FUNCTIONS = {
    "SIGMOID": Function(
        lambda x, *_: 1 / (1 + np.exp(-x)),
        lambda b, x, *_: b.op(tosa.Sigmoid, x),
    ),
    "TANH": Function(
        lambda x, *_: np.tanh(x),
        lambda b, x, *_: b.op(tosa.Tanh, x),
    ),
    "RELU": Function(
        lambda x, *_: np.maximum(x, 0),
        lambda b, x, *_: b.clamp(x, 0, inf),
    ),
    "SOFTSIGN": Function(
        lambda x, *_: x / (1 + np.abs(x)),
        lambda b, x, *_: maths.divide(b, x, b.add(b.abs(x), 1)),
    ),
    "SOFTPLUS": Function(
        lambda x, *_: np.logaddexp(x, 0),
        lambda b, x, *_: b.op(Softplus, x),
    ),
    "LEAKYRELU": Function(
        lambda x, alpha, _: np.where(x < 0, alpha * x, x),
        lambda b, x, alpha, _: b.op(LeakyRelu, x, alpha=alpha),
        defaults=(0.01,),
    ),
    "THRESHOLDEDRELU": Function(
        lambda x, alpha, _: np.where(x > alpha, x, 0),
        lambda b, x, alpha, _: b.select(b.greater(x, alpha), x, 0),
        defaults=(None,),
    ),
    "ELU": Function(
        lambda x, alpha, _: np.where(x < 0, alpha * np.expm1(x), x),
        lambda b, x, alpha, _: maths.elu(b, x, alpha),
        defaults=(1.0,),
    ),
    "AFFINE": Function(
        lambda x, alpha, beta: alpha * x + beta,
        lambda b, x, alpha, beta: b.add(b.scaled(x, alpha), beta),
        defaults=(None, None),
    ),
    "SCALEDTANH": Function(
        lambda x, alpha, beta: alpha * np.tanh(beta * x),
        lambda b, x, alpha, beta: b.scaled(b.op(tosa.Tanh, b.scaled(x, beta)), alpha),
        defaults=(None, None),
    ),
    "HARDSIGMOID": Function(
        lambda x, alpha, beta: np.clip(alpha * x + beta, 0, 1),
        lambda b, x, alpha, beta: b.op(HardSigmoid, x, alpha=alpha, beta=beta),
        defaults=(0.2, 0.5),
    ),
}


class ActivationName(EnumAttr):
    name = "tosa_lite.activation"
    CASES = tuple(FUNCTIONS)


class Activation(NamedTuple):
    """A function with its parameters. Its input is first kept within `clip` of 0."""

    name: str
    alpha: float = 0.0
    beta: float = 0.0
    clip: float = inf

    def of_array(self, x: Array) -> Array:
        clipped = np.clip(x, -self.clip, self.clip)
        return FUNCTIONS[self.name].meaning(clipped, self.alpha, self.beta)

    def of_value(self, b: TensorBuilder, x: Value) -> Value:
        clipped = x if self.clip == inf else b.clamp(x, -self.clip, self.clip)
        return FUNCTIONS[self.name].build(b, clipped, self.alpha, self.beta)
