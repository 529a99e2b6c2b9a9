"""Our table of element types against Arm's validator, on a seeded sample of all combinations."""

import random
import subprocess
from itertools import product

import pytest

import tosa_lite
from tests.dialects.tosa.programs import one_op
from tools.suites.tosa_cases import validation_flags
from tosa_lite.formats.arm_tools import package_folder
from tosa_lite.passes.validation import ValidatePass

INTEGERS = ["i1", "i4", "i8", "i16", "i32", "i48", "i64"]
FLOATS = ["f8E4M3FN", "f8E5M2", "f16", "bf16", "f32"]
EXTENSIONS = ("int4", "int16", "bf16", "fp8e4m3", "fp8e5m2")
AXIS = "axis = 0 : i32"
WINDOW = "pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"
POOL, CONV = (f"{WINDOW}, {name} = array<i64: 1, 1>" for name in ("kernel", "dilation"))
UNARY = "abs bitwise_not ceil clz erf exp identity log logical_not rsqrt sigmoid sin"
BINARY = "add sub bitwise_or intdiv logical_and logical_left_shift maximum minimum pow"


def zero(element):
    return f"1x{element}={'0.0' if element in FLOATS else 0}"


def programs():
    for a in INTEGERS + FLOATS:
        x, image = f"1x{a}", f"1x1x1x1x{a}"
        yield from (one_op(name, [x], x) for name in UNARY.split())
        yield from (one_op(name, [x, x], x) for name in BINARY.split())
        for name in ("reduce_any", "reduce_max", "reduce_product", "reduce_sum", "concat"):
            yield one_op(name, [x], x, AXIS)
        yield one_op("greater", [x, x], "1xi1")
        yield one_op("select", ["1xi1", x, x], x)
        yield one_op("negate", [x, zero(a), zero(a)], x)
        yield one_op("tile", [x, [1]], x)
        yield one_op("max_pool2d", [image], image, POOL)
        for b in INTEGERS + FLOATS:
            yield one_op("cast", [x], f"1x{b}")
            yield one_op("mul", [x, x, zero("i8")], f"1x{b}")
            yield one_op("argmax", [x], b, AXIS)
            yield one_op("gather", [f"1x1x1x{a}", f"1x1x{b}"], f"1x1x1x{a}")
            yield one_op("avg_pool2d", [image, zero(a), zero(a)], image, f"{POOL}, acc_type = {b}")
    for kind, wide in ((INTEGERS[1:4], ["i32", "i48"]), (FLOATS, FLOATS[2:])):
        for a, b, c in product(kind, kind, wide):
            for name in ("matmul", "matmul_t"):
                yield one_op(name, [f"1x1x1x{a}", f"1x1x1x{b}", zero(a), zero(b)], f"1x1x1x{c}")
            operands = [f"1x1x1x1x{a}", f"1x1x1x1x{b}", f"1x{c}", zero(a), zero(b)]
            for name, total in product(("conv2d", "depthwise_conv2d"), wide):
                yield one_op(name, operands, f"1x1x1x1x{c}", f"{CONV}, acc_type = {total}")


def is_valid(text, options):
    try:
        return not options.violations(tosa_lite.parse(text))
    except tosa_lite.Error:
        return False


@pytest.mark.parametrize(
    "options",
    [
        ValidatePass(profiles=("pro_int",)),
        ValidatePass(profiles=("pro_fp",)),
        ValidatePass(extensions=EXTENSIONS),
        ValidatePass(specification_version="1.1.draft", profiles=("pro_fp",)),
        ValidatePass(specification_version="1.1.draft", extensions=(*EXTENSIONS, "int64")),
    ],
    ids=["int", "fp", "extensions", "draft fp", "draft extensions"],
)
def test_verdicts_equal_those_of_tosa_opt(options):
    texts = random.Random(repr(options)).sample(list(programs()), 250)
    command = [package_folder() / "bin/tosa-opt", "--split-input-file", *validation_flags(options)]
    done = subprocess.run(command, input="\n// -----\n".join(texts), capture_output=True, text=True)
    theirs = [bool(part.strip()) for part in done.stdout.split("// -----")]
    assert 0 < sum(theirs) < len(theirs) == len(texts)
    assert [text for text, valid in zip(texts, theirs) if is_valid(text, options) != valid] == []
