"""Files that release 4fb6f61 wrote still open whole, and give the values that it gave.

That release printed each `files/NAME.mlir`. Each line of `files/NAME.jsonl` has a function's name,
inputs, and what that release's `evaluate` returned. Never write these files again.
"""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest

import tosa_lite

FILES = Path(__file__).parent / "files"
NAMES = sorted(path.stem for path in FILES.glob("*.mlir"))
FROM_ONNX = [name for name in NAMES if "onnx" in name]


def opened(name):
    return tosa_lite.load(FILES / f"{name}.mlir")


def arrays(records):
    return [np.array(each["values"], each["dtype"]).reshape(each["shape"]) for each in records]


def assert_gives_the_recorded_values(module, name):
    calls = [json.loads(line) for line in (FILES / f"{name}.jsonl").read_text().splitlines()]
    assert calls
    for call in calls:
        function = call["function"]
        outputs = tosa_lite.evaluate(module, arrays(call["inputs"]), function=function)
        for got, want in zip(outputs, arrays(call["outputs"]), strict=True):
            assert (got.dtype, got.shape) == (want.dtype, want.shape), function
            if want.dtype.kind == "f":  # the last bits depend on the machine's maths library
                np.testing.assert_allclose(got, want, rtol=1e-5, atol=1e-6, err_msg=function)
            else:
                np.testing.assert_array_equal(got, want, err_msg=function)


def test_each_dialect_has_files():
    assert {name.split("_")[0] for name in NAMES} == {"tosa", "onnx", "qnn"}


@pytest.mark.parametrize("name", NAMES)
def test_a_file_prints_again_as_it_was(name):
    printed = tosa_lite.to_text(opened(name), generic=name.endswith("_generic"))
    assert printed == (FILES / f"{name}.mlir").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", NAMES)
def test_a_file_gives_the_same_values(name):
    assert_gives_the_recorded_values(opened(name), name)


def test_tosa_lite_ops_give_the_same_values_once_lowered():
    module = opened("tosa_lite")
    tosa_lite.optimize(module, "decompose,canonicalize")
    assert "tosa_lite." not in tosa_lite.to_text(module)
    assert_gives_the_recorded_values(module, "tosa_lite")


@pytest.mark.parametrize("name", FROM_ONNX)
def test_a_file_from_onnx_goes_back_to_onnx(name, tmp_path):
    tosa_lite.save(opened(name), tmp_path / "model.onnx")
    onnx.checker.check_model(tmp_path / "model.onnx")
    assert_gives_the_recorded_values(tosa_lite.load(tmp_path / "model.onnx"), name)


def test_names_and_metadata_go_back_to_onnx(tmp_path):
    tosa_lite.save(opened("onnx_cnn"), tmp_path / "model.onnx")
    model = onnx.load(tmp_path / "model.onnx")
    assert [value.name for value in model.graph.input] == ["image"]
    assert [value.name for value in model.graph.output] == ["scores", "where"]
    assert {"conv", "pool"} <= {node.name for node in model.graph.node}
    assert model.doc_string == 'A small "classifier".'
    assert {each.key: each.value for each in model.metadata_props} == {"labels": "ant,bee,crème"}
