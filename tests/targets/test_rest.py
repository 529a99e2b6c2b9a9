"""`--rest`. ONNX Runtime runs the original and the rest, and Arm's model the TOSA part."""

import json

import numpy as np
import onnx
import pytest

import tosa_lite
from tests.formats.onnx.helpers import assert_same, floats, native, op_types
from tools.suites.onnx_samples import model
from tools.suites.onnx_targets import run_on_arm
from tosa_lite.checking.check import Check
from tosa_lite.evaluation.signature import entry_function, input_names, output_names
from tosa_lite.formats.onnx import from_model, to_model

WEIGHT = floats(3, 2, 1, 1, seed=1)
IMAGE = floats(1, 2, 4, 4)


def detector(batch=1):
    """Its sizes come from shape arithmetic that ONNX's own inference loses."""
    return model(
        f"""(float[{batch},2,4,4] x, float[1] gain) => (float[n] y, float[?,?] scores) {{
          c = Conv(x, w)
          s = Shape(c)
          most = ReduceMax(s)
          target = Concat<axis = 0>(rest, most)
          scores = Reshape(c, target)
          is_kept = Greater(scores, zero)
          found = NonZero(is_kept)
          places = Transpose(found)
          picked = GatherND(scores, places)
          size = Cast<to = 1>(most)
          scaled = Mul(picked, size)
          shifted = Add(scaled, zero)
          y = Mul(shifted, gain)
        }}""",
        w=WEIGHT,
        rest=np.int64([-1]),
        zero=np.float32(0),
    )


def names(infos):
    return [info.name for info in infos]


def split_and_run(proto, inputs, target="target=tosa", tolerance=1e-5):
    """Both parts as they are, once they have given the original's results together."""
    leading, rest, _ = tosa_lite.split(from_model(proto), target, check=True)
    function, rest = entry_function(leading), to_model(rest)
    onnx.checker.check_model(rest, full_check=True)
    tensors = dict(zip(names(proto.graph.input), inputs))
    given = [tensors[name] for name in input_names(function)]
    is_tosa = target == "target=tosa"
    outputs = run_on_arm(leading, given) if is_tosa else native(to_model(leading), given)
    tensors.update(zip(output_names(function), outputs))
    types = [info.type.tensor_type.elem_type for info in rest.graph.input]
    crossing = [
        tensors[name].astype(onnx.helper.tensor_dtype_to_np_dtype(code))
        for name, code in zip(names(rest.graph.input), types)
    ]
    assert names(rest.graph.output) == names(proto.graph.output)
    assert_same(native(rest, crossing), native(proto, inputs), tolerance)
    return function, rest


@pytest.mark.parametrize("target", ["target=tosa", "target=qnn-htp"])
def test_a_detector_is_cut_where_sizes_depend_on_data(target):
    leading, rest = split_and_run(detector(), [IMAGE, np.float32([3])], target)
    assert (input_names(leading), output_names(leading)) == (["x"], ["scores", "is_kept"])
    assert names(rest.graph.input) == ["gain", "scores", "is_kept"]
    assert op_types(rest) == ["NonZero", "Transpose", "GatherND", "Constant", "Mul", "Add", "Mul"]
    assert names(rest.graph.initializer) == ["zero"]
    shape = rest.graph.input[2].type.tensor_type.shape
    assert [dim.dim_value for dim in shape.dim] == [12, 4]


def test_a_branch_beside_the_refused_node_stays_in_the_leading_part():
    proto = model(
        """(float[1,2,4,4] x) => (int64[4,n] found, float[1,3,4,4] y, int64[1,1,4,4] best) {
          found = NonZero(x)
          y = Conv(x, w)
          best = ArgMax<axis = 1>(y)
        }""",
        w=WEIGHT,
    )
    leading, rest = split_and_run(proto, [IMAGE])
    assert output_names(leading) == ["y", "best"]
    assert op_types(rest) == ["NonZero"]
    assert rest.graph.input[2].type.tensor_type.elem_type == onnx.TensorProto.INT64


def test_a_subgraph_takes_the_tensors_that_it_reads_along():
    proto = model(
        """(float[1,2,4,4] x) => (float[?] y) {
          c = Conv(x, w)
          other = Relu(c)
          total = ReduceSum<keepdims = 0>(c)
          is_high = Greater(total, zero)
          y = If(is_high) <
            then_branch = a () => (float[?] u) { u = Unique(other) },
            else_branch = b () => (float[?] v) { n = Neg(other) v = Unique(n) }>
        }""",
        w=WEIGHT,
        zero=np.float32(0),
    )
    _, rest = split_and_run(proto, [IMAGE])
    assert names(rest.graph.input) == ["other", "is_high"]


def test_quantized_weights_stay_quantized_in_the_rest():
    proto = model(
        """(float[4,3] x) => (float[n,2] y) {
          q = QuantizeLinear(x, scale)
          d = DequantizeLinear(q, scale)
          rows = Unique<axis = 0>(d)
          real = DequantizeLinear(w, scale)
          y = MatMul(rows, real)
        }""",
        w=np.arange(6, dtype=np.int8).reshape(3, 2),
        scale=np.float32(0.25),
    )
    _, rest = split_and_run(proto, [floats(4, 3)])
    assert names(rest.graph.input) == ["d"]
    assert op_types(rest) == ["Unique", "DequantizeLinear", "MatMul"]


