"""Versions of operators: the new ones that are converted, and the unknown ones that are not."""

import dataclasses
from fractions import Fraction
from math import floor

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import tosa_lite
from tests.from_onnx.models import assert_gives, model_of
from tools.suites.onnx_round_trip import normalized, round_trip
from tools.suites.onnx_targets import to_tosa
from tosa_lite.dialects.onnx.operators import IMPURE, PURE
from tosa_lite.dialects.onnx.versions import NEWEST_OPSET, revisions
from tosa_lite.formats.onnx import from_model
from tosa_lite.from_onnx.node import CONVERTERS, check_version
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.rewriting import Decline

FUTURE = NEWEST_OPSET + 1
ABS_AS_TEXT = """module attributes {onnx.opsets = {ai.onnx = %d : i64}} {
  func.func @main(%%x: tensor<2xf32>) -> tensor<2xf32> {
    %%y = "onnx.Abs"(%%x) : (tensor<2xf32>) -> tensor<2xf32>
    return %%y : tensor<2xf32>
  }
}"""


def test_the_table_of_versions_agrees_with_the_installed_onnx():
    newest = min(NEWEST_OPSET, onnx.defs.onnx_opset_version())
    versions = {}
    for schema in onnx.defs.get_all_schemas_with_history():
        if not schema.domain and schema.since_version <= newest:
            versions.setdefault(schema.name, []).append(schema.since_version)
    assert versions.keys() <= PURE | IMPURE
    for name, (first, *later) in ((name, sorted(each)) for name, each in versions.items()):
        expected = [version for version in later if version > 7]
        if name == "Attention" and newest >= 25:  # onnx 1.21 has opset 25 without it
            expected = sorted({*expected, 25})
        assert revisions(name, after=first, up_to=newest) == expected, name


def test_every_converter_is_for_the_newest_version():
    for name, converter in CONVERTERS.items():
        later = revisions(name, converter.opset, NEWEST_OPSET)
        assert not later, f"read what changed in {name}, then give its converter opset={later[-1]}"


def test_a_converter_for_an_older_version_declines():
    (node,) = (op for op in walk(tosa_lite.parse(ABS_AS_TEXT % 13)) if op.name == "onnx.Abs")
    outdated = dataclasses.replace(CONVERTERS["Abs"], opset=6)
    check_version(node, 12, outdated)
    with pytest.raises(Decline, match="Abs changed in opset 13"):
        check_version(node, 13, outdated)


def test_text_of_an_unknown_opset_is_declined():
    tosa_lite.optimize(tosa_lite.parse(ABS_AS_TEXT % NEWEST_OPSET), "target=tosa")
    with pytest.raises(tosa_lite.Error, match=f"opset {FUTURE} is newer"):
        tosa_lite.optimize(tosa_lite.parse(ABS_AS_TEXT % FUTURE), "target=tosa")


@pytest.mark.parametrize(
    "node",
    [
        "Add(x, w)",
        'ScatterElements <reduction = "median"> (x, i, x)',
        'MaxPool <kernel_shape = [1], auto_pad = "CIRCULAR"> (x)',
        "MaxPool <kernel_shape = [1], dilations = [2]> (x, w)",
    ],
)
def test_an_unknown_opset_is_written_back_and_never_lowered(node):
    weights = {"w": np.float32([1]), "i": np.int64([[[0, 0]]])}
    model = model_of(f"g (float[1,1,2] x) => (float[1,1,2] y) {{ y = {node} }}", FUTURE, **weights)
    data = model.SerializeToString()
    assert normalized(round_trip(data)) == normalized(data)
    assert "tosa." not in tosa_lite.to_text(to_tosa(model, "decompose{ops=Add},canonicalize"))
    with pytest.raises(tosa_lite.Error, match=f"opset {FUTURE} is newer") as raised:
        to_tosa(model)
    assert len(raised.value.diagnostics) == 1


@pytest.mark.parametrize(
    "op_type, more",
    [
        ("MaxPool", "{kernel_shape = [1, 1], wraps = 1 : si64}"),
        ("AveragePool", "{kernel_shape = [1, 1], wraps = 1 : si64}"),
        ("ScatterElements", "{wraps = 1 : si64}"),
    ],
)
def test_pools_and_scatters_decline_an_unknown_attribute(op_type, more):
    data, indices = "tensor<1x1x2x2xf32>", "tensor<1x1x2x2xi32>"
    operands, types = "%x", data
    if op_type == "ScatterElements":
        operands, types = "%x, %i, %x", f"{data}, {indices}, {data}"
    module = tosa_lite.parse(f"""func.func @main(%x: {data}, %i: {indices}) -> {data} {{
      %y = "onnx.{op_type}"({operands}) {more} : ({types}) -> {data}
      return %y : {data}
    }}""")
    with pytest.raises(tosa_lite.Error, match="its attribute 'wraps' is not known"):
        tosa_lite.optimize(module, "target=tosa")


