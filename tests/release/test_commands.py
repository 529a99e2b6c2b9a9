"""Every flag, pass and option that the two commands had in release 4fb6f61."""

import json
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path

import numpy as np
import onnx
import pytest

import tosa_lite
from tests.release.programs import (
    IMAGE,
    POOL,
    POOLED,
    ROI_POOL,
    TWICE,
    ops_in,
    save_batched_relu,
    unary,
)
from tosa_lite.embedding import opt_main

BACKENDS = ["numpy", "arm", "onnxruntime", "qnn-htp"]
BAD_INPUT, BAD_USAGE = 1, 2


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def opt(capfd):
    """Runs tosa-lite-opt in this process, on a text or a path. Gives its output and errors."""

    def run(program, *flags, status=0):
        if isinstance(program, str):
            Path("in.mlir").write_text(program)
            program = "in.mlir"
        returned = opt_main([str(program), *flags])
        streams = capfd.readouterr()
        assert returned == status, streams.err
        return streams

    return run


def command(name, *words, given="", status=0):
    script = Path(sys.executable).parent / name
    done = subprocess.run([script, *words], input=given, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout


def with_options(flag, options):
    return f"{flag} {options}" if flag.startswith("--target") else f"{flag}={options}"


# Passes


@pytest.mark.parametrize(
    "program, flag, ops",
    [
        (POOL, "--canonicalize", ["tosa.max_pool2d"]),
        (POOL, "-canonicalize", ["tosa.max_pool2d"]),
        (POOL, "--decompose", ["tosa.max_pool2d"]),
        (POOL, "--target=tosa", ["tosa.max_pool2d"]),
        (POOL, "--target=qnn-htp", ["qnn.PoolMax2d"]),
        (TWICE, "--cse", ["tosa.abs", "tosa.add"]),
        (TWICE, "--pass-pipeline=builtin.module(func.func(cse))", ["tosa.abs", "tosa.add"]),
        (unary("onnx.Tanh"), "--onnx-to-tosa", ["tosa.tanh"]),
        (unary("onnx.Tanh"), "--to-qnn", ["qnn.Tanh"]),
        (unary("tosa.tanh"), "--to-qnn", ["qnn.Tanh"]),
    ],
    ids=lambda value: value if str(value).startswith("-") else "",
)
def test_a_pass_rewrites(opt, program, flag, ops):
    assert ops_in(opt(program, flag, "--check").out) == ops


def test_print_op_stats(opt):
    assert "tosa.abs,2" in opt(TWICE, "--print-op-stats").err.replace(" ", "")


def test_infer_shapes_and_its_options(opt):
    program = unary("tosa.abs", "2xf32", "?xf32")
    assert "?" not in opt(program, "--tosa-infer-shapes").out
    kept = opt(program, "--tosa-infer-shapes=convert-function-boundaries=false").out
    assert "-> tensor<?xf32> {" in kept

    program = """func.func @main(%x: tensor<2xf32>) -> tensor<?xf32> {
      %n = tosa.dim %x {axis = 0 : i32} : (tensor<2xf32>) -> !tosa.shape<1>
      %y = tosa.tile %x, %n : (tensor<2xf32>, !tosa.shape<1>) -> tensor<?xf32>
      return %y : tensor<?xf32>
    }"""
    assert "tosa.dim" in opt(program, "--tosa-infer-shapes").out
    assert "tosa.dim" not in opt(program, "--tosa-infer-shapes=fold-shape-expressions=true").out


def test_legalize_types_and_its_options(opt):
    program, flag = unary("tosa.abs", "2xi64"), "--tosa-legalize-types"
    assert "(tensor<2xi32>) -> tensor<2xi32>" in opt(program, flag).out
    options = "specification-version=1.1.draft profiles=pro_int extensions=int64 level=none"
    assert "i32" not in opt(program, f"{flag}={options}").out


@pytest.mark.parametrize("flag", ["--tosa-validate", "--target=tosa"])
@pytest.mark.parametrize(
    "program, refusing, accepting",
    [
        (unary("tosa.tanh"), "profiles=pro_int", "profiles=pro_fp"),
        (unary("tosa.tanh", "2x2x2x2x2x2x2xf32"), "level=8k", "level=none"),
        (unary("tosa.tanh", "2xbf16"), "profiles=pro_fp", "extensions=bf16"),
        (
            unary("tosa.abs", "2xi64"),
            "specification-version=1.0 profiles=pro_fp",
            "specification-version=1.1.draft extensions=int64",
        ),
    ],
    ids=["profiles", "level", "extensions", "specification-version"],
)
def test_options_that_describe_a_tosa_target(opt, flag, program, refusing, accepting):
    assert opt(program, with_options(flag, accepting)).out == opt(program).out
    assert "error" in opt(program, f"--tosa-validate={refusing}", status=BAD_INPUT).err


@pytest.mark.parametrize(
    "flag",
    ["--canonicalize", "--decompose", "--onnx-to-tosa", "--target=tosa", "--target=qnn-htp"],
)
def test_each_pass_that_lowers_takes_the_lowering_options(opt, flag):
    options = "roi-strategy=gather max-bins=64 max-bytes=65536 keep-types=true pool-i16=i32"
    lowered = opt(ROI_POOL, with_options(flag, options), "--check").out
    assert "gather" in lowered.lower() or flag == "--onnx-to-tosa"  # which leaves other ops alone
    for wrong in ("roi-strategy=guess", "max-bins=many", "pool-i16=f64", "colour=red"):
        opt(ROI_POOL, with_options(flag, wrong), status=BAD_USAGE)


@pytest.mark.parametrize("flag", ["--canonicalize", "--decompose", "--target=tosa"])
def test_roi_strategy(opt, flag):
    assert "tosa.gather" in opt(ROI_POOL, with_options(flag, "roi-strategy=gather")).out
    sliced = opt(ROI_POOL, with_options(flag, "roi-strategy=slice")).out
    assert "tosa.slice" in sliced and "tosa.gather" not in sliced
    assert "tosa_lite." not in opt(ROI_POOL, with_options(flag, "roi-strategy=auto")).out


@pytest.mark.parametrize(
    "options", ["roi-strategy=slice max-bins=1", "roi-strategy=gather max-bytes=1"]
)
def test_a_budget_leaves_the_op_and_remarks_say_why(opt, options):
    quiet = opt(ROI_POOL, f"--canonicalize={options}")
    assert "tosa_lite.max_roi_pool" in quiet.out and not quiet.err
    assert "remark" in opt(ROI_POOL, f"--canonicalize={options}", "--remarks").err


def test_keep_types_and_pool_i16(opt):
    program = POOL.replace("f32", "i16")
    assert "xf32>" in opt(program, "--decompose").out
    assert "xi32>" in opt(program, "--decompose=pool-i16=i32").out
    for options in ("pool-i16=i16", "keep-types=true"):
        assert ops_in(opt(program, f"--decompose={options}").out) == ["tosa.max_pool2d"]


def test_fallback(opt):
    program = unary("onnx.Tanh", "?xf32")
    assert "warning" in opt(program, "--target=qnn-htp fallback=warn").err
    assert "error" in opt(program, "--target=qnn-htp fallback=error", status=BAD_INPUT).err


# Checking


@pytest.mark.parametrize("backend", BACKENDS)
def test_check_on_a_backend(opt, backend):
    target = "qnn-htp" if backend == "qnn-htp" else "tosa"
    assert "tosa_lite." not in opt(POOL, f"--target={target}", f"--check={backend}").out


def test_inputs_for_the_check(opt):
    np.save("x.npy", IMAGE)
    program = POOL + unary("tosa.abs", name="other")
    flags = ["--decompose", "--check", "--seed", "3", "--input", "x.npy", "--function"]
    assert "tosa.max_pool2d" in opt(program, *flags, "main").out
    assert "error" in opt(program, *flags, "other", status=BAD_INPUT).err


def test_input_shape(opt):
    save_batched_relu("relu.onnx")
    assert "tensor<3x2xf32>" in opt(Path("relu.onnx"), "--input-shape", "x=3x2").out


# Output


@pytest.mark.parametrize("kind", ["mlir", "onnx", "tosa"])
def test_a_program_by_extension_and_by_emit(opt, kind):
    opt(POOL, "--target=tosa", "-o", f"out.{kind}")
    opt(POOL, "--target=tosa", f"--emit={kind}", "-o", "out")
    assert Path("out").read_bytes() == Path(f"out.{kind}").read_bytes()
    (pooled,) = tosa_lite.evaluate(tosa_lite.load("out"), [IMAGE])
    assert pooled.ravel().tolist() == POOLED
    if kind == "onnx":
        onnx.checker.check_model("out.onnx")


def test_pictures_of_a_program(opt):
    assert opt(POOL, "--emit=dot").out.startswith("digraph")
    graph = json.loads(opt(POOL, "--target=qnn-htp", "--emit=qnn-json").out)["graph"]
    assert [node["type"] for node in graph["nodes"].values()] == ["PoolMax2d"]


@pytest.mark.parametrize(
    "flag, shown",
    [
        ("--tosa-syntax=quoted", "kernel = array<i64: 2, 2>"),
        ("--tosa-syntax=attr-dict", "{kernel = array<i64: 2, 2>"),
        ("--tosa-syntax=keyword", "kernel([2, 2])"),
        ("--mlir-print-op-generic", '"tosa.max_pool2d"('),
        ("--mlir-print-op-generic=true", '"tosa.max_pool2d"('),
        ("--mlir-print-debuginfo", '"in.mlir":2:'),
        ("--mlir-disable-threading", "tosa.max_pool2d %"),
        ("--mlir-print-local-scope", "tosa.max_pool2d %"),
        ("--verify-each", "tosa.max_pool2d %"),
    ],
)
def test_flags_for_printing(opt, flag, shown):
    assert shown in opt(POOL, "--decompose", flag).out


def test_reports_on_standard_error(opt):
    dump = opt(POOL, "--decompose", "--mlir-print-ir-after-all").err
    assert "IR Dump After" in dump and "tosa.max_pool2d" in dump
    assert "decompose" in opt(POOL, "--decompose", "--mlir-timing").err


def test_allow_unregistered_dialect(opt):
    opt(unary("toy.op"), status=BAD_INPUT)
    assert '"toy.op"' in opt(unary("toy.op"), "--allow-unregistered-dialect").out


def test_flags_for_lit_tests(opt):
    assert opt(f"{POOL}// -----\n{POOL}", "--split-input-file").out.count("@main") == 2
    wrong = unary("tosa.logical_not")
    announced = "// expected-error@+2 {{tosa.logical_not}}\n" + wrong
    opt(announced, "--verify-diagnostics")
    opt(wrong, "--verify-diagnostics", status=BAD_INPUT)
    opt(wrong, "--verify-diagnostics=only-expected")


def test_help_and_version(opt):
    assert "--canonicalize" in opt(POOL, "--help").out
    assert opt(POOL, "--version").out == f"tosa-lite {tosa_lite.__version__}\n"


# The installed commands


def test_both_commands_are_installed():
    assert {"tosa-lite-opt", "tosa-lite-run"} <= entry_points(group="console_scripts").names


def test_opt_reads_standard_input():
    assert "tosa.max_pool2d" in command("tosa-lite-opt", "--decompose", given=POOL)


def test_run_takes_inputs_a_function_and_a_backend():
    np.savez("all.npz", in0=IMAGE)
    flags = ["--input", "all.npz", "--function", "pool", "--backend", "onnxruntime"]
    program = POOL.replace("main", "pool") + TWICE
    command("tosa-lite-run", "-", *flags, "-o", "out.npz", given=program)
    assert np.load("out.npz")["out0"].ravel().tolist() == POOLED


def test_run_takes_a_seed_and_input_shapes():
    save_batched_relu("relu.onnx")
    first, second = (
        command("tosa-lite-run", "relu.onnx", "--input-shape", "x=3x2", "--seed", seed)
        for seed in "12"
    )
    assert "float32[3, 2]" in first and first != second


def test_run_has_help_and_a_version():
    assert "--backend" in command("tosa-lite-run", "--help")
    assert tosa_lite.__version__ in command("tosa-lite-run", "--version")
