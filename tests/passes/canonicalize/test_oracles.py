"""The canonicalizer against Arm's reference model and against LLVM."""

import random
import re
import subprocess

import numpy as np
import pytest

import tosa_lite
from tests.paths import ROOT
from tools.benchmarks import compiler, compiler_inputs
from tosa_lite.checking.inputs import make_inputs
from tosa_lite.checking.styles import STYLES
from tosa_lite.checking.trials import first_trial
from tosa_lite.evaluation import functions_of
from tosa_lite.evaluation.signature import input_types

FILECHECK = ROOT / "tests/filecheck/passes"
TEMPTING = FILECHECK / "canonicalize" / "tempting.mlir"
NOT_TOSA = {FILECHECK / "canonicalize" / name for name in ("selection.mlir", "tensor_casts.mlir")}
REWRITES = sorted(
    {*(FILECHECK / "canonicalize").glob("*.mlir"), FILECHECK / "cse.mlir"} - {TEMPTING, *NOT_TOSA}
)
STATED = r"(?:Inputs (\[\[.*\]\]) give|Row (\[.*\]) gives) (\[.*\])\.\n"


def llvm(text, *flags):
    command = [compiler.llvm()[0], *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("path", REWRITES, ids=lambda path: path.stem)
def test_every_filecheck_rewrite_keeps_the_results_of_arms_model(path):
    before, after = tosa_lite.load(path), tosa_lite.load(path)
    tosa_lite.optimize(after, "canonicalize,cse")
    for function in functions_of(before):
        name = function.sym_name.data

        def run(module, inputs, name=name):
            return tosa_lite.evaluate(module, inputs, function=name, backend="arm")

        trials = [first_trial(function, lambda inputs: run(before, inputs), seed=0)[2:]]
        if function.args and all(tensor.element.is_float for tensor in input_types(function)):
            special = make_inputs(
                function, next(s for s in STYLES if s.name == "NaN and infinities")
            )
            trials.append((special, run(before, special)))
        for inputs, expected in trials:
            for got, want in zip(run(after, inputs), expected, strict=True):
                np.testing.assert_allclose(got, want, rtol=1e-6, err_msg=name)


@pytest.mark.parametrize("backend", ["numpy", "arm"])
@pytest.mark.parametrize(
    "text",
    [part for part in TEMPTING.read_text().split("// -----") if re.search(STATED, part)],
    ids=lambda text: re.search(r"@(\w+)", text)[1],
)
def test_tempting_programs_give_their_stated_results(text, backend):
    def numbers(literal):
        return eval(literal, {"nan": np.nan, "inf": np.inf})

    many, one, expected = re.search(STATED, text).groups()
    module = tosa_lite.parse(text)
    tosa_lite.optimize(module, "canonicalize")
    types = input_types(functions_of(module)[0])
    rows = numbers(many or f"[{one}]")
    inputs = [np.array(row, t.element.dtype).reshape(t.shape) for row, t in zip(rows, types)]
    (got,) = tosa_lite.evaluate(module, inputs, backend=backend)
    np.testing.assert_array_equal(got.ravel(), np.array(numbers(expected), got.dtype))


def adaptive_pool(seed):
    f = compiler_inputs.Function(seed)
    between, element = f.random.randint, f.random.choice(["f32", "f16", "i8"])
    kernel, stride, outputs = ([between(1, 3), between(1, 3)] for _ in range(3))
    pad = [between(0, size - 1) // 2 for size in kernel for _ in range(2)]
    sizes = [
        (o - 1) * s + k - a - b
        for o, s, k, a, b in zip(outputs, stride, kernel, pad[::2], pad[1::2])
    ]
    x = f.argument(compiler_inputs.tensor([1, *sizes, 2], element))
    window = [f.shape(kernel), f.shape(stride), f.shape(pad)]
    result = compiler_inputs.tensor([1, *outputs, 2], element)
    if seed % 2:
        mode = f.random.choice(["", "nan_mode = IGNORE", "nan_mode = PROPAGATE"])
        return f.text([f.op("max_pool2d_adaptive", [x, *window], result, mode)], f"f{seed}")
    numbers = [between(-2, 2) if element == "i8" else 0.0 for _ in range(2)]
    zero_points = [f.const(f"dense<{number}>", f"tensor<1x{element}>") for number in numbers]
    accumulator = f"acc_type = {'i32' if element == 'i8' else 'f32'}"
    return f.text(
        [f.op("avg_pool2d_adaptive", [x, *zero_points, *window], result, accumulator)], f"f{seed}"
    )


def test_constant_adaptive_pools_give_llvms_text():
    text = "".join(map(adaptive_pool, range(400)))
    module = tosa_lite.parse(text)
    tosa_lite.optimize(module, "canonicalize")
    assert "adaptive" not in tosa_lite.to_text(module)
    assert tosa_lite.to_text(module).split() == llvm(text, "--canonicalize").split()


@pytest.mark.parametrize("flags", [(), ("--mlir-print-op-generic",)])
def test_text_is_printed_as_llvm_prints_it(flags):
    f, source = compiler_inputs.Function(), random.Random(0)
    bits = [
        f.const(f'dense<"0x{source.randbytes(90 * width).hex()}">', f"tensor<90x{element}>")
        for element, width in (("f16", 2), ("bf16", 2), ("f32", 4), ("f64", 8), ("f8E5M2", 1))
        for _ in range(8)
    ]
    bits.append(f.const(f"dense<{[n / 100 for n in range(100)]}>", "tensor<100xf64>"))
    text = (
        f.text(bits, "bits")
        + compiler_inputs.varied(400, name="mixed")
        + compiler_inputs.many_regions(20)
    )
    ours = tosa_lite.to_text(tosa_lite.parse(text), generic=bool(flags))
    assert ours.split() == llvm(text, *flags).split()
