"""The names that `tosa_lite.embedding` exported in release 4fb6f61, as a compiler uses them."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Dialect, Region
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import GreedyRewritePatternApplier, PatternRewriteWalker, RewritePattern

import tosa_lite
from tests.release.programs import IMAGE, POOL, ROI_POOL, TWICE, ops_in, unary
from tosa_lite.embedding import (
    DYNAMIC,
    Builder,
    CanonicalizePass,
    CsePass,
    Decline,
    DecomposePass,
    Flag,
    Float,
    Int,
    Ints,
    Invalid,
    Op,
    Operand,
    Operands,
    Result,
    Results,
    Rewrite,
    Rule,
    Tensor,
    Text,
    Undefined,
    apply_rules,
    canonicalize_rules,
    constant_of,
    decompose_rules,
    lite,
    make_pass,
    opt_main,
    producer,
    rule,
    tosa,
    type_of,
)

OP_CLASSES = (Path(__file__).parent / "files/op_classes.txt").read_text().splitlines()
LOWERING_OPTIONS = {
    "roi_strategy": "gather",
    "max_bins": 64,
    "max_bytes": 1 << 16,
    "keep_types": True,
    "pool_i16": "i32",
}


def first(module, cls):
    return next(op for op in module.walk() if isinstance(op, cls))


def test_each_op_class_has_its_name():
    homes = {"tosa": (tosa, tosa.TOSA), "lite": (lite, lite.TOSA_LITE)}
    for line in OP_CLASSES:
        python_name, op_name = line.split()
        home, class_name = python_name.split(".")
        namespace, dialect = homes[home]
        cls = getattr(namespace, class_name)
        assert cls.name == op_name and issubclass(cls, Op) and cls in dialect.operations


def test_fields_types_constants_and_producers():
    module = tosa_lite.parse(ROI_POOL)
    op = first(module, lite.MaxRoiPool)
    assert (op.pooled_shape, op.spatial_scale, op.bin_edges) == ((3, 3), 1.0, "EXACT")
    assert "pooled_shape" in op.properties
    assert type_of(op.output) == Tensor(shape=(1, 3, 3, 1), element=type_of(op.input).element)
    assert constant_of(op.rois).array().tolist() == [[0, 1, 0, 7, 7]]
    assert constant_of(op.input) is None
    assert producer(op.output, lite.MaxRoiPool) is op and producer(op.output, tosa.Add) is None

    op = first(tosa_lite.parse(unary("tosa.abs", "?xf32", "*xf32")), tosa.Abs)
    assert (type_of(op.input1).shape, type_of(op.output).shape) == ((DYNAMIC,), None)


# An op, a rule, a pass and a command of one's own


class Affine(Op):
    name = "toy.affine"
    input = Operand()
    scale = Float(1.0)
    offset = Int(0)
    negated = Flag(False)
    tags = Ints(default=())
    label = Text("")
    output = Result()

    def infer(self, x):
        if not x.element.is_float:
            raise Invalid("takes floats")
        return x

    def evaluate(self, x):
        if self.label == "undefined":
            raise Undefined("has no meaning")
        return (-x if self.negated else x) * self.scale + self.offset


class Swap(Op):
    name = "toy.swap"
    inputs = Operands()
    outputs = Results()

    def infer(self, *tensors):
        return list(tensors[::-1])

    def evaluate(self, *arrays):
        return list(arrays[::-1])


TOY = Dialect("toy", [Affine, Swap])
TOY_PROGRAM = """func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %a = toy.affine %x {scale = 2.0 : f32, offset = 3 : i32, negated = false,
      tags = array<i64: 4, 5>, label = "first"} : (tensor<2xf32>) -> tensor<2xf32>
  %b, %c = toy.swap %x, %a : (tensor<2xf32>, tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return %b : tensor<2xf32>
}"""
PAIR = np.array([1, -2], np.float32)


def toy(text=TOY_PROGRAM):
    return tosa_lite.parse(text, context=tosa_lite.new_context([TOY]))


@rule
def lower_affine(op: Affine, b: Builder) -> Rewrite:
    if op.negated:
        return Decline("it is negated")
    return b.add(b.mul(op.input, op.scale), op.offset)


@rule
def lower_swap(op: Swap, b: Builder) -> Rewrite:
    return list(op.inputs)[::-1] if len(op.inputs) > 1 else None


@dataclass(frozen=True)
class LowerToy(ModulePass):
    name = "lower-toy"

    def apply(self, ctx, op):
        apply_rules(op, [lower_affine, lower_swap])


def test_an_op_of_ones_own():
    op = first(toy(), Affine)
    assert (op.scale, op.offset, op.negated, op.tags, op.label) == (2, 3, False, (4, 5), "first")
    assert tosa_lite.evaluate(toy(), [PAIR])[0].tolist() == [5, -1]
    with pytest.raises(tosa_lite.VerifyError, match="takes floats"):
        toy(unary("toy.affine", "2xi32"))
    with pytest.raises(tosa_lite.EvaluationError, match="has no meaning"):
        tosa_lite.evaluate(toy(TOY_PROGRAM.replace("first", "undefined")), [PAIR])


def test_a_rule_of_ones_own():
    assert isinstance(lower_affine, Rule) and isinstance(lower_affine, RewritePattern)
    module = toy()
    assert apply_rules(module, [lower_affine, lower_swap]) == []
    assert "toy." not in tosa_lite.to_text(module)
    assert tosa_lite.evaluate(module, [PAIR])[0].tolist() == [5, -1]

    module = toy(TOY_PROGRAM.replace("false", "true"))
    assert apply_rules(module, rules=[lower_affine]) == [(first(module, Affine), "it is negated")]


def test_a_command_of_ones_own(tmp_path, capfd):
    (tmp_path / "toy.mlir").write_text(TOY_PROGRAM)
    own = {"prog": "toy-opt", "dialects": [TOY], "passes": [LowerToy]}
    assert opt_main(argv=[str(tmp_path / "toy.mlir"), "--lower-toy", "--check"], **own) == 0
    assert "tosa.mul" in capfd.readouterr().out
    assert opt_main(["--no-such-flag"], **own) == 2
    assert "toy-opt" in capfd.readouterr().err


# Our rules and passes


@pytest.mark.parametrize("rules", [canonicalize_rules, decompose_rules])
def test_lists_of_rules(rules):
    module = tosa_lite.parse(POOL)
    PatternRewriteWalker(GreedyRewritePatternApplier(rules())).rewrite_module(module)
    assert ops_in(tosa_lite.to_text(module)) == ["tosa.max_pool2d"]

    module = tosa_lite.parse(ROI_POOL)
    apply_rules(module, rules(**LOWERING_OPTIONS))
    assert "tosa.gather" in tosa_lite.to_text(module)


def test_a_rule_can_be_picked_by_name():
    assert "pad_into_convolution" in [each.name for each in canonicalize_rules()]


@pytest.mark.parametrize("cls", [CanonicalizePass, DecomposePass])
def test_passes_that_lower(cls):
    module = tosa_lite.parse(ROI_POOL)
    cls(**LOWERING_OPTIONS).apply(tosa_lite.new_context(), module)
    assert "tosa.gather" in tosa_lite.to_text(module)
    assert make_pass(name=cls.name, options="max-bins=64") == cls(max_bins=64)


def test_cse_pass():
    module = tosa_lite.parse(TWICE)
    tosa_lite.optimize(module, [CsePass()])
    assert ops_in(tosa_lite.to_text(module)) == ["tosa.abs", "tosa.add"]


def test_make_pass_gives_each_pass_by_its_flag():
    names = """canonicalize decompose cse tosa-infer-shapes tosa-legalize-types tosa-validate
        onnx-to-tosa to-qnn print-op-stats"""
    for name in names.split():
        made = make_pass(name)
        assert isinstance(made, ModulePass) and made.name == name


# Builder


class Slide(NamedTuple):
    """What the pooling helpers read of a window's axis."""

    kernel: int
    stride: int
    before: int = 0
    after: int = 0


