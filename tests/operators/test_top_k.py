"""TopK against ONNX Runtime: each way on its own, and the plans for long axes."""

import numpy as np
import pytest

import tosa_lite
from tests.formats.onnx.helpers import op_types, rewritten
from tests.from_onnx.models import assert_agrees, model_of
from tests.operators.lowered import noise, op_names
from tools.suites.onnx_targets import difference, run_on_onnx_runtime, to_tosa

NAN, INF = np.nan, np.inf
NAMES = {"float32": "float", "float64": "double"}


def top_k(x, k, largest=True, opset=21):
    kind, shape = NAMES.get(x.dtype.name, x.dtype.name), [*x.shape[:-1], k]
    text = f"""g ({kind}{list(x.shape)} x) => ({kind}{shape} values, int64{shape} indices) {{
      values, indices = TopK<largest = {int(largest)}>(x, k)
    }}"""
    return model_of(text, opset, k=[k])


def awkward_rows(rows, length):
    """Each has only two distinct values, so that every pair of special ones meets."""
    special = np.float32([NAN, INF, -INF, 0, 1, np.finfo("float32").min])
    pairs = np.stack(np.triu_indices(len(special)), 1)
    choices = noise((rows, length), "uint8") % 16 == 0
    return special[np.take_along_axis(np.resize(pairs, (rows, 2)), choices.astype(int), 1)]


@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize(
    ("length", "k", "telling_op", "gathers"),
    [
        (30, 3, "reduce_min", 1),
        (14, 14, "reduce_sum", 1),
        (256, 200, "reverse", 1),
        (701, 4, "mul", 2),
    ],
    ids=["maxima", "ranks", "sort", "groups"],
)
def test_ties_infinities_and_nan(length, k, telling_op, gathers, largest):
    x = awkward_rows(42, length)
    names = op_names(to_tosa(top_k(x, k, largest)))
    assert telling_op in names and names.count("gather") >= gathers
    assert_agrees(top_k(x, k, largest), [x])


@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize("dtype", ["float16", "float64", "uint8", "int16", "int32", "int64"])
def test_decomposed_nodes_keep_the_whole_range_of_their_type(dtype, largest):
    x = noise((3, 1001), dtype)
    x[0] = NAN if x.dtype.kind == "f" else np.iinfo(dtype).min
    x[1, 5:] = -INF if x.dtype.kind == "f" else np.iinfo(dtype).max
    model = top_k(x, 7, largest, opset=13)
    decomposed = rewritten(model, "decompose{ops=TopK}", check=False)
    assert not {"TopK", "GatherElements", "GatherND"} & set(op_types(decomposed))
    assert difference(*(run_on_onnx_runtime(each, [x]) for each in (model, decomposed))) is None


@pytest.mark.parametrize("k", [1, 300, 100_000])
def test_a_long_axis_is_a_bounded_graph(k):
    module = to_tosa(top_k(np.zeros(100_000, np.float32), k))
    assert len(op_names(module)) <= (40 if k == 1 else 4000)


def test_quantized_values_are_ordered_as_integers():
    text = """g (int8[2,40] x) => (int8[2,5] y, int64[2,5] indices) {
      real = DequantizeLinear(x, scale, zero)
      values, indices = TopK(real, k)
      y = QuantizeLinear(values, scale, zero)
    }"""
    model = model_of(text, k=[5], scale=np.float32(0.1), zero=np.int8(3))
    assert "f32" not in tosa_lite.to_text(to_tosa(model))
    assert_agrees(model, [noise((2, 40), "int8") // 16])


def test_the_budget_chooses_the_way_and_then_declines():
    x = noise((1, 60))
    assert "reduce_sum" in op_names(to_tosa(top_k(x, 50)))
    assert "reduce_sum" not in op_names(to_tosa(top_k(x, 50), "target=tosa{max-bytes=4000}"))
    with pytest.raises(tosa_lite.VerifyError, match="its comparisons would take 240 bytes"):
        to_tosa(top_k(x, 50), "target=tosa{max-bytes=100}")
