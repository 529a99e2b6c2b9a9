"""Each other way to say an operator: it is the one that is taken, and ONNX Runtime agrees."""

from collections import Counter

import numpy as np
import onnx
import pytest

import tosa_lite
from tests.formats.onnx.helpers import floats, native, op_types
from tools.suites.onnx_lists import fitted
from tools.suites.onnx_samples import model
from tosa_lite.formats.onnx import to_model
from tosa_lite.lowering.elementary import ERF_FOR_F32, WAVE_ERROR
from tosa_lite.rewriting.statistics import counting_into
from tosa_lite.targets.onnx.remedies import REMEDIES

SHAPE = (2, 2, 4, 4)
X, Y = floats(*SHAPE) * 3, floats(*SHAPE, seed=1) * 3
X.flat[:8], Y.flat[:8] = [0, 0.5, 1.5, -2.5, 7, -1, 1, 2], [1, 0.5, 2, -2.5, 7, 4, -1, 2]
INDICES = np.int64([[[[3, 0, 1, 2]] * 4] * 2] * 2)
CONSTANTS = {
    "zero": np.float32(0),
    "six": np.float32(6),
    "half": np.float32(0.5),
    "first": np.int64([1]),
    "last": np.int64([3]),
    "two": np.int64([2]),
    "back": np.int64([-1]),
    "before": np.int64([-9]),
    "repeats": np.int64([1, 2, 1, 19]),
    "pads": np.int64([0, 0, 1, 0, 0, 0, 2, 1]),
    "matrix": np.int64([4, 16]),
    "longer": np.int64([2, 1, 2, 4, 4]),
    "scales": np.float32([1, 1, 2, 1.5]),
    "picks": np.int64([3, 0, 1, 1, 2, 0, 3, 2, 0]),
    "picks_of_two": np.int64([1, 0, 0, 1, 0, 1, 1, 0, 1, 0, 0]),
    "four": np.int64([4]),
    "rows": np.int64([2, 2, -1, 1]),
    "square": np.int64([2, 2]),
    "rows_of_four": np.int64([-1, 4]),
    "bytes": np.arange(12, dtype=np.int8).reshape(4, 3),
    "w": floats(2, 2, 3, 3),
    "table": floats(4, 3),
}
MOVES = "Reshape Transpose Slice Concat"
INTEGERS = "Cast Add Mul Sub Less Greater Equal Where"
P, Q = "p = Greater(x, zero)", "q = Greater(y, zero)"

