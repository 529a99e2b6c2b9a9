"""`tools/conformance zoo`, on a cache that holds one tiny model, so without PyTorch."""

import math
import shlex
import sys
from dataclasses import replace

import numpy as np
import onnx
import onnx.parser
import pytest
from onnx import numpy_helper

from tools import zoo
from tools.suites.zoo import main
from tools.zoo import rows
from tools.zoo.measuring import error_between
from tools.zoo.rows import Result, Row

NAME = "espcn"
MODEL = """<ir_version: 10, opset_import: ["" : 21]>
tiny (float[1, 2, 4, 4] x) => (float[1, 3, 4, 4] y) { c = Conv(x, w)  y = Tanh(c) }"""


@pytest.fixture(autouse=True)
def tiny_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TOSA_LITE_ZOO", str(tmp_path))
    monkeypatch.setenv("CI", "true")
    monkeypatch.chdir(tmp_path)
    random, model = np.random.default_rng(0), onnx.parser.parse_model(MODEL)
    model.graph.initializer.append(numpy_helper.from_array(random.random((3, 2, 1, 1), "f4"), "w"))
    onnx.save(model, tmp_path / f"{NAME}.onnx")
    np.savez(tmp_path / f"{NAME}.npz", in0=random.random((1, 2, 4, 4), "f4"))


def table(tmp_path, *flags, status=0):
    assert main(["--models", NAME, "--save", "table.json", *flags]) == status
    return rows.load(tmp_path / "table.json")


def compiler(source):
    return shlex.join([sys.executable, "-c", source])


def test_a_model_goes_through_each_target(tmp_path):
    decomposed, tosa, htp = table(tmp_path, "--targets", "decompose", "tosa", "qnn-htp")
    assert {decomposed.result, tosa.result, htp.result} == {Result.MATCHES}
    assert (decomposed.ops, decomposed.error) == (2, 0)
    assert tosa.ops == 4  # with a transpose at each end
    assert htp.on_cpu == 0 and htp.error > 0  # it computes in fp16


def test_a_wrong_compiler_shows_and_fails_the_comparison(tmp_path, capsys):
    rows.save([Row(NAME, "float", "decompose", Result.MATCHES, 0, 2)], tmp_path / "before.json")
    wrong = compiler(
        "import sys, onnx; model = onnx.load(sys.argv[1]); model.graph.node[1].op_type = 'Neg';"
        "onnx.save(model, sys.argv[-1])"
    )
    flags = "--targets", "decompose", "--opt", wrong, "--compare", "before.json"
    (row,) = table(tmp_path, *flags, status=1)
    assert row.result == Result.DIFFERS
    assert "result: matches -> differs" in capsys.readouterr().out


@pytest.mark.parametrize(
    "source, timeout, note",
    [
        ("raise SystemExit('x.onnx: error: no such luck')", "60", "no such luck"),
        ("import time; time.sleep(60)", "0.1", "stopped after 0.1 s"),
    ],
)
def test_a_compiler_that_fails_or_hangs_gives_a_row(tmp_path, source, timeout, note):
    flags = "--targets", "tosa", "--compile-only", "--timeout", timeout, "--opt", compiler(source)
    (row,) = table(tmp_path, *flags)
    assert (row.result, row.note) == (Result.NOT_COMPILED, note)


def test_ci_never_installs_pytorch(capsys):
    assert main(["--models", "segnet"]) == 1
    assert "PyTorch" in capsys.readouterr().err


@pytest.mark.parametrize(
    "variant, types",
    [("fp16", {"float16"}), ("int8", {"int8", "float32"}), ("qnn", {"uint8", "uint16", "float32"})],
)
def test_a_variant_has_its_types_and_is_made_once(variant, types):
    path = zoo.model_path(NAME, variant)
    made_at = path.stat().st_mtime_ns
    onnx.checker.check_model(path)
    constants = onnx.load(path).graph.initializer
    assert {numpy_helper.to_array(each).dtype.name for each in constants} == types
    assert zoo.model_path(NAME, variant).stat().st_mtime_ns == made_at


@pytest.mark.parametrize(
    "expected, got, error",
    [
        ([4.0, -8.0], [5.0, -8.0], 1 / 8),
        ([math.nan, math.inf, 2.0], [math.nan, math.inf, 1.0], 1 / 2),
        ([1.0, 2.0], [math.nan, 2.0], math.inf),
        ([1.0, 1.0], [1.0], math.inf),
        ([1, 2, 3, 4], [1, 2, 3, 99], 1 / 4),
        ([], [], 0),
    ],
)
def test_the_error(expected, got, error):
    assert error_between([np.array(expected)], [np.array(got)]) == error


@pytest.mark.parametrize(
    "change, is_worse",
    [
        ({"result": Result.DOES_NOT_RUN, "error": None}, True),
        ({"error": 2e-3}, True),
        ({"ops": 11}, True),
        ({"on_cpu": 2}, True),
        ({"error": 1.1e-3, "ops": 9, "on_cpu": 0}, False),
        ({"result": Result.COMPILED, "error": None, "on_cpu": None}, False),
    ],
)
def test_what_counts_as_worse(change, is_worse):
    old = Row(NAME, "float", "qnn-htp", Result.MATCHES, error=1e-3, ops=10, on_cpu=1)
    assert bool(replace(old, **change).setbacks_since(old)) == is_worse
