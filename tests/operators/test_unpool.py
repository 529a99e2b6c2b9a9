"""MaxUnpool against ONNX Runtime. tools/suites has random ones, with any indices."""

import pytest

import tosa_lite
from tests.formats.onnx.helpers import op_types, rewritten
from tests.from_onnx.models import assert_agrees, model_of
from tests.operators.lowered import noise, op_names
from tools.suites.onnx_targets import difference, run_on_onnx_runtime, to_tosa
from tosa_lite.formats.onnx import to_model

WINDOW = "kernel_shape = [2, 2], strides = [2, 2]"


@pytest.mark.parametrize("size", [6, 7])
def test_a_pool_s_own_indices_need_no_scatter(size):
    text = f"""g (float[2,3,{size},{size}] x) => (float[] y) {{
      pooled, indices = MaxPool<{WINDOW}>(x)
      changed = Neg(pooled)
      y = MaxUnpool<{WINDOW}>(changed, indices, shape)
    }}"""
    model, inputs = model_of(text, shape=[2, 3, size, size]), [noise((2, 3, size, size))]
    assert not {"scatter", "gather"} & set(op_names(to_tosa(model)))
    assert_agrees(model, inputs)
    decomposed = to_model(to_tosa(model, "decompose{ops=MaxUnpool}"))
    assert not {"MaxUnpool", "ScatterND", "Gather"} & set(op_types(decomposed))
    assert difference(*(run_on_onnx_runtime(each, inputs) for each in (model, decomposed))) is None


def test_a_shape_under_which_indices_have_two_readings_is_declined():
    text = f"""g (float[1,1,2,2] x, int64[1,1,2,2] indices) => (float[] y) {{
      y = MaxUnpool<{WINDOW}>(x, indices, shape)
    }}"""
    with pytest.raises(tosa_lite.VerifyError, match="read such indices differently"):
        to_tosa(model_of(text, shape=[1, 1, 5, 5]))


def test_check_generates_no_negative_index():
    text = f"""g (float[1,2,3,3] x, int64[1,2,3,3] indices) => (float[1,2,6,6] y) {{
      y = MaxUnpool<{WINDOW}>(x, indices)
    }}"""
    assert "MaxUnpool" not in op_types(rewritten(model_of(text), "decompose{ops=MaxUnpool}"))
