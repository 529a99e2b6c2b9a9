"""What the random nodes cannot show of LSTM, GRU and RNN, as ONNX Runtime does not run it."""

from itertools import islice

import numpy as np
import pytest

import tosa_lite
from tests.from_onnx.models import assert_agrees, assert_gives, model_of
from tools.suites import onnx_random
from tools.suites.onnx_random_nodes import Fixed
from tools.suites.onnx_targets import to_tosa

FIRST_OPSET_WITH_LAYOUT = 14


def batch_first(x):
    if isinstance(x, Fixed):
        return Fixed(batch_first(x.values))
    return None if x is None else np.ascontiguousarray(x.swapaxes(0, 1))


@pytest.mark.parametrize("family", ["lstm", "gru", "rnn"])
def test_layout_only_moves_the_batch(family):
    for node, (sequence, *states) in islice(onnx_random.runnable(family, seed=3), 4):
        inputs = [batch_first(x) if n in (0, 5, 6) else x for n, x in enumerate(node.inputs)]
        attributes = node.attributes | {"layout": 1}
        moved = node._replace(inputs=inputs, attributes=attributes, opset=FIRST_OPSET_WITH_LAYOUT)
        expected = [sequence.transpose(2, 0, 1, 3), *map(batch_first, states)]
        assert_gives(*onnx_random.model_of([moved]), expected, node.tolerance)


def layer(attributes="", steps=3, more=""):
    text = f"""g (float[{steps},2,1] x) => (float[1,2,1] h) {{
        "", h = RNN <hidden_size = 1{attributes}> (x, w, w{more})
    }}"""
    return model_of(text, w=np.float32([[[0.5]]]), short=np.int32([1, 2]), long=np.int32([1, 4]))


def test_nan_past_a_length_is_not_read():
    x = np.float32([[1, 2], [np.nan, 3], [np.nan, np.inf]]).reshape(3, 2, 1)
    assert_agrees(layer(', direction = "reverse"', more=', "", short'), [x], 1e-6)


@pytest.mark.parametrize(
    "model, reason",
    [
        (layer(steps=10**6), "1,000,000 time steps exceed the budget of 4,096; raise max-bins"),
        (layer(more=', "", long'), r"a length outside \[0, 3\]"),
        (layer(', activations = ["Swish"]'), "the activation 'Swish' is not known"),
        (layer(', activations = ["Affine"]'), "Affine needs its parameters stated"),
        (layer(", clip = -1.0"), "needs a positive clip"),
        (layer(more=", w"), "'bias' .* rank"),
    ],
)
def test_declines_with_the_reason(model, reason):
    with pytest.raises(tosa_lite.Error, match=reason):
        to_tosa(model)