X = IMAGE - 5
ROWS = X.reshape(1, 4, 4)
WINDOW = [Slide(2, 2)] * 2
BINS = X.reshape(1, 2, 2, 2, 2, 1)


def integers(b, x):
    return b.cast(x, element=type_of(b.const(np.zeros(1, np.int32))).element)


def cloned(b, x):
    op = b.build(tosa.Reverse, x, axis=1)
    return b.clone(op, [op.output], axis=2)


BUILT = {
    "op": (lambda b, x: b.op(tosa.Reverse, x, axis=1), X[:, ::-1]),
    "op of tosa_lite": (
        lambda b, x: b.op(lite.MaxPool, x, kernel=(2, 2), stride=(2, 2)),
        BINS.max((2, 4)),
    ),
    "build, clone": (cloned, X[:, ::-1, ::-1]),
    "const": (lambda b, x: b.const(values=IMAGE, element=type_of(x).element), IMAGE),
    "splat": (lambda b, x: b.splat(value=3, element=type_of(x).element, shape=(2,)), [3, 3]),
    "shape": (lambda b, x: b.op(tosa.Reshape, x, b.shape(sizes=[16])), X.ravel()),
    "zero_point": (lambda b, x: b.zero_point(of=x, value=0), [0]),
    "like": (lambda b, x: b.like(term=2, model=x), [[[[2]]]]),
    "binary": (lambda b, x: b.binary(tosa.Pow, a=x, b=2), X**2),
    "add": (lambda b, x: b.add(x, 1), X + 1),
    "sub": (lambda b, x: b.sub(1, x), 1 - X),
    "mul": (lambda b, x: b.mul(x, x), X * X),
    "cast, intdiv": (lambda b, x: b.intdiv(integers(b, x), 2), np.trunc(X / 2)),
    "maximum": (lambda b, x: b.maximum(x, 0), np.maximum(X, 0)),
    "minimum": (lambda b, x: b.minimum(x, 0), np.minimum(X, 0)),
    "equal": (lambda b, x: b.equal(x, 0), X == 0),
    "greater": (lambda b, x: b.greater(x, 0), X > 0),
    "greater_equal": (lambda b, x: b.greater_equal(x, 0), X >= 0),
    "select": (lambda b, x: b.select(condition=b.greater(x, 0), a=x, b=9), np.where(X > 0, X, 9)),
    "negate": (lambda b, x: b.negate(x), -X),
    "clamp": (lambda b, x: b.clamp(x, low=-1, high=2, nan_mode="IGNORE"), X.clip(-1, 2)),
    "reshape": (lambda b, x: b.reshape(x, shape=(2, 8)), X.reshape(2, 8)),
    "transpose": (lambda b, x: b.transpose(x, perms=(0, 2, 1, 3)), X.swapaxes(1, 2)),
    "slice": (lambda b, x: b.slice(x, start=(0, 1, 2, 0), size=(1, 2, 2, 1)), X[:, 1:3, 2:]),
    "slice_axis": (lambda b, x: b.slice_axis(x, axis=2, start=1, size=2), X[:, :, 1:3]),
    "pad": (
        lambda b, x: b.pad(x, padding=[1, 0] * 4, value=7),
        np.pad(X, (1, 0), constant_values=7),
    ),
    "tile": (lambda b, x: b.tile(x, multiples=(1, 2, 1, 1)), np.tile(X, (1, 2, 1, 1))),
    "concat": (lambda b, x: b.concat(parts=[x, x], axis=3), np.concatenate([X, X], 3)),
    "gather": (
        lambda b, x: b.gather(values=b.reshape(x, ROWS.shape), indices=np.array([3, 0])),
        ROWS[:, [3, 0]],
    ),
    "reduce": (lambda b, x: b.reduce(tosa.ReduceSum, x, 1, 2), X.sum(keepdims=True)),
    "max_pool2d": (lambda b, x: b.max_pool2d(x, WINDOW, nan_mode="IGNORE"), BINS.max((2, 4))),
    "avg_pool2d": (lambda b, x: b.avg_pool2d(x, window=WINDOW, zero_point=0), BINS.mean((2, 4))),
}


@pytest.mark.parametrize("build, expected", BUILT.values(), ids=BUILT)
def test_builder(build, expected):
    block = Block(arg_types=first(tosa_lite.parse(POOL), FuncOp).body.block.arg_types)
    b = Builder()
    result = build(b, block.args[0])
    block.add_ops([*b.ops, ReturnOp(result)])
    module = ModuleOp([FuncOp("main", (block.arg_types, [result.type]), Region(block))])
    assert tosa_lite.evaluate(module, [X])[0].tolist() == np.asarray(expected).tolist()
