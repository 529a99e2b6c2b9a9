"""Attention's masks and windows."""

import numpy as np
import pytest

from tests.from_onnx.models import assert_agrees, assert_gives, model_of
from tools.suites.onnx_targets import run_on_onnx_runtime

RNG = np.random.default_rng(0)
QKV = [RNG.standard_normal((1, 2, length, 8), np.float32) for length in (5, 3, 3)]
# The second query sees nothing, and the first only what is_causal hides from it.
ALLOWED = np.array([[0, 1, 1], [0, 0, 0], [1, 0, 1], [1, 1, 1], [0, 0, 1]], bool)
MASKS = {"bool": ALLOWED, "float": np.where(ALLOWED, RNG.random((5, 3)), -np.inf).astype("f")}


def attention(attributes, mask_type=None, opset=23, **constant):
    inputs = "float[1,2,5,8] q, float[1,2,3,8] k, float[1,2,3,8] v"
    inputs += f", {mask_type}[5,3] mask" if mask_type else ""
    operands = "q, k, v, mask" if mask_type or constant else "q, k, v"
    text = f"g ({inputs}) => (float[1,2,5,8] y) {{ y = Attention <{attributes}> ({operands}) }}"
    return model_of(text, opset, **constant)


@pytest.mark.parametrize("is_constant", [False, True])
@pytest.mark.parametrize("is_causal", [0, 1])
@pytest.mark.parametrize("kind", MASKS)
def test_a_fully_masked_row_gives_zero(kind, is_causal, is_constant):
    attributes, mask = f"is_causal = {is_causal}", MASKS[kind]
    model = attention(attributes, mask=mask) if is_constant else attention(attributes, kind)
    inputs = QKV if is_constant else [*QKV, mask]
    (expected,) = run_on_onnx_runtime(model, inputs)
    assert not expected[:, :, 1 - is_causal : 2].any()
    assert_gives(model, inputs, [expected], 1e-6)


def test_the_cap_comes_before_the_mask():
    assert_agrees(attention("softcap = 0.5", "float"), [*QKV, MASKS["float"]], 1e-6)


@pytest.mark.parametrize("left, right, is_causal", [(1, 0, 0), (-1, 1, 0), (0, -1, 1), (1, -1, 0)])
def test_a_window_is_a_mask(left, right, is_causal):
    behind = np.arange(5)[:, None] - np.arange(3)
    mask = ((behind <= left) | (left < 0)) & ((-behind <= right) | (right < 0))
    expected = run_on_onnx_runtime(attention(f"is_causal = {is_causal}", mask=mask), QKV)
    window = f"left_window_size = {left}, right_window_size = {right}, is_causal = {is_causal}"
    assert_gives(attention(window, opset=25), QKV, expected, 1e-6)
