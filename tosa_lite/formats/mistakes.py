"""Names the formats that people give, or ask for, by mistake, and says what to do instead."""

from __future__ import annotations

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path, PurePosixPath

from tosa_lite.ir.diagnostics import Diagnostic
from tosa_lite.syntax.source import opening_text

_EXPORT = "export the model with torch.onnx.export, or as TOSA with torch-mlir"
_PYTORCH = f"is a PyTorch file; {_EXPORT}"
_KERAS = "is a Keras or HDF5 file; export the model as ONNX"
_ARRAYS = "holds NumPy arrays, not a program; inputs are given with --input"

_BY_IDENTIFIER = {
    b"TFL3": "is a TFLite model; convert it to TOSA with tosa-converter-for-tflite, or to ONNX",
    b"ORTM": "is in ONNX Runtime's ORT format; give the .onnx file that it was made from",
    b"ET12": f"is an ExecuTorch program; {_EXPORT}",
}
_BY_FIRST_BYTES = {
    rb"ML\xefR": "is MLIR bytecode; turn it into text with the mlir-opt that wrote it",
    rb"\x1f\x8b": "is compressed with gzip; unpack it first",
    rb"BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "is compressed; unpack it first",
    # The length of a JSON header, in eight bytes, and then the header.
    rb'(?s:.{4})\0{4}\{\s*["}]': f"is a safetensors file, which holds only weights; {_EXPORT}",
    # A pickle of the number with which `torch.save` began its files before they were archives.
    rb"\x80[\x02-\x05](?s:.{0,9})\x8a\x0a\x6c\xfc\x9c\x46": _PYTORCH,
    rb"\x80[\x02-\x05]": "is a Python pickle, perhaps of a PyTorch model; export it as ONNX",
    rb"\x89HDF": _KERAS,
    rb"GGUF": "is a GGUF file, which holds only weights; export the model as ONNX",
    rb"\x93NUMPY": _ARRAYS,
}
_BY_ARCHIVE_MEMBER = {
    "data.pkl": _PYTORCH,  # torch.save and TorchScript
    "archive_format": _PYTORCH,  # torch.export
    "serialized_exported_program.json": _PYTORCH,
    "model.weights.h5": _KERAS,
}

_LFS_POINTER = "version https://git-lfs"
_MODEL_FIELD = r"(?:ir_?[vV]ersion|producer_?[nN]ame|opset_?[iI]mport)"
_TO_BINARY = "make it binary with onnx.save(onnx.load(FILE, format='{}'), 'model.onnx')"
_BY_OPENING_TEXT = {
    rf"(?:\s|#.*\n)*+(?:{_MODEL_FIELD}\s*[:{{]|graph\s*\{{)": (
        f"is an ONNX model in protobuf's text format; {_TO_BINARY.format('textproto')}"
    ),
    rf"(?:\s|#.*\n)*+<\s*(?:{_MODEL_FIELD}|domain)\s*:": (
        f"is an ONNX model in ONNX's text syntax; {_TO_BINARY.format('onnxtxt')}"
    ),
    rf'\s*\{{\s*"(?:{_MODEL_FIELD}|graph)"\s*:': (
        f"is an ONNX model as JSON text; {_TO_BINARY.format('json')}"
    ),
    r"\s*graph \S+ \(\n": "is ONNX text from printable_graph; give the .onnx file itself",
    r"(?i)\s*<(?:!doctype html|html)": "is a web page, not the model; download the raw file",
}

_NOT_WRITTEN = {
    ".tflite": "a TFLite model",
    ".ort": "an ORT model",
    ".safetensors": "a safetensors file",
    **dict.fromkeys((".pt", ".pth", ".pt2"), "a PyTorch file"),
    ".pte": "an ExecuTorch program",
    **dict.fromkeys((".onnxtxt", ".onnxtext", ".textproto", ".pbtxt"), "ONNX text"),
    ".pb": "a protobuf",
    ".mlirbc": "MLIR bytecode",
    ".dlc": "a Qualcomm container",
    ".vmfb": "an IREE module",
}


def flatbuffer_identifier(data: bytes) -> bytes | None:
    """A flatbuffer starts with a small offset, and then says in four bytes what it holds."""
    return data[4:8] if b"\0" in data[:4] else None


def lfs_pointer(data: bytes) -> str | None:
    """Like `unreadable_format`, for the one mistake that a file of any kind may be."""
    if opening_text(data).startswith(_LFS_POINTER):
        return "is a Git LFS pointer, not the file itself; fetch it with 'git lfs pull'"
    return None


def unreadable_format(data: bytes) -> str | None:
    """What continues the sentence "the file ...", if it is in a format that cannot be read."""
    if (identifier := flatbuffer_identifier(data)) in _BY_IDENTIFIER:
        return _BY_IDENTIFIER[identifier]
    if data.startswith(b"PK\x03\x04"):
        return _archive(data)
    for pattern, reason in _BY_FIRST_BYTES.items():
        if re.match(pattern, data):
            return reason
    text = opening_text(data)
    for text_pattern, reason in _BY_OPENING_TEXT.items():
        if re.match(text_pattern, text):
            return reason
    return lfs_pointer(data)


def _archive(data: bytes) -> str:
    """Only the members' names are read."""
    from zipfile import BadZipFile, ZipFile

    try:
        members = [PurePosixPath(name) for name in ZipFile(BytesIO(data)).namelist()]
    except (BadZipFile, NotImplementedError, ValueError):
        members = []
    for member in members:
        if member.name in _BY_ARCHIVE_MEMBER:
            return _BY_ARCHIVE_MEMBER[member.name]
    if members and all(member.suffix == ".npy" for member in members):
        return _ARRAYS
    return "is a zip archive, not a program; unpack it first"


def misleading_name(path: Path, written_format: str) -> Iterator[Diagnostic]:
    """A warning if an output's extension promises a format that is never written."""
    promised = _NOT_WRITTEN.get(path.suffix.lower())
    if promised is not None:
        held = "MLIR text" if written_format == "mlir" else f"the {written_format} format"
        message = f"'{path}' holds {held}: tosa-lite cannot write {promised}"
        yield Diagnostic("warning", message)
