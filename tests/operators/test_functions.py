"""The stated accuracy of the lowered functions, over all of f32's range."""

import numpy as np
import pytest

from tests.from_onnx.models import assert_gives, model_of
from tests.from_onnx.sloppy_device import run_sloppily
from tools.suites.onnx_targets import difference, run_on_arm, to_tosa
from tosa_lite.numerics.arithmetic import erf

RNG = np.random.default_rng(0)
SPECIAL = np.float32([0, -0.0, 1, -1, 0.5, 3, np.inf, -np.inf, np.nan])
FUNCTIONS = {
    "Asin": np.arcsin,
    "Acos": np.arccos,
    "Atan": np.arctan,
    "Sinh": np.sinh,
    "Cosh": np.cosh,
    "Asinh": np.arcsinh,
    "Acosh": np.arccosh,
    "Atanh": np.arctanh,
    "Expm1": np.expm1,
    "Log1p": np.log1p,
}


def any_size(count, low, high):
    return (RNG.choice([-1, 1], count) * np.exp2(RNG.uniform(low, high, count))).astype(np.float32)


@pytest.mark.parametrize("op_type", FUNCTIONS)
def test_functions_keep_their_relative_precision(op_type):
    near_one = 1 + any_size(2000, -24, -1)
    parts = any_size(4000, -120, 127.9), any_size(8000, -3, 7), near_one, -near_one, SPECIAL, [89.4]
    x = np.concatenate(parts, dtype=np.float32)
    model = model_of(f"g (float[{x.size}] x) => (float[{x.size}] y) {{ y = {op_type}(x) }}", 29)
    with np.errstate(all="ignore"):
        expected = FUNCTIONS[op_type](x.astype(float)).astype(np.float32)
    assert difference([expected], run_on_arm(to_tosa(model), [x]), relative=5e-7) is None


def remainders(x, y, fmod, is_constant=False):
    tensor = f"{x.dtype.name.replace('32', '')}[{x.size}]"
    inputs = f"{tensor} x" if is_constant else f"{tensor} x, {tensor} y"
    text = f"g ({inputs}) => ({tensor} r) {{ r = Mod <fmod = {fmod}> (x, y) }}"
    module = to_tosa(model_of(text, 28, **{"y": y} if is_constant else {}))
    with np.errstate(all="ignore"):
        expected = (np.fmod if fmod else np.mod)(x, y)
    return expected, run_sloppily(module, [x] if is_constant else [x, y], 0)[0]


@pytest.mark.parametrize("fmod", [0, 1])
def test_remainders_are_exact_within_the_limit(fmod):
    y = any_size(60_000, -140, 127.9)
    special_x, special_y = np.meshgrid(SPECIAL, SPECIAL)
    ratios = np.concatenate([any_size(40_000, -3, 47), RNG.integers(-5000, 5000, 20_000)])
    with np.errstate(over="ignore"):
        x = np.concatenate([y * ratios, special_x], axis=None, dtype=np.float32)
    expected, actual = remainders(x, np.concatenate([y, special_y], axis=None), fmod)
    assert difference([expected], [actual]) is None
    assert (np.signbit(expected) == np.signbit(actual))[expected == 0].all()


def test_every_quotient_of_f16_is_within_the_limit():
    x, y = RNG.integers(1 << 16, size=(2, 50_000), dtype=np.uint16).view(np.float16)
    assert difference(*([each] for each in remainders(x, y, 1))) is None


@pytest.mark.parametrize("divisor", [0.25, -8, 0.1, 2 * np.pi])
def test_a_remainder_past_the_limit_is_exact_or_nan(divisor):
    x = any_size(20_000, -20, 127.9)
    expected, actual = remainders(x, np.float32(divisor), 1, is_constant=True)
    assert ((actual == expected) | (np.isnan(actual) & (np.abs(x) > 2.0**47 * abs(divisor)))).all()


def test_gated_activations():
    text = """g (float[9] gate, float[9] x) => (float[9] a, float[9] b) {
        a = SwiGLU <alpha = 0.5> (gate, x)
        b = GeGLU(gate, x)
    }"""
    gate, x = RNG.standard_normal((2, 9), np.float32)
    expected = [gate / (1 + np.exp(-gate / 2)) * x, gate / 2 * (1 + erf(gate / 2**0.5)) * x]
    assert_gives(model_of(text, 29), [gate, x], [each.astype("f") for each in expected], 1e-6)
