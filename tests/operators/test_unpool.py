"""MaxUnpool against ONNX Runtime. tools/suites has random ones, with any indices."""

import pytest

import tosa_lite
from tests.from_onnx.models import assert_agrees, model_of
from tests.operators.lowered import noise, op_names
from tools.suites.onnx_targets import to_tosa

WINDOW = "kernel_shape = [2, 2], strides = [2, 2]"


@pytest.mark.parametrize("size", [6, 7])
def test_a_pool_s_own_indices_need_no_scatter(size):
    text = f"""g (float[2,3,{size},{size}] x) => (float[] y) {{
      pooled, indices = MaxPool<{WINDOW}>(x)
      shape = Shape(x) changed = Neg(pooled)
      y = MaxUnpool<{WINDOW}>(changed, indices, shape)
    }}"""
    assert not {"scatter", "gather"} & set(op_names(to_tosa(model_of(text))))
    assert_agrees(model_of(text), [noise((2, 3, size, size))])


def test_a_shape_under_which_indices_have_two_readings_is_declined():
    text = f"""g (float[1,1,2,2] x, int64[1,1,2,2] indices) => (float[] y) {{
      y = MaxUnpool<{WINDOW}>(x, indices, shape)
    }}"""
    with pytest.raises(tosa_lite.VerifyError, match="read such indices differently"):
        to_tosa(model_of(text, shape=[1, 1, 5, 5]))
