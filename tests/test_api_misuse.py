"""An argument of the wrong kind raises `UsageError`, whichever public function gets it."""

from pathlib import Path

import numpy as np
import pytest
from xdsl.context import Context
from xdsl.dialects import arith, func
from xdsl.ir import Block, Dialect

import tosa_lite
from tests.paths import ROOT
from tests.programs import unary
from tosa_lite import UsageError, embedding
from tosa_lite.embedding import Builder, CsePass, tosa

POOL = ROOT / "docs/examples/adaptive_pool.mlir"
WRONG = [3.5, object(), [object()], {3.5: 1}, CsePass]


def value():
    return next(iter(tosa_lite.parse(unary()).ops)).args[0]


def right_arguments(tmp_path):
    """For each function: good arguments, each of which is spoilt in turn."""
    module = tosa_lite.parse(unary())
    return {
        "parse": {"text": unary(), "name": "f", "context": None},
        "load": {"path": POOL, "context": None, "input_shapes": None},
        "optimize": {
            "module": module,
            "passes": "cse",
            "check": False,
            "context": None,
            "meanings": None,
        },
        "evaluate": {
            "module": tosa_lite.parse("func.func @main() { return }"),
            "function": None,
            "backend": "numpy",
            "meanings": None,
        },
        "to_text": {"module": module, "syntax": None},
        "save": {"module": module, "path": tmp_path / "a.mlir", "format": None, "syntax": None},
        "new_context": {"dialects": ()},
        "register_dialects": {"context": Context()},
        "apply_rules": {"root": module, "rules": []},
        "make_pass": {"name": "cse", "options": ""},
        "constant_of": {"value": value()},
        "type_of": {"value": value()},
        "producer": {"value": value()},
        "opt_main": {"argv": [], "prog": "p", "dialects": (), "meanings": None},
    }


def test_each_argument_of_each_function(tmp_path):
    for name, right in right_arguments(tmp_path).items():
        function = getattr(tosa_lite, name, None) or getattr(embedding, name)
        extra = {"cls": tosa.Add} if name == "producer" else {}
        for parameter in right:
            for wrong in WRONG:
                with pytest.raises(UsageError):
                    function(**{**right, **extra, parameter: wrong})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: tosa_lite.parse(Path("a.mlir")), "load reads a file"),
        (lambda m: tosa_lite.optimize(unary()), "module must be a ModuleOp"),
        (lambda m: tosa_lite.optimize(None), "not None"),
        (lambda m: tosa_lite.optimize(m, [CsePass]), "not the class CsePass"),
        (lambda m: tosa_lite.optimize(m, embedding.canonicalize_rules()), "not Rule"),
        (lambda m: tosa_lite.optimize(m, ["cse", "canonicalise"]), "did you mean"),
        (lambda m: tosa_lite.evaluate(m, {"x": np.ones(2)}), "inputs must be a list, not dict"),
        (lambda m: tosa_lite.evaluate(m, None), "inputs must be a list"),
        (lambda m: tosa_lite.evaluate(m, [[[1], [1, 2]]]), "input 0 must be an array"),
        (lambda m: tosa_lite.evaluate(m, meanings={"tosa.exp": 3}), "must be a function"),
        (lambda m: tosa_lite.load(POOL, input_shapes={"x": "1x3"}), "sizes of 'x' must be a list"),
        (lambda m: tosa_lite.register_dialects(tosa_lite.new_context()), "has a dialect named"),
        (lambda m: tosa_lite.new_context([Dialect("tosa")]), "has a dialect named 'tosa'"),
        (lambda m: embedding.apply_rules(m, [lambda op, b: None]), "must be made by @rule"),
        (lambda m: embedding.opt_main([], passes=[CsePass()]), "a subclass of ModulePass"),
        (lambda m: embedding.producer(value(), "tosa.add"), "cls must be an op's class"),
        (lambda m: embedding.rule("add_zero"), "a rule must be a function"),
        (lambda m: embedding.canonicalize_rules(max_bin=1), "has the option 'max_bin'"),
        (lambda m: embedding.decompose_rules(max_bins="8"), "max_bins must be a number"),
        (lambda m: embedding.CanonicalizePass(max_bytes=None), "max_bytes must be a number"),
        (lambda m: embedding.DecomposePass(ops="LSTM"), "ops must be a list, not str"),
        (lambda m: embedding.constant_of(m), "not ModuleOp"),
    ],
)
def test_the_message_names_the_mistake(call, message):
    with pytest.raises(UsageError, match=message):
        call(tosa_lite.parse(unary()))