def test_a_refused_constant_moves_its_users():
    proto = model(
        """(float[4] x) => (int64[4] y) { r = Relu(x) n = Cast<to = 7>(r) y = Add(n, big) }""",
        big=np.int64([1 << 40] * 4),
    )
    _, rest = split_and_run(proto, [floats(4) * 9])
    assert op_types(rest) == ["Add"]


def test_a_model_that_fits_leaves_a_rest_without_nodes():
    _, rest = split_and_run(model("(float[4] x) => (float[4] y) { y = Relu(x) }"), [floats(4)])
    assert (names(rest.graph.input), op_types(rest)) == (["y"], [])


def test_the_check_sees_a_fault_in_the_rest():
    module = from_model(detector())
    leading, rest, _ = tosa_lite.split(module, "target=tosa")
    wrong = tosa_lite.parse(tosa_lite.to_text(rest).replace("onnx.Mul", "onnx.Add"))
    with pytest.raises(tosa_lite.CheckError):
        Check(module, [], tosa_lite.new_context()).against(leading, wrong)


def command(opt, proto, *flags):
    return opt(proto.SerializeToString(), "--target=tosa", *flags, name="in.onnx")


@pytest.mark.parametrize("target", ["tosa", "ethos-u55", "ethos-u85 io-layout=nhwc"])
def test_a_calibrated_model_is_cut_at_the_originals_tensors(opt, tmp_path, target):
    proto = model(
        """(float[1,2,4,4] x) => (float[n] y) {
          c = Conv(x, w)
          scores = Sigmoid(c)
          is_kept = Greater(scores, half)
          found = NonZero(is_kept)
          places = Transpose(found)
          y = GatherND(scores, places)
        }""",
        w=WEIGHT,
        half=np.float32(0.5),
    )
    np.save(tmp_path / "images.npy", floats(8, 2, 4, 4))
    flags = "--calibrate", "images.npy", "--rest", "rest.onnx", "--io-spec", "io.json", "--check"
    status, _, errors = opt(proto.SerializeToString(), f"--target={target}", *flags, name="in.onnx")
    assert status == 0, errors
    inputs = names(onnx.load(tmp_path / "rest.onnx").graph.input)
    outputs = json.loads((tmp_path / "io.json").read_text())["outputs"]
    assert inputs == [each["name"] for each in outputs] and "scores" in inputs


def test_the_command_writes_three_files(opt, tmp_path):
    flags = "--rest", "rest.onnx", "--io-spec", "io.json", "--check", "--remarks", "-o", "out.tosa"
    status, _, errors = command(opt, detector(), *flags)
    assert status == 0, errors
    assert "make_found: remark: 'onnx.NonZero' op cannot be converted" in errors
    assert "takes 3 of 9 nodes, and the rest begins at NonZero" in errors
    outputs = json.loads((tmp_path / "io.json").read_text())["outputs"]
    assert [(each["name"], each["shape"]) for each in outputs] == [
        ("scores", [12, 4]),
        ("is_kept", [12, 4]),
    ]
    assert op_types(onnx.load(tmp_path / "rest.onnx"))[0] == "NonZero"


@pytest.mark.parametrize("output, rest", [("no/out.mlir", "rest.onnx"), ("out.mlir", "no/r.onnx")])
def test_both_files_are_written_or_neither(opt, tmp_path, output, rest):
    status, _, errors = command(opt, detector(), "--rest", rest, "-o", output)
    assert status == 1 and "cannot write" in errors
    assert [path.name for path in tmp_path.iterdir()] == ["in.onnx"]


def test_the_error_suggests_what_would_help(opt):
    status, _, errors = command(opt, detector())
    assert status == 1 and "--rest" in errors and "--input-shape" not in errors
    status, _, errors = command(opt, detector("batch"), "--rest", "rest.onnx")
    assert status == 1 and "--input-shape" in errors
    symbolic = model("(float[n] x) => (float[n] y) { y = Relu(x) }")
    status, _, errors = command(opt, symbolic)
    assert status == 1 and "--rest" not in errors and "--input-shape" in errors


def test_there_may_be_no_leading_part(opt):
    proto = model("(float[4] x) => (int64[1,n] y) { y = NonZero(x) }")
    status, _, errors = command(opt, proto, "--rest", "rest.onnx")
    assert status == 1 and "'onnx.NonZero' op" in errors and "no leading part" in errors


@pytest.mark.parametrize(
    "flags, status, message",
    [
        (["--rest", "r.onnx"], 2, "no --target"),
        (["--target=tosa", "--rest", "r.onnx", "-o", "r.onnx"], 2, "two outputs"),
        (["--target=tosa", "--rest", "-"], 2, "must name a file"),
        (["--target=tosa", "--rest", "r.onnx"], 1, "only a model from an ONNX file"),
    ],
)
def test_bad_usage(opt, flags, status, message):
    program = "func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> { return %x : tensor<4xf32> }"
    result = opt(program, *flags)
    assert result[0] == status and message in result[2]
