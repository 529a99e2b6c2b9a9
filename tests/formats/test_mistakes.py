"""Files in formats that cannot be read, under their own names and under ours."""

import io
import json
import pickle
import zipfile

import numpy as np
import onnx.parser
import onnx.serialization
import onnxruntime
import pytest

from tests.programs import unary

MODEL = onnx.parser.parse_model(
    '<ir_version: 8, opset_import: ["": 17]> g (float[2] x) => (float[2] y) { y = Relu(x) }'
)


def as_text(form):
    return onnx.serialization.registry.get(form).serialize_proto(MODEL)


def archive(*members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        for member in members:
            file.writestr(member, b"")
    return buffer.getvalue()


def safetensors(header_bytes):
    header = json.dumps({"w": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}})
    return header_bytes.to_bytes(8, "little") + header.ljust(header_bytes).encode() + bytes(4)


def npy():
    buffer = io.BytesIO()
    np.save(buffer, np.zeros(2))
    return buffer.getvalue()


MISTAKES = {
    "model.tflite": (b"\x1c\0\0\0TFL3\x14\0\x20\0", "TFLite"),
    "model.pte": (b"\x24\0\0\0ET12eh00", "ExecuTorch"),
    "small.safetensors": (safetensors(64), "safetensors"),
    "starts_as_onnx_does.safetensors": (safetensors(0x108), "safetensors"),
    "model.pt": (archive("model/data.pkl", "model/version"), "PyTorch"),
    "model.pt2": (archive("model/archive_format"), "PyTorch"),
    "legacy.pth": (pickle.dumps(0x1950A86A20F9469CFC6C, 2), "is a PyTorch file"),
    "model.pkl": (pickle.dumps({}), "pickle"),
    "model.keras": (archive("config.json", "model.weights.h5"), "Keras"),
    "model.zip": (archive("model.onnx"), "zip archive"),
    "cut.zip": (archive("model.onnx")[:20], "zip archive"),
    "inputs.npz": (archive("x.npy"), "--input"),
    "input.npy": (npy(), "--input"),
    "model.textproto": (b"# a note\n" + as_text("textproto"), "protobuf's text format"),
    "model.onnxtxt": (as_text("onnxtxt"), "ONNX's text syntax"),
    "wide.onnxtxt": (as_text("onnxtxt").decode().encode("utf-16"), "ONNX's text syntax"),
    "model.json": (as_text("json"), "ONNX model as JSON"),
    "page.html": (b"\n<!DOCTYPE html>\n<html>", "web page"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_format_is_named(opt, run, name):
    data, cause = MISTAKES[name]
    for command, given in ((opt, name), (opt, "in.onnx"), (run, "in.mlir")):
        status, output, errors = command(data, name=given)
        assert (status, output) == (1, "")
        assert errors.startswith(f"{given}: error: the file ")
        assert cause in errors


def test_a_model_that_onnx_runtime_saved_in_its_own_format(opt, tmp_path):
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = str(tmp_path / "saved.ort")
    onnxruntime.InferenceSession(MODEL.SerializeToString(), options)
    status, _, errors = opt((tmp_path / "saved.ort").read_bytes(), name="in.onnx")
    assert status == 1
    assert "ORT format" in errors


@pytest.mark.parametrize("name", ["out.tflite", "out.TFLITE"])
def test_an_output_named_for_another_format_is_written_with_a_warning(opt, tmp_path, name):
    status, _, errors = opt(unary(), "-o", name)
    assert status == 0
    assert f"warning: '{name}' holds MLIR text: tosa-lite cannot write a TFLite model" in errors
    assert (tmp_path / name).read_text() == opt(unary())[1]