@pytest.mark.parametrize("kind", ["int8", "uint8", "int16", "int32", "int64"])
def test_bit_shift_keeps_the_sign_and_takes_any_distance(kind):
    info = np.iinfo("int32" if kind == "int64" else kind)
    numbers = [-8, -1, 0, 5, info.min, info.max]
    x, y = np.meshgrid(numbers, [-100, -1, 0, 1, 7, 8, 15, 16, 31, 32, 40, 63, 64, 100])
    x, y = x.ravel().astype(kind), y.ravel().astype(kind)
    left, right = np.left_shift(x, y), np.right_shift(x, y)
    small = np.where((info.min <= left) & (left <= info.max), x, 0).astype(kind)  # as i64 must be
    tensor = f"{kind}[{x.size}]"
    text = f"""g ({tensor} x, {tensor} small, {tensor} y) => ({tensor} left, {tensor} right) {{
        left = BitShift <direction = "LEFT"> (small, y)
        right = BitShift <direction = "RIGHT"> (x, y)
    }}"""
    assert_gives(model_of(text, 28), [x, small, y], [np.left_shift(small, y), right])


def exact_means(data, indices, updates):
    groups = [[x, *updates[indices % len(data) == n].tolist()] for n, x in enumerate(data.tolist())]
    means = [sum(map(Fraction, group)) / len(group) for group in groups]
    return np.array([(float if data.dtype.kind == "f" else floor)(m) for m in means], data.dtype)


@pytest.mark.parametrize("are_constant", [False, True])
@pytest.mark.parametrize("kind", ["float32", "float16", "int8", "uint8", "int32", "int64"])
def test_scatter_mean_neither_overflows_nor_rounds_up(kind, are_constant):
    rng, is_float = np.random.default_rng(0), kind.startswith("float")
    if is_float:
        numbers = (rng.uniform(0.5, 1, 48) * np.finfo(kind).max).astype(kind)
    else:
        info = np.iinfo("int32" if kind == "int64" else kind)
        numbers = rng.integers(info.min, info.max + 1, 48).astype(kind)
    data, updates, indices = numbers[:8], numbers[8:], rng.choice([0, 1, 2, -2, 6, -8], 40)
    name = kind.replace("float32", "float")
    given = "" if are_constant else ", int64[40] i"
    text = f"""g ({name}[8] x, {name}[40] u{given}) => ({name}[8] y, {name}[8] z) {{
        y = ScatterElements <reduction = "mean"> (x, i, u)
        listed = Unsqueeze(i, last)
        z = ScatterND <reduction = "mean"> (x, listed, u)
    }}"""
    model = model_of(text, 29, last=[1], **({"i": indices} if are_constant else {}))
    expected = [exact_means(data, indices, updates)] * 2
    inputs = [data, updates] if are_constant else [data, updates, indices]
    assert_gives(model, inputs, expected, 4 * np.finfo(kind).eps if is_float else 0)


def test_scatter_mean_can_be_checked():
    text = """g (int32[4] x, int64[9] i, int32[9] u) => (int32[4] y) {
        y = ScatterElements <reduction = "mean"> (x, i, u)
    }"""
    tosa_lite.optimize(from_model(model_of(text, 29)), "target=tosa", check=True)


def test_scatter_mean_is_declined_before_its_opset():
    text = 'g (float[2] x) => (float[2] y) { y = ScatterElements <reduction = "mean"> (x, i, x) }'
    with pytest.raises(tosa_lite.Error, match="'mean', which needs opset 29"):
        to_tosa(model_of(text, 28, i=[0, 0]))


def test_new_ranks_and_attributes():
    text = """g (float[2,3,4] x, float[3] v, float[1,2,2,2] image)
            => (float[2,4,5] batch, float[5] row, float[1,8,1,1] packed, float[3] normal) {
        batch = Gemm <transA = 1> (x, w, c)
        row = Gemm <transA = 1, alpha = 2.0> (v, w, c)
        packed = SpaceToDepth <blocksize = 2, mode = "CRD"> (image)
        normal = MeanVarianceNormalization <axes = [0], epsilon = 0.5> (v)
    }"""
    rng = np.random.default_rng(0)
    shapes = (2, 3, 4), 3, (1, 2, 2, 2), (3, 5), 5
    x, v, image, w, c = (rng.standard_normal(shape, np.float32) for shape in shapes)
    normal = (v - v.mean()) / (v.std() + np.float32(0.5))
    expected = [x.swapaxes(1, 2) @ w + c, 2 * v @ w + c, image.reshape(1, 8, 1, 1), normal]
    assert_gives(model_of(text, 29, w=w, c=c), [x, v, image], expected, 1e-6)


@pytest.mark.parametrize(
    "node, weights",
    [
        (
            "Cast <to = 1> (w)",
            helper.make_tensor("w", onnx.TensorProto.BFLOAT16, [4], [1, -2, 0, 3]),
        ),
        (
            "DequantizeLinear(w, s)",
            numpy_helper.from_array(np.array([1, -2, 0, 3], ml_dtypes.int4), "w"),
        ),
    ],
    ids=["bf16 in int32_data", "int4"],
)
def test_weights_of_narrow_types_survive(node, weights):
    text = f"g (float[4] x) => (float[4] y) {{ f = {node}\n y = Add(x, f) }}"
    model = model_of(text, s=np.float32(1))
    model.graph.initializer.append(weights)
    written = onnx.load_from_string(round_trip(model.SerializeToString()))
    onnx.checker.check_model(written, full_check=True)
    assert_gives(written, [np.zeros(4, np.float32)], [np.float32([1, -2, 0, 3])])