def test_an_unknown_backend_fails_before_any_pass_runs():
    module = tosa_lite.load(POOL)
    before = tosa_lite.to_text(module)
    with pytest.raises(UsageError, match="unknown backend"):
        tosa_lite.optimize(module, "decompose", check="nunpy")
    assert tosa_lite.to_text(module) == before


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda b, x: b.op("tosa.exp", x), "must be an op's class"),
        (lambda b, x: b.op(tosa.Add, x, 1.0), "each operand of 'tosa.add' must be a value"),
        (lambda b, x: b.op(tosa.Exp, x, axis=0), "has no field 'axis'"),
        (lambda b, x: b.op(tosa.ReduceSum, x, axis="last"), "field 'axis' of 'tosa.reduce_sum'"),
        (lambda b, x: b.op(tosa.Maximum, x, x, nan_mode="ignore"), "one of PROPAGATE, IGNORE"),
        (lambda b, x: b.op(tosa.Cast, x, element="f16"), "must be an element type"),
        (lambda b, x: b.op(arith.AddfOp, x), "AddfOp does not take these arguments"),
        (lambda b, x: b.op(arith.AddfOp, x, 1.0), "AddfOp does not take these arguments"),
        (lambda b, x: b.op(arith.NegfOp, arith.NegfOp(x)), "a new 'arith.negf' must come from"),
        (lambda b, x: b.op(func.ReturnOp, x), "has no result"),
        (lambda b, x: b.adopt(Block()), "must be an op"),
        (lambda b, x: b.const(np.ones(2), "f32"), "must be an element type"),
        (lambda b, x: b.splat(1, np.float32), "must be an element type"),
        (lambda b, x: b.const([1.0]), "must be a NumPy array"),
        (lambda b, x: b.add(x, "1"), "must be a value or a number"),
        (lambda b, x: b.add(x, np.ones(3)), "must be a value or a number"),
        (lambda b, x: b.add(1, 2), "one of the operands must be a value"),
        (lambda b, x: b.reshape(np.ones(2), [2]), "must be a value"),
    ],
)
def test_the_builder(build, message):
    with pytest.raises(UsageError, match=message):
        build(Builder(), value())


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        (lambda x: True, "must be a value, a list of them, a Decline or None, not bool"),
        (lambda x: arith.NegfOp(x), "not NegfOp"),
        (lambda x: "no", "must be a list, not str"),
        (lambda x: [x, x], "returns 2 values for the 1 results of 'tosa.exp'"),
        (lambda x: [None], "returns None for a result that is used"),
        (lambda x: arith.NegfOp(x).result, "a new 'arith.negf' must come from"),
    ],
)
def test_what_a_rule_returns(outcome, message):
    @embedding.rule
    def wrong(op: tosa.Exp, b):
        return outcome(op.input1)

    module = tosa_lite.parse(unary())
    with pytest.raises(UsageError, match=message):
        embedding.apply_rules(module, [wrong])
    assert tosa_lite.to_text(module) == tosa_lite.to_text(tosa_lite.parse(unary()))


def test_a_rules_annotations():
    def bare(op, b: Builder): ...

    def unknown(op: "Missing", b): ...  # noqa: F821

    def for_a_type_checker(op: "tosa.Exp", b: "Missing"):  # noqa: F821
        return op.input1

    module = tosa_lite.parse(unary())
    for function in (bare, unknown, lambda op, b: None):
        with pytest.raises(UsageError, match="annotat"):
            embedding.apply_rules(module, [embedding.rule(function)])
    embedding.apply_rules(module, [embedding.rule(for_a_type_checker)])
    assert "tosa.exp" not in tosa_lite.to_text(module)


def test_a_rule_with_options_keeps_them_and_is_still_checked():
    seen = []

    @embedding.rule
    def wrong(op: tosa.Exp, b: "ForTypeCheckersOnly", *, first=0, second=0):  # noqa: F821
        seen.append((first, second))
        return 5

    chosen = wrong.with_options(first=1).with_options(second=2)
    with pytest.raises(UsageError, match="what rule 'wrong' returns"):
        embedding.apply_rules(tosa_lite.parse(unary()), [chosen])
    assert seen == [(1, 2)]
