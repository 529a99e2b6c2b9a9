"""The `quant` casts, on types that only text can state."""

import numpy as np
import pytest

import tosa_lite

X = np.float32([[-500, 1, 500]])


def quantized(parameters, shape="1x3"):
    real, stored = f"tensor<{shape}xf32>", f"tensor<{shape}x!quant.uniform<{parameters}>>"
    module = tosa_lite.parse(f"""func.func @main(%x: {real}) -> {stored} {{
      %q = quant.qcast %x : {real} to {stored}
      return %q : {stored}
    }}""")
    return tosa_lite.evaluate(module, [X])[0].tolist()


def test_quantizing_saturates_at_the_stated_bounds():
    assert quantized("i8<-127:100>:f32, 1.0") == [[-127, 1, 100]]


@pytest.mark.parametrize("bounds", ["5:-5", "-500:500"])
def test_the_bounds_must_fit_their_integers(bounds):
    with pytest.raises(tosa_lite.ParseError, match="the bounds must rise, and fit i8"):
        quantized(f"i8<{bounds}>:f32, 1.0")


@pytest.mark.parametrize("shape", ["1x3", "1x?", "*"])
@pytest.mark.parametrize("axis", [1, 2])
def test_the_scales_must_fit_their_axis(shape, axis):
    with pytest.raises(tosa_lite.Error, match=f"has 2 scales along axis {axis}"):
        quantized(f"i8:f32:{axis}, {{1.0, 2.0}}", shape)


@pytest.mark.parametrize("zero_point", [128, 10**30])
def test_the_zero_point_must_fit_its_integers(zero_point):
    with pytest.raises(tosa_lite.VerifyError, match="does not fit i8"):
        quantized(f"i8:f32, 1.0:{zero_point}")
