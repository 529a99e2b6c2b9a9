"""`--target=onnx`: the list's file, what stays as it was, and the report."""

import json

import numpy as np
import onnx
import pytest

import tosa_lite
from tests.formats.onnx.helpers import assert_same, floats, native, op_types
from tools.suites import onnx_lists
from tools.suites.onnx_lists import USUAL, fitted
from tools.suites.onnx_random import FAMILIES
from tools.suites.onnx_samples import model
from tosa_lite.formats.onnx import from_model, to_model

NAMES = ["Add", "Clip", "Mul"]
HARD_SWISH = model("(float[2,3] x) => (float[2,3] y) { y = HardSwish(x) }")


def run_target(opt, tmp_path, proto, listing, *flags, options=""):
    data = listing.encode() if isinstance(listing, str) else listing
    (tmp_path / "my ops.txt").write_bytes(data)
    target = f"--target=onnx supported=my ops.txt {options}"
    status, _, errors = opt(
        proto.SerializeToString(), target, *flags, "-o", "o.onnx", name="m.onnx"
    )
    return status, errors


def checked(proto, listed, inputs, tolerance=1e-6):
    result = fitted(proto, listed, check=True)
    onnx.checker.check_model(result, full_check=True)
    assert_same(native(result, inputs), native(proto, inputs), tolerance)
    return result


@pytest.mark.parametrize(
    "listing",
    [
        "# ours\nAdd  # since 1.0\n\n\tClip\nMul\nAdd",
        "\ufeffAdd\r\nClip \r\nMul\r\n",
        "Add\rClip\rMul",
        "\n".join(NAMES).encode("utf-16"),
        "# caf\xe9\nAdd Clip\nMul".encode("latin-1"),
        "Add\xa0Clip, Mul;",
        json.dumps(NAMES),
        "- `Add`\n- `Clip`\n* Mul\n",
        "\u2022 Add\n\u2013 Clip\u200b\n+ Mul",
        "{\u201cAdd\u201d, \u2018Clip\u2019, Mul}",
        "ai.onnx:Add\nonnx::Clip\nonnx.Mul\ncom.vendor:Special",
    ],
)
def test_a_list_as_people_save_it(opt, tmp_path, listing):
    status, errors = run_target(opt, tmp_path, HARD_SWISH, listing, "--check")
    assert (status, errors.partition("remark: ")[2]) == (
        0,
        "onnx: 1 rewritten (1 HardSwish), 0 left unlisted\n",
    )
    assert op_types(onnx.load(tmp_path / "o.onnx")) == ["Mul", "Add", "Clip", "Mul"]


@pytest.mark.parametrize(
    "listing, message",
    [
        (
            "Add\n  Sofmax",
            "my ops.txt:2:3: error: 'Sofmax' is no ONNX operator; did you mean 'Softmax'?",
        ),
        ("RELU", "did you mean 'Relu'?"),
        ("Zzzzz", "write one of another domain as domain.Name"),
        ("# nothing\n", "lists no operator"),
        (b"\x08\x07\x00\x00\x01", "expected a list of ONNX operators"),
    ],
)
def test_a_bad_list(opt, tmp_path, listing, message):
    status, errors = run_target(opt, tmp_path, HARD_SWISH, listing)
    assert status == 1 and message in errors
    assert not (tmp_path / "o.onnx").exists()


@pytest.mark.parametrize(
    "target, status, message",
    [
        ("onnx", 2, "needs the option 'supported'"),
        ("onnx supported=no.txt", 1, "cannot read 'no.txt'"),
    ],
)
def test_no_list(opt, target, status, message):
    result = opt(HARD_SWISH.SerializeToString(), f"--target={target}", name="m.onnx")
    assert result[0] == status and message in result[2]


def test_a_model_that_fits_comes_out_as_it_went_in():
    proto = model("(float[n] x) => (float[n] y) { unused = Neg(x) y = Relu(x) }")
    assert fitted(proto, ["Neg", "Relu"]) == to_model(from_model(proto))


def test_listed_nodes_keep_everything():
    proto = model(
        """(float[1,2,4,4] x) => (float[1,32] y) {
          c = Conv<auto_pad = "SAME_UPPER">(x, w)
          h = HardSwish(c)
          s = Shape<end = 1>(h)
          target = Concat<axis = 0>(s, rest)
          r = Reshape(h, target)
          y = Relu(r)
        }""",
        w=floats(2, 2, 3, 3),
        rest=np.int64([-1]),
    )
    result = checked(proto, USUAL, [floats(1, 2, 4, 4)])
    kept = [node for node in proto.graph.node if node.op_type in USUAL]
    assert [node for node in result.graph.node if node in kept] == kept
    assert result.opset_import == proto.opset_import


