"""Damaged files, missing data and invalid nodes: one clear error, and nothing written."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

import tosa_lite
from tools.suites import onnx_mutations, onnx_samples
from tools.suites.onnx_samples import model
from tosa_lite.formats.onnx import from_model, read

WEIGHTS = np.arange(4, dtype=np.float32)
ADD = "(float[4] x) => (float[4] y) { y = Add(x, w) }"


def with_data_at(folder, location, **entries):
    proto = model(ADD, w=WEIGHTS)
    tensor = proto.graph.initializer[0]
    tensor.ClearField("raw_data")
    tensor.data_location = tensor.EXTERNAL
    for key, value in {"location": location, **entries}.items():
        tensor.external_data.add(key=key, value=str(value))
    folder.mkdir(exist_ok=True)
    (folder / "m.onnx").write_bytes(proto.SerializeToString())
    return folder / "m.onnx"


def test_the_command_gives_one_line_and_writes_nothing(tmp_path):
    path = with_data_at(tmp_path, "gone.bin")
    command = [Path(sys.executable).with_name("tosa-lite-opt"), path, "-o", tmp_path / "out.onnx"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert done.stderr == (
        f"{path}:w: error: the initializer has data in 'gone.bin', "
        "but there is no such file beside the model\n"
    )
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("kind", ["relative", "absolute", "link", "linked folder", "out and in"])
def test_data_may_not_lie_outside_the_folder(tmp_path, kind):
    folder, outside = tmp_path / "model", tmp_path / "w.bin"
    folder.mkdir()
    for file in (outside, folder / "w.bin"):
        file.write_bytes(WEIGHTS.tobytes())
    (folder / "link").symlink_to(outside)
    (folder / "up").symlink_to(tmp_path)
    location = {
        "relative": "../w.bin",
        "absolute": str(outside),
        "link": "link",
        "linked folder": "up/w.bin",
        "out and in": "../model/w.bin",
    }[kind]
    with pytest.raises(tosa_lite.ParseError, match="outside the model's folder"):
        tosa_lite.load(with_data_at(folder, location))


def test_a_model_and_its_data_may_both_be_links_into_a_cache(tmp_path):
    blob = with_data_at(tmp_path / "blobs", "m.data")
    (tmp_path / "blobs/1234").write_bytes(WEIGHTS.tobytes())
    (tmp_path / "snapshot").mkdir()
    (tmp_path / "snapshot/m.onnx").symlink_to(blob)
    (tmp_path / "snapshot/m.data").symlink_to(tmp_path / "blobs/1234")
    (y,) = tosa_lite.evaluate(tosa_lite.load(tmp_path / "snapshot/m.onnx"), [WEIGHTS])
    assert y.tolist() == [0, 2, 4, 6]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"offset": 4}, "needs 16 bytes at 4 of 'w.bin'"),
        ({"offset": -4}, "needs 16 bytes at -4"),
        ({"length": 1 << 60}, "which lacks them"),
        ({"length": 8}, "has 8 bytes for a tensor<4xf32>, which takes 16"),
        ({"offset": "soon"}, "cannot be read"),
    ],
)
def test_data_that_is_not_where_it_is_said_to_be(tmp_path, entries, message):
    (tmp_path / "w.bin").write_bytes(WEIGHTS.tobytes())
    with pytest.raises(tosa_lite.ParseError, match=message):
        tosa_lite.load(with_data_at(tmp_path, "w.bin", **entries))


def test_external_data_needs_a_path(tmp_path):
    with pytest.raises(tosa_lite.ParseError, match="must be read from a file"):
        read(with_data_at(tmp_path, "w.bin").read_bytes(), None, "<stdin>")


def test_no_part_of_a_file_is_taken_for_the_whole():
    proto = onnx_samples.selections()
    del proto.opset_import[1:]
    data = proto.SerializeToString()
    for length in range(len(data)):
        with pytest.raises(tosa_lite.ParseError, match="cut short"):
            read(data[:length], None, "cut.onnx")


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("y = Relu(nothing)", "reads 'nothing', which no input"),
        ("y = Relu(t) t = Relu(y)", "which no input, initializer or earlier node defines"),
        ("y = Relu(x) y = Neg(x)", "defines 'y' a second time"),
        ("y = Relu(x, x)", "is not valid: .*input size 2"),
        ("y = Relu<colour = 1>(x)", "Unrecognized attribute: colour"),
        ("y = Transpose<perm = [0, 9]>(x)", "is not valid"),
        ("y = unknown.Op(x)", "domain 'unknown', which the model does not import"),
        ("y = Conv<strides = [0, 1]>(x, x)", "'strides' must be at least 1"),
        ("w = Flatten(x) y = Conv(x, w)", "has an input of rank 4 and weights of rank 2"),
        ("y, z = Split<num_outputs = 1>(x)", "'onnx.Split' op is not valid"),
        ("y = MaxPool(x)", "kernel_shape"),
        ("y = MaxPool<kernel_shape = [2]>(x)", "kernel of 1 axes, which does not suit"),
        ("y = MaxPool<kernel_shape = [5, 5]>(x)", "spans 5, on a padded input of 4"),
        (
            'y = AveragePool<kernel_shape = [2, 2], pads = [1, 0, 0, 0], auto_pad = "VALID">(x)',
            "has both pads and auto_pad",
        ),
        (
            "r = Constant<value = float[1,5] {1, 0, 0, 1, 1}>() "
            "y = MaxRoiPool<pooled_shape = [1, 1]>(x, r)",
            r"batch index is outside \[0, 0\]",
        ),
    ],
)
def test_an_invalid_node_is_named(nodes, message):
    proto = model(f"(float[1,1,4,4] x) => (float[?] y) {{ {nodes} }}")
    with pytest.raises(tosa_lite.ParseError, match=f"^m.onnx:make_.: error: .*{message}") as caught:
        from_model(proto, name="m.onnx")
    assert len(caught.value.diagnostics) == 1


def test_a_function_that_calls_itself():
    function = '<domain: "local", opset_import: ["local" : 1]> F (a) => (b) { b = local.F(a) }'
    proto = model("(float[1] x) => (float[1] y) { y = local.F(x) }", functions=function)
    with pytest.raises(tosa_lite.ParseError, match="calls itself"):
        from_model(proto)


def test_a_tensor_that_claims_to_be_huge():
    proto = model(ADD, w=WEIGHTS)
    proto.graph.initializer[0].CopyFrom(onnx.TensorProto(name="w", data_type=1, dims=[1 << 40]))
    with pytest.raises(tosa_lite.ParseError, match="has 0 values for a tensor<1099511627776xf32>"):
        from_model(proto)


def test_mutated_models():
    counts = onnx_mutations.sweep(120)
    assert counts["refused"] > 40
    assert counts["read"] > 20


def test_a_function_with_an_attribute_name_that_is_not_utf_8():
    function = """<domain: "local", opset_import: ["" : 21]> F <k> (a) => (b) {
        b = MaxPool<kernel_shape: ints = @k, dilations = [2]>(a)
    }"""
    text = "(float[1,1,4] x) => (float[1,1,2] y) { y = local.F<k = [2]>(x) }"
    data = model(text, functions=function).SerializeToString()
    with pytest.raises(tosa_lite.ParseError, match="not UTF-8"):
        read(data.replace(b"kernel_shape", b"kernel\xb3shape"), None, "m.onnx")


def test_a_padding_that_makes_a_size_overflow():
    text = """(float[1,1,4] x) => (float[1,1,n] y) {
        a = AveragePool<kernel_shape = [1], pads = [0, 9223372036854775807]>(x)
        y = Relu(a)
    }"""
    with pytest.raises(tosa_lite.ParseError, match=r"AveragePool.*too large"):
        from_model(model(text))