# The remedy, the nodes up to the last one's call, and the list.
CASES = [
    ("sub_by_add", "Sub(x, y)", "Add Neg"),
    ("add_by_sum", "Add(x, y)", "Sum"),
    ("add_by_sub", "Add(x, y)", "Sub Neg"),
    ("negate_by_mul", "Neg(x)", "Mul"),
    ("negate_by_sub", "Neg(x)", "Sub"),
    ("mul_by_div", "Mul(x, y)", "Div"),
    ("reciprocal_by_div", "Softmax(x)", "ReduceMax Sub Exp ReduceSum Div Mul"),
    ("abs_by_maximum", "Abs(x)", "Relu Neg Add"),
    ("slope_by_relu", "LeakyRelu(x)", "Relu Neg Sub Mul"),
    ("extreme_by_clamp", "Max(x, half)", "Clip"),
    ("extreme_by_its_twin", "Max(x, y)", "Min Neg"),
    ("extreme_by_select", "Min(x, y)", "Greater Equal Where"),
    ("relu_by_clip", "Relu(x)", "Clip"),
    ("clamp_by_extremes", "Clip(x, zero, six)", "Max Min"),
    ("clamp_by_relu", "Clip(x, half, six)", "Relu Add Sub"),
    ("rounding_by_its_twin", "Ceil(x)", "Floor Neg"),
    ("floor_by_round", "Floor(x)", "Round Greater Sub Where"),
    ("floor_by_cast", "Floor(x)", "Cast Abs Greater Sub Where"),
    ("round_by_floor", "Round(x)", "Floor Ceil Sub Mul Greater Equal And Or Where"),
    ("sigmoid_by_exp", "Sigmoid(x)", "Exp Neg Add Reciprocal"),
    ("sigmoid_by_tanh", "Sigmoid(x)", "Tanh Mul Add"),
    ("tanh_by_sigmoid", "Tanh(x)", "Sigmoid Mul Add"),
    ("root_by_pow", "a = Abs(x); Sqrt(a)", "Abs Pow"),
    ("reciprocal_by_pow", "Reciprocal(y)", "Pow"),
    ("rsqrt_by_sqrt", "LayerNormalization(x, y)", "ReduceSum Sub Mul Add Sqrt Div"),
    ("rsqrt_by_exp", "a = Abs(x); Sqrt(a)", "Abs Exp Log Mul Reciprocal"),
    (
        "pow_by_exp",
        "Pow(x, y)",
        "Cast Exp Log Abs Neg Floor Reciprocal And Mul Add Greater Equal Where",
    ),
    ("exp_by_pow", "Exp(x)", "Pow"),
    ("compare_the_other_way", "Greater(x, y)", "Less"),
    ("at_least_by_greater", "LessOrEqual(x, y)", "Greater Equal Or"),
    ("at_least_without_equal", "LessOrEqual(x, y)", "Greater Not And Or"),
    ("greater_by_at_least", "Less(x, y)", "GreaterOrEqual And Not"),
    ("equal_by_at_least", "Equal(x, y)", "GreaterOrEqual And"),
    ("connective_by_others", f"{P} {Q}; Xor(p, q)", "Greater And Not"),
    ("connective_by_numbers", f"{P} {Q}; Or(p, q)", "Greater Cast Add"),
    ("not_by_numbers", f"{P}; Not(p)", "Greater Cast Add"),
    ("not_by_xor", f"{P}; Not(p)", "Greater Xor"),
    ("number_of_truth_by_select", f"{P}; Cast<to = 1>(p)", "Greater Where"),
    ("select_by_products", f"{P}; Where(p, half, six)", "Greater Cast Add Sub Mul"),
    ("select_by_gather", f"{P}; Where(p, x, six)", "Greater Cast Add Mul Reshape Concat Gather"),
    ("low_bits_by_remainder", "BitwiseAnd(i, first)", "Mod"),
    ("tile_by_expand", "Tile(x, repeats)", "Expand Reshape"),
    ("tile_by_concat", "Tile(x, repeats)", "Concat"),
    ("tile_by_gather", "Tile(x, repeats)", "Gather"),
    ("pad_by_concat", "Pad(x, pads, six)", "Concat"),
    ("concat_by_pads", "Concat<axis = 2>(x, y)", "Pad Add"),
    ("slice_by_split", "Slice(x, first, last, two)", "Split"),
    ("slice_by_gather", "Slice(x, first, last, two)", "Gather"),
    ("steps_by_gather", "Slice(x, last, before, two, back)", "Gather"),
    (
        "flip_sign_bit_by_add",
        "r = Reshape(u, square); MatMulInteger(r, r)",
        "Cast Add Sub MatMul Reshape",
    ),
    (
        "cast_by_linear_node",
        "r = Reshape(x, rows_of_four) d = DequantizeLinear(bytes, half); Gemm(r, d)",
        "DequantizeLinear MatMul Reshape",
    ),
    ("reshape_to_a_matrix", "Reshape(x, matrix)", "Flatten"),
    ("reshape_by_unit_axes", "Reshape(x, longer)", "Unsqueeze"),
    ("transpose_by_gather", "Transpose(x)", "Reshape Gather"),
    (
        "batches_as_one",
        "r = Reshape(i, rows); GatherND<batch_dims = 2>(x, r)",
        f"Gather Reshape {INTEGERS}",
    ),
    ("gather_by_gather_nd", "Gather(x, picks_of_two)", "GatherND Reshape"),
    ("gather_by_elements", "Gather(x, picks_of_two)", "GatherElements Reshape"),
    ("gather_by_slices", "Gather<axis = 3>(x, picks)", MOVES),
    ("gather_by_product", "Gather(table, i)", f"MatMul Reshape {INTEGERS}"),
    ("shift_by_bare_maximum", "LogSoftmax(x)", "ReduceMax Sub Exp ReduceSum Log"),
    ("reduce_by_its_twin", "ReduceMin(x, two)", "ReduceMax ReduceL1 Min Neg"),
    ("sum_by_mean", "ReduceSum(x, two)", "ReduceMean Mul"),
    ("sum_by_product", "ReduceSum(x, two)", "MatMul Reshape"),
    ("reduce_by_halves", "s = Slice(x, first, four, two); ReduceProd(s, two)", "Slice Mul"),
    ("mean_by_pool", "GlobalAveragePool(x)", "AveragePool"),
    ("place_of_extreme", "ArgMin<axis = 3>(x)", f"ArgMax ReduceMax Neg Not Reshape {INTEGERS}"),
    (
        "place_by_comparing",
        "ArgMax<axis = 3>(x)",
        f"ReduceMax ReduceL1 Min Not Or Reshape {INTEGERS}",
    ),
    ("matmul_by_gemm", "MatMul(x, table)", "Gemm Reshape"),
    ("matmul_by_conv", "MatMul(x, table)", "Conv Reshape"),
    ("matmul_by_sums", "MatMul(x, y)", "Mul ReduceSum Reshape"),
    (
        "max_pool_by_slices",
        "MaxPool<kernel_shape = [3, 2], strides = [2, 2], pads = [1, 0, 1, 0]>(x)",
        f"Max {MOVES}",
    ),
    (
        "avg_pool_by_conv",
        "AveragePool<kernel_shape = [3, 3], pads = [1, 0, 1, 2]>(x)",
        f"Conv Mul {MOVES}",
    ),
    (
        "avg_pool_by_slices",
        "AveragePool<kernel_shape = [3, 3], pads = [1, 0, 1, 2]>(x)",
        f"Add Mul {MOVES}",
    ),
    ("conv_by_matmul", "Conv<pads = [1, 2, 0, 1], strides = [2, 1]>(x, w)", f"MatMul {MOVES}"),
    (
        "conv_transpose_by_phases",
        "ConvTranspose<strides = [2, 3], pads = [1, 0, 0, 2]>(x, w)",
        f"Conv {MOVES}",
    ),
    (
        "blocks_with_channels_first",
        "ConvTranspose<strides = [2, 2], group = 2>(x, w)",
        f"Conv {MOVES}",
    ),
    ("conv_transpose_by_spreading", "ConvTranspose<strides = [2, 2]>(x, y)", f"Conv Pad {MOVES}"),
    ("resize_by_picking", "Resize(x, , scales)", "Gather"),
    ("resize_by_matmul", 'Resize<mode = "cubic">(x, , scales)', "MatMul Reshape"),
    (
        "by_its_nodes",
        'BitShift<direction = "LEFT">(u, u)',
        "Cast Mul Add Sub Less Greater Where Div Reshape GatherND Max Min",
    ),
]