def test_what_cannot_fit_is_named_with_what_it_lacks(opt, tmp_path):
    proto = model("(float[2,2] x) => (float y) { s = Softmax(x) h = HardSwish(s) y = Det(h) }")
    listing = "Add Clip Mul Sub Div ReduceMax ReduceSum"
    status, errors = run_target(opt, tmp_path, proto, listing)
    assert status == 1 and not (tmp_path / "o.onnx").exists()
    assert errors.splitlines()[:2] == [
        "m.onnx:make_s: error: 'onnx.Softmax' op is not in the list, and stays: "
        "its lowering also needs Exp",
        "m.onnx:make_y: error: 'onnx.Det' op is not in the list, and stays: "
        "Det is not among the operators that are converted",
    ]
    status, errors = run_target(opt, tmp_path, proto, listing, "--check", options="fallback=warn")
    assert status == 0 and errors.count("warning: 'onnx.") == 2
    assert op_types(onnx.load(tmp_path / "o.onnx")) == [
        "Softmax",
        "Mul",
        "Add",
        "Clip",
        "Mul",
        "Det",
    ]


def test_the_rest_gets_what_cannot_fit(opt, tmp_path):
    proto = model("(float[2,2] x) => (float y) { h = HardSwish(x) y = Det(h) }")
    flags = "--rest", "rest.onnx", "--check"
    assert run_target(opt, tmp_path, proto, "Add Clip Mul", *flags, options="fallback=warn")[0] == 0
    assert op_types(onnx.load(tmp_path / "o.onnx")) == ["Mul", "Add", "Clip", "Mul"]
    assert op_types(onnx.load(tmp_path / "rest.onnx")) == ["Det"]


def test_input_shape_is_advised_only_for_an_input():
    symbolic = model("(float[n] x) => (float[n] y) { y = HardSwish(x) }")
    with pytest.raises(tosa_lite.VerifyError, match="--input-shape"):
        fitted(symbolic, USUAL)
    by_data = model("(float[4] x) => (float[n] y) { u = Unique(x) y = HardSwish(u) }")
    with pytest.raises(tosa_lite.VerifyError, match="needs static shapes") as caught:
        fitted(by_data, {*USUAL, "Unique"})
    assert "--input-shape" not in str(caught.value)


@pytest.mark.parametrize(
    "opset, call, listed, written",
    [
        (18, "HardSwish(x)", "HardSigmoid", ["HardSigmoid", "Mul"]),
        (18, "Mish(x)", "Softplus", ["Softplus", "Tanh", "Mul"]),
        (18, "GlobalAveragePool(x)", "", ["ReduceMean"]),
        (
            18,
            'Einsum<equation = "abij,abjk->abik">(x, x)',
            "",
            ["Reshape", "Reshape", "MatMul", "Reshape"],
        ),
        (20, "com.microsoft.Gelu(x)", "Gelu", ["Gelu"]),
    ],
)
def test_an_operator_stays_whole_where_the_list_has_it(opset, call, listed, written):
    proto = model(f"(float[2,2,2,2] x) => (float[?,?,?,?] y) {{ y = {call} }}", opset)
    result = checked(proto, {*USUAL, *listed.split()}, [floats(2, 2, 2, 2)])
    assert [name for name in op_types(result) if name != "Reshape"] == [
        name for name in written if name != "Reshape"
    ]
    assert not any(node.domain for node in result.graph.node)


def test_what_the_exporter_adds_counts():
    """An output's second name is an Identity, and a large splat a ConstantOfShape."""
    proto = model(
        """(float[300,300] x) => (float[300,300] y, float[300,300] z) {
          s = Shape(x)
          y = ConstantOfShape<value = float[1] {2}>(s)
          z = Dropout(x)
        }"""
    )
    assert op_types(checked(proto, ["Reshape"], [floats(300, 300)])) == ["Reshape", "Reshape"]
    with pytest.raises(tosa_lite.VerifyError, match="is written with Identity"):
        fitted(proto, ["Relu"])


def test_a_function_is_inlined_unless_it_is_listed():
    function = '<domain: "local", opset_import: ["" : 18]> Gate (a) => (b) { b = HardSwish(a) }'
    proto = model("(float[4] x) => (float[4] y) { y = local.Gate(x) }", functions=function)
    assert op_types(checked(proto, ["Gate"], [floats(4)])) == ["Gate"]
    result = checked(proto, ["HardSwish"], [floats(4)])
    assert (op_types(result), list(result.functions)) == (["HardSwish"], [])


def test_a_tosa_program_is_fitted_too(opt, tmp_path):
    (tmp_path / "ops.txt").write_text("Add Neg Div Sqrt")
    program = """func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %0 = tosa.rsqrt %x : (tensor<4xf32>) -> tensor<4xf32>
      %1 = tosa.sub %0, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      return %1 : tensor<4xf32>
    }"""
    assert opt(program, "--target=onnx supported=ops.txt", "--check", "-o", "o.onnx")[0] == 0
    assert op_types(onnx.load(tmp_path / "o.onnx")) == ["Sqrt", "Div", "Neg", "Add"]
    status, _, errors = opt(program.replace("rsqrt", "log"), "--target=onnx supported=ops.txt")
    assert status == 1 and "in.mlir:2:" in errors and "needs Log" in errors


@pytest.mark.parametrize("family", FAMILIES)
def test_random_nodes_on_random_lists(family):
    outcomes = list(onnx_lists.outcomes(family, 1, seed=4))
    assert [details for _, outcome, details in outcomes if outcome == "wrong"] == []
    assert outcomes[0][:2] == ("usual", "right"), outcomes[0][2]
