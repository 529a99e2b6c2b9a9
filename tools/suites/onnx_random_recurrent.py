"""Random LSTM, GRU and RNN nodes."""

from __future__ import annotations

from typing import Any

import numpy as np

from tools.suites.onnx_random_nodes import FLOATS, Fixed, Node, Rng, either, pick, sizes, values
from tosa_lite.numerics import Array

# With the number of parameters that each takes.
_ACTIVATIONS = {
    **dict.fromkeys(("Sigmoid", "Tanh", "Relu", "Softsign", "Softplus"), 0),
    **dict.fromkeys(("LeakyRelu", "ThresholdedRelu", "Elu"), 1),
    **dict.fromkeys(("Affine", "ScaledTanh", "HardSigmoid"), 2),
}


def _attributes(rng: Rng, activations: int) -> dict[str, Any]:
    attributes: dict[str, Any] = {"clip": pick(rng, 0.5, 2.0)} if rng.random() < 0.3 else {}
    if rng.random() < 0.4:
        names = attributes["activations"] = [pick(rng, *_ACTIVATIONS) for _ in range(activations)]
        for place, key in enumerate(("activation_alpha", "activation_beta")):
            if count := sum(_ACTIVATIONS[name] > place for name in names):
                attributes[key] = rng.uniform(0.1, 0.9, count).tolist()
    return attributes


def _layer(rng: Rng, op_type: str, gates: int, activations: int, states: int) -> Node:
    dtype, direction = (
        pick(rng, "float32", *FLOATS),
        pick(rng, "forward", "reverse", "bidirectional"),
    )
    directions = 2 if direction == "bidirectional" else 1
    steps, batch, features, size = sizes(rng, 4, 1, 4)

    def stack(*shape: int) -> Array | Fixed:
        return either(rng, values(rng, (directions, *shape), dtype) / 8)

    lengths = either(rng, rng.integers(0, steps + 1, batch, np.int32))
    optional = [stack(2 * gates * size), lengths, *(stack(batch, size) for _ in range(states))]
    optional += [stack(3 * size)] if op_type == "LSTM" else []
    inputs = [
        values(rng, (steps, batch, features), dtype) / 2,
        stack(gates * size, features),
        stack(gates * size, size),
        *(pick(rng, None, each) for each in optional),
    ]
    attributes = _attributes(rng, activations * directions)
    attributes |= {"direction": direction, "hidden_size": size}
    tolerance = 2e-3 if dtype == "float16" else 2e-5
    return Node(op_type, inputs, attributes, pick(rng, 7, 14, 22), 1 + states, tolerance)


def lstm(rng: Rng) -> Node:
    node = _layer(rng, "LSTM", gates=4, activations=3, states=2)
    return node._replace(attributes=node.attributes | {"input_forget": pick(rng, 0, 0, 1)})


def gru(rng: Rng) -> Node:
    node = _layer(rng, "GRU", gates=3, activations=2, states=1)
    return node._replace(attributes=node.attributes | {"linear_before_reset": pick(rng, 0, 1)})


def rnn(rng: Rng) -> Node:
    return _layer(rng, "RNN", gates=1, activations=1, states=1)


GENERATORS = lstm, gru, rnn
