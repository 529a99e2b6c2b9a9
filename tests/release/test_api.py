"""The names that `tosa_lite` exported in release 4fb6f61, with their keywords."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from xdsl.context import Context
from xdsl.dialects.builtin import Builtin, ModuleOp
from xdsl.dialects.func import Func
from xdsl.parser import Parser
from xdsl.passes import ModulePass

import tosa_lite
from tests.release.programs import IMAGE, POOL, POOLED, ROI_POOL, ops_in, save_batched_relu, unary
from tosa_lite.embedding import Builder, apply_rules, rule, tosa


def test_parse_optimize_evaluate_and_print():
    context = tosa_lite.new_context()
    module = tosa_lite.parse(text=POOL, name="pool.mlir", context=context)
    assert isinstance(module, ModuleOp)
    passes = "canonicalize{max-bins=64},cse"
    assert tosa_lite.optimize(module=module, passes=passes, check=True, context=context) == []
    (pooled,) = tosa_lite.evaluate(module=module, inputs=[IMAGE], function="main", backend="arm")
    assert pooled.ravel().tolist() == POOLED
    assert "kernel([2, 2])" in tosa_lite.to_text(module=module, syntax="keyword")
    assert '"tosa.max_pool2d"(' in tosa_lite.to_text(module, generic=True)
    assert '"pool.mlir":2:' in tosa_lite.to_text(module, debuginfo=True)


@pytest.mark.parametrize("arguments", [{}, {"passes": "target=tosa", "check": "onnxruntime"}])
def test_optimize_by_default_and_for_a_target(arguments):
    module = tosa_lite.parse(POOL)
    tosa_lite.optimize(module, **arguments)
    assert ops_in(tosa_lite.to_text(module)) == ["tosa.max_pool2d"]


def test_optimize_returns_diagnostics():
    module = tosa_lite.parse(ROI_POOL, name="roi.mlir")
    (remark,) = tosa_lite.optimize(module, "canonicalize{roi-strategy=slice max-bins=1}")
    assert isinstance(remark, tosa_lite.Diagnostic)
    assert remark.severity == "remark" and "max_roi_pool" in remark.message
    assert str(remark).startswith("roi.mlir:4:") and "%y = tosa_lite.max_roi_pool" in str(remark)


def test_load_and_save(tmp_path):
    save_batched_relu(tmp_path / "relu.onnx")
    context, shapes = tosa_lite.new_context(), {"x": (1, 2)}
    module = tosa_lite.load(path=tmp_path / "relu.onnx", context=context, input_shapes=shapes)
    tosa_lite.optimize(module, "target=tosa")
    path = tmp_path / "text.onnx"
    tosa_lite.save(module=module, path=path, format="mlir", syntax="quoted", generic=True)
    assert path.read_text() == tosa_lite.to_text(module, "quoted", generic=True)
    (result,) = tosa_lite.evaluate(tosa_lite.load(str(path)), [np.array([[-1, 2]], np.float32)])
    assert result.tolist() == [[0, 2]]


def test_contexts():
    lenient = tosa_lite.new_context(dialects=(), allow_unregistered=True)
    assert "toy.op" in tosa_lite.to_text(tosa_lite.parse(unary("toy.op"), context=lenient))

    own = Context()
    own.load_dialect(Builtin)
    own.load_dialect(Func)
    tosa_lite.register_dialects(context=own)
    for text in (POOL, unary("tosa.tanh"), unary("qnn.Tanh")):
        module = Parser(own, text).parse_module()
        module.verify()
        assert ops_in(str(module)) == ops_in(text)


@dataclass(frozen=True)
class WrongPass(ModulePass):
    name = "wrong"

    def apply(self, ctx, op):
        @rule
        def abs_as_negate(op: tosa.Abs, b: Builder):
            return b.negate(op.input1)

        apply_rules(op, [abs_as_negate])


def absolute():
    return tosa_lite.parse(unary("tosa.abs"))


@pytest.mark.parametrize(
    "name, failing",
    [
        ("ParseError", lambda: tosa_lite.parse("nonsense")),
        ("VerifyError", lambda: tosa_lite.parse(unary("tosa.logical_not"))),
        ("EvaluationError", lambda: tosa_lite.evaluate(absolute(), [IMAGE])),
        ("CheckError", lambda: tosa_lite.optimize(absolute(), [WrongPass()], check=True)),
        ("UsageError", lambda: tosa_lite.optimize(absolute(), "no-such-pass")),
    ],
)
def test_errors(name, failing):
    with pytest.raises(getattr(tosa_lite, name)) as raised:
        failing()
    assert isinstance(raised.value, tosa_lite.Error)
    assert isinstance(raised.value.diagnostics, list)
    assert raised.value.diagnostics[0].severity == "error"


def test_a_missing_extra_is_an_error_of_its_own(tmp_path):
    save_batched_relu(tmp_path / "relu.onnx")
    program = """
import sys
sys.modules["onnx"] = None  # as if it were not installed
import tosa_lite
try:
    tosa_lite.load("relu.onnx")
except tosa_lite.MissingExtraError as error:
    print(isinstance(error, tosa_lite.Error))
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path).strip() == b"True"
