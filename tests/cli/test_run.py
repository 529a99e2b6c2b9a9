import tracemalloc

import numpy as np
import pytest

import tosa_lite
from tests.programs import GATHER, unary
from tools.benchmarks.compiler_inputs import Function

VALUES = np.arange(10, dtype=np.float32).reshape(1, 5, 2)


def test_without_inputs_it_prints_the_same_summary_each_time(run):
    status, output, _ = run(unary())
    assert status == 0
    assert output.startswith("out0: float32[4], min ")
    assert run(unary())[1] == output != run(unary(), "--seed", 1)[1]


@pytest.mark.parametrize("as_archive", [False, True])
def test_outputs_are_saved(run, tmp_path, as_archive):
    indices = np.array([4, 0, 1], np.int32)
    np.savez(tmp_path / "all.npz", out0=VALUES, in1=indices, in0=VALUES)
    np.save(tmp_path / "a.npy", VALUES)
    np.save(tmp_path / "b.npy", indices)
    files = ["all.npz"] if as_archive else ["a.npy", "b.npy"]
    assert run(GATHER, "--input", *files, "-o", "out.npz") == (0, "", "")
    np.testing.assert_array_equal(np.load(tmp_path / "out.npz")["out0"], VALUES[:, indices])


def test_a_damaged_array_is_named(run, tmp_path):
    (tmp_path / "x.npy").write_bytes(b"\x93NUMPY\x01")
    status, _, errors = run(unary(), "--input", "x.npy")
    assert status == 1
    assert "cannot read 'x.npy'" in errors


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([VALUES], "takes 2 inputs .* but got 1"),
        ([VALUES, np.zeros(4, np.int32)], r"as input 1, but got shape \[4\]"),
        ([VALUES.astype(float), np.zeros(3, np.int32)], "as input 0, but got dtype float64"),
        (
            [VALUES, np.array([0, 5, 1], np.int32)],
            r"<string>:5:8: error: 'tosa.gather' op .*outside",
        ),
    ],
)
def test_wrong_inputs_are_named(inputs, message):
    with pytest.raises(tosa_lite.EvaluationError, match=message):
        tosa_lite.evaluate(tosa_lite.parse(GATHER), inputs)


def test_endless_recursion_is_an_error():
    text = "func.func @main() {\n call @main() : () -> ()\n return\n}"
    with pytest.raises(tosa_lite.EvaluationError, match="nests calls"):
        tosa_lite.evaluate(tosa_lite.parse(text))


def test_values_are_freed_after_their_last_use():
    f, x = Function(), np.zeros(1 << 18, np.float32)
    value = f.argument(f"tensor<{x.size}xf32>")
    for _ in range(100):
        value = f.op("tanh", [value], value[1])
    module = tosa_lite.parse(f.text([value]))
    tracemalloc.start()
    tosa_lite.evaluate(module, [x])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * x.nbytes
