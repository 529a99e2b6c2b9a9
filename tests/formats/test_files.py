"""Files as people have them, and outputs that are written whole or not at all."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tosa_lite
from tests.programs import unary
from tools.benchmarks import compiler_inputs
from tosa_lite.formats.files import write_together

COMMAND = Path(sys.executable).with_name("tosa-lite-opt")
CLEAN = "// A comment\n" + unary()


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        *(CLEAN.encode(encoding) for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        *(
            CLEAN.replace("\n", end).encode()
            for end in ("\r\n", "\r", "\r\r\n", "\u2028", "\x85", "\n\f")
        ),
        *(CLEAN.replace(" ", space).encode() for space in ("\t", "\xa0")),
        unary().replace(" ", " // gap\n ").encode(),
        CLEAN.replace("%x", "%größe").replace("A comment", "模型\u2028 more").encode(),
        CLEAN.replace("A comment", "café").encode("latin-1"),
        CLEAN.rstrip().encode(),
    ],
)
def test_each_variant_gives_the_clean_files_result(opt, data):
    assert opt(data) == opt(CLEAN)


@pytest.mark.parametrize("name", ["my model.MLIR", "model.onnx", "model.TOSA", "model"])
def test_text_is_read_under_any_name(opt, name):
    assert opt(CLEAN, name=name) == opt(CLEAN)


@pytest.mark.parametrize("text", ["", "// only a comment"])
def test_no_ops_are_an_empty_module(opt, text):
    assert opt(text, "--canonicalize") == (0, "module {\n}\n", "")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"ML\xefR\x0dMLIR", "bytecode"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS"),
        (b"\x1f\x8b\x08\x00", "gzip"),
        (b"func.func\x00\x01", "NUL"),
        (b"module {" * 100, "nesting is deeper"),
        (b"module attributes {a = " + b"[" * 5000, "nesting is deeper"),
    ],
)
@pytest.mark.parametrize("name", ["in.mlir", "in.onnx"])
def test_what_cannot_be_read_is_named(opt, data, cause, name):
    status, _, errors = opt(data, name=name)
    assert status == 1
    assert cause in errors


def test_an_error_shows_its_line_and_keeps_the_old_output(opt, tmp_path):
    (tmp_path / "out.mlir").write_text("old")
    status, _, errors = opt(CLEAN.replace("exp", "nope").replace("\n", "\r\n"), "-o", "out.mlir")
    assert status == 1
    assert errors.splitlines() == [
        "in.mlir:3:8: error: unknown operation 'tosa.nope'",
        "  %y = tosa.nope %x  : (tensor<4xf32>) -> tensor<4xf32>",
        "       ^",
    ]
    assert (tmp_path / "out.mlir").read_text() == "old"


def test_long_hex_constants_of_one_type_stay_apart():
    f, arrays = compiler_inputs.Function(), np.random.default_rng(0).random((3, 500), np.float32)
    values = [f.const(f'dense<"0x{a.tobytes().hex()}">', "tensor<500xf32>") for a in arrays]
    module = tosa_lite.parse(f.text(values))
    tosa_lite.optimize(module, "canonicalize,cse")
    np.testing.assert_array_equal(
        tosa_lite.evaluate(tosa_lite.parse(tosa_lite.to_text(module))), arrays
    )


def test_columns_count_the_digits_of_long_constants():
    line = f'%0 = "tosa.const"() <{{values = dense<"0x{"00" * 2000}"> : tensor<500xf32>}}> : oops'
    with pytest.raises(tosa_lite.ParseError, match=f":1:{line.index('oops') + 1}: error"):
        tosa_lite.parse(line)


def test_the_input_can_be_replaced_through_a_link_and_keeps_its_mode(opt, tmp_path):
    expected = opt(CLEAN)[1]
    (tmp_path / "in.mlir").chmod(0o640)
    (tmp_path / "link.mlir").symlink_to("in.mlir")
    assert opt(CLEAN, "-o", "link.mlir")[0] == 0
    assert (tmp_path / "in.mlir").read_text() == expected
    assert (tmp_path / "in.mlir").stat().st_mode & 0o777 == 0o640
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.mlir", "link.mlir"]


def test_devices_are_written_and_not_replaced(opt):
    assert opt(CLEAN, "-o", os.devnull) == (0, "", "")
    assert Path(os.devnull).is_char_device()


def test_a_full_disk_leaves_the_old_output(tmp_path):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))

    (tmp_path / "out.mlir").write_text("old")
    command = [sys.executable, "-B", COMMAND, "-o", tmp_path / "out.mlir"]
    done = subprocess.run(
        command, input=CLEAN, capture_output=True, text=True, preexec_fn=fill_disk
    )
    assert done.returncode == 1
    assert "cannot write" in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.mlir": "old"}


def test_a_closed_pipe_ends_quietly():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([COMMAND], **pipes) as process:
        process.stdout.close()
        process.stdin.write(CLEAN.encode())
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_ctrl_c_ends_quietly(tmp_path):
    def as_from_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    os.mkfifo(tmp_path / "pipe")
    command = [COMMAND, tmp_path / "pipe"]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=as_from_a_terminal) as process,
        (tmp_path / "pipe").open("w"),  # opens only once the command is reading
    ):
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_while_writing_leaves_no_temporary_file(tmp_path, number):
    code = f"""
import os, signal, sys
from tosa_lite.cli import opt_command

def signal_before_renaming(event, arguments):
    if event == "os.rename":
        print(*os.listdir(), flush=True)
        signal.raise_signal({number})

signal.signal({number}, signal.SIG_DFL)
sys.addaudithook(signal_before_renaming)
opt_command()
"""
    (tmp_path / "out.mlir").write_text("old")
    command = [sys.executable, "-B", "-c", code, "-o", "out.mlir"]
    done = subprocess.run(command, input=CLEAN, capture_output=True, text=True, cwd=tmp_path)
    assert ".tmp" in done.stdout
    assert (done.returncode, done.stderr) == (128 + number, "")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.mlir": "old"}


def test_several_outputs_are_written_together_or_not_at_all(tmp_path):
    files = {"": [b"new"]}
    for second in (tmp_path / "missing" / "b", tmp_path / ".." / tmp_path.name / "a"):
        with pytest.raises(tosa_lite.Error):
            write_together({tmp_path / "a": files, second: files})
        assert not list(tmp_path.iterdir())