def model_for(nodes, inputs):
    first, _, call = nodes.rpartition(";")
    used = {name: x for name, x in CONSTANTS.items() if name in nodes}
    proto = model(f"({inputs}) => (z) {{ {first} z = {call} }}", **used)
    return onnx.shape_inference.infer_shapes(proto)


def fitted_by(remedy, proto, listed):
    with counting_into(fired := Counter()):
        result = fitted(proto, listed.split(), check=True)
    assert remedy in fired
    onnx.checker.check_model(result, full_check=True)
    return result


@pytest.mark.parametrize("remedy, nodes, listed", CASES, ids=[case[0] for case in CASES])
def test_remedy(remedy, nodes, listed):
    arguments = "float[2,2,4,4] x, float[2,2,4,4] y, int64[2,2,4,4] i, uint8[4] u"
    proto, inputs = model_for(nodes, arguments), [X, Y, INDICES, np.uint8([0, 1, 3, 7])]
    (actual,), (expected,) = native(fitted_by(remedy, proto, listed), inputs), native(proto, inputs)
    assert actual.dtype == expected.dtype
    np.testing.assert_allclose(actual, expected, 1e-5, 1e-5)


@pytest.mark.parametrize("op_type", ["Floor", "Ceil", "Round"])
def test_a_large_double_has_a_fraction_too(op_type):
    proto = model_for(f"{op_type}(x)", "double[6] x")
    x = np.float64([-1.5, 2**24 + 0.5, 2**24 + 1.5, -(2**40) - 0.25, 2**51 + 0.5, 1e300])
    listed = "Cast Abs Neg Sub Mul Greater Equal And Or Where"
    result = fitted_by("floor_by_cast", proto, listed)
    np.testing.assert_array_equal(native(result, [x]), native(proto, [x]))


ROWS, IMAGE = "tensor<2x4x8xf32>", "tensor<2x2x4x4xf32>"
SCATTER = f"tosa.scatter %r, %i, %s : ({ROWS}, tensor<2x2xi32>, tensor<2x2x8xf32>) -> {ROWS}"
TOSA_CASES = [
    (
        "ignore_nan_by_select",
        f"tosa.maximum %x, %y {{nan_mode = IGNORE}} : ({IMAGE}, {IMAGE}) -> {IMAGE}",
        "Max Equal Where",
    ),
    (
        "clamp_nan_by_select",
        f"tosa.clamp %x {{min_val = 1.0 : f32, max_val = 2.0 : f32, nan_mode = IGNORE}} "
        f": ({IMAGE}) -> {IMAGE}",
        "Min GreaterOrEqual Where",
    ),
    (
        "select_booleans",
        "tosa.select %p, %p, %q : (tensor<2xi1>, tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>",
        "And Or Not",
    ),
    ("reverse_by_gather", f"tosa.reverse %x {{axis = 2 : i32}} : ({IMAGE}) -> {IMAGE}", "Gather"),
    ("scatter_constant_by_gather", SCATTER.replace("%i", "%fixed"), "Concat Gather Reshape"),
    ("scatter_by_elements", SCATTER, "ScatterElements Reshape Tile"),
    ("scatter_by_scatter_nd", SCATTER, "ScatterND Reshape Cast Add"),
    ("scatter_by_search", SCATTER, "Equal Where ReduceMax Concat Gather Add Reshape"),
    (
        "erf_by_tanh_without_casts",
        "tosa.erf %h : (tensor<64xf16>) -> tensor<64xf16>",
        "Clip Mul Add Tanh",
    ),
    (
        "conv2d_as_operator",
        "tosa.transpose_conv2d %x, %w, %zero, %zero, %zero {acc_type = f32, "
        "out_pad = array<i64: 0, -1, 0, 0>, stride = array<i64: 2, 2>} : "
        f"({IMAGE}, {IMAGE}, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x3x10x2xf32>",
        f"Conv Pad {MOVES}",
    ),
]


