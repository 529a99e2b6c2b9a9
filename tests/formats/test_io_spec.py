"""`--io-spec`. A C compiler reads the headers."""

import json
import subprocess

import numpy as np
import pytest

import tosa_lite
from tests.formats.onnx.helpers import floats, native
from tools.suites.onnx_samples import model
from tosa_lite.evaluation import entry_function
from tosa_lite.evaluation.ports import Port, set_ports
from tosa_lite.formats.onnx import from_model

ODD_NAMES = ["a/b:0", "a.B 0", '*/ "??/\n\\', "入力", "int"]


def printed_by(tmp_path, header, *statements):
    """What a C program with these statements prints."""
    body = "".join(f"{statement};" for statement in statements)
    includes = f'#include <stdio.h>\n#include "{header}"\n#include "{header}"\n'
    (tmp_path / "main.c").write_text(f"{includes}int main(void) {{ {body} return 0; }}\n")
    flags = "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"
    subprocess.run(["gcc", *flags, "main.c", "-o", "main"], cwd=tmp_path, check=True)
    return subprocess.run([tmp_path / "main"], capture_output=True, check=True).stdout


def dumped(array):
    return f"fwrite({array}, sizeof {array}, 1, stdout)"


def identity_of(tensor):
    return f"func.func @main(%x: {tensor}) -> {tensor} {{ return %x : {tensor} }}"


def test_json_has_the_written_types(opt, tmp_path):
    proto = model("(int64[2,3] ids) => (bool[2,3] y) { y = Greater(ids, one) }", one=np.int64(1))
    flags = "--target=tosa", "--io-spec", "io.json"
    assert opt(proto.SerializeToString(), *flags, name="in.onnx")[0] == 0
    assert json.loads((tmp_path / "io.json").read_text()) == {
        "inputs": [{"name": "ids", "shape": [2, 3], "dtype": "int32", "perm": [0, 1]}],
        "outputs": [{"name": "y", "shape": [2, 3], "dtype": "bool", "perm": [0, 1]}],
    }


def test_layout_and_scale(tmp_path):
    module = tosa_lite.parse(identity_of("tensor<1x4x4x3xi8>"))
    set_ports(entry_function(module), [Port((0, 2, 3, 1), 0.0186, -14)], [Port(offset=-128)])
    tosa_lite.save_io_spec(module, tmp_path / "io.json")
    spec = json.loads((tmp_path / "io.json").read_text())
    common = {"shape": [1, 4, 4, 3], "dtype": "int8"}
    quantized = {"perm": [0, 2, 3, 1], "scale": 0.0186, "zero_point": -14}
    assert spec["inputs"] == [{"name": "input_0", **common, **quantized}]
    assert spec["outputs"] == [{"name": "output_0", **common, "perm": [0, 1, 2, 3], "offset": -128}]
    tosa_lite.save_io_spec(module, tmp_path / "m.h")
    perm = "int perm[] = M_INPUT_INPUT_0_PERM"
    show = 'printf("%g %d %d", M_INPUT_INPUT_0_SCALE, 1-M_INPUT_INPUT_0_ZERO_POINT, perm[1])'
    assert printed_by(tmp_path, "m.h", perm, show) == b"0.0186 15 2"


def test_names_are_made_safe_and_kept_as_text(tmp_path):
    arguments = ", ".join(f"float[2] x{n}" for n in range(len(ODD_NAMES)))
    proto = model(f"({arguments}) => (float[2] y) {{ y = Sum(x0, x1, x2, x3, x4) }}")
    for n, name in enumerate(ODD_NAMES):
        proto.graph.input[n].name = proto.graph.node[0].input[n] = name
    tosa_lite.save_io_spec(from_model(proto), tmp_path / "2 nets-v1.h")
    words = "A_B_0", "A_B_0_1", "2", "3", "INT"
    statements = [f"puts(MODEL_2_NETS_V1_INPUT_{word}_NAME)" for word in words]
    assert printed_by(tmp_path, "2 nets-v1.h", *statements).decode() == "\n".join([*ODD_NAMES, ""])
    tosa_lite.save_io_spec(from_model(proto), tmp_path / "io.json")
    inputs = json.loads((tmp_path / "io.json").read_bytes())["inputs"]
    assert [entry["name"] for entry in inputs] == ODD_NAMES


@pytest.mark.parametrize(
    "tensor, values",
    [
        ("tensor<6xf32>", np.float32([np.inf, -np.inf, -0.0, 1e-45, 1e16, 0.1])),
        ("tensor<2xf16>", np.float16([0.1, -2])),
        ("tensor<2xi64>", np.int64([-(1 << 63), (1 << 63) - 1])),
        ("tensor<1xui64>", np.uint64([(1 << 64) - 1])),
        ("tensor<i1>", np.array(True)),
    ],
)
def test_the_example_keeps_every_bit(tmp_path, tensor, values):
    tosa_lite.save_io_spec(tosa_lite.parse(identity_of(tensor)), tmp_path / "m.h", inputs=[values])
    assert printed_by(tmp_path, "m.h", dumped("m_output_output_0_expected")) == values.tobytes()


@pytest.mark.parametrize("given", [[], ["--input", "x.npy"]])
def test_the_expected_output_is_the_models(opt, tmp_path, given):
    proto = model("(float[2,3] x) => (float[2,2] y) { y = MatMul(x, w) }", w=floats(3, 2))
    np.save(tmp_path / "x.npy", floats(2, 3))
    flags = "--target=tosa", "--io-spec", "m.h", *given
    assert opt(proto.SerializeToString(), *flags, name="in.onnx")[0] == 0
    data = printed_by(tmp_path, "m.h", dumped("m_input_x_example"), dumped("m_output_y_expected"))
    x, y = np.split(np.frombuffer(data, np.float32), [6])
    assert np.array_equal(x, floats(6)) == bool(given)
    np.testing.assert_allclose(y, native(proto, [x.reshape(2, 3)])[0].ravel(), 1e-5, 1e-6)


def test_only_json_takes_dynamic_sizes(opt, tmp_path):
    program = identity_of("tensor<?x3xf32>")
    status, _, errors = opt(program, "--io-spec", "m.h", "-o", "out.mlir")
    assert status == 1 and "needs static shapes" in errors
    assert [path.name for path in tmp_path.iterdir()] == ["in.mlir"]
    assert opt(program, "--io-spec", "io.json")[0] == 0
    assert json.loads((tmp_path / "io.json").read_text())["inputs"][0]["shape"] == [None, 3]