@pytest.mark.parametrize("remedy, op, listed", TOSA_CASES, ids=[case[0] for case in TOSA_CASES])
def test_remedy_for_a_tosa_op(remedy, op, listed):
    result = op.rpartition("-> ")[2]
    module = tosa_lite.parse(f"""
      func.func @main(%x: {IMAGE}, %y: {IMAGE}, %r: {ROWS}, %s: tensor<2x2x8xf32>,
          %i: tensor<2x2xi32>, %p: tensor<2xi1>, %q: tensor<2xi1>, %h: tensor<64xf16>)
          -> {result} {{
        %zero = "tosa.const"() <{{values = dense<0.0> : tensor<1xf32>}}> : () -> tensor<1xf32>
        %w = "tosa.const"() <{{values = dense<{Y.tolist()}> : {IMAGE}}}> : () -> {IMAGE}
        %fixed = "tosa.const"() <{{values = dense<[[3, 0], [1, 2]]> : tensor<2x2xi32>}}>
          : () -> tensor<2x2xi32>
        %0 = {op}
        return %0 : {result}
      }}""")
    x = np.where(X > 4, np.float32("nan"), X) if "IGNORE" in op else X
    inputs = [x, Y, X.reshape(2, 4, 8), Y[0].reshape(2, 2, 8), np.int32([[2, 1], [0, 3]])]
    inputs += [np.array([True, False]), np.array([False, True]), X.ravel().astype(np.float16)]
    (expected,) = native(to_model(module), inputs)
    (actual,) = native(fitted_by(remedy, module, listed), inputs)
    tolerance = 2e-3 if actual.dtype == np.float16 else 1e-5
    np.testing.assert_allclose(actual, expected, tolerance, 1e-5)


@pytest.mark.parametrize(
    "remedy, call, limit, error",
    [
        ("erf_by_tanh", "Erf(x)", 6, ERF_FOR_F32.error),
        ("erf_by_tanh", "Gelu(x)", 6, ERF_FOR_F32.error),
        ("erf_by_tanh", "Gelu(x)", 3e4, ERF_FOR_F32.error),
        ("wave_by_polynomial", "Sin(x)", 1e4, WAVE_ERROR),
        ("wave_by_polynomial", "Cos(x)", 1e4, WAVE_ERROR),
    ],
)
def test_an_approximation_keeps_to_its_stated_error(remedy, call, limit, error):
    x = np.linspace(-limit, limit, 20001, dtype=np.float32)
    x[:3] = np.nan, np.inf, -np.inf
    proto = model(f"(float[20001] x) => (float[20001] z) {{ z = {call} }}", 20)
    result = fitted_by(remedy, proto, "Add Sub Mul Clip Floor Tanh")
    np.testing.assert_allclose(native(result, [x]), native(proto, [x]), 0, error)


@pytest.mark.parametrize("scale", [0.3, 2.5])
def test_a_long_axis_is_resized_band_by_band(scale):
    text = '(float[1,2,100,150] x) => (float[1,2,?,?] z) { z = Resize<mode = "linear">(x, , s) }'
    proto, inputs = model(text, s=np.float32([1, 1, scale, scale])), [floats(1, 2, 100, 150)]
    result = fitted_by("resize_by_matmul", proto, "MatMul Slice Concat")
    assert op_types(result).count("MatMul") == 2 + 3
    np.testing.assert_allclose(native(result, inputs), native(proto, inputs), 0, 1e-5)


def test_every_remedy_has_a_case():
    tested = {case[0] for case in CASES + TOSA_CASES} | {"erf_by_tanh", "wave_by_polynomial"}
    assert {each.name for each in REMEDIES} - tested == set()
